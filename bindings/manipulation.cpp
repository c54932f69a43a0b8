#include "array/elementwise.hpp"
#include "array/promotion.hpp"
#include "array/shapes.hpp"
#include "array/views.hpp"
#include "array/writes.hpp"
#include "functions.hpp"

namespace frit::python {
namespace {

NDArray flattened_copy(const NDArray& source) {
    const Dims order = array::c_order(source.rank());
    return array::reshape(array::copy_as(source, source.dtype(), &order), {source.size()});
}

nb::object reshape(const Arguments& a) {
    if (a[1].is_none()) throw Unsupported();
    return wrap(array::reshape(to_viewable(a[0]), to_dims(a[1])));
}

nb::object transpose(const Arguments& a) {
    const NDArray source = to_viewable(a[0]);
    return wrap(array::transpose(
        source, a[1].is_none() ? array::fortran_order(source.rank()) : to_dims(a[1])));
}

nb::object clip(const Arguments& a) {
    if (a[1].is_none() && a[2].is_none()) throw Unsupported();
    const NDArray source = to_array(a[0]);
    const Operand least(a[1].is_none() ? a[2] : a[1]);
    const Operand most(a[2].is_none() ? a[1] : a[2]);
    const std::array<array::Input, 3> inputs{source, least.input(), most.input()};
    const DType dtype = array::promote(inputs);
    for (const array::Input& limit : inputs) {
        if (limit.is_weak() && graph::is_integer(dtype) && !limit.number().fits(dtype)) {
            throw Unsupported();
        }
    }
    NDArray result = array::as_dtype(source, dtype);
    if (!a[1].is_none()) result = array::apply("maximum", {result, inputs[1]});
    if (!a[2].is_none()) result = array::apply("minimum", {result, inputs[2]});
    return wrap(std::move(result));
}

}  // namespace

void bind_manipulation(const Functions& define) {
    define.function("reshape", "a, shape", reshape);
    define.method("reshape", "a, shape...", reshape);
    define.function("transpose", "a, axes?", transpose);
    define.method("transpose", "a, axes...", transpose);
    define.both("ravel", "a", [](const Arguments& a) {
        const NDArray source = to_viewable(a[0]);
        const bool is_view = source.layout().is_contiguous();
        return wrap(is_view ? array::reshape(source, {source.size()}) : flattened_copy(source));
    });
    define.method("flatten", "a",
                  [](const Arguments& a) { return wrap(flattened_copy(to_viewable(a[0]))); });
    define.both("swapaxes", "a, axis1, axis2", [](const Arguments& a) {
        return wrap(array::swap_axes(to_viewable(a[0]), to_integer(a[1]), to_integer(a[2])));
    });
    define.both("squeeze", "a, axis?", [](const Arguments& a) {
        return wrap(array::squeeze(to_viewable(a[0]),
                                   a[1].is_none() ? std::nullopt : std::optional(to_dims(a[1]))));
    });
    define.function("expand_dims", "a, axis", [](const Arguments& a) {
        return wrap(array::expand_dims(to_viewable(a[0]), to_dims(a[1])));
    });
    define.function("broadcast_to", "array, shape", [](const Arguments& a) {
        return wrap(array::broadcast_to(to_viewable(a[0]), to_dims(a[1])));
    });
    define.method("fill", "a, value", [](const Arguments& a) -> nb::object {
        const Operand value(a[1]);
        if (value.input().array() && value.input().array()->rank() > 0) throw Unsupported();
        array::assign(to_array(a[0]), value.input());
        return nb::none();
    });
    define.function("where", "condition, x, y", [](const Arguments& a) {
        const NDArray chosen = array::apply(
            "where", {Operand(a[0]).input(), Operand(a[1]).input(), Operand(a[2]).input()});
        return wrap(chosen.view(chosen.layout()));  // never a scalar
    });
    define.function("clip", "a, a_min?, a_max?", clip);
    define.method("clip", "a, min?, max?", clip);
}

}  // namespace frit::python
