#include "plan/stencil/grid.hpp"

#include <algorithm>

namespace frit::plan {
namespace {

constexpr std::int64_t most_smaller = 8;

// The axis of a point for each axis of an array, by the array's rank.
constexpr std::array<std::array<int, 3>, 4> axes_by_rank{{{}, {2}, {0, 2}, {0, 1, 2}}};

int rank_of(const std::optional<Point>& shape) {
    return shape ? codegen::grid_rank - static_cast<int>(std::ranges::count(*shape, 1)) : 0;
}

}  // namespace

std::optional<Point> shape_behind(const Layout& view, std::int64_t size) {
    const int rank = view.rank();
    if (rank < 1 || rank > codegen::grid_rank || view.strides.back() != 1) return std::nullopt;
    Point shape{1, 1, 1};
    for (int axis = 0; axis < rank; ++axis) {
        const std::int64_t stride = view.strides[axis];
        if (stride < 1 || size % stride != 0 || size == stride) return std::nullopt;
        shape[axes_by_rank[rank][axis]] = size / stride;
        size = stride;
    }
    return shape;
}

std::vector<std::optional<Point>> field_shapes(const Nodes& nodes) {
    std::vector<std::optional<Point>> shapes(nodes.size());
    std::vector<int> first_version(nodes.size());
    for (int i = 0; i < std::ssize(nodes); ++i) {
        const Node& node = nodes[i];
        const bool is_write = node.kind == Kind::update;
        first_version[i] = is_write ? first_version[node.inputs[0].node] : i;
        const std::optional<Point> seen =
            shape_behind(is_write ? node.inputs[0].layout : Layout::dense(node.shape), node.size());
        std::optional<Point>& known = shapes[first_version[i]];
        if (rank_of(seen) > rank_of(known)) known = seen;
    }
    for (std::size_t i = 0; i < nodes.size(); ++i) shapes[i] = shapes[first_version[i]];
    return shapes;
}

bool lies_on(const Point& shape, const Point& grid) {
    for (int axis = 0; axis < codegen::grid_rank; ++axis) {
        const std::int64_t missing = grid[axis] - shape[axis];
        if (missing < 0 || missing > most_smaller || (shape[axis] == 1 && missing > 0))
            return false;
    }
    return true;
}

Box extent_on(const Point& shape, const Point& grid) {
    Box extent;
    for (int axis = 0; axis < codegen::grid_rank; ++axis) {
        extent.first[axis] = (grid[axis] - shape[axis]) / 2;
        extent.end[axis] = extent.first[axis] + shape[axis];
    }
    return extent;
}

Point strides_of(const Point& shape) { return {shape[1] * shape[2], shape[2], 1}; }

Point Block::strides_along(const Layout& other) const {
    Point strides{};
    for (int axis = 0; axis < other.rank(); ++axis) strides[axes[axis]] = other.strides[axis];
    return strides;
}

std::optional<Block> block_of(const Layout& view, std::int64_t offset, const Point& shape) {
    const Point strides = strides_of(shape);
    Block block;
    for (int axis = 0, next = 0; axis < codegen::grid_rank; ++axis) {
        const bool moves =
            shape[axis] > 1 && next < view.rank() && view.strides[next] == strides[axis];
        block.box.first[axis] = offset / strides[axis] % shape[axis];
        block.box.end[axis] = block.box.first[axis] + (moves ? view.shape[next++] : 1);
        if (block.box.end[axis] > shape[axis]) return std::nullopt;
        if (moves) block.axes.push_back(axis);
    }
    if (std::ssize(block.axes) != view.rank()) return std::nullopt;
    return block;
}

}  // namespace frit::plan
