#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "graph/contraction.hpp"
#include "graph/dims.hpp"
#include "graph/op.hpp"

namespace frit::codegen {

using graph::Axes;
using graph::Dims;
using graph::Op;

enum class Action : std::uint8_t {
    load,    ///< the element of a buffer at an access
    gather,  ///< like a load, but displaced by its first operand, which its second clamps
    index,   ///< an access's place itself, as an int64
    scalar,  ///< an argument
    apply,   ///< an elementwise operation
    reduce,  ///< an operation folded over the reduced axes
    store,   ///< its operand, to an access
};

/// One value of a kernel. Operands are the numbers of earlier instructions.
struct Instruction {
    Action action;
    DType dtype;
    Op op = {};
    std::array<int, 3> operands{-1, -1, -1};
    int access = -1;

    bool operator==(const Instruction&) const = default;
};

struct BufferUse {
    DType dtype;
    bool written = false;
};

inline constexpr int no_buffer = -1;

/// Where in a buffer each point of the domain is.
struct Access {
    int buffer = no_buffer;
    Dims strides;
    /// From one part of a split reduction to the next.
    std::int64_t part_stride = 0;
    /// The offset is known only at the launch. This says whether it is a multiple of `alignment`.
    bool offset_aligned = false;
    /// The size of what is accessed, which bounds every place.
    std::int64_t reach = 0;
};

/// What a product's factors are multiplied as.
constexpr DType multiplied_as(DType first, DType second, DType sum) {
    return first == second && graph::is_half(first) ? first : sum;
}

/// Offsets are aligned if they are multiples of this many elements.
inline constexpr int alignment = 4;

/// Work on at most this many elements is small: launching and compiling it cost more than running.
inline constexpr std::int64_t small_size = 4096;

/// What one launch computes, as the planner describes it: instructions over a domain, whose axes
/// are in memory order and longer than 1. A row is the part of the domain that one result of a
/// reduction covers. All loads of a point come before all its stores, so buffers may be the same.
struct Work {
    Dims domain;
    Axes reduced = 0;
    /// Each row is split into this many parts, each with results of its own.
    std::int64_t parts = 1;
    std::vector<BufferUse> buffers;
    std::vector<Access> accesses;
    std::vector<Instruction> instructions;  ///< the stores come last
    /// Set if the only reduction is a "dot" of two loads. All else is then computed from its
    /// results.
    std::optional<graph::Contraction> product;
    /// Asks for a kernel that is specialised as little as can be.
    bool general = false;
};

}  // namespace frit::codegen
