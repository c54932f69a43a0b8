#pragma once

#include <vector>

#include "plan/task.hpp"

namespace frit::plan {

/// Materialises each map that its users should not compute for themselves, and returns the
/// tasks in order. Afterwards an inlined node's inputs are over the domain of the tasks it is in.
std::vector<Task> form_tasks(Nodes& nodes, const codegen::Target& target);

}  // namespace frit::plan
