#include "ndarray/exposure.hpp"

#include <algorithm>
#include <bit>

#include "convert.hpp"
#include "front.hpp"

namespace frit::python {
namespace {

constexpr std::uint64_t tries_in_a_row = 4;

// Each object keeps its own weak references.
void swap_numpys_fields(PyObject* first, PyObject* second) {
    auto* const one = reinterpret_cast<char*>(first);
    auto* const other = reinterpret_cast<char*>(second);
    const Py_ssize_t weak = PyArray_Type.tp_weaklistoffset;
    const Py_ssize_t after_weak = weak + sizeof(PyObject*);
    std::swap_ranges(one + sizeof(PyObject), one + weak, other + sizeof(PyObject));
    std::swap_ranges(one + after_weak, one + PyArray_Type.tp_basicsize, other + after_weak);
}

void set_exposed(Array& array, bool is_exposed) {
    PyTypeObject* old = Py_TYPE(array.object);
    PyTypeObject* type = is_exposed ? array_types.exposed : array_types.ndarray;
    Py_INCREF(type);
    Py_SET_TYPE(array.object, type);
    Py_DECREF(old);
    array.is_exposed = is_exposed;
    array.storage->exposed_count += is_exposed ? 1 : -1;
    array.storage->uses_since_exposure = 0;
}

// The object takes over the fields of a new NumPy view.
void become(Array& array, nb::object view) {
    swap_numpys_fields(array.object, view.ptr());
    PyArray_Type.tp_free(view.release().ptr());
    set_exposed(array, true);
    array.host = {};
}

// With these a library can keep the address, and leave the array in the user's hands.
bool gives_address(PyObject* name) {
    return PyUnicode_CompareWithASCIIString(name, "ctypes") == 0 ||
           PyUnicode_CompareWithASCIIString(name, "__array_interface__") == 0;
}

PyObject* get_attribute(PyObject* self, PyObject* name) noexcept {
    return guarded_slot([&] {
        return current_caller() == Caller::library &&
                       expose_to(Caller::library, *array_object(self))
                   ? PyObject_GetAttr(self, name)
                   : PyObject_GenericGetAttr(self, name);
    });
}

// What Frit's arrays have under that name, unless it is tied to their C type.
nb::object frits_member(PyObject* name) {
    for (const PyTypeObject* type : {array_types.ndarray, array_types.mutable_, array_types.base}) {
        PyObject* member = PyDict_GetItem(type->tp_dict, name);
        if (!member) continue;
        const bool is_tied =
            Py_IS_TYPE(member, &PyGetSetDescr_Type) || Py_IS_TYPE(member, &PyWrapperDescr_Type);
        return is_tied || !Py_TYPE(member)->tp_descr_get ? nb::object() : nb::borrow(member);
    }
    return {};
}

PyObject* get_exposed_attribute(PyObject* self, PyObject* name) noexcept {
    return guarded_slot([&] {
        const nb::object member =
            caller_using(self) == Caller::library ? nb::object() : frits_member(name);
        if (gives_address(name)) array_object(self)->storage->pin();
        if (!member) return PyObject_GenericGetAttr(self, name);
        return Py_TYPE(member.ptr())
            ->tp_descr_get(member.ptr(), self, nb::handle(self).type().ptr());
    });
}

int set_attribute(PyObject* self, PyObject* name, PyObject* value) noexcept {
    return guarded_status([&] {
        const bool is_frits = expose_to(current_caller(), *array_object(self)) &&
                              !PyDict_GetItem(PyArray_Type.tp_dict, name);
        const nb::object member = is_frits ? frits_member(name) : nb::object();
        const descrsetfunc set = member ? Py_TYPE(member.ptr())->tp_descr_set : nullptr;
        return set ? set(member.ptr(), self, value) : PyObject_GenericSetAttr(self, name, value);
    });
}

// So all that NumPy derives from an exposed array is a plain one.
PyObject* allocate_plain(PyTypeObject* /*type*/, Py_ssize_t items) {
    return PyArray_Type.tp_alloc(&PyArray_Type, items);
}

void deallocate_exposed(PyObject* self) {
    destroy_state(self);
    PyArray_Type.tp_dealloc(self);
    Py_DECREF(array_types.exposed);
}

}  // namespace

bool expose_to(Caller caller, Array& array) {
    if (caller != Caller::library || array.is_exposed) return array.is_exposed;
    if (!Py_IS_TYPE(array.object, array_types.ndarray) || !can_lend(array)) return false;
    const nb::object host = lend(array);
    if (!array.is_exposed)  // another thread may have done it during the copy
        become(array, checked(PyArray_View(as_numpy(host), nullptr, &PyArray_Type)));
    return true;
}

bool withdraw(Array& array, CallReferences held) {
    const Py_ssize_t references = Py_REFCNT(array.object);
    const std::int64_t users = to_integer(
        front::count_references(reinterpret_cast<std::uintptr_t>(array.object), held.as_operand));
    // Other threads may have run during the scan.
    if (!array.is_exposed || references != Py_REFCNT(array.object)) return !array.is_exposed;
    if (references != held.owned + users + array.storage->views_based_on(array)) return false;
    array.host = checked(PyArray_Type.tp_alloc(&PyArray_Type, 0));
    swap_numpys_fields(array.object, array.host.ptr());
    set_exposed(array, false);
    return true;
}

// A few tries in a row, since an expression can hold a reference that no scan sees.
void withdraw_now_and_then(std::span<PyObject* const> operands) {
    for (PyObject* operand : operands) {
        const Array* array = array_object(operand);
        if (!array || array->storage->exposed_count == 0) continue;
        Storage& storage = *array->storage;
        if (!storage.is_large() || storage.has_other_users()) continue;
        const auto uses = static_cast<std::uint64_t>(storage.uses_since_exposure++);
        if (uses >= tries_in_a_row && !std::has_single_bit(uses / tries_in_a_row)) continue;
        std::vector<nb::object> views;
        for (const Array* view : storage.exposed_views()) views.push_back(nb::borrow(view->object));
        for (const nb::object& view : views) {
            const auto held = static_cast<int>(std::ranges::count(operands, view.ptr()));
            if (!withdraw(*array_object(view), {.owned = 1, .as_operand = held})) break;
        }
    }
}

Caller caller_using(nb::handle self, nb::handle other) {
    const Caller caller = current_caller();
    if (caller != Caller::library && caller != Caller::duck) return caller;
    bool are_all_exposed = true;
    for (const nb::handle each : {self, other}) {
        if (Array* array = each ? array_object(each) : nullptr)
            are_all_exposed = expose_to(caller, *array) && are_all_exposed;
    }
    return are_all_exposed ? Caller::library : caller;
}

std::vector<PyType_Slot> exposing_slots() {
    return {slot(Py_tp_getattro, get_attribute), slot(Py_tp_setattro, set_attribute)};
}

PyTypeObject* make_exposed_type(std::vector<PyType_Slot> slots) {
    slots.insert(slots.end(),
                 {slot(Py_tp_getattro, get_exposed_attribute), slot(Py_tp_setattro, set_attribute),
                  slot(Py_tp_alloc, allocate_plain), slot(Py_tp_dealloc, deallocate_exposed)});
    return make_array_type("frit.numpy.ndarray", &PyArray_Type, std::move(slots));
}

}  // namespace frit::python
