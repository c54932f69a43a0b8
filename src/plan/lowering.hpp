#pragma once

#include "codegen/target.hpp"
#include "plan/node.hpp"

namespace frit::plan {

/// The needed nodes, rewritten into what single launches can do: every update writes in place, and
/// a reduction that takes two steps becomes two reductions.
Nodes lower(Nodes nodes, const codegen::Target& target);

}  // namespace frit::plan
