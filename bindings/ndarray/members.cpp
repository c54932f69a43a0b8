#include "ndarray/members.hpp"

#include "array/complex.hpp"
#include "array/core/shapes.hpp"
#include "array/host.hpp"
#include "array/views.hpp"
#include "autograd/leaves.hpp"
#include "devices.hpp"
#include "front.hpp"
#include "functions.hpp"
#include "ndarray/exposure.hpp"
#include "ndarray/function.hpp"
#include "ndarray/unresolved.hpp"
#include "placement/host_call.hpp"
#include "placement/placement.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

nb::object host_attribute(Array& array, const char* name) {
    array.storage->hand_out(array);
    return nb::handle(reinterpret_cast<PyObject*>(array.numpy())).attr(name);
}

nb::object dtype_of(const Array& array) {
    if (!array.numpy()) return nb::borrow(numpy_dtype(array.device->dtype()));
    return nb::borrow(reinterpret_cast<PyObject*>(PyArray_DESCR(array.numpy())));
}

nb::object strides_of(Array& array) {
    if (array.numpy()) return host_attribute(array, "strides");
    Dims strides = array.device->layout().strides;
    for (std::int64_t& stride : strides) stride *= array.item_size();
    return to_tuple(strides);
}

// Only an array on the host takes new strides, since NumPy checks them against its memory.
void set_strides(Array& array, nb::handle strides) {
    if (!can_lend(array))
        throw nb::attribute_error("these strides cannot change; use as_strided()");
    nb::setattr(array.storage->on_host(array), "strides", strides);
}

void set_shape(Array& array, nb::handle shape) {
    if (array.numpy()) return nb::setattr(array.host, "shape", shape);
    NDArray reshaped = array::reshape(*array.device, to_dims(shape));
    if (reshaped.cell() != array.device->cell())
        throw nb::attribute_error("this shape needs a copy; use reshape()");
    array.device = std::move(reshaped);
}

void set_dtype(Array& array, nb::handle dtype) {
    const nb::object view = nb::handle(array.object).attr("view")(dtype);
    if (array.numpy()) return nb::setattr(array.host, "dtype", dtype);
    array.device = own_array(view).device;
}

// These attributes expose the array's memory. Libraries that take duck arrays only probe for them.
nb::object lent_attribute(Array& array, const char* name) {
    if (can_lend(array) && current_caller() != Caller::duck) {
        const nb::object host = lend(array);
        if (std::string_view(name) != "data") array.storage->pin();
        return host.attr(name);
    }
    const char* hint = std::string_view(name) == "data" ? "; for PyTorch's, use detach()" : "";
    throw nb::attribute_error(
        text("an array that stays on the device has no attribute '{}'{}", name, hint).c_str());
}

nb::object array_interface(Array& array) {
    // The interface would call its elements plain bytes, so NumPy must use `__array__`.
    if (array.device && array.device->dtype() == DType::bfloat16)
        throw nb::attribute_error("an array of bfloat16 has no __array_interface__");
    rethrow_export_failure(array);
    if (can_lend(array) || is_recorded(array) || current_caller() == Caller::duck)
        return lent_attribute(array, "__array_interface__");
    const nb::object copy = lend(array);
    nb::object described = copy.attr("__array_interface__");
    described["data"] = copy;
    return described;
}

nb::object flat_of(Array& array) {
    // NumPy's own iterator would take an assigned value without its gradient.
    const bool is_numpys = array.numpy() && !stays_on_device(array) && !gradients_are_in_use &&
                           current_caller() != Caller::frit;
    return is_numpys ? nb::object(lend(array).attr("flat"))
                     : front::flat_class(nb::handle(array.object));
}

nb::object flags_of(Array& array) {
    if (array.is_scalar) return dtype_of(array).attr("type")(0).attr("flags");
    if (array.numpy() && !stays_on_device(array)) return host_attribute(array, "flags");
    return front::flags_class(nb::handle(array.object));
}

// A module without Frit has no other word for an array than NumPy's.
PyObject* class_of(PyObject* /*self*/, void* /*closure*/) noexcept {
    return guarded([] {
        const Caller caller = current_caller();
        const bool passes = caller == Caller::unaware || caller == Caller::library;
        return nb::borrow(nb::handle(passes ? &PyArray_Type : array_types.ndarray));
    });
}

