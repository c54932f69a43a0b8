#pragma once

#include <algorithm>
#include <cstring>
#include <optional>

#include "bindings.hpp"
#include "graph/dims.hpp"
#include "graph/dtype.hpp"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL frit_numpy_api
#define PY_UFUNC_UNIQUE_SYMBOL frit_ufunc_api
#ifndef FRIT_DEFINES_NUMPY_API
#define NO_IMPORT_ARRAY
#define NO_IMPORT_UFUNC
#endif
#include <numpy/arrayobject.h>
#include <numpy/arrayscalars.h>
#include <numpy/ufuncobject.h>

// NumPy's own arrays, through its C interface.
namespace frit::python {

void import_numpy();

/// NumPy's own module, as opposed to `frit.numpy`.
nb::handle numpy();
nb::handle numpy_dtype(DType dtype);

inline PyArray_Descr* descriptor_of(DType dtype) {
    return reinterpret_cast<PyArray_Descr*>(numpy_dtype(dtype).ptr());
}

inline PyArrayObject* as_numpy(nb::handle array) {
    return reinterpret_cast<PyArrayObject*>(array.ptr());
}

/// Whether it is exactly NumPy's array. Subclasses do not count.
inline bool is_numpy_array(nb::handle object) { return PyArray_CheckExact(object.ptr()); }
inline bool is_numpy_scalar(nb::handle object) { return PyArray_IsScalar(object.ptr(), Generic); }

/// Python's float or NumPy's, which have one layout.
inline bool is_float64(PyObject* object) {
    return PyFloat_CheckExact(object) || Py_IS_TYPE(object, &PyDoubleArrType_Type);
}

/// The value of one of Python's own integers. Nothing for any other object, or if it is too large.
inline std::optional<long> plain_integer(PyObject* object) {
    int overflow = 1;
    const long value = PyLong_CheckExact(object) ? PyLong_AsLongAndOverflow(object, &overflow) : 0;
    return overflow == 0 ? std::optional(value) : std::nullopt;
}

/// Whether it is a number of one of Python's own types or NumPy's.
inline bool is_number(PyObject* object) {
    return is_float64(object) || PyLong_CheckExact(object) || PyBool_Check(object) ||
           PyComplex_CheckExact(object) || PyArray_IsScalar(object, Number) ||
           PyArray_IsScalar(object, Bool);
}

// NumPy's macros for these two are calls.
inline std::int64_t element_count(PyArrayObject* array) {
    std::int64_t count = 1;
    for (int axis = 0; axis < PyArray_NDIM(array); ++axis) count *= PyArray_DIM(array, axis);
    return count;
}

inline bool has_shape(PyArrayObject* array, int rank, const npy_intp* shape) {
    return std::ranges::equal(std::span(PyArray_DIMS(array), PyArray_NDIM(array)),
                              std::span(shape, rank), std::equal_to());
}

inline bool have_same_shape(PyArrayObject* one, PyArrayObject* other) {
    return has_shape(one, PyArray_NDIM(other), PyArray_DIMS(other));
}

/// A write to a view from `broadcast_arrays` warns, which NumPy marks in the highest flag.
inline bool is_plainly_writeable(PyArrayObject* array) {
    return PyArray_ISWRITEABLE(array) && PyArray_FLAGS(array) >= 0;
}

inline bool has_weak_references(nb::handle array) {
    PyObject* first = nullptr;
    std::memcpy(static_cast<void*>(&first),
                reinterpret_cast<char*>(array.ptr()) + PyArray_Type.tp_weaklistoffset,
                sizeof(PyObject*));
    return first != nullptr;
}

/// Clears those flags of `<cfenv>`, and warns or raises as the ufunc of that name would.
void report_float_errors(const char* ufunc, int raised);

/// For a dtype that the device has.
nb::object new_numpy_scalar(PyArray_Descr* dtype, const void* value);

/// Nothing for a dtype that the device lacks.
std::optional<DType> device_dtype(PyArray_Descr* dtype);
/// The same with the bfloat16 of ml_dtypes, which only arrays that stay on the device can have. Its
/// sums and products differ from the device's, so ordinary arrays of it are NumPy's own.
std::optional<DType> held_dtype(PyArray_Descr* dtype);

inline graph::Dims shape_of(PyArrayObject* array) {
    return graph::Dims(
        std::span(PyArray_DIMS(array), static_cast<std::size_t>(PyArray_NDIM(array))));
}

/// For a copy, so that a write to it fails and is not lost.
inline nb::object read_only(nb::object array) {
    PyArray_CLEARFLAGS(as_numpy(array), NPY_ARRAY_WRITEABLE);
    return array;
}

/// In C order, with no values yet.
nb::object new_dense_array(PyArray_Descr* dtype, int rank, const npy_intp* shape);

/// With null `data` the array gets memory of its own. Otherwise `owner` keeps `data` alive.
nb::object new_numpy_array(DType dtype, const graph::Dims& shape, const graph::Dims& byte_strides,
                           void* data = nullptr, nb::handle owner = {}, bool writeable = true);

}  // namespace frit::python
