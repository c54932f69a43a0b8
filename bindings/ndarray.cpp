#include <nanobind/ndarray.h>

#include "array/complex.hpp"
#include "array/host.hpp"
#include "array/host_view.hpp"
#include "array/shapes.hpp"
#include "array/views.hpp"
#include "devices.hpp"
#include "indexing.hpp"
#include "operators.hpp"
#include "ufunc.hpp"

namespace frit::python {
namespace {

// What NumPy would do with the same elements, so that printing and conversions are exactly its own.
nb::object by_numpy(const NDArray& array, const char* builtin) {
    return nb::module_::import_("builtins").attr(builtin)(to_numpy_value(array));
}

// An array of many elements is refused by a stand-in of its shape, without being computed.
nb::object as_number(const NDArray& array, const char* module, const char* function) {
    const nb::object host =
        array.size() == 1 ? to_numpy_value(array)
                          : numpy().attr("broadcast_to")(numpy_dtype(array.dtype()).attr("type")(),
                                                         to_tuple(array.shape()));
    return nb::module_::import_(module).attr(function)(host);
}

nb::object to_numpy_as(const NDArray& self, nb::handle dtype, nb::handle copy) {
    if (!copy.is_none() && !is_true(copy)) {
        throw ValueError("a Frit array cannot become a NumPy array without a copy");
    }
    if (is_recorded(self)) {
        throw Error(
            "an array that requires gradients would lose them as a NumPy array; convert its "
            "detach()");
    }
    nb::object host = to_numpy(self);
    // Who asked for no copy may mean to write to the array itself, and that write would be lost.
    if (copy.is_none()) host.attr("setflags")(false);
    return numpy().attr("asarray")(host, dtype);
}

std::int64_t length(const NDArray& self) {
    if (self.rank() == 0) throw TypeError("len() of unsized object");
    return self.shape()[0];
}

nb::object iterate(const NDArray& self) {
    const nb::module_ builtins = nb::module_::import_("builtins");
    if (self.rank() == 0) throw TypeError("iteration over a 0-d array");
    return builtins.attr("map")(wrap(self).attr("__getitem__"),
                                builtins.attr("range")(length(self)));
}

nb::object iterate_backwards(const NDArray& self) {
    const Index backwards = Slice{.step = -1};
    return iterate(self.rank() == 0 ? self : array::view_at(self, {&backwards, 1}));
}

void set_shape(NDArray& self, nb::handle shape) {
    NDArray reshaped = array::reshape(self, to_dims(shape));
    if (reshaped.cell() != self.cell()) {
        throw nb::attribute_error("this shape needs a copy; use reshape()");
    }
    self = std::move(reshaped);
}

void set_dtype(NDArray& self, nb::handle dtype) {
    if (self.is_scalar()) throw nb::attribute_error("a scalar's dtype cannot change");
    const nb::object view = wrap(self).attr("view")(dtype);
    if (!array_in(view)) throw nb::attribute_error("the device has no such dtype; use view()");
    self = *array_in(view);
}

nb::object flat_of(nb::handle self) { return from_front("frit.numpy._members", "Flat")(self); }

nb::ndarray<nb::numpy, std::uint8_t> storage_in_place(const NDArray& array) {
    if (const std::string why = array::HostView::obstacle(array); !why.empty()) {
        throw nb::buffer_error(("the array cannot be exported without a copy: " + why).c_str());
    }
    const auto* view = new array::HostView(array);
    const nb::capsule owner(
        view, [](void* held) noexcept { delete static_cast<array::HostView*>(held); });
    const std::span<std::uint8_t> bytes = view->bytes();
    return {bytes.data(), {bytes.size()}, owner};
}

// For DLPack, and for the fallback, which mirrors an array's storage on the host.
void bind_storage(nb::module_& module) {
    module.def("to_numpy", to_numpy_value);
    module.def("is_writeable", &NDArray::is_writeable);
    module.def("set_writeable", &NDArray::set_writeable);
    module.def("storage_of", [](const NDArray& array) {
        return nb::make_tuple(reinterpret_cast<std::uintptr_t>(array.cell()), array.storage_bytes(),
                              array.layout().offset * graph::size_of(array.dtype()));
    });
    module.def("storage_in_place", storage_in_place);
    module.def("view_of_storage", [](const NDArray& array, nb::handle dtype, nb::handle shape,
                                     nb::handle strides, std::int64_t offset) {
        return wrap(array::view_of_storage(array.view_as(to_dtype(dtype).value(), {}),
                                           {to_dims(shape), to_dims(strides), offset}));
    });
}

nb::tuple byte_strides(const NDArray& self) {
    Dims strides = self.layout().strides;
    for (std::int64_t& stride : strides) stride *= graph::size_of(self.dtype());
    return to_tuple(strides);
}

template <bool imaginary>
nb::object get_part(nb::handle self) {
    const NDArray& array = *array_in(self);
    return imaginary || graph::is_complex(array.dtype()) ? wrap(array::part_view(array, imaginary))
                                                         : nb::borrow(self);
}

template <bool imaginary>
void set_part(nb::handle self, nb::handle value) {
    if (imaginary && !graph::is_complex(array_in(self)->dtype())) {
        throw TypeError("array does not have imaginary part to set");
    }
    get_part<imaginary>(self)[nb::ellipsis()] = value;
}

// Python looks these up on the type, and `frit.numpy._members` has them.
void forward_to_front(nb::class_<NDArray>& base) {
    for (const char* name : {"__array_function__", "__array_namespace__", "__dlpack__",
                             "__dlpack_device__", "__reduce__", "__repr__", "__str__", "item"}) {
        base.def(name, [name](nb::handle self, const nb::args& args, const nb::kwargs& kwargs) {
            return from_front("frit.numpy._members", "SPECIAL")[name](self, *args, **kwargs);
        });
    }
}

void bind_attributes(nb::class_<NDArray>& base) {
    base.def_prop_rw(
            "shape", [](const NDArray& self) { return to_tuple(self.shape()); }, set_shape)
        .def_prop_ro("strides", byte_strides)
        .def_prop_rw(
            "dtype", [](const NDArray& self) { return numpy_dtype(self.dtype()); }, set_dtype)
        .def_prop_ro("ndim", &NDArray::rank)
        .def_prop_ro("size", &NDArray::size)
        .def_prop_ro("itemsize", [](const NDArray& self) { return graph::size_of(self.dtype()); })
        .def_prop_ro("nbytes",
                     [](const NDArray& self) { return self.size() * graph::size_of(self.dtype()); })
        .def_prop_ro(
            "T",
            [](const NDArray& self) {
                return wrap(self.is_scalar()
                                ? self
                                : array::transpose(self, array::fortran_order(self.rank())));
            })
        .def_prop_rw("real", get_part<false>, set_part<false>)
        .def_prop_rw("imag", get_part<true>, set_part<true>)
        .def_prop_ro("device", device_of)
        .def(
            "to_device",
            [](const NDArray& self, nb::handle device, nb::handle stream) {
                if (!stream.is_none()) throw ValueError("to_device: Frit's arrays have no streams");
                return wrap(array::to_engine(self, *to_engine(device)));
            },
            nb::arg("device"), nb::kw_only(), nb::arg("stream") = nb::none())
        .def("__getattr__", [](nb::handle self, const nb::str& name) {
            return from_front("frit.numpy._members", "attribute")(self, name);
        });
}

void bind_host_values(nb::class_<NDArray>& base) {
    base.def("__array__", to_numpy_as, nb::arg("dtype") = nb::none(), nb::arg("copy") = nb::none())
        .def("__array_ufunc__",
             [](nb::handle, nb::handle ufunc, const nb::str& method, const nb::args& inputs,
                const nb::kwargs& kwargs) { return array_ufunc(ufunc, method, inputs, kwargs); })
        .def("__bool__", [](const NDArray& self) { return as_number(self, "builtins", "bool"); })
        .def("__int__", [](const NDArray& self) { return as_number(self, "builtins", "int"); })
        .def("__float__", [](const NDArray& self) { return as_number(self, "builtins", "float"); })
        .def("__complex__",
             [](const NDArray& self) { return as_number(self, "builtins", "complex"); })
        .def("__index__", [](const NDArray& self) { return as_number(self, "operator", "index"); })
        .def("__format__",
             [](const NDArray& self, nb::handle spec) -> nb::object {
                 if (self.rank() > 0 && nb::len(spec) == 0) return nb::str(wrap(self));
                 return to_numpy_value(self).attr("__format__")(spec);
             })
        .def("tolist", [](const NDArray& self) { return to_numpy(self).attr("tolist")(); });
}

std::vector<PyType_Slot> slots_of(bool is_mutable) {
    std::vector<PyType_Slot> slots = operator_slots(is_mutable);
    slots.push_back({Py_mp_subscript, reinterpret_cast<void*>(get_item)});
    if (is_mutable) slots.push_back({Py_mp_ass_subscript, reinterpret_cast<void*>(set_item)});
    slots.push_back({0, nullptr});
    return slots;
}

}  // namespace

void bind_ndarray(nb::module_& module) {
    nb::class_<NDArray> base(module, "ArrayBase", "What arrays and lazy scalars have in common.");
    // Libraries pick by it which of their operands makes the result. NumPy's arrays have 0.
    base.attr("__array_priority__") = 1.0;
    bind_attributes(base);
    bind_host_values(base);
    forward_to_front(base);

    const std::vector<PyType_Slot> mutable_slots = slots_of(true);
    nb::class_<Mutable, NDArray> ndarray(module, "ndarray", "A lazy array on an OpenCL device.",
                                         nb::type_slots(mutable_slots.data()), nb::is_final(),
                                         nb::is_generic(), nb::is_weak_referenceable());
    ndarray
        .def("__init__",
             [](Mutable* self, const nb::args& args, const nb::kwargs& kwargs) {
                 new (self) Mutable{
                     to_array(from_front("frit.numpy._members", "construct")(*args, **kwargs))};
             })
        .def_prop_rw(
            "flat", flat_of,
            [](nb::handle self, nb::handle value) { flat_of(self)[nb::ellipsis()] = value; })
        .def("resize",
             [](NDArray& self, const nb::args& args, const nb::kwargs& kwargs) {
                 self = to_array(
                     from_front("frit.numpy._members", "resized")(wrap(self), *args, **kwargs));
             })
        .def("__len__", length)
        .def("__iter__", iterate)
        .def("__reversed__", iterate_backwards)
        .def("__bytes__", [](const NDArray& self) { return to_numpy(self).attr("tobytes")(); })
        .def(
            "setflags", [](NDArray& self, nb::handle write) { self.set_writeable(is_true(write)); },
            nb::arg("write"))
        .def(
            "__contains__",
            [](nb::handle self, nb::handle value) {
                return is_true(
                    nb::module_::import_("operator").attr("eq")(self, value).attr("any")());
            },
            nb::arg().none());

    const std::vector<PyType_Slot> scalar_slots = slots_of(false);
    nb::class_<Scalar, NDArray> scalar(module, "scalar",
                                       "An immutable number that is computed when it is read.",
                                       nb::type_slots(scalar_slots.data()), nb::is_final());
    scalar.def("__hash__", [](const NDArray& self) { return by_numpy(self, "hash"); })
        .def("__round__",
             [](const NDArray& self, const nb::args& digits) {
                 return to_numpy_value(self).attr("__round__")(*digits);
             })
        .def("__trunc__", [](const NDArray& self) { return by_numpy(self, "int"); });
    // So a float64 passes for a float too.
    pass_for(scalar, nb::cpp_function([](const NDArray& self) -> nb::object {
                 return numpy_dtype(self.dtype()).attr("type");
             }));
    register_array_types(ndarray, scalar);
    bind_storage(module);
}

}  // namespace frit::python