template <auto get>
PyObject* getter(PyObject* self, void* /*closure*/) noexcept {
    return guarded([&] { return nb::object(get(*array_object(self))); });
}

// For an attribute that a deferred selection has without being resolved.
template <auto get, auto get_of_selection>
PyObject* layout_getter(PyObject* self, void* /*closure*/) noexcept {
    return guarded([&] {
        const auto state = unresolved_in(self);
        return state ? nb::object(get_of_selection(state->selection))
                     : nb::object(get(*array_object(self)));
    });
}

template <auto set>
int setter(PyObject* self, PyObject* value, void* /*closure*/) noexcept {
    return guarded_status([&] {
        Array& array = *array_object(self);
        if (!value || array.is_scalar) throw nb::attribute_error("this attribute cannot change");
        set(array, value);
        return 0;
    });
}

// An array of many elements is refused by a stand-in of its shape, without being computed.
template <PyObject* (*convert)(PyObject*)>
PyObject* to_python_number(PyObject* self) noexcept {
    return guarded([&] {
        Array& array = *array_object(self);
        note_conversion(array);
        const nb::object host =
            array.size() == 1
                ? read_value(array)
                : numpy().attr("broadcast_to")(numpy().attr("zeros")(nb::tuple(), dtype_of(array)),
                                               to_tuple(array.shape()));
        return checked(convert(host.ptr()));
    });
}

PyObject* to_bool(PyObject* object) {
    const int truth = PyObject_IsTrue(object);
    return truth < 0 ? nullptr : PyBool_FromLong(truth);
}

PyObject* to_complex(PyObject* object) {
    return PyObject_CallOneArg(reinterpret_cast<PyObject*>(&PyComplex_Type), object);
}

int truth_of(PyObject* self) noexcept {
    const nb::object truth = nb::steal(to_python_number<to_bool>(self));
    return truth ? truth.is(Py_True) : -1;
}

template <PyObject* (*print)(PyObject*)>
PyObject* printed(PyObject* self) noexcept {
    return guarded([&] {
        Array& array = *array_object(self);
        const bool is_whole = array.numpy() || array.rank() == 0;
        return checked(
            print((is_whole ? read_value(array) : front::as_shown(nb::handle(self))).ptr()));
    });
}

Py_ssize_t length(PyObject* self) noexcept {
    return guarded_status([&] {
        const Caller caller = current_caller();
        if (const auto state = unresolved_in(self); state && caller != Caller::library)
            return state->selection.mask()->count();
        Array& array = *array_object(self);
        expose_to(caller, array);
        if (array.rank() == 0) throw TypeError("len() of unsized object");
        return array.shape()[0];
    });
}

PyObject* iterate(PyObject* self) noexcept {
    return guarded([&] {
        if (array_object(self)->rank() == 0) throw TypeError("iteration over a 0-d array");
        return checked(PySeqIter_New(self));
    });
}

int contains(PyObject* self, PyObject* value) noexcept {
    return guarded_status([&] {
        const nb::object equal = checked(PyObject_RichCompare(self, value, Py_EQ));
        return static_cast<int>(is_true(nb::hasattr(equal, "any") ? equal.attr("any")() : equal));
    });
}

nb::object as_numpy_array(nb::handle self, nb::handle dtype, nb::handle copy) {
    if (!array_object(self)) return numpy().attr("asarray")(self, dtype, nb::arg("copy") = copy);
    Array& array = *array_object(self);
    if (copy.is(Py_False) && !can_lend(array))
        throw ValueError("an array that stays on the device cannot become NumPy's without a copy");
    const bool copies = copy.is(Py_True) && !is_recorded(array);
    if (copies) return numpy().attr("asarray")(copy_to_host(array), dtype);
    return numpy().attr("asarray")(lend(array), dtype, nb::arg("copy") = copy);
}

