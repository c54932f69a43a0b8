#include "numpy/joining.hpp"

#include <algorithm>
#include <vector>

#include "array/algebra.hpp"
#include "array/core/promotion.hpp"
#include "array/function.hpp"
#include "array/writes.hpp"
#include "numpy/folds.hpp"
#include "numpy/sorting.hpp"
#include "support/arithmetic.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

constexpr std::int64_t farthest_marked_roll = 4;

// The elements of a view with more axes, as a new array of this shape.
NDArray spread(const NDArray& array, const Layout& layout, const Dims& shape) {
    check_shape(layout.shape, array.dtype());
    return reshape(c_copy(array.view(layout)), shape);
}

void add_long_axis(Layout& layout, std::int64_t extent, std::int64_t stride) {
    if (extent == 1) return;
    layout.shape.push_back(extent);
    layout.strides.push_back(stride);
}

Dims order_of_joined(std::span<const NDArray> arrays) {
    std::vector<Layout> layouts;
    layouts.reserve(arrays.size());
    for (const NDArray& array : arrays) layouts.push_back(array.layout());
    if (follows_numpys_order(arrays[0])) return joining_order(layouts);
    const Dims first = memory_order(layouts[0]);
    const auto agrees = [&](const Layout& layout) { return memory_order(layout) == first; };
    return std::ranges::all_of(layouts, agrees) ? first : c_order(first.size());
}

NDArray concatenated(std::span<const NDArray> arrays, std::int64_t axis,
                     std::optional<DType> dtype) {
    if (arrays.empty()) throw ValueError("need at least one array to concatenate");
    if (arrays[0].rank() == 0) throw ValueError("zero-dimensional arrays cannot be concatenated");
    const int joined = normal_axis(axis, arrays[0].rank());
    const Axes others = ~graph::axis_bit(joined);
    Dims shape = arrays[0].shape();
    shape[joined] = 0;
    DType common = arrays[0].dtype();
    for (const NDArray& array : arrays) {
        if (array.rank() != shape.size() ||
            select(array.shape(), others) != select(shape, others)) {
            throw ValueError(text("concatenate: the shapes {} and {} must match but for axis {}",
                                  to_text(arrays[0].shape()), to_text(array.shape()), joined));
        }
        if (dtype && !can_cast_within_kind(array.dtype(), *dtype)) {
            throw TypeError(
                text("concatenate: cannot cast from {} to {} with casting rule 'same_kind'",
                     graph::name_of(array.dtype()), graph::name_of(*dtype)));
        }
        shape[joined] += array.shape()[joined];
        common = promote(common, array.dtype());
    }
    const Dims order = order_of_joined(arrays);
    NDArray result = full(arrays[0].engine(), shape, 0, dtype.value_or(common), &order);
    std::int64_t start = 0;
    for (const NDArray& array : arrays) {
        const std::int64_t end = start + array.shape()[joined];
        assign(slice_along(result, joined, {start, end}), array);
        start = end;
    }
    return result;
}

NDArray stacked(std::span<const NDArray> arrays, std::optional<DType> dtype) {
    DType common = arrays[0].dtype();
    for (const NDArray& array : arrays) {
        common = promote(common, array.dtype());
        if (array.shape() == arrays[0].shape()) continue;
        throw ValueError(text("cannot make one array of parts with the shapes {} and {}",
                              to_text(arrays[0].shape()), to_text(array.shape())));
    }
    Dims shape{std::ssize(arrays)};
    for (const std::int64_t extent : arrays[0].shape()) shape.push_back(extent);
    NDArray result = full(arrays[0].engine(), shape, 0, dtype.value_or(common));
    for (std::int64_t i = 0; i < std::ssize(arrays); ++i) {
        const Index place = i;
        assign(view_at(result, {&place, 1}), arrays[i]);
    }
    return result;
}

// The parts lack `axis` if they were stacked.
Gradient gradient_of_join(std::span<const NDArray> parts, int axis, bool are_stacked) {
    std::vector<std::int64_t> ends{0};
    for (const NDArray& part : parts)
        ends.push_back(ends.back() + (are_stacked ? 1 : part.shape()[axis]));
    const auto rule = [axis, are_stacked, ends](GradientFlow& flow) {
        for (int i = 0; i + 1 < std::ssize(ends); ++i) {
            flow.give(i, are_stacked ? element_along(flow.gradient(), axis, i)
                                     : slice_along(flow.gradient(), axis, {ends[i], ends[i + 1]}));
        }
    };
    return {rule, Saves::nothing};
}

}  // namespace

// `concatenate` and `stack` are each one tape entry. As a chain of writes, their gradients would
// take time that is quadratic in the number of parts.

NDArray concatenate(std::span<const NDArray> arrays, std::int64_t axis,
                    std::optional<DType> dtype) {
    return taped(
        "concatenate", std::vector<Input>(arrays.begin(), arrays.end()),
        [&] { return concatenated(arrays, axis, dtype); },
        [&](const NDArray& result, const Function&) {
            return gradient_of_join(arrays, normal_axis(axis, result.rank()), false);
        });
}

