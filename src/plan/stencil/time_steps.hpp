#pragma once

#include "plan/buffers.hpp"
#include "plan/stencil/program.hpp"

// Fusing time steps: consecutive launches that sweep over one grid become one stencil kernel.
namespace frit::plan {

struct FusedSteps {
    codegen::StencilKernel kernel;
    BoundProgram bound;  ///< its program has moved into the kernel
};

/// A quick test of whether `fuse_time_steps` is worth a try.
bool may_have_time_steps(const Nodes& nodes, const std::vector<Group>& groups);

/// Replaces runs of groups where that is estimated to be quicker. `offsets` are those of the
/// symbols.
void fuse_time_steps(Nodes& nodes, std::vector<Group>& groups,
                     std::span<const std::int64_t> offsets, const codegen::Target& target);

/// Appends the launch of such a group to the plan, and notes the offsets that it counts on.
void assemble_time_steps(const Nodes& nodes, const Group& group, const Buffers& buffers,
                         std::span<const std::int64_t> offsets, Plan& plan);

}  // namespace frit::plan
