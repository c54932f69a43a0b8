#include "numpy/folds.hpp"

#include <cmath>

#include "array/algebra.hpp"
#include "array/complex.hpp"
#include "array/core/promotion.hpp"
#include "array/core/tape.hpp"
#include "array/writes.hpp"
#include "numpy/joining.hpp"
#include "primitives/primitives.hpp"

namespace frit::array {
namespace {

bool is_any_of(Op op, std::initializer_list<Op> ops) {
    return std::find(ops.begin(), ops.end(), op) != ops.end();
}

bool is_extreme(Op op) { return is_any_of(op, {"maximum", "minimum", "fmax", "fmin"}); }

std::optional<Number> identity_of(Op op, DType dtype) {
    if (is_any_of(op, {"multiply", "logical_and"})) return 1;
    if (op == "bitwise_and") return Number(-1).with_dtype(dtype);
    if (is_any_of(op, {"logaddexp", "logaddexp2"})) return -HUGE_VAL;
    if (is_any_of(op, {"add", "logical_or", "logical_xor", "bitwise_or", "bitwise_xor", "hypot",
                       "gcd"})) {
        return 0;
    }
    return std::nullopt;
}

// The reduction that kernels have for this operation, if there is one.
std::optional<Op> fused_form(Op op, DType dtype) {
    if (graph::is_complex(dtype) && op != "add") return std::nullopt;
    if (is_any_of(op, {"add", "multiply", "maximum", "minimum"})) return op;
    if (dtype == DType::bool_ && is_any_of(op, {"logical_or", "bitwise_or"})) return Op("maximum");
    if (dtype == DType::bool_ && is_any_of(op, {"logical_and", "bitwise_and"}))
        return Op("minimum");
    return std::nullopt;
}

// Neighbours are folded in pairs, so their order stays.
NDArray fold_in_pairs(Op op, NDArray array, int axis) {
    for (std::int64_t length = 0; (length = array.shape()[axis]) > 1;) {
        const NDArray pairs = apply(op, {slice_along(array, axis, {0, length - 1, 2}),
                                         slice_along(array, axis, {1, length, 2})});
        if (length % 2 != 0) {
            const NDArray last = slice_along(pairs, axis, {-1});
            assign(last, apply(op, {last, slice_along(array, axis, {-1})}));
        }
        array = pairs;
    }
    return element_along(array, axis, 0);
}

// The array has the dtype of the result, and no reduced axis is empty.
NDArray fold_axes(Op op, const NDArray& array, Axes axes) {
    const DType dtype = array.dtype();
    if (const std::optional<Op> fused = fused_form(op, dtype))
        return reduce_over(*fused, array, axes);
    if (!regroups(op) && std::popcount(axes) > 1) {
        throw ValueError(
            text("reduction operation '{}' is not reorderable, so at most one axis may "
                 "be specified",
                 op->name));
    }
    NDArray result = array;
    for (int axis = array.rank() - 1; axis >= 0; --axis) {
        if (!graph::contains(axes, axis)) continue;
        result = regroups(op) ? fold_in_pairs(op, result, axis)
                              : element_along(accumulate(op, result, axis, dtype), axis, -1);
    }
    // `hypot` and `gcd` drop the sign even of a single element.
    return copy_as(op == "hypot" || op == "gcd" ? absolute(result) : result, dtype);
}

// The result depends on no element, but `backward` must still reach the array.
NDArray reduction_of_nothing(const NDArray& array, Axes axes, const NDArray& neutral) {
    NDArray result = c_copy(broadcast_to(neutral, select(array.shape(), ~axes)));
    return is_taped(array) ? where(true, result, reduce_over("add", array, axes)) : result;
}

void require_closed(Op op, DType dtype) {
    const Input element = Number(0).with_dtype(dtype);
    if (op->arity != 2)
        throw ValueError(text("{}: only functions of two inputs can be folded", op->name));
    if (resolve(op, std::array{element, element}).result == dtype) return;
    throw TypeError(text("{}: cannot be folded in {}", op->name, graph::name_of(dtype)));
}

}  // namespace

DType fold_dtype(Op op, DType dtype) {
    if (is_any_of(op, {"add", "multiply"}) && !graph::is_inexact(dtype)) {
        return graph::is_unsigned(dtype) ? DType::uint64 : DType::int64;
    }
    const Input element = Number(0).with_dtype(dtype);
    return op->arity == 2 ? resolve(op, std::array{element, element}).computed_in : dtype;
}

bool regroups(Op op) { return identity_of(op, DType::int64) || is_extreme(op); }

NDArray reduce(Op op, const NDArray& array, const Fold& how) {
    const DType dtype = how.dtype.value_or(fold_dtype(op, array.dtype()));
    require_closed(op, dtype);
    const Axes axes = axes_of(array, how);
    const bool empty = select(array.shape(), axes).product() == 0;
    const std::optional<Number> identity = identity_of(op, dtype);
    if (!identity && !how.initial && (empty || how.where)) {
        throw ValueError(
            empty
                ? text(
                      "zero-size array of shape {} to reduction operation {} which has no identity",
                      to_text(array.shape()), op->name)
                : text("reduction operation '{}' does not have an identity, so to use a where mask "
                       "one has to specify 'initial'",
                       op->name));
    }
    const auto neutral = [&] {
        return identity ? full(array.engine(), {}, *identity, dtype)
                        : as_dtype(*how.initial, dtype);
    };
    NDArray result = as_dtype(array, dtype);
    if (how.where) result = where(broadcast_to(*how.where, array.shape()), result, neutral());
    const bool starts_the_axis = how.initial && !empty && !regroups(op) && std::popcount(axes) == 1;
    if (starts_the_axis) {
        const int axis = std::countr_zero(axes);
        Dims shape = array.shape();
        shape[axis] = 1;
        result = concatenate(std::array{broadcast_to(neutral(), shape), result}, axis);
    }
    result = empty ? reduction_of_nothing(result, axes, neutral()) : fold_axes(op, result, axes);
    if (how.initial && !starts_the_axis && (identity || !empty))
        result = apply(op, {as_dtype(*how.initial, dtype), result});
    if (how.keepdims) result = with_unit_axes(result, axes, array.rank());
    return std::move(result).as_result();
}

NDArray accumulate(Op op, const NDArray& array, int axis, std::optional<DType> dtype) {
    const DType result = dtype.value_or(fold_dtype(op, array.dtype()));
    require_closed(op, result);
    NDArray so_far = copy_as(array, result);
    if (array.size() == 0) return so_far;
    if (op == "power") refuse_negative_exponents(slice_along(so_far, axis, {1}), result);
    // Only the scan of a sum has a gradient. If another scan needs one, it is composed of
    // elementwise steps, which have gradients.
    const bool can_scan = op == "add" || !is_taped(so_far);
    if (can_scan && !graph::is_complex(result)) return scan(op, so_far, axis);
    if (can_scan && (op == "add" || op == "subtract")) {
        return complex_of(scan(op, real_of(so_far), axis), scan(op, imaginary_of(so_far), axis),
                          result);
    }
    const bool doubles = regroups(op);
    const std::int64_t length = array.shape()[axis];
    for (std::int64_t reach = 1; reach < length; reach += doubles ? reach : 1) {
        const NDArray later = slice_along(so_far, axis, {reach, doubles ? length : reach + 1});
        const Slice earlier = doubles ? Slice{0, length - reach} : Slice{reach - 1, reach};
        assign(later, apply(op, {slice_along(so_far, axis, earlier), later}));
    }
    return so_far;
}

}  // namespace frit::array
