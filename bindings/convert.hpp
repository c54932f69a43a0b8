#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "array/ndarray.hpp"
#include "errors.hpp"
#include "frit/error.hpp"

namespace frit::python {

using array::NDArray;
using array::Number;
using graph::Dims;

/// The two Python types: `ndarray`, and the immutable `scalar`.
struct Mutable : NDArray {
    bool is_parameter = false;  ///< it was made by `nn.Parameter`
};
struct Scalar : NDArray {};

void register_array_types(nb::handle mutable_array, nb::handle scalar);

/// Null if `object` is not Frit's.
const NDArray* array_in(nb::handle object);
nb::object wrap(NDArray array);

/// Whether an operation on it would now be recorded for its gradient.
bool is_recorded(const NDArray& array);

/// Makes `isinstance` take an instance of `type` for one of the class that `getter` gives for it.
void pass_for(nb::handle type, nb::handle getter);

/// The real one.
nb::handle numpy();

inline nb::object from_front(const char* module, const char* name) {
    return nb::module_::import_(module).attr(name);
}

nb::handle numpy_dtype(DType dtype);
/// From whatever `numpy.dtype` takes; nothing for `None`. Throws `Unsupported` for other dtypes.
std::optional<DType> to_dtype(nb::handle object);

std::int64_t to_integer(nb::handle object);
std::optional<std::int64_t> to_optional_integer(nb::handle object);
/// From an integer or a sequence of them.
Dims to_dims(nb::handle object);
nb::tuple to_tuple(const Dims& dims);
bool is_true(nb::handle object);

/// From a Python number or a NumPy scalar; nothing for anything else.
std::optional<Number> number_in(nb::handle object);
/// The same, but it reads a lazy scalar that is not recorded, and throws `Unsupported` for anything
/// else.
Number to_number(nb::handle object);

/// `object` itself if it is Frit's and has that dtype, else a copy of what `numpy.asarray` makes of
/// it.
NDArray to_array(nb::handle object, std::optional<DType> dtype = std::nullopt);

std::optional<NDArray> to_optional_array(nb::handle object);
/// Of each item of a sequence.
std::vector<NDArray> to_arrays(nb::handle sequence);
nb::tuple wrap_all(const std::vector<NDArray>& arrays);

/// For a function that returns a view. Throws `Unsupported` for a host array, which NumPy must
/// view.
NDArray to_viewable(nb::handle object);

/// A lazy array in the memory of a `frit.cl.array.Array`; nothing for any other object.
std::optional<NDArray> shared_with_lazy(nb::handle object);

/// A NumPy array with these elements, its axes lying in the same order.
nb::object to_numpy(const NDArray& array);
/// The same, but a NumPy scalar for a lazy one.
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
