#include "plan/grouping.hpp"

#include <algorithm>
#include <optional>

#include "codegen/schedule.hpp"

namespace frit::plan {
namespace {

using codegen::Schedule;

constexpr std::size_t recent_groups_tried = 8;
// Each reduction has accumulators and barriers of its own.
constexpr int most_reductions = 8;

bool has(const std::vector<int>& items, int item) {
    return std::find(items.begin(), items.end(), item) != items.end();
}

class Grouper {
public:
    Grouper(const Nodes& nodes, const codegen::Target& target)
        : nodes_(nodes), target_(target), group_of_(nodes.size(), -1), readers_(nodes.size()) {}

    void place(const Task& task, bool fuse) {
        const std::vector<int> before = predecessors(task);
        int chosen = -1;
        const bool may_join = fuse && !nodes_[task.output].primitive.is_standalone();
        for (const int candidate : may_join ? candidates(before) : std::vector<int>{}) {
            if (!can_follow(candidate, before) || !is_related(groups_[candidate].group, task)) {
                continue;
            }
            if (std::optional<Group> merged = joined(groups_[candidate].group, task)) {
                groups_[candidate].group = std::move(*merged);
                chosen = candidate;
                break;
            }
        }
        if (chosen < 0) {
            chosen = static_cast<int>(groups_.size());
            groups_.push_back({.group = alone(task)});
        }
        if (!groups_[chosen].has_successors) groups_[chosen].position = ++positions_;
        for (const int other : before) {
            if (other != chosen) groups_[other].has_successors = true;
        }
        for (const int output : groups_[chosen].group.outputs) group_of_[output] = chosen;
        for (const Read& read : task.reads) readers_[read.node].push_back(chosen);
    }

    std::vector<Group> finish() {
        std::sort(groups_.begin(), groups_.end(),
                  [](const Placed& a, const Placed& b) { return a.position < b.position; });
        std::vector<Group> groups;
        groups.reserve(groups_.size());
        for (Placed& placed : groups_) groups.push_back(std::move(placed.group));
        return groups;
    }

private:
    struct Placed {
        Group group;
        int position = 0;
        bool has_successors = false;  ///< a group without any can move to the end
    };

    // The groups that make what the task reads, and those that read what it overwrites.
    std::vector<int> predecessors(const Task& task) const {
        std::vector<int> groups;
        groups.reserve(task.reads.size());
        for (const Read& read : task.reads) groups.push_back(group_of_[read.node]);
        if (nodes_[task.output].overwrites_input()) {
            const int base = nodes_[task.output].inputs[0].node;
            groups.push_back(group_of_[base]);
            groups.insert(groups.end(), readers_[base].begin(), readers_[base].end());
        }
        std::erase(groups, -1);
        return groups;
    }

    std::vector<int> candidates(const std::vector<int>& before) const {
        std::vector<int> groups = before;
        std::sort(groups.begin(), groups.end(), std::greater());
        groups.erase(std::unique(groups.begin(), groups.end()), groups.end());
        groups.resize(std::min(groups.size(), recent_groups_tried));
        for (std::size_t age = 1; age <= std::min(groups_.size(), recent_groups_tried); ++age) {
            const auto group = static_cast<int>(groups_.size() - age);
            if (!has(groups, group)) groups.push_back(group);
        }
        return groups;
    }

    bool can_follow(int group, const std::vector<int>& before) const {
        return !groups_[group].has_successors ||
               std::all_of(before.begin(), before.end(), [&](int other) {
                   return groups_[other].position <= groups_[group].position;
               });
    }

    // Joining unrelated large work would save nothing, and make a new kernel of each combination.
    bool is_related(const Group& group, const Task& task) const {
        const auto shared = [&](const Read& read) {
            if (has(group.outputs, read.node)) return true;
            if (nodes_[task.output].domain() != group.domain) return false;
            return nodes_[read.node].size() > 1 &&
                   std::any_of(group.reads.begin(), group.reads.end(),
                               [&](const Read& other) { return other.node == read.node; });
        };
        const bool small = nodes_[task.output].domain() == group.domain &&
                           group.domain.product() <= codegen::small_size;
        return small || std::any_of(task.reads.begin(), task.reads.end(), shared) ||
               std::any_of(task.inlined.begin(), task.inlined.end(),
                           [&](int node) { return has(group.inlined, node); });
    }

    Group alone(const Task& task) const {
        const Node& node = nodes_[task.output];
        Group group{node.domain(), node.axes,    node.parts, node.reduces() ? 1 : 0,
                    {task.output}, task.inlined, task.reads};
        for (int sibling = task.output + 1; sibling < end_of_results(nodes_, task.output);
             ++sibling)
            group.outputs.push_back(sibling);
        return group;
    }

