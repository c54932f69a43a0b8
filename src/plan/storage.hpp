#pragma once

#include "plan/node.hpp"

namespace frit::plan {

/// Decides what is computed, which writes happen in place, and which values stay stored after the
/// plan. The other values stay recipes.
void decide_storage(Nodes& nodes, Goal goal);

}  // namespace frit::plan
