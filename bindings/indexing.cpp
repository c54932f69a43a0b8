#include "indexing.hpp"

#include <vector>

#include "array/views.hpp"
#include "array/writes.hpp"
#include "convert.hpp"

namespace frit::python {
namespace {

bool is_integer_index(nb::handle item) {
    if (PyLong_CheckExact(item.ptr())) return true;
    if (const NDArray* array = array_in(item)) {
        return array->is_scalar() && graph::is_integer(array->dtype());
    }
    return PyIndex_Check(item.ptr()) && !PySequence_Check(item.ptr()) && !PyBool_Check(item.ptr());
}

Index to_index(nb::handle item) {
    if (PySlice_Check(item.ptr())) {
        Py_ssize_t start = 0;
        Py_ssize_t stop = 0;
        Py_ssize_t step = 0;
        // Missing bounds come as the largest numbers, which clamp to the right ends.
        if (PySlice_Unpack(item.ptr(), &start, &stop, &step) != 0) throw nb::python_error();
        return Slice{start, stop, step};
    }
    if (item.is_none()) return NewAxis{};
    if (item.ptr() == Py_Ellipsis) return Ellipsis{};
    if (!is_integer_index(item)) throw Unsupported();
    const Py_ssize_t place = PyNumber_AsSsize_t(item.ptr(), PyExc_IndexError);
    if (place == -1 && PyErr_Occurred()) throw nb::python_error();
    return place;
}

std::vector<Index> to_indices(nb::handle key) {
    if (!PyTuple_Check(key.ptr())) return {to_index(key)};
    std::vector<Index> indices;
    indices.reserve(PyTuple_GET_SIZE(key.ptr()));
    for (const nb::handle item : nb::borrow<nb::tuple>(key)) indices.push_back(to_index(item));
    return indices;
}

nb::object on_host(const char* name, const nb::tuple& args) {
    return fall_back("indexing with arrays", nb::module_::import_("operator").attr(name), args);
}

void write(const NDArray& target, nb::handle value) {
    if (const NDArray* source = array_in(value)) return array::assign(target, *source);
    const std::optional<Number> number = number_in(value);
    if (number && !number->own_dtype()) return array::assign(target, *number);
    if (number) {
        // Assigning one of NumPy's scalars checks its range, where casting it would not.
        const nb::object element = numpy().attr("empty")(1, numpy_dtype(target.dtype()));
        element[0] = value;
        return array::assign(target, to_number(element[0]));
    }
    // NumPy converts a list's numbers straight to the target's dtype.
    array::assign(target, to_array(value, target.dtype()));
}

}  // namespace

PyObject* get_item(PyObject* self, PyObject* key) noexcept {
    return guarded([&] {
        try {
            return wrap(array::get_item(*array_in(self), to_indices(key)));
        } catch (const Unsupported&) {
            return on_host("getitem", nb::make_tuple(nb::handle(self), nb::handle(key)));
        }
    });
}

int set_item(PyObject* self, PyObject* key, PyObject* value) noexcept {
    const nb::object result = nb::steal(guarded([&]() -> nb::object {
        if (!value) throw ValueError("cannot delete array elements");
        try {
            write(array::view_at(*array_in(self), to_indices(key)), value);
            return nb::none();
        } catch (const Unsupported&) {
            return on_host("setitem",
                           nb::make_tuple(nb::handle(self), nb::handle(key), nb::handle(value)));
        }
    }));
    return result.is_valid() ? 0 : -1;
}

}  // namespace frit::python
