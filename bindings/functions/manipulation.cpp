#include "array/algebra.hpp"
#include "array/writes.hpp"
#include "autograd/clip.hpp"
#include "functions.hpp"
#include "numpy/indexing.hpp"

namespace frit::python {
namespace {

NDArray in_order(const NDArray& source, nb::handle order) {
    return array::transpose(source, to_order(order, source, 'C'));
}

NDArray flattened_copy(const NDArray& source) { return array::flatten(array::c_copy(source)); }

nb::object reshape(const Arguments& a) {
    if (a[1].is_none() || a[2].equal(nb::str("K"))) throw Unsupported();
    const NDArray source = to_viewable(a[0]);
    const Dims shape = to_dims(a[1]);
    const bool by_columns =
        a[2].equal(nb::str("F")) || to_order(a[2], source, 'C') != array::c_order(source.rank());
    const Dims order = (by_columns ? array::fortran_order : array::c_order)(shape.size());
    const NDArray walked = in_order(source, a[2]);
    const NDArray result = array::transpose(
        array::reshape(is_true(a[3]) ? array::c_copy(walked) : walked, permute(shape, order)),
        order);
    if (a[3].is(Py_False) && result.cell() != source.cell() && !source.is_scalar()) {
        throw ValueError("Unable to avoid creating a copy while reshaping.");
    }
    return wrap(source.is_scalar() ? NDArray(result).as_result() : result);
}

nb::object view(const Arguments& a) {
    const NDArray source = to_viewable(a[0]);
    if (a[1].is(a[0].type()) || a[1].is(nb::handle(array_types.ndarray)))
        return wrap(source.view(source.layout()));
    if (PyType_Check(a[1].ptr()) &&
        PyType_IsSubtype(reinterpret_cast<PyTypeObject*>(a[1].ptr()), &PyArray_Type)) {
        throw Unsupported();
    }
    std::optional<NDArray> result =
        array::reinterpret(source, to_dtype(a[1]).value_or(source.dtype()));
    if (!result) throw Unsupported();
    return wrap(source.is_scalar() ? std::move(*result).as_result() : std::move(*result));
}

nb::object transpose(const Arguments& a) {
    const NDArray source = to_viewable(a[0]);
    return wrap(array::transpose(
        source, a[1].is_none() ? array::fortran_order(source.rank()) : to_dims(a[1])));
}

nb::object clip(nb::handle given, nb::handle low, nb::handle high) {
    const NDArray source = to_array(given);
    std::optional<Operand> least;
    std::optional<Operand> most;
    if (!low.is_none()) least.emplace(low);
    if (!high.is_none()) most.emplace(high);
    const auto bound = [](const std::optional<Operand>& operand) {
        return operand ? std::optional(operand->input()) : std::nullopt;
    };
    return wrap(autograd::clip(source, bound(least), bound(most)));
}

}  // namespace

void bind_manipulation(const Functions& define) {
    define.function("reshape", "a, shape, order?, *, copy?", reshape);
    define.method("reshape", "a, shape..., *, order?, copy?", reshape);
    define.method("view", "a, dtype?", view);
    define.function("transpose", "a, axes?", transpose);
    define.method("transpose", "a, axes...", transpose);
    define.both("ravel", "a, order?", [](const Arguments& a) {
        const NDArray source = in_order(to_viewable(a[0]), a[1]);
        const bool is_view = source.layout().is_contiguous();
        return wrap(is_view ? array::reshape(source, {source.size()}) : flattened_copy(source));
    });
    define.method("flatten", "a, order?", [](const Arguments& a) {
        return wrap(flattened_copy(in_order(to_viewable(a[0]), a[1])));
    });
    define.both("swapaxes", "a, axis1, axis2", [](const Arguments& a) {
        return wrap(array::swap_axes(to_viewable(a[0]), to_integer(a[1]), to_integer(a[2])));
    });
    define.both("squeeze", "a, axis?", [](const Arguments& a) {
        return wrap(array::squeeze(to_viewable(a[0]), to_optional_dims(a[1])));
    });
    define.function("expand_dims", "a, axis", [](const Arguments& a) {
        return wrap(array::expand_dims(to_viewable(a[0]), to_dims(a[1])));
    });
    define.function("broadcast_to", "array, shape, subok?", [](const Arguments& a) {
        return wrap(array::broadcast_to(to_viewable(a[0]), to_dims(a[1])));
    });
    define.method("fill", "a, value", [](const Arguments& a) -> nb::object {
        const Operand value(a[1]);
        if (value.input().array() && value.input().array()->rank() > 0) throw Unsupported();
        array::assign(to_viewable(a[0]), value.input());
        return nb::none();
    });
    define.function("where", "condition, x?, y?", [](const Arguments& a) -> nb::object {
        if (a[1].is_none() && a[2].is_none()) return wrap_all(array::nonzero(to_array(a[0])));
        const NDArray chosen = array::apply(
            "where", {Operand(a[0]).input(), Operand(a[1]).input(), Operand(a[2]).input()});
        return wrap(chosen.view(chosen.layout()));  // never a scalar
    });
    define.function("clip", "a, a_min?, a_max?, out?, *, min?, max?", [](const Arguments& a) {
        return clip(a[0], a[1].is_none() ? a[4] : a[1], a[2].is_none() ? a[5] : a[2]);
    });
    define.method("clip", "a, min?, max?, out?",
                  [](const Arguments& a) { return clip(a[0], a[1], a[2]); });
}

}  // namespace frit::python
