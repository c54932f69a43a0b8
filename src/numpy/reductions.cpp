#include "numpy/reductions.hpp"

#include <algorithm>
#include <bit>

#include "array/algebra.hpp"
#include "array/bounds.hpp"
#include "array/complex.hpp"
#include "array/core/tape.hpp"
#include "array/record.hpp"
#include "numpy/folds.hpp"
#include "numpy/indexing.hpp"
#include "numpy/joining.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

std::int64_t length_of(const NDArray& array, const Over& over) {
    return select(array.shape(), axes_of(array, over)).product();
}

NDArray average(const NDArray& array, Over over, double count, DType dtype) {
    over.dtype = graph::widened(dtype);
    return as_dtype(apply("divide", {sum(array, over), count}), dtype).as_result();
}

// NumPy gives indices in C order, whatever the array's memory order is.
NDArray as_indices(std::int64_t length, const NDArray& found) {
    NDArray indices = lying_in(c_order(found.rank()), found);
    state_range(indices, graph::Range::between(0, length - 1));
    return indices;
}

// The least index at which the extreme is found. NaN is an extreme, as in NumPy.
NDArray index_in_two_passes(Op op, const NDArray& array, const Over& over) {
    const Axes axes = axes_of(array, over);
    const NDArray extreme = reduce(op, array, {{over.axes, true}});
    NDArray found = apply("equal", {array, extreme});
    if (graph::is_inexact(array.dtype())) {
        found = apply("logical_or", {found, apply("isnan", {array})});
    }
    const NDArray places = with_unit_axes(record_iota(array.engine(), select(array.shape(), axes)),
                                          ~axes, array.rank());
    return min(apply("where", {found, places, length_of(array, over)}), over);
}

// If a long vector is in memory, the second pass need only cover the block that has the extreme.
NDArray index_of_extreme(Op op, const NDArray& array, const Over& over) {
    constexpr std::int64_t block = 4096;
    const EngineLock lock;
    if (array.size() < 64 * block || length_of(array, over) != array.size() ||
        !array.layout().is_contiguous() || array.value()->kind() == graph::Kind::map) {
        return index_in_two_passes(op, array, over);
    }
    const NDArray flat = flatten(array);
    const std::int64_t whole = flat.size() / block * block;
    NDArray extremes =
        reduce(op, reshape(slice_along(flat, 0, {0, whole}), {-1, block}), {{Dims{1}}});
    if (whole < flat.size()) {
        extremes = concatenate(
            std::array{extremes, reduce(op, slice_along(flat, 0, {whole}), {{Dims{0}, true}})}, 0);
    }
    const NDArray start = index_in_two_passes(op, extremes, {}) * block;
    const NDArray near =
        take(flat, apply("minimum", {start + count_to(flat, block), flat.size() - 1}), 0);
    const Dims shape = Dims::filled(
        over.keepdims ? array.rank() : array.rank() - std::popcount(axes_of(array, over)), 1);
    return reshape(start + index_in_two_passes(op, near, {}), shape).as_result();
}

}  // namespace

Axes axes_of(const NDArray& array, const Over& over) {
    // NumPy lets an array without axes be reduced over axis 0 or -1.
    if (over.axes && array.rank() == 0) normal_axes(*over.axes, 1);
    if (!over.axes || array.rank() == 0) return graph::all_axes(array.rank());
    return normal_axes(*over.axes, array.rank());
}

DType average_dtype(const NDArray& array, const Over& over) {
    return over.dtype.value_or(graph::is_inexact(array.dtype()) ? array.dtype() : DType::float64);
}

NDArray sum(const NDArray& array, const Over& over) { return reduce("add", array, {over}); }

NDArray prod(const NDArray& array, const Over& over) { return reduce("multiply", array, {over}); }

NDArray max(const NDArray& array, const Over& over) { return reduce("maximum", array, {over}); }

NDArray min(const NDArray& array, const Over& over) { return reduce("minimum", array, {over}); }

NDArray any(const NDArray& array, const Over& over) { return reduce("logical_or", array, {over}); }

NDArray all(const NDArray& array, const Over& over) { return reduce("logical_and", array, {over}); }

NDArray squared_size(const NDArray& array) {
    if (!graph::is_complex(array.dtype())) return apply("square", {array});
    return apply("add", {squared_size(real_of(array)), squared_size(imaginary_of(array))});
}

NDArray root_of_squares(const NDArray& sums) {
    return apply("sqrt", {is_taped(sums) ? where(equal(sums, 0), 0, sums) : sums});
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
    NDArray result = average(squared_size(deviation), over, freedom, graph::part_of(dtype));
    return over.dtype ? as_dtype(result, dtype).as_result() : result;
}

NDArray argmax(const NDArray& array, const Over& over) {
    return as_indices(length_of(array, over), index_of_extreme("maximum", array, over));
}

NDArray argmin(const NDArray& array, const Over& over) {
    return as_indices(length_of(array, over), index_of_extreme("minimum", array, over));
}

}  // namespace frit::array
