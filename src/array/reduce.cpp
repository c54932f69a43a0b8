#include "array/reduce.hpp"

#include <array>

#include "array/algebra.hpp"
#include "array/complex.hpp"
#include "array/function.hpp"
#include "array/record.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

NDArray reduce_keeping_axes(Op op, const NDArray& array, Axes axes) {
    return with_unit_axes(reduce_over(op, array, axes), axes, array.rank());
}

// With one zero, only that element matters to the product; with more, none does.
NDArray product_of_others(const NDArray& x, Axes axes) {
    const NDArray is_zero = equal(x, 0);
    const NDArray factors = where(is_zero, 1, x);
    const NDArray zeros = reduce_keeping_axes("add", as_dtype(is_zero, DType::int64), axes);
    return where(zeros - is_zero > 0, 0, reduce_keeping_axes("multiply", factors, axes) / factors);
}

// As in PyTorch's `amax`, equal extremes share the gradient.
NDArray shared_by_extremes(const NDArray& g, const NDArray& x, const NDArray& extreme, Axes axes) {
    const NDArray wins = equal(x, extreme) | is_nan(x);
    return where(wins, g / reduce_keeping_axes("add", as_dtype(wins, g.dtype()), axes), 0);
}

Gradient gradient_of_reduction(Op op, const NDArray& array, Axes axes, const NDArray& result) {
    if (op == "add") {
        const auto rule = [axes, shape = array.shape()](GradientFlow& flow) {
            flow.give(0, broadcast_to(with_unit_axes(flow.gradient(), axes, shape.size()), shape));
        };
        return {rule, Saves::nothing};
    }
    const auto rule = [op, axes, x = saved(array), y = saved(result)](GradientFlow& flow) {
        const NDArray g = with_unit_axes(flow.gradient(), axes, x.rank());
        flow.give(0, op == "multiply"
                         ? g * product_of_others(x, axes)
                         : shared_by_extremes(g, x, with_unit_axes(y, axes, x.rank()), axes));
    };
    return {rule, Saves::arrays, text("{}.reduce", op->name)};
}

}  // namespace

NDArray reduce_over(Op op, const NDArray& array, Axes axes) {
    const DType dtype = array.dtype();
    if (graph::is_half(dtype))
        return as_dtype(reduce_over(op, as_dtype(array, DType::float32), axes), dtype);
    if (graph::is_complex(dtype)) {
        return complex_of(reduce_over(op, real_of(array), axes),
                          reduce_over(op, imaginary_of(array), axes), dtype);
    }
    const EngineLock lock;
    const auto compute = [&] {
        if (select(array.shape(), axes).product() > 0) return record_reduction(op, array, axes);
        return full(array.engine(), select(array.shape(), ~axes), 0, dtype);
    };
    return taped("sum", std::array{Input(array)}, compute,
                 [&](const NDArray& result, const Function&) {
                     return gradient_of_reduction(op, array, axes, result);
                 });
}

NDArray with_unit_axes(const NDArray& reduced, Axes axes, int rank) {
    Layout layout{Dims::filled(rank, 1), Dims::filled(rank, 0), reduced.layout().offset};
    for (int axis = 0, kept = 0; axis < rank; ++axis) {
        if (graph::contains(axes, axis)) continue;
        layout.shape[axis] = reduced.shape()[kept];
        layout.strides[axis] = reduced.layout().strides[kept++];
    }
    return reduced.view(std::move(layout));
}

}  // namespace frit::array
