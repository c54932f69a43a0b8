#pragma once

#include <cstdint>
#include <optional>

#include "graph/dims.hpp"

namespace frit::graph {

/// A map from indices to places in a flat run of elements. Strides and offset count elements.
struct Layout {
    Dims shape;
    Dims strides;
    std::int64_t offset = 0;

    /// C order, from the first element.
    static Layout dense(const Dims& shape);

    int rank() const { return shape.size(); }
    std::int64_t size() const { return shape.product(); }
    /// Whether the elements are adjacent and in C order, at any offset.
    bool is_contiguous() const;
    /// Whether some element is reached twice through a stride of zero.
    bool is_broadcast() const;
    /// False only if every index has a place of its own.
    bool may_overlap_itself() const;
    /// The first and the last place reached. The layout must not be empty.
    std::int64_t lowest() const;
    std::int64_t highest() const;

    bool operator==(const Layout&) const = default;
};

Layout select(const Layout& layout, Axes axes);
Layout permute(const Layout& layout, const Dims& order);

/// The axes whose extent is not 1.
Axes long_axes(const Dims& shape);

/// `view` is a layout over the elements of `inner` in C order. Returns one layout that reaches the
/// same elements directly, or nothing if strides cannot express it. Neither may be empty.
std::optional<Layout> compose(const Layout& view, const Layout& inner);

/// True only if no place is reached by both. Some interleavings are not recognised.
bool disjoint(const Layout& a, const Layout& b);

}  // namespace frit::graph
