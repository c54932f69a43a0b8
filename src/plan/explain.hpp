#pragma once

#include <string>

#include "plan/plan.hpp"

namespace frit::plan {

/// For people: each launch, the bytes that it moves, and why it stores what it stores.
std::string explain(const Plan& plan, bool with_source);

}  // namespace frit::plan
