// Elements and slices of arrays on the host, without NumPy's general reading of a key.

#include <cstring>

#include "direct/direct.hpp"
#include "direct/spares.hpp"
#include "errors.hpp"
#include "ndarray/nests.hpp"

namespace frit::python {
namespace {

constexpr std::size_t most_items_in_key = 8;
constexpr npy_intp most_stored_in_line = 256;

using Key = std::span<PyObject* const>;

// Advances `at` by `place` elements along an axis. Null if the place is out of bounds.
char* step_along(PyArrayObject* host, int axis, Py_ssize_t place, char* at) {
    const npy_intp extent = PyArray_DIM(host, axis);
    if (place < -extent || place >= extent) return nullptr;
    return at + (place < 0 ? place + extent : place) * PyArray_STRIDE(host, axis);
}

// The same, and null if `item` is no integer.
char* step_along(PyArrayObject* host, int axis, PyObject* item, char* at) {
    if (Py_IS_TYPE(item, &PyLongArrType_Type))
        return step_along(host, axis, PyArrayScalar_VAL(item, Long), at);
    const std::optional<long> place = plain_integer(item);
    return place ? step_along(host, axis, *place, at) : nullptr;
}

// Null unless the key is one integer for each axis.
char* element_at(PyArrayObject* host, Key key) {
    if (std::ssize(key) != PyArray_NDIM(host)) return nullptr;
    char* at = PyArray_BYTES(host);
    for (int axis = 0; at && axis < PyArray_NDIM(host); ++axis)
        at = step_along(host, axis, key[axis], at);
    return at;
}

nb::object element(const Array& array, char* at) {
    ++array.storage->element_reads;
    return new_numpy_scalar(PyArray_DESCR(array.numpy()), at);
}

// Other objects in a slice could run any code.
bool is_plain_slice(PyObject* item) {
    const auto is_plain = [](PyObject* end) {
        return end == Py_None || PyLong_CheckExact(end) || Py_IS_TYPE(end, &PyLongArrType_Type);
    };
    const auto* slice = reinterpret_cast<PySliceObject*>(item);
    return PySlice_Check(item) && is_plain(slice->start) && is_plain(slice->stop) &&
           is_plain(slice->step);
}

/// What a basic key selects.
struct Part {
    bool find(PyArrayObject* host, Key key);
    bool add_slice(PyArrayObject* host, int axis, PyObject* slice);

