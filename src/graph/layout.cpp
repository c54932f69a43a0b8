#include "graph/layout.hpp"

#include <cstdlib>

#include "support/arithmetic.hpp"

namespace frit::graph {
namespace {

// Returns a layout with the same places in the same order, on as few axes as possible.
Layout collapse(const Layout& layout) {
    Layout result{.offset = layout.offset};
    for (int axis = 0; axis < layout.rank(); ++axis) {
        const std::int64_t extent = layout.shape[axis];
        const std::int64_t stride = layout.strides[axis];
        if (extent == 1) continue;
        if (result.rank() > 0 && result.strides.back() == stride * extent) {
            result.shape.back() *= extent;
            result.strides.back() = stride;
        } else {
            result.shape.push_back(extent);
            result.strides.push_back(stride);
        }
    }
    return result;
}

Dims coordinates(std::int64_t position, const Dims& shape) {
    Dims result = shape;
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
        result[axis] = position % shape[axis];
        position /= shape[axis];
    }
    return result;
}

// Strides that are multiples of `period` do not change a place's remainder.
Layout without_multiples(const Layout& layout, std::int64_t period) {
    Layout result = layout;
    for (std::int64_t& stride : result.strides) stride = stride % period == 0 ? 0 : stride;
    return result;
}

bool disjoint_modulo(const Layout& a, const Layout& b, std::int64_t period) {
    const Layout first = without_multiples(a, period);
    const Layout second = without_multiples(b, period);
    const std::int64_t gap = modulo(second.lowest() - first.lowest(), period);
    return gap > first.highest() - first.lowest() &&
           gap + second.highest() - second.lowest() < period;
}

}  // namespace

Layout Layout::dense(const Dims& shape) {
    Layout result{shape, shape};
    std::int64_t stride = 1;
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
        result.strides[axis] = stride;
        stride *= std::max<std::int64_t>(shape[axis], 1);
    }
    return result;
}

bool Layout::is_contiguous() const {
    std::int64_t expected = 1;
    for (int axis = rank() - 1; axis >= 0; --axis) {
        if (shape[axis] != 1 && strides[axis] != expected) return size() == 0;
        expected *= shape[axis];
    }
    return true;
}

bool Layout::is_broadcast() const {
    for (int axis = 0; axis < rank(); ++axis) {
        if (shape[axis] > 1 && strides[axis] == 0) return true;
    }
    return false;
}

// No place repeats if each stride is larger than the whole span of the smaller strides.
bool Layout::may_overlap_itself() const {
    for (int axis = 0; axis < rank(); ++axis) {
        std::int64_t span = 0;
        for (int other = 0; other < rank(); ++other) {
            if (other == axis || std::abs(strides[other]) > std::abs(strides[axis])) continue;
            span += std::abs(strides[other]) * (shape[other] - 1);
        }
        if (shape[axis] > 1 && std::abs(strides[axis]) <= span) return size() > 0;
    }
    return false;
}

std::int64_t Layout::lowest() const {
    std::int64_t place = offset;
    for (int axis = 0; axis < rank(); ++axis) {
        place += std::min<std::int64_t>(strides[axis], 0) * (shape[axis] - 1);
    }
    return place;
}

std::int64_t Layout::highest() const {
    std::int64_t place = offset;
    for (int axis = 0; axis < rank(); ++axis) {
        place += std::max<std::int64_t>(strides[axis], 0) * (shape[axis] - 1);
    }
    return place;
}

Layout select(const Layout& layout, Axes axes) {
    return {select(layout.shape, axes), select(layout.strides, axes), layout.offset};
}

Layout permute(const Layout& layout, const Dims& order) {
    return {permute(layout.shape, order), permute(layout.strides, order), layout.offset};
}

Axes long_axes(const Dims& shape) {
    Axes axes = 0;
    for (int axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] != 1) axes |= axis_bit(axis);
    }
    return axes;
}

// One step along an axis of `view` changes the coordinates in `inner` by some amounts. If those
// amounts, taken all the way, never carry from one coordinate into the next, the map is affine.
std::optional<Layout> compose(const Layout& view, const Layout& inner) {
    const Layout runs = collapse(inner);
    const Dims start = coordinates(view.offset, runs.shape);
    Dims least = start;
    Dims most = start;
    Layout result{view.shape, Dims::filled(view.rank(), 0), runs.offset};
    for (int axis = 0; axis < view.rank(); ++axis) {
        if (view.shape[axis] == 1) continue;
        const Dims next = coordinates(view.offset + view.strides[axis], runs.shape);
        for (int run = 0; run < runs.rank(); ++run) {
            const std::int64_t step = next[run] - start[run];
            (step < 0 ? least : most)[run] += step * (view.shape[axis] - 1);
            result.strides[axis] += step * runs.strides[run];
        }
    }
    for (int run = 0; run < runs.rank(); ++run) {
        if (least[run] < 0 || most[run] >= runs.shape[run]) return std::nullopt;
        result.offset += start[run] * runs.strides[run];
    }
    return result;
}

bool disjoint(const Layout& a, const Layout& b) {
    if (a.highest() < b.lowest() || b.highest() < a.lowest()) return true;
    for (const Layout* layout : {&a, &b}) {
        for (const std::int64_t stride : layout->strides) {
            if (std::abs(stride) > 1 && disjoint_modulo(a, b, std::abs(stride))) return true;
        }
    }
    return false;
}

}  // namespace frit::graph
