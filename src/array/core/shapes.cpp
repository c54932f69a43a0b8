#include "array/core/shapes.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

#include "frit/error.hpp"
#include "os/compiler.hpp"
#include "support/text.hpp"

namespace frit::array {
namespace {

using graph::Dims;
using graph::Layout;

enum class Vote : std::uint8_t { none, slower, not_slower };

// Whether `axis` is slower in memory than `other`. A broadcast says nothing about that.
Vote compare_axes(std::span<const Layout* const> layouts, int axis, int other) {
    Vote vote = Vote::none;
    for (const Layout* layout : layouts) {
        const std::int64_t mine = layout->shape[axis] == 1 ? 0 : std::abs(layout->strides[axis]);
        const std::int64_t theirs =
            layout->shape[other] == 1 ? 0 : std::abs(layout->strides[other]);
        if (mine == 0 || theirs == 0) continue;
        if (mine >= theirs) return Vote::slower;
        vote = Vote::not_slower;
    }
    return vote;
}

}  // namespace

void check_shape(const Dims& shape, DType dtype) {
    std::int64_t bytes = graph::size_of(dtype);
    for (const std::int64_t extent : shape) {
        if (extent < 0) {
            throw ValueError(text("negative dimensions are not allowed: {}", to_text(shape)));
        }
        if (extent > 0 && !os::multiply_within_range(bytes, extent)) {
            throw ValueError(
                text("array is too big: {} of {}", to_text(shape), graph::name_of(dtype)));
        }
    }
}

bool overflows(const graph::Layout& layout) {
    double reach = std::abs(static_cast<double>(layout.offset));
    for (int axis = 0; axis < layout.rank(); ++axis) {
        reach += std::abs(static_cast<double>(layout.strides[axis])) *
                 static_cast<double>(layout.shape[axis]);
    }
    return reach > 0x1p58;
}

int normal_axis(std::int64_t axis, int rank) {
    if (axis < -rank || axis >= rank) {
        throw AxisError(text("axis {} is out of bounds for array of dimension {}", axis, rank));
    }
    return static_cast<int>(axis < 0 ? axis + rank : axis);
}

graph::Axes normal_axes(const Dims& axes, int rank) {
    graph::Axes result = 0;
    for (const std::int64_t given : axes) {
        const int axis = normal_axis(given, rank);
        if (graph::contains(result, axis)) {
            throw ValueError(text("repeated axis in {}", to_text(axes)));
        }
        result |= graph::axis_bit(axis);
    }
    return result;
}

bool broadcast_with(Dims& shape, const Dims& other) {
    if (other.size() > shape.size()) {
        const Dims shorter = std::exchange(shape, other);
        return broadcast_with(shape, shorter);
    }
    for (int axis = 0; axis < other.size(); ++axis) {
        std::int64_t& extent = shape[shape.size() - other.size() + axis];
        if (extent == 1) extent = other[axis];
        if (other[axis] != 1 && other[axis] != extent) return false;
    }
    return true;
}

bool broadcasts_to(const Dims& from, const Dims& to) {
    Dims both = to;
    return broadcast_with(both, from) && both == to;
}

Layout broadcast(const Layout& layout, const Dims& shape) {
    Layout result{shape, Dims::filled(shape.size(), 0), layout.offset};
    const int added = shape.size() - layout.rank();
    for (int axis = 0; axis < layout.rank(); ++axis) {
        if (layout.shape[axis] != 1) result.strides[added + axis] = layout.strides[axis];
    }
    return result;
}

// From the back, each axis moves behind the later ones that are slower than it is.
Dims memory_order(std::span<const Layout* const> layouts) {
    const int rank = layouts.front()->rank();
    Dims order = c_order(rank);
    for (int moving = rank - 2; moving >= 0; --moving) {
        int destination = moving;
        for (int later = moving + 1; later < rank; ++later) {
            const Vote vote = compare_axes(layouts, moving, static_cast<int>(order[later]));
            if (vote == Vote::slower) break;
            if (vote == Vote::not_slower) destination = later;
        }
        std::rotate(&order[moving], &order[moving] + 1, &order[destination] + 1);
    }
    return order;
}

Dims memory_order(const Layout& layout) {
    const Layout* const only = &layout;
    return memory_order({&only, 1});
}

Dims memory_order_of(std::span<const Layout> layouts) {
    std::vector<const Layout*> pointers;
    pointers.reserve(layouts.size());
    for (const Layout& layout : layouts) pointers.push_back(&layout);
    return memory_order(pointers);
}

Dims by_falling_strides(const Layout& layout) {
    Dims order = c_order(layout.rank());
    std::ranges::sort(order, {}, [&](std::int64_t axis) {
        return std::pair(-std::abs(layout.strides[static_cast<int>(axis)]), axis);
    });
    return order;
}

// From the front, each axis moves ahead of the earlier axes that are faster than it is in every
// layout that has both.
Dims joining_order(std::span<const Layout> layouts) {
    Dims order = c_order(layouts.front().rank());
    for (int moving = 1; moving < order.size(); ++moving) {
        int destination = moving;
        for (int earlier = moving - 1; earlier >= 0; --earlier) {
            const auto other = static_cast<int>(order[earlier]);
            const auto has_both = [&](const Layout& each) {
                return each.shape[moving] != 1 && each.shape[other] != 1;
            };
            const auto objects = [&](const Layout& each) {
                return has_both(each) &&
                       std::abs(each.strides[moving]) <= std::abs(each.strides[other]);
            };
            if (std::ranges::any_of(layouts, objects)) break;
            if (std::ranges::any_of(layouts, has_both)) destination = earlier;
        }
        std::rotate(&order[destination], &order[moving], &order[moving] + 1);
    }
    return order;
}

Dims c_order(int rank) {
    Dims order;
    for (int axis = 0; axis < rank; ++axis) order.push_back(axis);
    return order;
}

Dims fortran_order(int rank) {
    Dims order = c_order(rank);
    std::reverse(order.begin(), order.end());
    return order;
}

Layout dense_in_order(const Dims& shape, const Dims& order) {
    Layout result{shape, shape};
    std::int64_t stride = 1;
    for (int place = order.size() - 1; place >= 0; --place) {
        const auto axis = static_cast<int>(order[place]);
        result.strides[axis] = stride;
        stride *= std::max<std::int64_t>(shape[axis], 1);
    }
    return result;
}

Dims inverse_order(const Dims& order) {
    Dims back = order;
    for (int place = 0; place < order.size(); ++place) back[static_cast<int>(order[place])] = place;
    return back;
}

void reverse_axis(Layout& layout, int axis) {
    layout.offset += (layout.shape[axis] - 1) * layout.strides[axis];
    layout.strides[axis] = -layout.strides[axis];
}

}  // namespace frit::array
