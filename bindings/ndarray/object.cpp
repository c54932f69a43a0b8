#include "ndarray/object.hpp"

#include <structmember.h>

#include "direct/spares.hpp"
#include "errors.hpp"
#include "frit/error.hpp"
#include "ndarray/unresolved.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

nb::object make_object(std::shared_ptr<Storage> storage, bool is_scalar, nb::object host,
                       std::optional<NDArray> device) {
    PyTypeObject* type =
        storage->residence == Residence::cupy ? array_types.cupy : array_types.ndarray;
    nb::object object = checked(PyType_GenericAlloc(is_scalar ? array_types.scalar : type, 0));
    Array& array = *new (state_of(object)) Array{
        .object = object.ptr(), .host = std::move(host), .device = std::move(device)};
    array.is_scalar = is_scalar;
    if (storage->root() && !is_scalar) array.base = nb::borrow(storage->root()->object);
    storage->add(array);
    array.storage = std::move(storage);
    return object;
}

void deallocate(PyObject* object) {
    PyTypeObject* type = Py_TYPE(object);
    // A callback of a weak reference must not find the object among the deferred selections.
    if (state_of(object)->unresolved) forget_unresolved(*state_of(object));
    if (has_weak_references(object)) PyObject_ClearWeakRefs(object);
    if (PyObject* freed = keep_as_spare(*state_of(object))) {
        destroy_state(freed);
        type->tp_free(freed);
    }
    Py_DECREF(type);
}

}  // namespace

Array& own_array(nb::handle object) {
    if (Array* array = array_object(object)) return *array;
    throw TypeError(text("got a {}; pass one of Frit's arrays", nb::inst_name(object).c_str()));
}

nb::object wrap(NDArray array) {
    std::shared_ptr<Storage> storage = Storage::of(array, DeviceCall::residence());
    const bool is_scalar = array.is_scalar();
    return make_object(std::move(storage), is_scalar, {}, std::move(array));
}

nb::object wrap_host(nb::object host, std::shared_ptr<Storage> storage, bool is_scalar) {
    return make_object(std::move(storage), is_scalar, std::move(host), std::nullopt);
}

void refuse_exposed(const char* wish) {
    throw ValueError(text(
        "another library may still hold this array, so it cannot {}; take np.array() of it", wish));
}

void rebind(Array& array, Array& other) {
    if (array.is_exposed) refuse_exposed("get other memory");
    const std::shared_ptr<Storage> old = std::exchange(array.storage, other.storage);
    old->remove(array);
    array.device = other.device;
    const nb::object old_host = std::exchange(array.host, other.host);
    const nb::object old_base = std::exchange(array.base, other.base);
    array.storage->add(array);
    if (array.storage->root() == &other) array.storage->set_root(array);
    array.storage->residence = std::max(array.storage->residence, old->residence);
    array.storage->lends_copies |= old->lends_copies;
}

void destroy_state(PyObject* object) {
    if (has_weak_references(object)) PyObject_ClearWeakRefs(object);
    Array* array = state_of(object);
    if (array->storage) array->storage->remove(*array);
    std::destroy_at(array);
}

PyTypeObject* make_array_type(const char* name, PyTypeObject* base,
                              std::vector<PyType_Slot> slots) {
    constexpr Py_ssize_t alignment = alignof(Array);
    array_types.state_offset = (PyArray_Type.tp_basicsize + alignment - 1) / alignment * alignment;
    static PyMemberDef members[] = {
        {"__weaklistoffset__", T_PYSSIZET, PyArray_Type.tp_weaklistoffset, READONLY}, {}};
    unsigned flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE;
    if (base != &PyArray_Type) slots.push_back(slot(Py_tp_dealloc, deallocate));
    if (!base) slots.push_back({Py_tp_members, members});
    if (!base) flags |= Py_TPFLAGS_DISALLOW_INSTANTIATION;
    slots.push_back({});
    PyType_Spec spec{name, static_cast<int>(array_types.state_offset + sizeof(Array)), 0, flags,
                     slots.data()};
    nb::object type = checked(PyType_FromSpecWithBases(&spec, reinterpret_cast<PyObject*>(base)));
    return reinterpret_cast<PyTypeObject*>(type.release().ptr());
}

}  // namespace frit::python