    std::optional<Group> joined(const Group& group, const Task& task) const {
        if (nodes_[group.outputs[0]].primitive.is_standalone() ||
            !shares_domain(group, nodes_[task.output]))
            return std::nullopt;
        const Node& node = nodes_[task.output];
        // A product starts its launch, and only work on its results can join it.
        if (node.is_product() ||
            (nodes_[group.outputs[0]].is_product() && node.domain() == group.domain)) {
            return std::nullopt;
        }
        if (node.kind == Kind::update && has(group.outputs, node.inputs[0].node)) {
            return std::nullopt;
        }
        Group merged = group;
        if (node.kind == Kind::reduce) {
            if (++merged.reductions > most_reductions) return std::nullopt;
            merged.reduced = node.axes;
            merged.parts = node.parts;
        }
        for (const Read& read : task.reads) {
            if (!has(group.outputs, read.node)) {
                add_read(merged.reads, read);
            } else if (!can_forward(merged, read)) {
                return std::nullopt;
            }
        }
        merged.outputs.push_back(task.output);
        for (const int inlined : task.inlined) {
            if (!has(merged.inlined, inlined)) merged.inlined.push_back(inlined);
        }
        int stores = 0;
        for (const int output : merged.outputs) stores += graph::part_count(nodes_[output].dtype);
        const int operations = stores + static_cast<int>(merged.inlined.size());
        if (!writes_are_safe(merged) || operations > most_operations ||
            !arguments_fit(nodes_, merged.domain.size(), stores, merged.reads, target_)) {
            return std::nullopt;
        }
        return merged;
    }

    static bool shares_domain(const Group& group, const Node& node) {
        if (node.kind == Kind::reduce) {
            return node.domain() == group.domain &&
                   (group.reduced == 0 ||
                    (group.reduced == node.axes && group.parts == node.parts));
        }
        return node.domain() == group.domain ||
               (group.reduced != 0 && group.parts == 1 &&
                node.domain() == graph::select(group.domain, ~group.reduced));
    }

    // Whether each point reads just what the same point, or its row, has computed.
    bool can_forward(const Group& group, const Read& read) const {
        const Node& source = nodes_[read.node];
        if (source.kind == Kind::update || source.parts > 1 || read.anywhere ||
            read.symbol != no_symbol) {
            return false;
        }
        if (group.widen(read.layout) != group.destination(nodes_, read.node).layout) return false;
        const bool takes_another_pass =
            read.layout.shape == group.domain && source.shape != group.domain;
        return !takes_another_pass ||
               codegen::schedule_of(group.domain, group.reduced) == Schedule::rows;
    }

    bool writes_are_safe(const Group& group) const {
        for (const int output : group.outputs) {
            const Node& update = nodes_[output];
            if (update.kind != Kind::update) continue;
            // If an update runs once for each row, the whole team would read what one member
            // writes.
            const bool by_row = update.domain() != group.domain;
            for (const Read& read : group.reads) {
                const bool touches = read.node == update.inputs[0].node && !read.avoids_write;
                if (by_row ? touches : clashes(update, read)) return false;
            }
        }
        return true;
    }

    const Nodes& nodes_;
    const codegen::Target& target_;
    std::vector<Placed> groups_;
    std::vector<int> group_of_;
    std::vector<std::vector<int>> readers_;
    int positions_ = 0;
};

}  // namespace

Layout Group::widen(const Layout& layout) const {
    if (layout.shape == domain) return layout;
    Layout wide{domain, {}, layout.offset};
    for (int axis = 0, kept = 0; axis < domain.size(); ++axis) {
        wide.strides.push_back(graph::contains(reduced, axis) ? 0 : layout.strides[kept++]);
    }
    return wide;
}

Read Group::destination(const Nodes& nodes, int output) const {
    const Node& node = nodes[output];
    if (node.kind == Kind::update) {
        return {output, widen(node.inputs[0].layout), node.inputs[0].symbol};
    }
    Layout layout = Layout::dense(node.shape);
    if (node.parts > 1) layout = graph::select(layout, ~graph::axis_bit(node.part_axis));
    return {output, widen(layout)};
}

std::vector<Group> form_groups(const Nodes& nodes, const std::vector<Task>& tasks,
                               const codegen::Target& target, bool fuse) {
    Grouper grouper(nodes, target);
    for (const Task& task : tasks) grouper.place(task, fuse);
    return grouper.finish();
}

}  // namespace frit::plan
