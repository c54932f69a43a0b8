#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "frit/dtype.hpp"
#include "graph/dims.hpp"

namespace frit::kernels {
class Launches;
}

// A primitive is any operation but a map, a reduction or a write to a view. This is what the graph
// and the planner know of one; `src/primitives/primitive.hpp` says how to define it.
namespace frit::graph {

/// The dtype and shape of an input or a result.
struct Spec {
    std::int64_t size() const { return shape.product(); }

    DType dtype;
    Dims shape;
};

/// How a primitive's inputs reach its kernels, and so what can fuse with it.
enum class Inputs : std::uint8_t {
    /// Each is stored in C order, from the start of a buffer. The maps that make it fuse with each
    /// other, and nothing fuses with the primitive's own kernels.
    dense,
    /// Like `dense`, but each starts at `Operand::offset()`. A later row then needs no copy.
    dense_from_offset,
    /// The primitive is a sum of products of two inputs, which are read through their strides. The
    /// generator writes its kernel, and maps over its result join that kernel as an epilogue.
    factors,
};

struct PrimitiveTraits {
    std::string_view name;  ///< in `explain` and in errors
    Inputs inputs = Inputs::dense;
    /// The first result starts as the first input, whose buffer it takes over unless something else
    /// still needs that value.
    bool in_place = false;
};

/// The bytes of a primitive's own fields.
using Attributes = std::array<std::uint64_t, 2>;

struct PrimitiveType : PrimitiveTraits {
    std::vector<Spec> (*results)(const Attributes&, std::span<const Spec> inputs);
    void (*launch)(const Attributes&, kernels::Launches&);
};

/// These bytes are part of a plan's key. The launcher sees only them and the specs of the inputs.
struct Primitive {
    const PrimitiveType* type = nullptr;
    Attributes attributes = {};

    bool is_product() const { return type && type->inputs == Inputs::factors; }
    /// Whether it has launches of its own, which nothing joins.
    bool is_standalone() const { return type && !is_product(); }
    bool is_in_place() const { return type && type->in_place; }
};

}  // namespace frit::graph
