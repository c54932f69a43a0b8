#pragma once

#include <string>

#include "plan/plan.hpp"
#include "plan/structure.hpp"

namespace frit::plan {

/// For people: each launch, the bytes that it moves, and why it stores what it stores.
std::string explain(const Plan& plan, const codegen::Target& target, bool with_source);

/// Names the last few pending operations of a structure, as in "exp, sum".
std::string name_operations(const Structure& structure);

}  // namespace frit::plan
