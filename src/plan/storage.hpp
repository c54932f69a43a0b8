#pragma once

#include "plan/node.hpp"

namespace frit::plan {

/// Decides what is computed, which writes happen in place, and which values are stored for good
/// where the rest stay recipes.
void decide_storage(Nodes& nodes, Goal goal);

}  // namespace frit::plan
