#pragma once

#include <cstdint>
#include <memory>
#include <ranges>
#include <string_view>
#include <vector>

#include "plan/shared_kernel.hpp"
#include "plan/structure.hpp"

namespace frit::plan {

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
        enum class Kind : std::uint8_t { slot, null_buffer, constant, number };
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
        bool is_generated() const { return primitive.empty(); }

        std::shared_ptr<SharedKernel> kernel;
        std::shared_ptr<const kernels::External> external;  ///< in place of `kernel`
        std::string_view primitive;  ///< the name of the standalone primitive that it is for
        std::vector<Argument> arguments;
        cl::Sizes global_size;
        cl::Sizes local_size;
        std::size_t groups_in_a_piece = 0;  ///< see watchdog.hpp
        graph::Dims domain;
        std::int64_t steps = 0;       ///< of a standalone primitive's kernel, roughly
        std::int64_t bytes_read = 0;  ///< a standalone primitive counts its writes here too
        std::int64_t bytes_written = 0;
        std::vector<Output> outputs;
    };

    struct Result {
        int node;
        int slot;
    };

    /// A value that is computed, but stays a recipe.
    struct Unstored {
        int node;
        graph::History history;
    };

    std::vector<Slot> slots;
    std::vector<Launch> launches;
    std::vector<Result> results;  ///< in the order of their nodes
    std::vector<Unstored> unstored;
    /// Whether a plan that knew the offsets of the symbols might fuse time steps.
    bool may_have_time_steps = false;
    /// A plan that fuses time steps serves only the snapshots in which these symbols have these
    /// offsets.
    std::vector<std::pair<int, std::int64_t>> assumed_offsets;

    int largest_group = 0;      ///< of the target that it was made for
    bool fits_kernels = false;  ///< the built kernels are known to allow its work-groups

    /// The launches of generated kernels, which are the only ones that depend on what is fused.
    auto generated() const { return launches | std::views::filter(&Launch::is_generated); }
};

}  // namespace frit::plan
