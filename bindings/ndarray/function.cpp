#include "ndarray/function.hpp"

#include <nanobind/stl/string.h>
#include <structmember.h>

#include <algorithm>

#include "convert.hpp"
#include "direct/direct.hpp"
#include "front.hpp"
#include "line_profile.hpp"
#include "ndarray/exposure.hpp"
#include "placement/deferred_calls.hpp"
#include "placement/survey.hpp"

namespace frit::python {
namespace {

struct Function {
    PyObject_HEAD vectorcallfunc vectorcall;
    PyObject* attributes;
    PyObject* weak_references;
    Routine* routine;
};

PyTypeObject* function_type = nullptr;
PyTypeObject* method_type = nullptr;

const Routine& routine_at(PyObject* self) { return *reinterpret_cast<Function*>(self)->routine; }

Call call_of(PyObject* const* values, std::size_t positions, PyObject* names) {
    return {{values, positions + (names ? PyTuple_GET_SIZE(names) : 0)}, names};
}

PyObject* call_function(PyObject* self, PyObject* const* values, std::size_t positions,
                        PyObject* names) noexcept {
    return guarded([&] {
        const Routine& routine = routine_at(self);
        const Call call = call_of(values, PyVectorcall_NARGS(positions), names);
        if (call.values.empty() && routine.on_host && !routine.choose)
            return call.pass_to(routine.on_host, false);
        const LineTimer timer;
        if (nb::object result = call_on_deferred(routine, call)) return result;
        if (nb::object result = call_directly(routine, call)) return result;
        return route(routine, call, routine.on_host ? current_caller() : Caller::frit);
    });
}

void deallocate_function(PyObject* self) {
    auto* function = reinterpret_cast<Function*>(self);
    PyTypeObject* type = Py_TYPE(self);
    PyObject_ClearWeakRefs(self);
    Py_XDECREF(function->attributes);
    delete function->routine;
    type->tp_free(self);
    Py_DECREF(type);
}

nb::handle stands_for(PyObject* object) {
    const Routine* routine = routine_of(object);
    return routine && routine->on_host ? nb::handle(routine->on_host) : nb::handle(object);
}

// Tables of NumPy's functions, as in `__array_function__`, are looked up with either.
PyObject* compare_functions(PyObject* self, PyObject* other, int how) noexcept {
    if (how != Py_EQ && how != Py_NE) Py_RETURN_NOTIMPLEMENTED;
    return PyBool_FromLong(stands_for(self).is(stands_for(other)) == (how == Py_EQ));
}

Py_hash_t hash_function(PyObject* self) noexcept {
    PyObject* real = stands_for(self).ptr();
    return real == self ? PyBaseObject_Type.tp_hash(self) : PyObject_Hash(real);
}

PyObject* bind_method(PyObject* self, PyObject* receiver, PyObject* /*type*/) noexcept {
    return receiver && receiver != Py_None ? PyMethod_New(self, receiver) : Py_NewRef(self);
}

PyObject* documentation(PyObject* self, void* /*closure*/) noexcept {
    const nb::object& real = routine_at(self).on_host;
    return real ? PyObject_GetAttrString(real.ptr(), "__doc__") : Py_NewRef(Py_None);
}

PyObject* class_of_function(PyObject* self, void* /*closure*/) noexcept {
    const Routine& routine = routine_at(self);
    return Py_NewRef(Py_TYPE(routine.is_ufunc ? routine.on_host.ptr() : self));
}

PyTypeObject* make_function_type(const char* name, PyTypeObject* base) {
    static PyMemberDef members[] = {
        {"__vectorcalloffset__", T_PYSSIZET, offsetof(Function, vectorcall), READONLY},
        {"__dictoffset__", T_PYSSIZET, offsetof(Function, attributes), READONLY},
        {"__weaklistoffset__", T_PYSSIZET, offsetof(Function, weak_references), READONLY},
        {}};
    static PyGetSetDef attributes[] = {{"__doc__", documentation},
                                       {"__class__", class_of_function},
                                       {"__dict__", PyObject_GenericGetDict},
                                       {}};
    PyType_Slot slots[] = {slot(Py_tp_dealloc, deallocate_function),
                           slot(Py_tp_call, PyVectorcall_Call),
                           slot(Py_tp_richcompare, compare_functions),
                           slot(Py_tp_hash, hash_function),
                           {Py_tp_members, members},
                           {Py_tp_getset, attributes},
                           base ? slot(Py_tp_descr_get, bind_method) : PyType_Slot{},
                           {}};
    const unsigned flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_VECTORCALL |
                           Py_TPFLAGS_DISALLOW_INSTANTIATION |
                           (base ? Py_TPFLAGS_METHOD_DESCRIPTOR : 0);
    PyType_Spec spec{name, sizeof(Function), 0, flags, slots};
    nb::object type = checked(PyType_FromSpecWithBases(&spec, reinterpret_cast<PyObject*>(base)));
    return reinterpret_cast<PyTypeObject*>(type.release().ptr());
}

/// Frit's function for one of NumPy's, or for another library's ufunc.
nb::object function_for(nb::handle real) {
    PyObject* found = PyDict_GetItem(front::known_functions.get().ptr(), real.ptr());
    return found ? nb::borrow(found) : front::function_for(real);
}

// NumPy calls it as `(self, ufunc, method, *inputs, **keywords)`.
PyObject* array_ufunc(PyObject* /*module*/, PyObject* const* values, Py_ssize_t positions,
                      PyObject* names) noexcept {
    return guarded([&]() -> nb::object {
        if (positions < 3) throw TypeError("__array_ufunc__ takes a ufunc and a method");
        const Call call = call_of(values + 3, positions - 3, names);
        if (std::ranges::any_of(call.positions(), wraps_arrays)) return nb::not_implemented();
        nb::object function = function_for(values[1]);
        if (!PyUnicode_Check(values[2]) ||
            PyUnicode_CompareWithASCIIString(values[2], "__call__") != 0)
            function = function.attr(values[2]);
        if (!routine_of(function)) return nb::not_implemented();
        if (!state_of(values[0])) return call.pass_to(routine_of(function)->on_host);
        const LineTimer timer;
        if (nb::object result = call_on_deferred(*routine_of(function), call)) return result;
        if (nb::object result = call_directly(*routine_of(function), call)) return result;
        return route(*routine_of(function), call, caller_using(values[0]), true);
    });
}

nb::object array_function(nb::handle self, nb::handle real, nb::handle types, const nb::tuple& args,
                          const nb::dict& kwargs) {
    const nb::object function = function_for(real);
    const Routine& routine = *routine_of(function);
    std::vector<PyObject*> values(PySequence_Fast_ITEMS(args.ptr()),
                                  PySequence_Fast_ITEMS(args.ptr()) + args.size());
    for (const auto& [name, value] : kwargs) values.push_back(value.ptr());
    const nb::tuple names(kwargs.keys());
    const Call call{values, names.ptr()};
    const LineTimer timer;
    const Survey survey(routine, call);
    if (survey.has_dask) return nb::not_implemented();
    const Caller caller = caller_using(self);
    if (caller == Caller::duck && is_true(front::is_dask_probe(real, kwargs)))
        return nb::not_implemented();
    // Frit's array lies where no unwrapping finds it, so NumPy would only ask again.
    if (!survey.has_own && nb::hasattr(real, "__wrapped__") && !PyType_Check(real.ptr())) {
        if (nb::len(types) > 1 && survey.has_override) return nb::not_implemented();
        return real.attr("__wrapped__")(*args, **kwargs);
    }
    return route(routine, call, caller, true);
}

nb::object function_from_front(std::string name, nb::object on_host, const nb::object& on_device,
                               nb::handle first_output, const nb::object& choose,
                               nb::handle size_place, bool is_method) {
    Routine::Body body;
    if (!on_device.is_none())
        body = [on_device](const Call& call) { return call.pass_to(on_device); };
    Routine routine(std::move(name), std::move(on_host), std::move(body));
    if (!first_output.is_none() && !routine.is_ufunc)
        routine.first_output = to_integer(first_output);
    if (!choose.is_none()) routine.choose = choose;
    if (size_place.is(Py_Ellipsis)) {
        routine.size_place.reset();
    } else if (!size_place.is_none()) {
        routine.size_place = to_integer(size_place);
    }
    routine.is_method = routine.is_method || is_method;
    return make_function(std::move(routine));
}

}  // namespace

nb::object make_function(Routine routine) {
    nb::object object =
        checked(PyType_GenericAlloc(routine.is_method ? method_type : function_type, 0));
    auto* function = reinterpret_cast<Function*>(object.ptr());
    function->vectorcall = call_function;
    function->routine = new Routine(std::move(routine));
    const Routine& own = *function->routine;
    object.attr("__qualname__") = own.name.c_str();
    object.attr("__name__") = own.name.c_str() + (own.name.rfind('.') + 1);
    if (own.on_host) object.attr("__wrapped__") = own.on_host;
    return object;
}

const Routine* routine_of(nb::handle object) {
    return PyObject_TypeCheck(object.ptr(), function_type) ? &routine_at(object.ptr()) : nullptr;
}

void define_numpy_hooks(nb::handle type) {
    static PyMethodDef definition{"__array_ufunc__", as_c_function(array_ufunc),
                                  METH_FASTCALL | METH_KEYWORDS};
    type.attr("__array_ufunc__") = as_method(checked(PyCFunction_New(&definition, nullptr)));
    type.attr("__array_function__") = as_method(nb::cpp_function(array_function));
}

void bind_function_type(nb::module_& module) {
    function_type = make_function_type("frit.numpy.function", nullptr);
    method_type = make_function_type("frit.numpy.method", function_type);
    module.attr("Function") = nb::handle(function_type);
    module.def("make_function", function_from_front, nb::arg("name"), nb::arg("on_host"),
               nb::arg("on_device") = nb::none(), nb::kw_only(),
               nb::arg("first_output") = nb::none(), nb::arg("choose") = nb::none(),
               nb::arg("size_place") = nb::none(), nb::arg("is_method") = false);
    module.def(
        "for_cupy",
        [](nb::handle function) {
            if (!routine_of(function)) return nb::borrow(function);
            Routine routine = *routine_of(function);
            routine.residence = Residence::cupy;
            routine.is_direct = false;
            nb::object result = make_function(std::move(routine));
            result.attr("__module__") = "frit.cupy";
            return result;
        },
        nb::arg().none());
    module.def(
        "runs_on_device",
        [](nb::handle function) {
            return routine_of(function) && routine_of(function)->on_device != nullptr;
        },
        nb::arg().none());
    module.def(
        "is_transfer",
        [](nb::handle function) {
            return routine_of(function) && routine_of(function)->is_transfer;
        },
        nb::arg().none());
    // For the front's own calls that are to be placed as a user's would be.
    module.def("call_as_user", [](nb::handle function, const nb::args& args) {
        return route(*routine_of(function), {{PySequence_Fast_ITEMS(args.ptr()), args.size()}},
                     Caller::user);
    });
}

}  // namespace frit::python
