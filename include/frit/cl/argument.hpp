#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>

#include "frit/cl/svm.hpp"
#include "frit/dtype.hpp"

namespace frit {
class Array;
}

namespace frit::cl {

/// The argument for a `__local` pointer.
struct LocalMemory {
    std::size_t size;
};

namespace detail {

class Lender;

/// An array of a higher layer, whose buffer is only known when a command is enqueued.
struct Loanable {
    explicit Loanable(std::shared_ptr<const Lender> owner) : lender(std::move(owner)) {}
    Loanable(const Array& array);  // NOLINT(google-explicit-constructor)

    std::shared_ptr<const Lender> lender;
};

struct Number {
    enum class Form : std::uint8_t { integer, huge_integer, real, complex };

    template <class T>
    static Number of(T value) {
        if constexpr (std::floating_point<T>) {
            return {.form = Form::real, .real = value, .type = dtype_of<T>()};
        } else {
            return {.negative = value < T{},
                    .bits = static_cast<std::uint64_t>(value),
                    .real = static_cast<double>(value),
                    .type = dtype_of<T>()};
        }
    }

    Form form = Form::integer;
    bool negative = false;
    std::uint64_t bits = 0;  ///< of an integer, in two's complement
    double real = 0;
    double imaginary = 0;
    std::optional<DType> type;  ///< its own, or that of a complex number's parts
};

/// A vector or a struct.
struct Bytes {
    std::string value;
    std::optional<DType> element;  ///< if it is known to hold numbers of one type
};

/// A value of the host language, such as a Python object, that no kernel parameter accepts.
struct Foreign {
    std::string description;
};

}  // namespace detail

/// What a kernel is given. Numbers convert by value to their parameter's type; vectors and structs
/// are copied as they are; `nullptr` is a null pointer.
class Argument {
public:
    using Value = std::variant<std::nullptr_t, detail::Number, detail::Bytes, LocalMemory, Memory,
                               Sampler, Svm, Queue, detail::Loanable, detail::Foreign>;

    template <class T>
    Argument(const T& given) : value(convert(given)) {}  // NOLINT(google-explicit-constructor)

    Value value;

private:
    template <class T>
    static Value convert(const T& given) {
        if constexpr (std::is_arithmetic_v<T>) {
            return detail::Number::of(given);
        } else if constexpr (std::convertible_to<T, Value>) {
            return given;
        } else {
            static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>,
                          "a kernel takes numbers, plain structs, memory objects and arrays");
            return detail::Bytes{{reinterpret_cast<const char*>(&given), sizeof given}, {}};
        }
    }
};

}  // namespace frit::cl
