#include "array/reductions.hpp"

#include <algorithm>

#include "array/creation.hpp"
#include "array/elementwise.hpp"
#include "array/record.hpp"
#include "array/shapes.hpp"
#include "frit/error.hpp"
#include "support/text.hpp"

namespace frit::array {
namespace {

Axes axes_of(const NDArray& array, const Over& over) {
    // NumPy lets an array without axes be reduced over axis 0 or -1.
    if (over.axes && array.rank() == 0) normal_axes(*over.axes, 1);
    if (!over.axes || array.rank() == 0) return graph::all_axes(array.rank());
    return normal_axes(*over.axes, array.rank());
}

std::int64_t length_of(const NDArray& array, const Over& over) {
    return select(array.shape(), axes_of(array, over)).product();
}

NDArray with_unit_axes(const NDArray& reduced, Axes axes, int rank) {
    Layout layout{Dims::filled(rank, 1), Dims::filled(rank, 0)};
    for (int axis = 0, kept = 0; axis < rank; ++axis) {
        if (graph::contains(axes, axis)) continue;
        layout.shape[axis] = reduced.shape()[kept];
        layout.strides[axis] = reduced.layout().strides[kept++];
    }
    return reduced.view(std::move(layout));
}

NDArray fold(Op op, const NDArray& array, const Over& over, DType dtype,
             const std::optional<Number>& identity) {
    const Axes axes = axes_of(array, over);
    const bool empty = length_of(array, over) == 0;
    if (empty && !identity) {
        throw ValueError(
            text("zero-size array of shape {} to reduction operation {} which has no identity",
                 to_text(array.shape()), op->name));
    }
    const DType wide = dtype == DType::float16 ? DType::float32 : dtype;
    NDArray result =
        empty ? full(array.engine(), select(array.shape(), ~axes), *identity, dtype)
              : as_dtype(record_reduction(op, as_dtype(as_dtype(array, dtype), wide), axes), dtype);
    if (over.keepdims) result = with_unit_axes(result, axes, array.rank());
    return std::move(result).as_result();
}

DType total_dtype(const NDArray& array, const Over& over) {
    if (over.dtype) return *over.dtype;
    if (graph::is_floating(array.dtype())) return array.dtype();
    return graph::is_unsigned(array.dtype()) ? DType::uint64 : DType::int64;
}

DType average_dtype(const NDArray& array, const Over& over) {
    return over.dtype.value_or(graph::is_floating(array.dtype()) ? array.dtype() : DType::float64);
}

NDArray average(const NDArray& array, Over over, double count, DType dtype) {
    over.dtype = dtype == DType::float16 ? DType::float32 : dtype;
    return as_dtype(apply("divide", {sum(array, over), count}), dtype).as_result();
}

// The least index at which the extreme is found. NaN is an extreme, as in NumPy.
NDArray index_of_extreme(Op op, const NDArray& array, const Over& over) {
    const Axes axes = axes_of(array, over);
    const NDArray extreme = fold(op, array, {over.axes, true}, array.dtype(), std::nullopt);
    NDArray found = apply("equal", {array, extreme});
    if (graph::is_floating(array.dtype())) {
        found = apply("logical_or", {found, apply("isnan", {array})});
    }
    const NDArray places = with_unit_axes(record_iota(array.engine(), select(array.shape(), axes)),
                                          ~axes, array.rank());
    return min(apply("where", {found, places, length_of(array, over)}), over);
}

}  // namespace

NDArray sum(const NDArray& array, const Over& over) {
    return fold("add", array, over, total_dtype(array, over), 0);
}

NDArray prod(const NDArray& array, const Over& over) {
    return fold("multiply", array, over, total_dtype(array, over), 1);
}

NDArray max(const NDArray& array, const Over& over) {
    return fold("maximum", array, over, array.dtype(), std::nullopt);
}

NDArray min(const NDArray& array, const Over& over) {
    return fold("minimum", array, over, array.dtype(), std::nullopt);
}

NDArray any(const NDArray& array, const Over& over) {
    return fold("maximum", array, over, DType::bool_, false);
}

NDArray all(const NDArray& array, const Over& over) {
    return fold("minimum", array, over, DType::bool_, true);
}

NDArray mean(const NDArray& array, const Over& over) {
    return average(array, over, static_cast<double>(length_of(array, over)),
                   average_dtype(array, over));
}

// The mean comes first, which keeps it stable; where rows fuse, memory is still read once.
NDArray variance(const NDArray& array, const Over& over, double ddof) {
    const DType dtype = average_dtype(array, over);
    const NDArray deviation = apply("subtract", {array, mean(array, {over.axes, true, dtype})});
    const double freedom = std::max(static_cast<double>(length_of(array, over)) - ddof, 0.0);
    return average(apply("square", {deviation}), over, freedom, dtype);
}

NDArray argmax(const NDArray& array, const Over& over) {
    return index_of_extreme("maximum", array, over);
}

NDArray argmin(const NDArray& array, const Over& over) {
    return index_of_extreme("minimum", array, over);
}

}  // namespace frit::array
