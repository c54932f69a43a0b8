#pragma once

#include <span>

#include "placement/device_call.hpp"

// Frit's Python arrays. Each starts with room for NumPy's own fields; `exposure.hpp` says why.
namespace frit::python {

struct ArrayTypes {
    PyTypeObject* base;      ///< of all but `exposed`
    PyTypeObject* mutable_;  ///< of `ndarray` and `cupy`
    PyTypeObject* ndarray;
    PyTypeObject* cupy;
    PyTypeObject* scalar;
    PyTypeObject* exposed;
    Py_ssize_t state_offset;
};

inline ArrayTypes array_types{};

/// Null if `object` is not Frit's. Only code that provides for deferred selections may use this.
inline Array* state_of(nb::handle object) {
    const PyTypeObject* type = Py_TYPE(object.ptr());
    const ArrayTypes& own = array_types;
    if (type != own.ndarray && type != own.scalar && type != own.cupy && type != own.exposed)
        return nullptr;
    return reinterpret_cast<Array*>(reinterpret_cast<char*>(object.ptr()) + own.state_offset);
}

/// Makes an ordinary array of a deferred selection. This may wait, release the GIL, and throw.
void resolve(Array& array);

/// Null if `object` is not Frit's. It moves no elements, but resolves a deferred selection.
inline Array* array_object(nb::handle object) {
    Array* array = state_of(object);
    if (array && array->unresolved) [[unlikely]]
        resolve(*array);
    return array;
}

/// Throws a `TypeError` if it is not Frit's.
Array& own_array(nb::handle object);

/// A new Python array or lazy scalar, which is a view of those that have the same cell.
nb::object wrap(NDArray array);

/// A new Python array on the memory of a NumPy array that `storage` contains.
nb::object wrap_host(nb::object host, std::shared_ptr<Storage> storage, bool is_scalar = false);

/// A new Python array for `host`, which is a view of the same storage as `viewed`.
inline nb::object wrap_view(nb::object host, const Array& viewed) {
    nb::object view = wrap_host(std::move(host), viewed.storage);
    array_object(view)->is_detached = viewed.is_detached;
    return view;
}

/// Frit's array for a new one of NumPy's, or `host` itself if the device cannot have such an array.
inline nb::object adopted(nb::object host, Residence residence = Residence::automatic) {
    std::shared_ptr<Storage> storage = Storage::holding(host);
    if (!storage) return host;
    storage->residence = residence;
    storage->lends_copies = residence == Residence::cupy;
    return wrap_host(std::move(host), std::move(storage));
}

[[noreturn]] void refuse_exposed(const char* wish);

/// Gives `array` the elements, the dtype and the device of `other`, for all who hold it.
void rebind(Array& array, Array& other);

/// For a type's `tp_dealloc`.
void destroy_state(PyObject* object);

/// `slots` need no end mark.
PyTypeObject* make_array_type(const char* name, PyTypeObject* base, std::vector<PyType_Slot> slots);

}  // namespace frit::python
