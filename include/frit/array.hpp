#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "frit/dtype.hpp"
#include "frit/error.hpp"
#include "frit/index.hpp"
#include "frit/stats.hpp"

namespace frit {

namespace array {
class NDArray;
}

using Shape = std::vector<std::int64_t>;

class Operand;

/// A lazy array on the default device, with NumPy's rules. Copies are views of the same elements.
class Array {
public:
    /// Copies `values`, which are in C order.
    template <class T>
    Array(const std::vector<T>& values, const Shape& shape)
        : Array(values.data(), values.size(), dtype_of<T>(), shape) {}

    Shape shape() const;
    DType dtype() const;
    std::int64_t size() const;

    /// NumPy's basic indexing: `a[{Slice{1, -1}, NewAxis{}}]`.
    Array operator[](std::initializer_list<Index> indices) const;
    Array reshape(const Shape& shape) const;
    Array transpose() const;
    /// Returns a new array, even if the dtype is the same.
    Array astype(DType dtype) const;

    /// Writes `source` to the elements. Every view of them sees the write.
    void assign(const Operand& source) const;

    /// Computes the elements, and returns them as `T`s in C order.
    template <class T>
    std::vector<T> to_vector() const {
        std::vector<T> values(size());
        read(values.data(), values.size(), dtype_of<T>());
        return values;
    }

    /// Computes the only element.
    template <class T>
    T item() const {
        T value{};
        read(&value, 1, dtype_of<T>());
        return value;
    }

private:
    friend struct ArrayAccess;

    explicit Array(array::NDArray array);
    Array(const void* values, std::size_t count, DType dtype, const Shape& shape);
    void read(void* target, std::size_t count, DType dtype) const;

    std::shared_ptr<const array::NDArray> array_;
};

/// An array or a number. Like Python's, a number takes on the dtype of the arrays that it meets.
class Operand {
public:
    // NOLINTBEGIN(google-explicit-constructor): so that `x * 2` needs no cast
    Operand(Array array) : value_(std::move(array)) {}
    Operand(bool number) : value_(number) {}
    Operand(std::signed_integral auto number) : value_(std::int64_t{number}) {}
    Operand(std::unsigned_integral auto number) : value_(std::uint64_t{number}) {}
    Operand(double number) : value_(number) {}
    // NOLINTEND(google-explicit-constructor)

private:
    friend struct ArrayAccess;

    std::variant<Array, bool, std::int64_t, std::uint64_t, double> value_;
};

Array full(const Shape& shape, const Operand& value, DType dtype = DType::float64);
/// Uniform in [0, 1). The same seed gives the same numbers on every device.
Array random_uniform(const Shape& shape, std::uint64_t seed, DType dtype = DType::float64);

/// An elementwise function by its NumPy name: `apply("tanh", {x})`, `apply("where", {c, x, 0})`.
Array apply(std::string_view function, std::initializer_list<Operand> operands);

inline Array operator+(const Operand& a, const Operand& b) { return frit::apply("add", {a, b}); }
inline Array operator-(const Operand& a, const Operand& b) {
    return frit::apply("subtract", {a, b});
}
inline Array operator*(const Operand& a, const Operand& b) {
    return frit::apply("multiply", {a, b});
}
inline Array operator/(const Operand& a, const Operand& b) { return frit::apply("divide", {a, b}); }
inline Array operator-(const Array& a) { return frit::apply("negative", {a}); }
inline Array pow(const Array& base, const Operand& exponent) {
    return frit::apply("power", {base, exponent});
}

/// These reduce over all axes, or over the given ones.
Array sum(const Array& array);
Array sum(const Array& array, const std::vector<std::int64_t>& axes);
Array max(const Array& array);
Array max(const Array& array, const std::vector<std::int64_t>& axes);
Array min(const Array& array);
Array min(const Array& array, const std::vector<std::int64_t>& axes);

/// Starts computing these arrays.
void compute(const std::vector<Array>& arrays);
/// Waits for all that was started.
void synchronize();
/// The kernels that `compute` would run, as text whose wording may change.
std::string explain(const std::vector<Array>& arrays);
/// The name of the device in use.
std::string device_name();

}  // namespace frit
