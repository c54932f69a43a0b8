#include "indexing.hpp"

#include <algorithm>

#include "array/bounds.hpp"
#include "array/views.hpp"
#include "array/writes.hpp"
#include "convert.hpp"
#include "engine/engine.hpp"
#include "ndarray/nests.hpp"
#include "placement/deferred_calls.hpp"
#include "placement/sparse_masks.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

bool is_integer_index(nb::handle item) {
    if (PyLong_CheckExact(item.ptr())) return true;
    if (const Array* array = array_object(item)) {
        return array->is_scalar && (array->numpy() ? PyArray_ISINTEGER(array->numpy())
                                                   : graph::is_integer(array->device->dtype()));
    }
    return PyIndex_Check(item.ptr()) && !PySequence_Check(item.ptr()) && !PyBool_Check(item.ptr());
}

std::optional<Index> basic_index(nb::handle item) {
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
    if (!is_integer_index(item)) return std::nullopt;
    const Py_ssize_t place = PyNumber_AsSsize_t(item.ptr(), PyExc_IndexError);
    if (place == -1 && PyErr_Occurred()) throw nb::python_error();
    return place;
}

array::IndexArray index_array(nb::handle item) {
    if (array_object(item)) return {to_array(item)};
    nb::object host = numpy().attr("asarray")(item);
    const bool is_empty = to_integer(host.attr("size")) == 0;
    if (is_empty && !host.is(item)) host = host.attr("astype")("int64");
    const char kind = nb::str(host.attr("dtype").attr("kind")).c_str()[0];
    if (kind != 'b' && kind != 'i' && kind != 'u') {
        throw IndexError(
            text("only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) and "
                 "integer or boolean arrays are valid indices, not {}",
                 nb::inst_name(item).c_str()));
    }
    if (kind == 'b' || is_empty) return {to_array(host)};
    host = host.attr("astype")("int64");
    return {to_array(host),
            std::pair(to_integer(host.attr("min")()), to_integer(host.attr("max")()))};
}

void write(const NDArray& target, nb::handle value) {
    if (Array* own = array_object(value)) {
        const NDArray source = to_array(value);
        // NumPy checks the range of a scalar only for a signed target.
        const bool is_checked = own->is_scalar && graph::is_signed(target.dtype());
        if (!is_checked || array::is_known_to_fit(source, target.dtype()))
            return array::assign(target, source);
        return write(target, read_value(*own));
    }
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

std::optional<std::vector<Index>> basic_key(nb::handle key) {
    std::vector<Index> indices;
    for (PyObject* item : items_of(key)) {
        const std::optional<Index> index = basic_index(item);
        if (!index) return std::nullopt;
        indices.push_back(*index);
    }
    return indices;
}

std::vector<array::Subscript> to_key(nb::handle key) {
    std::vector<array::Subscript> subscripts;
    for (PyObject* item : items_of(key)) {
        if (const std::optional<Index> index = basic_index(item)) {
            subscripts.emplace_back(*index);
        } else {
            subscripts.emplace_back(index_array(item));
        }
    }
    return subscripts;
}

bool is_basic_key(nb::handle key) {
    return std::ranges::all_of(items_of(key), [](PyObject* item) {
        return PySlice_Check(item) || item == Py_None || item == Py_Ellipsis ||
               is_integer_index(item);
    });
}

bool selects_element(nb::handle key, int rank) {
    return std::ssize(items_of(key)) == rank &&
           std::ranges::all_of(items_of(key), is_integer_index);
}

nb::object get_item(nb::handle self, nb::handle key) {
    if (const auto indices = basic_key(key))
        return wrap(array::get_item(*array_in(self), *indices));
    const NDArray& array = *array_in(self);
    const std::optional<double> sampled = sample_mask_in(key);  // before it moves to the device
    const std::vector<array::Subscript> subscripts = to_key(key);
    if (nb::object deferred = select_deferred(array, subscripts, sampled)) return deferred;
    return wrap(array::get_items(array, subscripts));
}

void set_item(nb::handle self, nb::handle key, nb::handle value) {
    const NDArray& array = *array_in(self);
    if (const auto indices = basic_key(key)) return write(array::view_at(array, *indices), value);
    array::set_items(array, to_key(key),
                     array_object(value) ? to_array(value) : to_array(value, array.dtype()));
}

}  // namespace frit::python
