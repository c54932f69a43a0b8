#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "array/core/ndarray.hpp"
#include "errors.hpp"
#include "frit/error.hpp"
#include "ndarray/lending.hpp"

namespace frit::python {

using array::Number;
using graph::Dims;

/// The array on the device, to view or to write to; null if `object` is not Frit's.
const NDArray* array_in(nb::handle object);

/// Whether an operation on it would now be recorded for its gradient.
bool is_recorded(const NDArray& array);

/// The submodule `_core.numpy`, which has NumPy's functions that run on the device.
inline nb::handle device_functions;

/// Wraps `function` so that it gets the instance as its first argument.
inline nb::object as_method(nb::handle function) {
    return checked(PyInstanceMethod_New(function.ptr()));
}

template <class Function, class... Extra>
void define_method(nb::handle type, const char* name, Function function, const Extra&... extra) {
    type.attr(name) = as_method(nb::cpp_function(function, nb::name(name), extra...));
}

template <class Get>
void define_attribute(nb::handle type, const char* name, Get get, nb::handle set = nb::none()) {
    type.attr(name) = nb::handle(&PyProperty_Type)(nb::cpp_function(get), set);
}

/// Reads whatever `numpy.dtype` takes. Gives nothing for `None`, and throws `Unsupported` for a
/// dtype that the device lacks.
std::optional<DType> to_dtype(nb::handle object);

std::int64_t to_integer(nb::handle object);
std::optional<std::int64_t> to_optional_integer(nb::handle object);
/// Reads an integer or a sequence of integers.
Dims to_dims(nb::handle object);
inline std::optional<Dims> to_optional_dims(nb::handle object) {
    return object.is_none() ? std::nullopt : std::optional(to_dims(object));
}
nb::tuple to_tuple(const Dims& dims);
bool is_true(nb::handle object);

/// From a Python number or a NumPy scalar; nothing for anything else.
std::optional<Number> number_in(nb::handle object);
/// The same, but it reads a lazy scalar that is not recorded, and throws `Unsupported` for anything
/// else.
Number to_number(nb::handle object);

/// The elements of `object`, to be read: of one of Frit's arrays, or else a copy of what
/// `numpy.asarray` makes of it.
NDArray to_array(nb::handle object, std::optional<DType> dtype = std::nullopt);

std::optional<NDArray> to_optional_array(nb::handle object);
/// `to_array` of each item of a sequence.
std::vector<NDArray> to_arrays(nb::handle sequence);
nb::tuple wrap_all(const std::vector<NDArray>& arrays);

/// For a function that returns a view. Throws `Unsupported` for a host array, which NumPy must
/// view.
NDArray to_viewable(nb::handle object);

/// A lazy array in the memory of a `frit.cl.array.Array`; nothing for any other object.
std::optional<NDArray> shared_with_lazy(nb::handle object);
bool is_eager_array(nb::handle object);

/// As `to_numpy`, but a NumPy scalar for a lazy one.
nb::object to_numpy_value(const NDArray& array);

/// A Python object as an operand; host arrays are copied now. Throws `Unsupported` for types that
/// may have arithmetic of their own. The object must outlive this.
class Operand {
public:
    explicit Operand(nb::handle object);

    array::Input input() const;

private:
    std::variant<const NDArray*, Number, NDArray> value_;
};

}  // namespace frit::python