    std::array<npy_intp, 2 * most_items_in_key> shape;  // only the first `rank` have values
    std::array<npy_intp, 2 * most_items_in_key> strides;
    char* at = nullptr;
    int rank = 0;
};

bool Part::add_slice(PyArrayObject* host, int axis, PyObject* slice) {
    Py_ssize_t start = 0;
    Py_ssize_t stop = 0;
    Py_ssize_t step = 0;
    if (PySlice_Unpack(slice, &start, &stop, &step) < 0) throw nb::python_error();
    if (step > INT32_MAX || step < INT32_MIN) return false;
    shape[rank] = PySlice_AdjustIndices(PyArray_DIM(host, axis), &start, &stop, step);
    if (shape[rank] > 0) at += start * PyArray_STRIDE(host, axis);
    strides[rank] = PyArray_STRIDE(host, axis) * (shape[rank] > 0 ? step : 1);
    ++rank;
    return true;
}

bool Part::find(PyArrayObject* host, Key key) {
    if (key.size() > most_items_in_key || std::cmp_greater(PyArray_NDIM(host), most_items_in_key))
        return false;
    at = PyArray_BYTES(host);
    int axis = 0;
    const auto keep_axes_up_to = [&](std::ptrdiff_t end) {
        for (; axis < end; ++axis, ++rank) {
            shape[rank] = PyArray_DIM(host, axis);
            strides[rank] = PyArray_STRIDE(host, axis);
        }
    };
    for (PyObject* const& item : key) {
        if (item == Py_Ellipsis) {
            const Key rest = key.subspan(&item - key.data() + 1);
            if (std::ranges::count(rest, Py_Ellipsis) > 0) return false;
            keep_axes_up_to(PyArray_NDIM(host) - std::ssize(rest) +
                            std::ranges::count(rest, Py_None));
            continue;
        }
        if (item == Py_None) {
            shape[rank] = 1;
            strides[rank++] = 0;
            continue;
        }
        if (axis == PyArray_NDIM(host)) return false;
        if (is_plain_slice(item)) {
            if (!add_slice(host, axis, item)) return false;
        } else {
            at = step_along(host, axis, item, at);
            if (!at) return false;
        }
        ++axis;
    }
    keep_axes_up_to(PyArray_NDIM(host));
    return true;
}

template <class Number>
bool put(char* at, Number value) {
    std::memcpy(at, &value, sizeof value);
    return true;
}

bool store(PyArrayObject* host, char* at, PyObject* value) {
    if (PyArray_TYPE(host) == NPY_DOUBLE && is_float64(value))
        return put(at, PyFloat_AS_DOUBLE(value));
    if (PyArray_TYPE(host) == NPY_LONG && Py_IS_TYPE(value, &PyLongArrType_Type))
        return put(at, PyArrayScalar_VAL(value, Long));
    if (!is_number(value)) return false;
    if (PyArray_Pack(PyArray_DESCR(host), at, value) < 0) throw nb::python_error();
    return true;
}

// A float, or a line of the same dtype in other memory, to a line of 8-byte elements.
bool store_line(const Array& array, const Part& part, PyObject* value) {
    PyArrayObject* host = array.numpy();
    if (part.rank != 1 || part.shape[0] > most_stored_in_line ||
        PyArray_ITEMSIZE(host) != sizeof(double))
        return false;
    const char* from = nullptr;
    npy_intp stride = 0;
    if (PyArray_TYPE(host) == NPY_DOUBLE && is_float64(value)) {
        from = reinterpret_cast<const char*>(&reinterpret_cast<PyFloatObject*>(value)->ob_fval);
    } else if (const Array* source = host_array(value)) {
        PyArrayObject* line = source->numpy();
        if (PyArray_NDIM(line) != 1 || PyArray_DIM(line, 0) != part.shape[0] ||
            PyArray_DESCR(line) != PyArray_DESCR(host))
            return false;
        from = PyArray_BYTES(line);
        stride = PyArray_STRIDE(line, 0);
        const npy_intp reach =
            (std::abs(stride) + std::abs(part.strides[0]) + 1) * (part.shape[0] + 8);
        if (std::abs(reinterpret_cast<npy_intp>(from) - reinterpret_cast<npy_intp>(part.at)) <
            reach)
            return false;
    }
    for (npy_intp i = 0; from && i < part.shape[0]; ++i)
        std::memcpy(part.at + i * part.strides[0], from + i * stride, sizeof(double));
    return from != nullptr;
}

bool store_part(Array& array, nb::handle key, PyObject* value) {
    Part part;
    if (!part.find(array.numpy(), items_of(key))) return false;
    npy_intp count = 1;
    for (int axis = 0; axis < part.rank; ++axis) count *= part.shape[axis];
    Array* source = host_array(value);
    if (count > most_direct_elements || !(source || is_number(value))) return false;
    array.storage->note_host_write();
    if (store_line(array, part, value)) return true;
    const nb::object target = array.storage->on_host(array);
    const nb::object given = source ? source->storage->on_host(*source) : nb::borrow(value);
    if (or_sleep_for_good([&] { return PyObject_SetItem(target.ptr(), key.ptr(), given.ptr()); }) <
        0)
        throw nb::python_error();
    return true;
}

/// A vector of 8-byte elements, and a short vector of places in it that are all in bounds.
struct Places {
    bool find(const Array& array, nb::handle key) {
        host = array.numpy();
        places = plain_array(key.ptr());
        if (!places || PyArray_TYPE(places) != NPY_LONG || PyArray_NDIM(places) != 1 ||
            PyArray_NDIM(host) != 1 || PyArray_ITEMSIZE(host) != sizeof(double) ||
            PyArray_DIM(places, 0) > most_stored_in_line) {
            return false;
        }
        count = PyArray_DIM(places, 0);
        for (npy_intp i = 0; i < count; ++i) {
            if (!at(i)) return false;
        }
        return true;
    }