NDArray stack(std::span<const NDArray> arrays, std::optional<DType> dtype) {
    return taped(
        "stack", std::vector<Input>(arrays.begin(), arrays.end()),
        [&] { return stacked(arrays, dtype); },
        [&](const NDArray&, const Function&) { return gradient_of_join(arrays, 0, true); });
}

NDArray tile(const NDArray& array, Dims counts) {
    NDArray source = array;
    while (source.rank() < counts.size()) source = expand_dims(source, {0});
    if (std::ranges::count(counts, 1) == counts.size()) return copy_as(source, source.dtype());
    Layout layout{.offset = source.layout().offset};
    Dims shape = source.shape();
    for (int axis = 0, missing = source.rank() - counts.size(); axis < source.rank(); ++axis) {
        const std::int64_t count = axis < missing ? 1 : counts[axis - missing];
        add_long_axis(layout, count, 0);
        add_long_axis(layout, shape[axis], source.layout().strides[axis]);
        check_shape(layout.shape, array.dtype());
        shape[axis] *= count;
    }
    return spread(source, layout, shape);
}

NDArray repeat(const NDArray& array, std::int64_t count, int axis) {
    const NDArray wider = expand_dims(array, {axis + 1});
    Layout layout = wider.layout();
    layout.shape[axis + 1] = count;
    check_shape(layout.shape, array.dtype());
    Dims shape = array.shape();
    shape[axis] *= count;
    return spread(wider, layout, shape);
}

NDArray repeat(const NDArray& array, const NDArray& counts, int axis) {
    if (counts.size() == 1) return repeat(array, read_integer(counts), axis);
    if (counts.shape() != Dims{array.shape()[axis]}) {
        throw ValueError(text("repeat: counts of shape {} for an axis of {} elements",
                              to_text(counts.shape()), array.shape()[axis]));
    }
    if (counts.size() == 0) return c_copy(array);
    if (const std::int64_t least = read_integer(min(counts, {})); least < 0) {
        throw ValueError(text("repeats may not contain negative values, such as {}", least));
    }
    check_shape({read_integer(max(counts, {})), counts.size()},
                DType::bool_);  // so the total cannot wrap
    const NDArray ends = accumulate("add", counts, 0, DType::int64);
    const std::int64_t total = read_integer(element_along(ends, 0, -1));
    return take(array, search_sorted(ends, count_to(array, total), true), axis);
}

NDArray roll(const NDArray& array, std::int64_t shift, int axis) {
    const std::int64_t length = array.shape()[axis];
    if (array.size() == 0) return c_copy(array);
    const EngineLock lock;
    const std::int64_t nearest = modulo(modulo(shift, length) + length / 2, length) - length / 2;
    const NDArray back = count_to(array, length) - modulo(shift, length);
    NDArray rolled =
        take_along(array, along(where(back < 0, back + length, back), axis, array.rank()), axis);
    // The planner can fuse a short roll into a stencil, but cannot see one in these places.
    graph::Value& value = *rolled.value();
    if (nearest != 0 && std::abs(nearest) <= farthest_marked_roll &&
        array.layout().is_contiguous() && array.size() == storage_size(array) && value.pending() &&
        value.recipe().op == "gather" && value.recipe().shape == array.shape()) {
        value.mark_as_roll(axis, static_cast<std::int8_t>(nearest));
    }
    return rolled;
}

NDArray index_within(const NDArray& indices, std::int64_t length, std::string_view mode) {
    if (mode == "edge" || length == 1) return clamp(indices, 0, length - 1);
    if (mode == "wrap") return indices % length;
    const std::int64_t repeated = mode == "symmetric" ? 1 : 0;
    const std::int64_t period = 2 * (length - 1 + repeated);
    const NDArray phase = indices % period;
    return where(phase < length, phase, period - repeated - phase);
}

NDArray pad_from_itself(const NDArray& array, int axis, std::int64_t before, std::int64_t after,
                        std::string_view mode) {
    const std::int64_t length = array.shape()[axis];
    if (before == 0 && after == 0) return array;
    if (length == 0)
        throw ValueError(text("pad: cannot extend the empty axis {} by mode '{}'", axis, mode));
    const NDArray index =
        index_within(count_to(array, before + length + after) - before, length, mode);
    return take_along(array, along(index, axis, array.rank()), axis);
}

NDArray diagonal(const NDArray& array, std::int64_t offset, std::int64_t first,
                 std::int64_t second) {
    if (array.rank() < 2) throw ValueError("diag requires an array of at least two dimensions");
    const Axes both = normal_axes({first, second}, array.rank());
    const int rows = normal_axis(first, array.rank());
    const int columns = normal_axis(second, array.rank());
    const Layout corner =
        slice_along(array, offset < 0 ? rows : columns, {std::abs(std::max(offset, -INT64_MAX))})
            .layout();
    Layout layout = select(corner, ~both);
    layout.shape.push_back(std::min(corner.shape[rows], corner.shape[columns]));
    layout.strides.push_back(corner.strides[rows] + corner.strides[columns]);
    NDArray view = array.view(std::move(layout));
    view.set_writeable(false);
    return view;
}

}  // namespace frit::array
