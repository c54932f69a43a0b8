#include "torch/autocast.hpp"

#include "errors.hpp"
#include "graph/dtype.hpp"
#include "torch/kernels.hpp"

namespace frit::python::torch {
namespace {

/// The dtype of a tensor that autocasting may change, and nothing for any other value.
nb::object narrow_dtype_of(nb::handle value) {
    if (!is_tensor(value) || !value.attr("device").attr("type").equal(library.device_type))
        return {};
    nb::object dtype = value.attr("dtype");
    const bool is_narrow = PyDict_GetItem(library.dtypes.ptr(), dtype.ptr()) &&
                           graph::is_floating(dtype_for(dtype)) &&
                           dtype_for(dtype) != DType::float64;
    return is_narrow ? dtype : nb::object();
}

nb::object cast_to(nb::handle value, nb::handle dtype) {
    if (!PyList_CheckExact(value.ptr())) {
        const nb::object own = narrow_dtype_of(value);
        return own && !own.is(dtype) ? value.attr("to")(dtype) : nb::borrow(value);
    }
    nb::list items;
    for (const nb::handle item : value) items.append(cast_to(item, dtype));
    return items;
}

bool has_several_dtypes(const nb::args& positions) {
    nb::object seen;
    for (const nb::handle value : positions) {
        const nb::object dtype = narrow_dtype_of(value);
        if (dtype && seen && !dtype.is(seen)) return true;
        if (dtype) seen = dtype;
    }
    return false;
}

/// Nothing if the arguments stay as they are.
nb::object chosen_dtype(const Autocast& how, const nb::args& positions,
                        const nb::kwargs& keywords) {
    using enum Autocast::Rule;
    if (how.rule == halves) return how.half_dtype();
    if (how.rule == widest) return has_several_dtypes(positions) ? how.float32 : nb::object();
    const bool is_told = how.rule == float32_unless_told &&
                         (keywords.contains("dtype") ||
                          positions[positions.size() - 1].type().is(how.float32.type()));
    return is_told ? nb::object() : how.float32;
}

}  // namespace

nb::object Autocast::operator()(const nb::args& positions, const nb::kwargs& keywords) const {
    exclude(true);
    try {
        const nb::object dtype = chosen_dtype(*this, positions, keywords);
        const nb::tuple given(dtype ? cast_to(nb::list(positions), dtype) : nb::object(positions));
        nb::object result = checked(PyObject_Call(op.ptr(), given.ptr(), keywords.ptr()));
        exclude(false);
        return result;
    } catch (...) {
        exclude(false);
        throw;
    }
}

}  // namespace frit::python::torch
