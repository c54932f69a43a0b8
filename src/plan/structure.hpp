#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graph/value.hpp"

namespace frit::plan {

enum class Goal : std::uint8_t {
    results,        ///< store the roots
    flush,          ///< store every live value that is not a cheap recipe
    partial_flush,  ///< store enough to shrink the graph and free the memory that it retains
    reclaim,        ///< free the retained memory, and take no more memory than that needs
};

inline constexpr int no_symbol = -1;

/// A part of the graph as plain data, without its scalars, buffers and most offsets. The planner
/// sees nothing else, and its bytes are the plan's key: so a cached plan is right by construction.
/// Inputs come before their users. Axes of extent 1 are left out, but for the inputs of a
/// standalone primitive.
struct Structure {
    struct Node {
        graph::Axes axes;
        std::int32_t shape;  ///< where in `dims`
        std::uint8_t rank;
        std::uint8_t input_count;  ///< its inputs follow those of the node before it
        graph::Kind kind;
        graph::Op op;
        DType dtype;
        graph::History history;
        bool root;
        bool named;
        std::uint8_t result;
        bool is_temporary;
        std::int8_t roll;
        bool used_outside;  ///< by a value that is not in the structure
    };

    struct Input {
        /// An offset into a pending value decides what fuses, so it is kept here. An offset into
        /// memory is replaced by a symbol, which inputs with the same source and offset share.
        std::int64_t offset;
        std::int32_t symbol;
        std::int32_t source;
        std::int32_t layout;  ///< where in `dims` its shape is, and then its strides
        std::uint16_t rank;
        std::uint16_t avoids_write;  ///< it misses all that the source's last update writes
    };

    Goal goal = Goal::results;
    std::vector<Node> nodes;
    std::vector<Input> inputs;
    std::vector<graph::Primitive> primitives;  ///< one for each node of that kind
    std::vector<std::int64_t> dims;
    std::vector<std::uint8_t> residues;  ///< by symbol: its offset modulo the alignment

    void write_key(std::string& key) const;
};

}  // namespace frit::plan
