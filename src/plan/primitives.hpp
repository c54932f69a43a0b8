#pragma once

#include "plan/buffers.hpp"

// The stages of planning for standalone primitives, which bring their own launches.
namespace frit::plan {

/// Asks each primitive for its launches, and tells it which of its results the plan needs.
void list_launches(const Nodes& nodes, std::vector<Group>& groups, const codegen::Target& target);

/// Appends the launches of group number `group_number` to the plan, with their arguments bound.
void assemble_primitive(const Nodes& nodes, const Group& group, int group_number,
                        const Buffers& buffers, Plan& plan);

}  // namespace frit::plan
