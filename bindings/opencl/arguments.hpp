#pragma once

#include <optional>

#include "cl/building/signature.hpp"
#include "opencl/common.hpp"

namespace frit::python {

/// It takes any object; the kernel refuses what does not suit.
cl::Argument to_argument(nb::handle object);
/// The items of a tuple from `first` on.
std::vector<cl::Argument> to_arguments(PyObject* tuple, Py_ssize_t first);

/// For whatever `numpy.dtype` takes. Nothing for `None`, and for a type that is no number.
std::optional<cl::NumberType> to_number_type(nb::handle dtype);

}  // namespace frit::python
