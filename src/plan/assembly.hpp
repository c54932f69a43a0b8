#pragma once

#include "plan/buffers.hpp"

namespace frit::plan {

/// Describes a group to the generator, and binds the parameters of the kernel that it chooses.
Plan::Launch assemble(const Structure& structure, const Nodes& nodes, const Group& group,
                      const Buffers& buffers, const codegen::Target& target, bool general);

}  // namespace frit::plan
