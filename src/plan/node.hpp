#pragma once

#include <string_view>
#include <vector>

#include "graph/contraction.hpp"
#include "plan/structure.hpp"

namespace frit::plan {

using graph::Axes;
using graph::Dims;
using graph::Kind;
using graph::Layout;

/// Elements of a node: `layout`, moved by a symbol's offset if there is one.
struct Read {
    int node = -1;
    Layout layout;
    int symbol = no_symbol;
    bool avoids_write = false;
    /// The node is the source of a gather or the input of a primitive, which may read any element.
    bool anywhere = false;

    bool same_elements(const Read& other) const {
        return node == other.node && symbol == other.symbol && layout == other.layout &&
               anywhere == other.anywhere;
    }
};

/// A value while it is being planned. The stages fill in its fields from the top down.
struct Node {
    Kind kind = Kind::map;
    graph::Op op = {};
    DType dtype = DType::float64;
    Dims shape;
    Axes axes = 0;
    graph::Primitive primitive;
    int result = 0;  ///< which of its primitive's results it is
    int roll = 0;    ///< see `graph::Recipe::roll`
    int rolled_axis = 0;
    std::vector<Read> inputs;
    graph::History history = graph::History::fresh;
    bool named = false;
    bool is_temporary = false;
    bool used_outside = false;
    int origin = -1;  ///< its number in the structure; -1 if the planner made it

    bool needed = false;
    /// False if it is inlined through a view that is not all of it in its own order.
    bool is_read_whole = true;
    /// Computed once, by a task of its own, and not again by each of its users.
    bool is_materialised = false;
    /// The value stays stored after the plan has run.
    bool keep = false;
    bool is_stored_by_stencil = false;
    /// Something can still ask for it after the plan has run.
    bool survives = false;
    /// The node overwrites its input, but the old value is still needed, so it writes to a copy.
    bool copies_base = false;
    /// Why it is stored, if it is.
    std::string_view why;

    /// A split reduction leaves each row in this many parts, which a second reduction finishes.
    std::int64_t parts = 1;
    int part_axis = 0;  ///< the axis of `shape` that counts the parts

    bool pending() const { return graph::is_pending(kind); }
    bool is_inlined() const { return kind == Kind::map && !is_materialised; }
    bool is_product() const { return primitive.is_product(); }
    bool reduces() const { return kind == Kind::reduce || is_product(); }
    bool overwrites_input() const { return kind == Kind::update || primitive.is_in_place(); }
    graph::Contraction product() const {
        return {domain(), axes, inputs[0].layout.strides, inputs[1].layout.strides};
    }
    std::int64_t size() const { return shape.product(); }
    std::int64_t bytes() const { return size() * graph::size_of(dtype); }
    /// The indices that computing it runs over.
    const Dims& domain() const {
        return reduces() || kind == Kind::update ? inputs[0].layout.shape : shape;
    }

    std::string_view reason_stored() const {
        if (!why.empty()) return why;
        return overwrites_input() ? "written to" : "a later kernel reads it";
    }

    void materialise(std::string_view reason) {
        is_materialised = true;
        if (why.empty()) why = reason;
    }
};

/// Inputs come before their users, and a primitive's siblings follow it directly.
using Nodes = std::vector<Node>;

Nodes nodes_of(const Structure& structure);

/// The node after the last sibling of a primitive.
int end_of_results(const Nodes& nodes, int primitive);

/// What computing a map takes, as far back as the materialised values.
struct Expression {
    int operations = 0;
    int cost = 0;
    bool random = false;
    std::vector<int> sources;  ///< those values
    /// The map is much larger than any source, so storing it would take memory that nothing else
    /// needs.
    bool expands = false;
};

Expression expression_of(const Nodes& nodes, int node);

}  // namespace frit::plan
