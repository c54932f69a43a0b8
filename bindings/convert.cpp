#include "convert.hpp"

#include <array>
#include <cmath>

#include "array/creation.hpp"
#include "array/elementwise.hpp"
#include "array/engine.hpp"
#include "array/host.hpp"
#include "array/shapes.hpp"
#include "array/views.hpp"
#include "array/writes.hpp"
#include "autograd/leaves.hpp"
#include "buffer_view.hpp"

namespace frit::python {
namespace {

// These references last as long as the process.
nb::handle mutable_type;
nb::handle scalar_type;
nb::handle numpy_module;
nb::handle numpy_ndarray;
nb::handle numpy_generic;
std::array<nb::handle, graph::dtypes.size()> numpy_dtypes;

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

bool is_numpy_scalar(nb::handle object) {
    return PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(numpy_generic.ptr()));
}

bool lists_device_arrays(nb::handle object, int depth = 0) {
    if (depth > graph::max_rank || !(PyList_Check(object.ptr()) || PyTuple_Check(object.ptr()))) {
        return false;
    }
    const std::span items(PySequence_Fast_ITEMS(object.ptr()),
                          PySequence_Fast_GET_SIZE(object.ptr()));
    return std::any_of(items.begin(), items.end(), [&](nb::handle item) {
        const bool needs_gradient = item.type().is(scalar_type) && is_recorded(*array_in(item));
        return item.type().is(mutable_type) || needs_gradient ||
               lists_device_arrays(item, depth + 1);
    });
}

NDArray upload(nb::object host) {
    const DType dtype = to_dtype(host.attr("dtype")).value();
    const Dims shape = to_dims(host.attr("shape"));
    const Dims order = array::memory_order({shape, to_dims(host.attr("strides"))});
    host = numpy_module.attr("ascontiguousarray")(host.attr("transpose")(to_tuple(order)));
    const BufferView view(host, PyBUF_SIMPLE);
    return array::from_host(array::Engine::standard(), view.data(), dtype, shape, order);
}

}  // namespace

void register_array_types(nb::handle mutable_array, nb::handle scalar) {
    mutable_type = mutable_array;
    scalar_type = scalar;
    numpy_module = nb::module_::import_("numpy").release();
    numpy_ndarray = nb::object(numpy_module.attr("ndarray")).release();
    numpy_generic = nb::object(numpy_module.attr("generic")).release();
    for (std::size_t i = 0; i < numpy_dtypes.size(); ++i) {
        numpy_dtypes[i] = numpy_module.attr("dtype")(graph::dtypes[i].name.data()).release();
    }
}

const NDArray* array_in(nb::handle object) {
    const nb::handle type = object.type();
    if (!type.is(mutable_type) && !type.is(scalar_type)) return nullptr;
    if (!nb::inst_ready(object)) throw TypeError("the array was never initialised");
    return nb::inst_ptr<NDArray>(object);
}

nb::object wrap(NDArray array) {
    nb::object result = nb::inst_alloc(array.is_scalar() ? scalar_type : mutable_type);
    if (array.is_scalar()) {
        new (nb::inst_ptr<Scalar>(result)) Scalar{std::move(array)};
    } else {
        new (nb::inst_ptr<Mutable>(result)) Mutable{std::move(array)};
    }
    nb::inst_mark_ready(result);
    return result;
}

bool is_recorded(const NDArray& array) {
    return array::tape_for(array) && autograd::requires_grad(array);
}

// Setting `__class__` as an attribute would change the class of the type itself.
void pass_for(nb::handle type, nb::handle getter) {
    auto* raw = reinterpret_cast<PyTypeObject*>(type.ptr());
    nb::borrow<nb::dict>(raw->tp_dict)["__class__"] = nb::handle(&PyProperty_Type)(getter);
    PyType_Modified(raw);
}

nb::handle numpy() { return numpy_module; }

nb::handle numpy_dtype(DType dtype) { return numpy_dtypes[static_cast<std::size_t>(dtype)]; }

std::optional<DType> to_dtype(nb::handle object) {
    if (object.is_none()) return std::nullopt;
    const nb::object dtype = numpy_module.attr("dtype")(object);
    for (const bool identical : {true, false}) {
        for (std::size_t i = 0; i < numpy_dtypes.size(); ++i) {
            if (identical ? dtype.is(numpy_dtypes[i]) : dtype.equal(numpy_dtypes[i])) {
                return static_cast<DType>(i);
            }
        }
    }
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
    const bool is_array = array_in(object) || object.type().is(numpy_ndarray);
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
    const NDArray* array = array_in(object);
    const std::optional<Number> number = array && array->rank() == 0 && !is_recorded(*array)
                                             ? number_in(to_numpy(*array)[nb::tuple()])
                                             : number_in(object);
    if (!number) throw Unsupported();
    return *number;
}

NDArray to_array(nb::handle object, std::optional<DType> dtype) {
    if (const NDArray* array = array_in(object)) {
        return dtype ? array::as_dtype(*array, *dtype) : *array;
    }
    if (const std::optional<Number> number = python_number(object);
        number && (number->fits(DType::int64) || !number->is_integer())) {
        return array::full(array::Engine::standard(), {}, *number, dtype.value_or(number->dtype()));
    }
    if (lists_device_arrays(object)) {
        std::vector<NDArray> parts;
        for (const nb::handle item : object) parts.push_back(to_array(item, dtype));
        return array::stack(parts, dtype);
    }
    // A subclass, such as a masked array, is more than its elements.
    if (!object.type().is(numpy_ndarray) && nb::isinstance(object, numpy_ndarray)) {
        throw Unsupported();
    }
    return upload(numpy_module.attr("asarray")(object, dtype ? numpy_dtype(*dtype) : nb::none()));
}

std::optional<NDArray> to_optional_array(nb::handle object) {
    return object.is_none() ? std::nullopt : std::optional(to_array(object));
}

std::vector<NDArray> to_arrays(nb::handle sequence) {
    if (!array_in(sequence) && !PySequence_Check(sequence.ptr())) throw Unsupported();
    std::vector<NDArray> arrays;
    for (const nb::handle item : sequence) arrays.push_back(to_array(item));
    return arrays;
}

nb::tuple wrap_all(const std::vector<NDArray>& arrays) {
    nb::list all;
    for (const NDArray& array : arrays) all.append(wrap(array));
    return nb::tuple(all);
}

NDArray to_viewable(nb::handle object) {
    if (nb::isinstance(object, numpy_ndarray)) throw Unsupported();
    return to_array(object);
}

nb::object to_numpy(const NDArray& array) {
    const Dims order = array::memory_order(array.layout());
    nb::object host = numpy_module.attr("empty")(to_tuple(permute(array.shape(), order)),
                                                 numpy_dtype(array.dtype()));
    const BufferView view(host, PyBUF_WRITABLE);
    if (std::is_sorted(order.begin(), order.end())) {
        array::to_host(array, view.data());
        return host;
    }
    array::to_host(array::transpose(array, order), view.data());
    return host.attr("transpose")(to_tuple(array::inverse_order(order)));
}

nb::object to_numpy_value(const NDArray& array) {
    nb::object host = to_numpy(array);
    return array.is_scalar() ? nb::object(host[nb::tuple()]) : host;
}

Operand::Operand(nb::handle object) {
    PyObject* raw = object.ptr();
    if (const NDArray* array = array_in(object)) {
        value_ = array;
    } else if (const std::optional<Number> number = number_in(object)) {
        value_ = *number;
    } else if (object.type().is(numpy_ndarray) || PyList_Check(raw) || PyTuple_Check(raw) ||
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
