#pragma once

#include <span>

#include "convert.hpp"

namespace frit::python {

/// `op` on Python objects. Throws `Unsupported`.
nb::object call_op(graph::Op op, std::span<PyObject* const> operands);
/// The same, written to `out`.
void call_op_into(graph::Op op, std::span<PyObject* const> operands, const NDArray& out);

/// Whether it is an array of Dask or xarray. Those hold Frit's, and so lead an operation with one.
bool wraps_arrays(nb::handle object);

/// NumPy's `__array_ufunc__` protocol.
nb::object array_ufunc(nb::handle ufunc, const nb::str& method, const nb::args& inputs,
                       const nb::kwargs& kwargs);

}  // namespace frit::python