    char* at(npy_intp i) const {
        return step_along(host, 0, *static_cast<const long*>(PyArray_GETPTR1(places, i)),
                          PyArray_BYTES(host));
    }

    PyArrayObject* host = nullptr;
    PyArrayObject* places = nullptr;
    npy_intp count = 0;
};

nb::object gather(const Array& array, nb::handle key) {
    Places chosen;
    if (!chosen.find(array, key)) return {};
    nb::object result = new_host_array(PyArray_DESCR(chosen.host), 1, &chosen.count);
    char* to = elements_of(result);
    for (npy_intp i = 0; i < chosen.count; ++i, to += sizeof(double))
        std::memcpy(to, chosen.at(i), sizeof(double));
    return result;
}

// All is read before anything is written, since the three may overlap.
bool scatter(const Array& array, nb::handle key, PyObject* value) {
    Places chosen;
    PyArrayObject* source = plain_array(value);
    if (!source || !chosen.find(array, key) || !have_same_shape(source, chosen.places) ||
        PyArray_DESCR(source) != PyArray_DESCR(chosen.host)) {
        return false;
    }
    struct Write {
        char* at;
        std::uint64_t bits;
    };
    std::array<Write, most_stored_in_line> writes;  // only the first `count` get values
    for (npy_intp i = 0; i < chosen.count; ++i) {
        writes[i].at = chosen.at(i);
        std::memcpy(&writes[i].bits, PyArray_GETPTR1(source, i), sizeof(double));
    }
    array.storage->note_host_write();
    for (const Write& write : std::span(writes).first(chosen.count)) put(write.at, write.bits);
    return true;
}

// The dtype is checked, since NumPy can have changed it in place.
Array* indexable(nb::handle self) {
    Array* array = host_array(self);
    return array && device_dtype(PyArray_DESCR(array->numpy())) && is_users_call() ? array
                                                                                   : nullptr;
}

}  // namespace

nb::object view_of(Array& array, int rank, const npy_intp* shape, const npy_intp* strides,
                   char* at) {
    PyArrayObject* host = array.numpy();
    Py_INCREF(PyArray_DESCR(host));
    nb::object part = checked(PyArray_NewFromDescr(&PyArray_Type, PyArray_DESCR(host), rank, shape,
                                                   strides, at, PyArray_FLAGS(host), nullptr));
    if (PyArray_SetBaseObject(as_numpy(part), array.storage->owner().inc_ref().ptr()) < 0)
        throw nb::python_error();
    return wrap_view(std::move(part), array);
}

nb::object get_directly(nb::handle self, nb::handle key) {
    Array* array = indexable(self);
    if (!array) return {};
    char* at = element_at(array->numpy(), items_of(key));
    if (at) return element(*array, at);
    Part part;
    if (!part.find(array->numpy(), items_of(key))) return gather(*array, key);
    return view_of(*array, part.rank, part.shape.data(), part.strides.data(), part.at);
}

nb::object get_directly(nb::handle self, Py_ssize_t place) {
    Array* array = indexable(self);
    if (!array || array->rank() == 0) return {};
    PyArrayObject* host = array->numpy();
    char* at = step_along(host, 0, place, PyArray_BYTES(host));
    if (!at) return {};
    if (PyArray_NDIM(host) == 1) return element(*array, at);
    return view_of(*array, PyArray_NDIM(host) - 1, PyArray_DIMS(host) + 1,
                   PyArray_STRIDES(host) + 1, at);
}

bool set_directly(nb::handle self, nb::handle key, nb::handle value) {
    Array* array = indexable(self);
    if (!array || !is_plainly_writeable(array->numpy())) return false;
    char* at = element_at(array->numpy(), items_of(key));
    if (!at) return store_part(*array, key, value.ptr()) || scatter(*array, key, value.ptr());
    // A warning's handler could move the array.
    const nb::object stays = nb::borrow(array->storage->owner());
    array->storage->note_host_write();
    return store(array->numpy(), at, value.ptr());
}

}  // namespace frit::python
