#pragma once

#include "placement/placement.hpp"
#include "placement/routine.hpp"

// Short ways for what loops do most, on arrays on the host. Each gives NumPy's own result, or null
// for any case that it does not cover, which then takes the usual route.
namespace frit::python {

/// Work on this many elements is small if it is a copy or a plain reduction.
inline constexpr npy_intp most_direct_elements = 8192;

/// A routine whose arguments are plain values and arrays on the host. Its work must be small,
/// unless the host has been chosen for it.
nb::object call_directly(const Routine& routine, const Call& call, bool at_any_size = false);

/// `self[key]`, for a key of integers and slices, or for a vector of places in a vector.
nb::object get_directly(nb::handle self, nb::handle key);
nb::object get_directly(nb::handle self, Py_ssize_t place);
/// `self[key] = value` for such a key. True if it is done.
bool set_directly(nb::handle self, nb::handle key, nb::handle value);

/// Set once a program has made a Threefry generator, which draws even small arrays on the device.
inline bool threefry_is_in_use = false;

inline bool is_users_call() {
    const Caller caller = current_caller();
    return (caller == Caller::user || caller == Caller::unaware) && !places_all_on_device();
}

/// Null unless it is Frit's, and the host has its present elements and may work on them.
inline Array* host_array(nb::handle object) {
    if (!Py_IS_TYPE(object.ptr(), array_types.ndarray) &&
        !Py_IS_TYPE(object.ptr(), array_types.exposed))
        return nullptr;
    Array* array = array_object(object);
    return array->storage->is_current_on_host() && !stays_on_device(*array) ? array : nullptr;
}

/// The elements of Frit's `host_array` or of NumPy's, if it has axes and an aligned real dtype.
inline PyArrayObject* plain_array(PyObject* object, bool may_be_complex = false) {
    const Array* own = host_array(object);
    PyArrayObject* host = own ? own->numpy() : is_numpy_array(object) ? as_numpy(object) : nullptr;
    const bool suits = host && PyArray_NDIM(host) > 0 && PyArray_ISALIGNED(host) &&
                       PyArray_TYPE(host) <= (may_be_complex ? NPY_CDOUBLE : NPY_DOUBLE) &&
                       device_dtype(PyArray_DESCR(host));
    return suits ? host : nullptr;
}

/// For the result of `new_host_array`.
inline char* elements_of(nb::handle made) { return PyArray_BYTES(array_object(made)->numpy()); }

/// A view of a `host_array`.
nb::object view_of(Array& array, int rank, const npy_intp* shape, const npy_intp* strides,
                   char* at);

}  // namespace frit::python
