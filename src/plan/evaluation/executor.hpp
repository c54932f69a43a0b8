#pragma once

#include "plan/evaluation/snapshot.hpp"
#include "plan/plan.hpp"
#include "runtime/runtime.hpp"

namespace frit::plan {

/// One for each external launch of a plan, in their order.
using Externals = std::vector<std::shared_ptr<kernels::ExternalKernel>>;

/// Launches a plan whose kernels are built, and gives its results to the snapshot's values. It
/// allocates first, so running out of memory changes nothing. It never releases the engine lock.
void execute(const Plan& plan, const Externals& externals, const Snapshot& snapshot,
             graph::Graph& graph, runtime::Runtime& runtime);

}  // namespace frit::plan
