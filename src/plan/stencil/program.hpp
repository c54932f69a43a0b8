#pragma once

#include <functional>
#include <map>

#include "plan/grouping.hpp"
#include "plan/stencil/grid.hpp"

namespace frit::plan {

/// A stencil program, and what its parts are in the plan.
struct BoundProgram {
    codegen::StencilProgram program;
    /// By stage: the node that it computes, or else the elements that it loads.
    std::vector<Read> sources;
    std::vector<int> constants;  ///< the node of each scalar
    std::vector<int> symbols;    ///< those whose offsets have gone into the program
};

/// Turns consecutive groups of maps and writes into the stages of one stencil program.
class ProgramBuilder {
public:
    /// `offsets` are those of the symbols.
    ProgramBuilder(const Nodes& nodes, std::span<const std::optional<Point>> shapes,
                   std::span<const std::int64_t> offsets, const Point& grid);

    /// False if the group is no part of a stencil on this grid. The builder is then of no more use.
    bool add(const Group& group);

    /// The program so far. It stores the nodes for which `is_needed_later` holds.
    BoundProgram finish(const std::function<bool(int node)>& is_needed_later) const;

private:
    /// A stage while its instructions are made.
    struct Sweep {
        codegen::Stage stage;
        Block block;                        ///< its box, with the axes of its domain
        std::map<int, int> instruction_of;  ///< by node
    };

    bool add_stage(int node);
    std::optional<int> value_of(Sweep& sweep, const Read& read);
    std::optional<int> compute(Sweep& sweep, int node);
    std::optional<int> roll(Sweep& sweep, const Node& node);
    int load(Sweep& sweep, const codegen::Tap& tap);

    std::optional<codegen::Tap> tap_for(const Sweep& sweep, const Read& read);
    std::optional<codegen::Tap> tap_of_field(const Sweep& sweep, const Read& read);
    /// The stage with all of a node's elements, which is a new load if the node has none yet.
    int field_stage(int node, const Point& shape);
    int append(codegen::Stage stage, Read source);
    std::int64_t offset_of(const Read& read) const;

    const Nodes& nodes_;
    std::span<const std::optional<Point>> shapes_;
    std::span<const std::int64_t> offsets_;
    BoundProgram bound_;
    std::map<int, int> stage_of_;  ///< by node, for whole fields
};

}  // namespace frit::plan
