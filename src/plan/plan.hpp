#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "codegen/kernel.hpp"
#include "plan/structure.hpp"
#include "runtime/generated_kernel.hpp"

namespace frit::plan {

/// A generated kernel, which every plan that needs it shares.
struct SharedKernel {
    codegen::Kernel form;
    cl::GeneratedKernel built;  ///< empty until a plan that has it is run
    int times_wanted = 0;       ///< before it was built
    bool is_on_credit = false;  ///< it was built at first sight, and has not been wanted again
};

/// Launches that compute part of a structure. Nodes and symbols are those of the structure, so the
/// plan serves every snapshot with the same key.
struct Plan {
    /// A buffer, which may hold several values in turn.
    struct Slot {
        int leaf = -1;  ///< the stored node that owns it; -1 if it comes from the pool
        std::int64_t bytes = 0;
        int first_writer = -1;  ///< among the launches
    };

    struct Argument {
        enum class Kind : std::uint8_t { slot, constant, number };
        Kind kind;
        std::uint8_t size = 0;
        int index = no_symbol;  ///< the slot, the node, or a symbol whose offset is added
        std::int64_t number = 0;
        std::uint8_t scale = 1;  ///< of the symbol's offset
    };

    struct Output {
        DType dtype;
        graph::Dims shape;
        std::string_view why;
    };

    struct Launch {
        std::shared_ptr<SharedKernel> kernel;
        std::vector<Argument> arguments;
        std::size_t global_size = 1;
        graph::Dims domain;
        std::int64_t bytes_read = 0;
        std::int64_t bytes_written = 0;
        std::vector<Output> outputs;
    };

    struct Result {
        int node;
        int slot;
    };

    /// A value that is computed, but stays a recipe.
    struct Recipe {
        int node;
        graph::History history;
    };

    std::vector<Slot> slots;
    std::vector<Launch> launches;
    std::vector<Result> results;  ///< in the order of their nodes
    std::vector<Recipe> recipes;
};

}  // namespace frit::plan
