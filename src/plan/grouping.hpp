#pragma once

#include <vector>

#include "kernels/launches.hpp"
#include "plan/task.hpp"

namespace frit::plan {

struct FusedSteps;

/// The tasks of one generated kernel, each of which runs over the whole domain or over its rows. A
/// standalone primitive is a group by itself.
struct Group {
    Dims domain;
    Axes reduced = 0;
    std::int64_t parts = 1;
    int reductions = 0;
    std::vector<int> outputs;
    std::vector<int> inlined;
    /// What the group reads from memory and arguments. What it computes itself stays in registers.
    std::vector<Read> reads;
    std::shared_ptr<const kernels::Launches> launches = {};  ///< of a standalone primitive
    std::shared_ptr<const FusedSteps> steps = {};  ///< if it is several time steps in one kernel

    /// Turns `layout`, which is over the domain or over its rows, into a layout over the domain.
    Layout widen(const Layout& layout) const;
    /// Where one of its outputs goes, over the domain.
    Read destination(const Nodes& nodes, int output) const;
};

/// Groups in an order in which they can run. Without `fuse`, each task is a group.
std::vector<Group> form_groups(const Nodes& nodes, const std::vector<Task>& tasks,
                               const codegen::Target& target, bool fuse);

}  // namespace frit::plan
