#include "convert.hpp"

#include <array>
#include <cmath>

#include "array/core/shapes.hpp"
#include "array/creation.hpp"
#include "array/elementwise.hpp"
#include "array/host.hpp"
#include "array/views.hpp"
#include "array/writes.hpp"
#include "autograd/leaves.hpp"
#include "engine/registry.hpp"
#include "numpy/joining.hpp"

namespace frit::python {
namespace {

Number integer_number(nb::handle integer) {
    int overflow = 0;
    const long long value = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
    if (overflow == 0) return value;
    const unsigned long long large = PyLong_AsUnsignedLongLong(integer.ptr());
    if (!PyErr_Occurred()) return large;
    PyErr_Clear();
    const double nearest = PyLong_AsDouble(integer.ptr());
    if (PyErr_Occurred()) throw nb::python_error();
    // Rounding must not bring it back into the range of int64.
    return Number::huge(nearest == -0x1p63 ? std::nextafter(nearest, -0x1p64) : nearest);
}

std::optional<Number> python_number(nb::handle object) {
    PyObject* raw = object.ptr();
    if (PyFloat_CheckExact(raw)) return PyFloat_AS_DOUBLE(raw);
    if (PyBool_Check(raw)) return raw == Py_True;
    if (PyLong_CheckExact(raw)) return integer_number(object);
    if (PyComplex_CheckExact(raw))
        return Number::complex(PyComplex_RealAsDouble(raw), PyComplex_ImagAsDouble(raw));
    return std::nullopt;
}

bool lists_device_arrays(nb::handle object, int depth = 0) {
    if (depth > graph::max_rank || !(PyList_Check(object.ptr()) || PyTuple_Check(object.ptr()))) {
        return false;
    }
    const std::span items(PySequence_Fast_ITEMS(object.ptr()),
                          PySequence_Fast_GET_SIZE(object.ptr()));
    return std::any_of(items.begin(), items.end(), [&](nb::handle item) {
        const Array* array = array_object(item);
        if (!array) return lists_device_arrays(item, depth + 1);
        return !array->is_scalar || is_recorded(*array);
    });
}

}  // namespace

const NDArray* array_in(nb::handle object) {
    Array* array = array_object(object);
    return array ? &on_device(*array) : nullptr;
}

bool is_recorded(const NDArray& array) {
    return array::is_taped(array) && autograd::requires_grad(array);
}

std::optional<DType> to_dtype(nb::handle object) {
    if (object.is_none()) return std::nullopt;
    const nb::object described =
        PyArray_DescrCheck(object.ptr()) ? nb::borrow(object) : numpy().attr("dtype")(object);
    const auto find = DeviceCall::residence() == Residence::automatic ? device_dtype : held_dtype;
    if (const auto dtype = find(reinterpret_cast<PyArray_Descr*>(described.ptr()))) return dtype;
    throw Unsupported();
}

std::int64_t to_integer(nb::handle object) {
    const Py_ssize_t value = PyNumber_AsSsize_t(object.ptr(), PyExc_ValueError);
    if (value == -1 && PyErr_Occurred()) throw nb::python_error();
    return value;
}

std::optional<std::int64_t> to_optional_integer(nb::handle object) {
    return object.is_none() ? std::nullopt : std::optional(to_integer(object));
}

Dims to_dims(nb::handle object) {
    const bool is_array = array_object(object) || is_numpy_array(object);
    const bool single =
        is_array ? to_integer(object.attr("ndim")) == 0 : !PySequence_Check(object.ptr());
    if (single) return {to_integer(object)};
    Dims dims;
    for (const nb::handle item : object) dims.push_back(to_integer(item));
    return dims;
}

nb::tuple to_tuple(const Dims& dims) {
    const nb::object tuple = checked(PyTuple_New(dims.size()));
    for (int axis = 0; axis < dims.size(); ++axis) {
        PyTuple_SET_ITEM(tuple.ptr(), axis, nb::int_(dims[axis]).release().ptr());
    }
    return nb::borrow<nb::tuple>(tuple);
}

bool is_true(nb::handle object) {
    const int truth = PyObject_IsTrue(object.ptr());
    if (truth < 0) throw nb::python_error();
    return truth != 0;
}

std::optional<Number> number_in(nb::handle object) {
    if (std::optional<Number> number = python_number(object)) return number;
    if (!is_numpy_scalar(object)) return std::nullopt;
    const DType dtype = to_dtype(object.attr("dtype")).value();
    return python_number(object.attr("item")()).value().with_dtype(dtype);
}

Number to_number(nb::handle object) {
    Array* array = array_object(object);
    const std::optional<Number> number = array && array->rank() == 0 && !is_recorded(*array)
                                             ? number_in(read_on_host(*array)[nb::tuple()])
                                             : number_in(object);
    if (!number) throw Unsupported();
    return *number;
}

NDArray to_array(nb::handle object, std::optional<DType> dtype) {
    if (Array* array = array_object(object)) {
        NDArray elements = elements_on_device(*array);
        return dtype ? array::as_dtype(elements, *dtype) : elements;
    }
    if (const std::optional<Number> number = python_number(object);
        number && (number->fits(DType::int64) || !number->is_integer())) {
        return array::full(engine::current_engine(), {}, *number, dtype.value_or(number->dtype()));
    }
    if (lists_device_arrays(object)) {
        std::vector<NDArray> parts;
        for (const nb::handle item : object) parts.push_back(to_array(item, dtype));
        return array::stack(parts, dtype);
    }
    // A subclass, such as a masked array, is more than its elements.
    if (!is_numpy_array(object) && PyArray_Check(object.ptr())) {
        throw Unsupported();
    }
    return upload(numpy().attr("asarray")(object, dtype ? numpy_dtype(*dtype) : nb::none()));
}

std::optional<NDArray> to_optional_array(nb::handle object) {
    return object.is_none() ? std::nullopt : std::optional(to_array(object));
}

std::vector<NDArray> to_arrays(nb::handle sequence) {
    if (!array_object(sequence) && !PySequence_Check(sequence.ptr())) throw Unsupported();
    std::vector<NDArray> arrays;
    if (const Array* whole = array_object(sequence); whole && whole->rank() > 0) {
        const NDArray rows = to_array(sequence);
        for (std::int64_t row = 0; row < rows.shape()[0]; ++row)
            arrays.push_back(array::get_item(rows, std::array{Index(row)}));
        return arrays;
    }
    for (const nb::handle item : sequence) arrays.push_back(to_array(item));
    return arrays;
}

nb::tuple wrap_all(const std::vector<NDArray>& arrays) {
    nb::list all;
    for (const NDArray& array : arrays) all.append(wrap(array));
    return nb::tuple(all);
}

NDArray to_viewable(nb::handle object) {
    if (const NDArray* array = array_in(object)) return *array;
    if (PyArray_Check(object.ptr())) throw Unsupported();
    return to_array(object);
}

nb::object to_numpy_value(const NDArray& array) {
    nb::object host = to_numpy(array);
    return array.is_scalar() ? checked(PyArray_Return(as_numpy(host.release()))) : host;
}

Operand::Operand(nb::handle object) {
    PyObject* raw = object.ptr();
    if (Array* array = array_object(object)) {
        if (array->numpy()) {
            value_ = elements_on_device(*array);
        } else {
            value_ = &on_device(*array);
        }
    } else if (const std::optional<Number> number = number_in(object)) {
        value_ = *number;
    } else if (is_numpy_array(object) || PyList_Check(raw) || PyTuple_Check(raw) ||
               PyRange_Check(raw) || PyLong_Check(raw) || PyFloat_Check(raw)) {
        value_ = to_array(object);
    } else {
        throw Unsupported();
    }
}

array::Input Operand::input() const {
    if (const auto* borrowed = std::get_if<const NDArray*>(&value_)) return **borrowed;
    if (const auto* number = std::get_if<Number>(&value_)) return *number;
    return std::get<NDArray>(value_);
}

}  // namespace frit::python