// Dask's chunks arrive as Frit's arrays, and so does all that only Frit can restore.
nb::object reduce_array(nb::handle self, nb::handle protocol) {
    if (!array_object(self))
        return nb::handle(&PyBaseObject_Type).attr("__reduce_ex__")(self, protocol);
    Array& array = *array_object(self);
    const Storage& storage = *array.storage;
    const bool requires_grad = with_origin(array) && autograd::requires_grad(*with_origin(array));
    const Caller caller = caller_using(self);
    const bool is_plain = !storage.lends_copies && !requires_grad && caller != Caller::duck;
    // A library's pickler may treat NumPy's own type in its own way, as joblib does memory maps.
    if (is_plain && caller == Caller::library && !array.is_scalar)
        return nb::make_tuple(numpy().attr("asanyarray"), nb::make_tuple(lend(array)));
    const nb::object host = read_value(array);
    array.storage->note_host_write();  // a buffer that is pickled out of band is the memory itself
    if (array.is_scalar || is_plain) return host.attr("__reduce_ex__")(protocol);
    const bool is_cupys = storage.residence == Residence::cupy;
    return nb::make_tuple(
        (is_cupys ? front::unpickle_cupy_array : front::unpickle_array).get(),
        nb::make_tuple(host, requires_grad, array.is_parameter, storage.lends_copies));
}

nb::object base_of(nb::handle self) {
    const Array& array = own_array(self);
    if (array.base) return array.base;
    const bool is_foreign = array.host && PyArray_BASE(array.numpy()) && array.storage->is_shared();
    return is_foreign ? nb::borrow(PyArray_BASE(array.numpy())) : nb::none();
}

void resize(nb::handle self, const nb::args& shape, const nb::kwargs& options) {
    Array& array = own_array(self);
    if (array.is_exposed && !withdraw(array, {.owned = 1})) refuse_exposed("be resized");
    const bool is_view = !base_of(self).is_none();
    const bool has_views = array.next_view || array.previous_view || array.storage->is_shared();
    const nb::object resized = front::resized(self, is_view, has_views, *shape, **options);
    Array& other = own_array(resized);
    if (other.storage != array.storage) return rebind(array, other);
    if (&other == &array) return;
    array.host = other.host;
    array.device = other.device;
}

nb::object to_device(nb::handle self, nb::handle device) {
    const nb::object asarray = device_functions.attr("asarray");
    const nb::object moved = asarray(self, nb::arg("device") = device);
    return own_array(self).is_scalar ? nb::object(moved[nb::tuple()]) : moved;
}

void define_view_attribute(const char* name, Routine::Body body, nb::handle set = nb::none()) {
    const nb::object numpys = nb::handle(&PyArray_Type).attr(name).attr("__get__");
    nb::handle(array_types.base).attr(name) = nb::handle(&PyProperty_Type)(
        make_function(Routine(text("ndarray.{}", name), numpys, std::move(body))), set);
}

nb::object transposed(const Call& call) {
    const NDArray& array = *array_in(call.values[0]);
    if (array.is_scalar()) return nb::borrow(call.values[0]);
    return wrap(array::transpose(array, array::fortran_order(array.rank())));
}

template <bool imaginary>
nb::object get_part(const Call& call) {
    const NDArray& array = *array_in(call.values[0]);
    return imaginary || graph::is_complex(array.dtype()) ? wrap(array::part_view(array, imaginary))
                                                         : nb::borrow(call.values[0]);
}

template <bool imaginary>
void set_part(nb::handle self, nb::handle value) {
    if (imaginary && !dtype_of(own_array(self)).attr("kind").equal(nb::str("c")))
        throw TypeError("array does not have imaginary part to set");
    nb::object(self.attr(imaginary ? "imag" : "real"))[nb::ellipsis()] = value;
}

void define_scalar_members(nb::handle type) {
    const auto value = [](nb::handle self) { return read_value(own_array(self)); };
    define_method(type, "__hash__", [=](nb::handle self) { return nb::hash(value(self)); });
    define_method(type, "__round__", [=](nb::handle self, const nb::args& digits) {
        return value(self).attr("__round__")(*digits);
    });
    define_method(type, "__trunc__", [=](nb::handle self) { return nb::int_(value(self)); });
    // So a float64 passes for a float too. As an attribute, this would change the type's own class.
    nb::borrow<nb::dict>(array_types.scalar->tp_dict)["__class__"] =
        nb::handle(&PyProperty_Type)(nb::cpp_function(
            [](nb::handle self) -> nb::object { return dtype_of(own_array(self)).attr("type"); }));
    PyType_Modified(array_types.scalar);
}

}  // namespace

