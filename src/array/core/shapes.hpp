#pragma once

#include <span>
#include <string_view>

#include "graph/dtype.hpp"
#include "graph/layout.hpp"

namespace frit::array {

/// Throws for a negative extent, or for more bytes than can be counted.
void check_shape(const graph::Dims& shape, DType dtype);

/// Whether the layout's places are so far apart that arithmetic on them could overflow.
bool overflows(const graph::Layout& layout);

/// An axis in [0, rank); negative ones count from the end.
int normal_axis(std::int64_t axis, int rank);
/// Throws if an axis is given twice.
graph::Axes normal_axes(const graph::Dims& axes, int rank);

/// Grows `shape` so that `other` broadcasts to it. False if it cannot.
bool broadcast_with(graph::Dims& shape, const graph::Dims& other);
bool broadcasts_to(const graph::Dims& from, const graph::Dims& to);
/// `layout` must broadcast to `shape`.
graph::Layout broadcast(const graph::Layout& layout, const graph::Dims& shape);

/// The axes from the slowest to the fastest, as NumPy orders them for a result in "K" order: by the
/// strides of these layouts, all of one shape, and in C order where they disagree.
graph::Dims memory_order(std::span<const graph::Layout* const> layouts);
graph::Dims memory_order(const graph::Layout& layout);
graph::Dims memory_order_of(std::span<const graph::Layout> layouts);
/// Like `memory_order`, but a broadcast axis counts as the fastest.
graph::Dims by_falling_strides(const graph::Layout& layout);
/// NumPy's order for joining arrays of one rank, whose extents may differ.
graph::Dims joining_order(std::span<const graph::Layout> layouts);
graph::Dims c_order(int rank);
graph::Dims fortran_order(int rank);
/// The order that undoes this one.
graph::Dims inverse_order(const graph::Dims& order);

/// Makes the layout walk that axis from its other end.
void reverse_axis(graph::Layout& layout, int axis);

/// The layout without gaps whose axes lie in that order.
graph::Layout dense_in_order(const graph::Dims& shape, const graph::Dims& order);

}  // namespace frit::array
