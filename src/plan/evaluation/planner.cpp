#include "plan/evaluation/planner.hpp"

#include <algorithm>

#include "plan/assembly.hpp"
#include "plan/inlining.hpp"
#include "plan/lowering.hpp"
#include "plan/primitives.hpp"
#include "plan/stencil/time_steps.hpp"
#include "plan/storage.hpp"

namespace frit::plan {
namespace {

using graph::History;

void list_survivors(const Nodes& nodes, const Buffers& buffers, Plan& plan) {
    std::vector<bool> has_older(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        const Node& node = nodes[i];
        if (!node.pending() || !node.survives) continue;
        if (buffers.slot_of[i] != in_registers) {
            plan.results.push_back({node.origin, buffers.slot_of[i]});
            continue;
        }
        has_older[i] = node.history != History::fresh ||
                       std::any_of(node.inputs.begin(), node.inputs.end(),
                                   [&](const Read& input) { return has_older[input.node]; });
        if (node.history != History::fresh) continue;
        plan.unstored.push_back(
            {node.origin, has_older[i] ? History::computed_on_older : History::computed});
    }
}

Plan plan_for(const Structure& structure, const codegen::Target& target, bool fuse,
              const std::optional<std::span<const std::int64_t>>& offsets) {
    Nodes nodes = nodes_of(structure);
    decide_storage(nodes, structure.goal);
    nodes = lower(std::move(nodes), target);
    for (Node& node : nodes) {
        if (!fuse && node.kind == Kind::map) node.materialise("not fused");
    }
    std::vector<Group> groups = form_groups(nodes, form_tasks(nodes, target), target, fuse);
    Plan plan;
    plan.may_have_time_steps = fuse && may_have_time_steps(nodes, groups);
    if (offsets) fuse_time_steps(nodes, groups, *offsets, target);
    list_launches(nodes, groups, target);
    Buffers buffers = assign_buffers(nodes, groups);

    std::vector<int> first_launches;
    for (int number = 0; const Group& group : groups) {
        first_launches.push_back(static_cast<int>(plan.launches.size()));
        if (group.launches) {
            assemble_primitive(nodes, group, number, buffers, plan);
        } else if (group.steps) {
            assemble_time_steps(nodes, group, buffers,
                                offsets.value_or(std::span<const std::int64_t>()), plan);
        } else {
            const bool is_general = !fuse && group.domain.product() <= codegen::small_size;
            plan.launches.push_back(assemble(structure, nodes, group, buffers, target, is_general));
        }
        ++number;
    }
    list_survivors(nodes, buffers, plan);
    plan.slots = std::move(buffers.slots);
    for (Plan::Slot& slot : plan.slots) {
        if (slot.first_writer >= 0) slot.first_writer = first_launches[slot.first_writer];
    }
    return plan;
}

}  // namespace

Plan make_plan(const Structure& structure, const codegen::Target& target, bool fuse) {
    return plan_for(structure, target, fuse, std::nullopt);
}

Plan make_plan(const Structure& structure, const codegen::Target& target,
               std::span<const std::int64_t> offsets) {
    return plan_for(structure, target, true, offsets);
}

}  // namespace frit::plan