PyGetSetDef* layout_attributes() {
    using array::Deferred;
    static PyGetSetDef all[] = {
        {"shape",
         layout_getter<[](Array& array) { return to_tuple(array.shape()); },
                       [](const Deferred& chosen) { return to_tuple(chosen.shape()); }>,
         setter<set_shape>},
        {"dtype",
         layout_getter<dtype_of,
                       [](const Deferred& chosen) {
                           return nb::borrow(numpy_dtype(chosen.dtype()));
                       }>,
         setter<set_dtype>},
        {"strides", getter<strides_of>, setter<set_strides>},
        {"ndim", layout_getter<[](Array& array) { return nb::int_(array.rank()); },
                               [](const Deferred& chosen) { return nb::int_(chosen.rank()); }>},
        {"size",
         layout_getter<[](Array& array) { return nb::int_(array.size()); },
                       [](const Deferred& chosen) { return nb::int_(chosen.shape().product()); }>},
        {"itemsize", getter<[](Array& array) { return nb::int_(array.item_size()); }>},
        {"nbytes", getter<[](Array& array) { return nb::int_(array.size() * array.item_size()); }>},
        {"flags", getter<flags_of>},
        {"flat", getter<flat_of>,
         setter<[](Array& array, nb::handle value) { flat_of(array)[nb::ellipsis()] = value; }>},
        {}};
    return all;
}

PyGetSetDef* memory_attributes() {
    static PyGetSetDef all[] = {
        {"__class__", class_of},
        {"__array_interface__", getter<array_interface>},
        {"ctypes", getter<[](Array& array) { return lent_attribute(array, "ctypes"); }>},
        {"data", getter<[](Array& array) { return lent_attribute(array, "data"); }>},
        {}};
    return all;
}

std::vector<PyType_Slot> conversion_slots() {
    return {slot(Py_nb_bool, truth_of),
            slot(Py_nb_int, to_python_number<PyNumber_Long>),
            slot(Py_nb_float, to_python_number<PyNumber_Float>),
            slot(Py_nb_index, to_python_number<PyNumber_Index>),
            slot(Py_tp_repr, printed<PyObject_Repr>),
            slot(Py_tp_str, printed<PyObject_Str>)};
}

std::vector<PyType_Slot> sequence_slots() {
    return {slot(Py_mp_length, length), slot(Py_sq_length, length), slot(Py_tp_iter, iterate),
            slot(Py_sq_contains, contains)};
}

void define_members(nb::module_& module) {
    module.def("to_device", to_device, nb::arg(), nb::arg().none());
    const nb::handle base(array_types.base);
    const auto none = nb::none();
    // Libraries pick by it which of their operands makes the result. NumPy's arrays have 0.
    base.attr("__array_priority__") = 1.0;
    for (const nb::handle type : {base, nb::handle(array_types.exposed)}) {
        define_numpy_hooks(type);
        define_method(type, "__reduce_ex__", reduce_array);
    }
    define_method(base, "__reduce__",
                  [](nb::handle self) { return reduce_array(self, nb::int_(2)); });
    define_method(base, "__array__", as_numpy_array, nb::arg("self"), nb::arg("dtype") = none,
                  nb::arg("copy") = none);
    define_method(base, "__complex__", [](nb::handle self) {
        return checked(to_python_number<to_complex>(own_array(self).object));
    });
    define_method(base, "__format__", [](nb::handle self, nb::handle spec) -> nb::object {
        if (own_array(self).rank() > 0 && nb::len(spec) == 0) return nb::str(self);
        return read_value(own_array(self)).attr("__format__")(spec);
    });
    define_method(base, "tolist",
                  [](nb::handle self) { return read_on_host(own_array(self)).attr("tolist")(); });
    define_method(nb::handle(array_types.mutable_), "resize", resize);
    define_attribute(base, "base", base_of);
    define_attribute(base, "device", [](nb::handle self) { return device_of(own_array(self)); });
    define_view_attribute("T", transposed);
    define_view_attribute("real", get_part<false>, nb::cpp_function(set_part<false>));
    define_view_attribute("imag", get_part<true>, nb::cpp_function(set_part<true>));
    define_scalar_members(nb::handle(array_types.scalar));
}

}  // namespace frit::python
