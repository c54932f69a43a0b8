#pragma once

#include <vector>

#include "plan/grouping.hpp"
#include "plan/plan.hpp"

namespace frit::plan {

inline constexpr int in_registers = -1;

struct Buffers {
    std::vector<Plan::Slot> slots;
    std::vector<int> slot_of;               ///< by node, or `in_registers`
    std::vector<std::vector<int>> scratch;  ///< by group: the slots that only its primitive uses
};

/// Gives a slot to each value that must be in memory. A value that dies leaves its slot to a later
/// value of a similar size, even within a launch that replaces it element by element.
Buffers assign_buffers(const Nodes& nodes, const std::vector<Group>& groups);

}  // namespace frit::plan
