#pragma once

#include "codegen/target.hpp"
#include "plan/draft.hpp"

namespace frit::plan {

/// The needed nodes, rewritten into what single launches can do: every update writes in place, and
/// a reduction that takes two steps becomes two reductions.
Draft lower(Draft draft, const codegen::Target& target);

}  // namespace frit::plan
