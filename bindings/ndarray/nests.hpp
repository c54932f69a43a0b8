#pragma once

#include <span>

#include "errors.hpp"

// Arrays within lists and tuples.
namespace frit::python {

/// NumPy still finds the arrays that lie deeper, by the buffer protocol.
inline constexpr int deepest_nest = 6;

inline bool is_nest(nb::handle object) {
    return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr());
}

/// The indices in what stands between square brackets. The result refers to `key` itself.
inline std::span<PyObject* const> items_of(const nb::handle& key) {
    if (!PyTuple_Check(key.ptr())) return {reinterpret_cast<PyObject* const*>(&key), 1};
    return {PySequence_Fast_ITEMS(key.ptr()), static_cast<std::size_t>(Py_SIZE(key.ptr()))};
}

/// Visits the items that are not plain numbers. `visit` may change the length of a list.
template <class Visit>
void for_each_item(nb::handle nest, const Visit& visit) {
    for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(nest.ptr()); ++i) {
        PyObject* item = PySequence_Fast_GET_ITEM(nest.ptr(), i);
        if (!PyFloat_CheckExact(item) && !PyLong_CheckExact(item)) visit(i, nb::borrow(item));
    }
}

/// Whether `test` holds for some leaf of `object`. Plain numbers within a nest are skipped.
template <class Test>
bool any_leaf(nb::handle object, const Test& test, int depth = deepest_nest) {
    if (depth == 0 || !is_nest(object)) return test(object);
    bool found = false;
    for_each_item(object, [&](Py_ssize_t /*place*/, const nb::object& item) {
        found = found || any_leaf(item, test, depth - 1);
    });
    return found;
}

/// A nest like `object`, with `replace` of each leaf but plain numbers; `object` itself if no leaf
/// changes.
template <class Replace>
nb::object map_leaves(nb::handle object, const Replace& replace, int depth = deepest_nest) {
    if (depth == 0 || !is_nest(object)) return replace(object);
    nb::object changed;
    for_each_item(object, [&](Py_ssize_t place, const nb::object& item) {
        const nb::object mapped = map_leaves(item, replace, depth - 1);
        if (mapped.is(item)) return;
        if (!changed) changed = checked(PySequence_List(object.ptr()));
        changed[place] = mapped;
    });
    if (!changed) return nb::borrow(object);
    if (PyList_Check(object.ptr())) return changed;
    const bool is_named = !PyTuple_CheckExact(object.ptr()) && nb::hasattr(object, "_make");
    return is_named ? object.attr("_make")(changed) : checked(PyList_AsTuple(changed.ptr()));
}

}  // namespace frit::python
