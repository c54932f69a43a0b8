// Puts the Python types of arrays together.

#include "array/views.hpp"
#include "array/writes.hpp"
#include "convert.hpp"
#include "ndarray/exposure.hpp"
#include "ndarray/function.hpp"
#include "ndarray/members.hpp"
#include "ndarray/operators.hpp"
#include "placement/placement.hpp"

namespace frit::python {
namespace {

std::vector<PyType_Slot> joined(std::initializer_list<std::vector<PyType_Slot>> lists) {
    std::vector<PyType_Slot> all;
    for (const std::vector<PyType_Slot>& each : lists)
        all.insert(all.end(), each.begin(), each.end());
    return all;
}

// An exposed array is one of Frit's, though its type derives from NumPy's alone.
nb::handle make_family_metaclass() {
    const nb::object metaclass =
        nb::handle(&PyType_Type)("family", nb::make_tuple(nb::handle(&PyType_Type)), nb::dict());
    define_method(
        metaclass, "__instancecheck__",
        [](nb::handle family, nb::handle object) {
            const Array* array = state_of(object);
            return array && (family.is(nb::handle(array_types.base)) || !array->is_scalar);
        },
        nb::arg(), nb::arg().none());
    return metaclass.inc_ref();
}

void set_metaclass(PyTypeObject* type, nb::handle metaclass) {
    Py_SET_TYPE(type, reinterpret_cast<PyTypeObject*>(metaclass.inc_ref().ptr()));
}

void make_types() {
    ArrayTypes& types = array_types;
    types.base =
        make_array_type("frit._core.ArrayBase", nullptr,
                        joined({conversion_slots(), {{Py_tp_getset, layout_attributes()}}}));
    types.mutable_ = make_array_type("frit._core.Array", types.base,
                                     joined({operator_slots(true), sequence_slots()}));
    types.ndarray = make_array_type(
        "frit.numpy.ndarray", types.mutable_,
        joined({exposing_slots(), buffer_slots(), {{Py_tp_getset, memory_attributes()}}}));
    types.cupy = make_array_type("frit.cupy.ndarray", types.mutable_, {});
    types.scalar = make_array_type("frit._core.scalar", types.base, operator_slots(false));
    static PyGetSetDef only_class[] = {memory_attributes()[0], {}};
    types.exposed = make_exposed_type(joined({operator_slots(true),
                                              conversion_slots(),
                                              sequence_slots(),
                                              {{Py_tp_getset, only_class}}}));
    for (PyTypeObject* type : {types.base, types.mutable_, types.cupy, types.scalar, types.exposed})
        type->tp_flags &= ~Py_TPFLAGS_BASETYPE;
    const nb::handle family = make_family_metaclass();
    set_metaclass(types.base, family);
    set_metaclass(types.mutable_, family);
}

// In user code, the type of any array is equal to `np.ndarray`.
nb::object is_same_type(nb::handle type, nb::handle other) {
    if (type.is(other)) return nb::bool_(true);
    const bool is_numpys =
        other.is(nb::handle(&PyArray_Type)) || other.is(nb::handle(array_types.exposed));
    if (!type.is(nb::handle(array_types.ndarray)) || !is_numpys) return nb::not_implemented();
    // `singledispatch` would drop one of the two from its order of bases.
    const nb::handle globals = PyEval_GetGlobals();
    const bool is_dispatch = globals && globals.attr("get")("__name__").equal(nb::str("functools"));
    const Caller caller = current_caller();
    return nb::bool_(!is_dispatch && caller != Caller::library && caller != Caller::duck);
}

// NumPy looks these up on the type in each call that mixes its arrays or scalars with Frit's, and
// the metaclass's own lookup is in Python.
void find_hooks_directly(nb::handle metaclass) {
    static getattrofunc usual = nullptr;
    static const std::array hooks{PyUnicode_InternFromString("__array_ufunc__"),
                                  PyUnicode_InternFromString("__array_function__")};
    const getattrofunc quick = [](PyObject* type, PyObject* name) {
        return (name == hooks[0] || name == hooks[1] ? PyType_Type.tp_getattro : usual)(type, name);
    };
    // Python's general slot would put itself back at its first call.
    nb::getattr(nb::handle(array_types.ndarray), "__name__");
    usual = std::exchange(reinterpret_cast<PyTypeObject*>(metaclass.ptr())->tp_getattro, quick);
}

// For the front's views and flags, which work on the device.
void bind_storage(nb::module_& module) {
    module.def("is_writeable", [](nb::handle object) {
        const Array& array = own_array(object);
        if (!array.numpy()) return array.device->is_writeable();
        return !array.is_scalar && PyArray_ISWRITEABLE(array.numpy());
    });
    module.def("set_writeable", [](nb::handle object, bool writeable) {
        Array& array = own_array(object);
        if (!array.numpy()) return array.device->set_writeable(writeable);
        nb::handle(&PyArray_Type)
            .attr("setflags")(nb::handle(reinterpret_cast<PyObject*>(array.numpy())), writeable);
    });
    module.def("is_on_host",
               [](nb::handle object) { return own_array(object).storage->is_on_host(); });
    module.def("is_shared",
               [](nb::handle object) { return own_array(object).storage->is_shared(); });
    module.def("storage_of", [](nb::handle object) {
        const Array& array = own_array(object);
        const std::int64_t offset =
            array.numpy() ? array.storage->offset_of(array.numpy())
                          : array.device->layout().offset * graph::size_of(array.device->dtype());
        return nb::make_tuple(reinterpret_cast<std::uintptr_t>(array.storage.get()),
                              array.storage->bytes(), offset);
    });
    module.def("view_of_storage", [](nb::handle object, nb::handle dtype, nb::handle shape,
                                     nb::handle strides, std::int64_t offset) {
        const DeviceCall call;
        return wrap(array::view_of_storage(
            on_device(own_array(object)).view_as(to_dtype(dtype).value(), {}),
            {to_dims(shape), to_dims(strides), offset}));
    });
    module.def(
        "assign_where",
        [](nb::handle target, nb::handle mask, nb::handle source) {
            const DeviceCall call;
            array::assign_where(on_device(own_array(target)), to_array(mask), to_array(source));
            call.finish();
        },
        nb::arg(), nb::arg().none(), nb::arg());
    module.def("keep_on_device", [](nb::handle object) {
        const DeviceCall call;
        keep_on_device(own_array(object));
        return nb::borrow(object);
    });
    module.def("stays_on_device",
               [](nb::handle object) { return stays_on_device(own_array(object)); });
    module.def("rebind", [](nb::handle array, nb::handle other) {
        rebind(own_array(array), own_array(other));
    });
}

}  // namespace

void bind_ndarray(nb::module_& module) {
    import_numpy();
    bind_callers(module);
    bind_placement(module);
    bind_function_type(module);
    make_types();
    define_members(module);
    module.attr("ArrayBase") = nb::handle(array_types.base);
    module.attr("Array") = nb::handle(array_types.mutable_);
    module.attr("ndarray") = nb::handle(array_types.ndarray);
    module.attr("cupy_ndarray") = nb::handle(array_types.cupy);
    module.attr("scalar") = nb::handle(array_types.scalar);
    module.attr("is_same_type") =
        as_method(nb::cpp_function(is_same_type, nb::arg(), nb::arg().none()));
    module.def("set_metaclass", [](const nb::type_object& type, nb::handle metaclass) {
        set_metaclass(reinterpret_cast<PyTypeObject*>(type.ptr()), metaclass);
        if (type.is(nb::handle(array_types.ndarray))) find_hooks_directly(metaclass);
    });
    bind_storage(module);
    bind_lending(module);
    bind_interception(module);
}

}  // namespace frit::python
