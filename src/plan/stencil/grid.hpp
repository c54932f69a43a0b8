#pragma once

#include <optional>
#include <span>
#include <vector>

#include "codegen/stencil/stencil.hpp"
#include "plan/node.hpp"

// Values are flat runs of elements, and only the views of them tell that they are fields on a grid.
namespace frit::plan {

using codegen::Box;
using codegen::Point;

/// The shape of the C-ordered array of `size` elements of which `view` is a block, if there is one
/// with an axis for each of the view's.
std::optional<Point> shape_behind(const Layout& view, std::int64_t size);

/// By node: the shape that it has as a field. All versions of an array that is written to have the
/// same.
std::vector<std::optional<Point>> field_shapes(const Nodes& nodes);

/// Whether a field of that shape lies on the grid, and is at most a little smaller.
bool lies_on(const Point& shape, const Point& grid);

/// A field lies in the middle of the grid.
Box extent_on(const Point& shape, const Point& grid);

Point strides_of(const Point& shape);

/// A block of a field, as a view with axes of its own.
struct Block {
    Box box;                ///< in the field's own coordinates
    std::vector<int> axes;  ///< the field's axis for each of the view's

    /// The strides of another view of the same shape, along the field's axes.
    Point strides_along(const Layout& other) const;
};

/// Nothing unless `view`, at `offset`, is a block of the field with steps of 1.
std::optional<Block> block_of(const Layout& view, std::int64_t offset, const Point& shape);

}  // namespace frit::plan
