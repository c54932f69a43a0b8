#include "plan/stencil/time_steps.hpp"

#include <algorithm>
#include <set>

namespace frit::plan {
namespace {

using codegen::Action;
using codegen::Stage;

constexpr std::int64_t least_grid = 1 << 15;
constexpr std::int64_t shortest_grid_axis = 16;
constexpr std::int64_t most_large_parts_in_a_field = 8;
constexpr int most_fused_groups = 64;
constexpr int most_failures_in_a_row = 3;
constexpr double least_gain = 1.25;

// Times are in bytes that the device could move to or from its memory meanwhile.
constexpr double time_of_addition = 0.3;
constexpr double additions_in_a_stage = 4;
constexpr double additions_in_a_sideways_tap = 2;
constexpr double time_of_gpu_launch = 12e6;
constexpr double time_of_cpu_launch = 2e5;

bool is_sweep(const Nodes& nodes, const Group& group) {
    return std::ranges::all_of(group.outputs, [&](int output) {
        return nodes[output].kind == Kind::map || nodes[output].kind == Kind::update;
    });
}

// Whether it computes a good part of a field, and not just a row or a point. A stencil kernel
// visits the whole grid, so writes of rows alone are not worth the time that planning one takes.
bool is_large(const Nodes& nodes, const Group& group) {
    const std::int64_t field = nodes[group.outputs[0]].size();
    return field >= least_grid / 2 && group.domain.product() * most_large_parts_in_a_field >= field;
}

// Such are the writes of a concatenation's parts, which gain nothing from sharing a kernel.
bool only_copies(const Nodes& nodes, const Group& earlier, const Group& later) {
    const auto is_copy = [&](const Group& group) {
        const Node& node = nodes[group.outputs[0]];
        return group.outputs.size() == 1 && node.kind == Kind::update &&
               !nodes[node.inputs[1].node].pending();
    };
    return is_copy(earlier) && is_copy(later);
}

std::vector<int> inputs_of(const Nodes& nodes, const Group& group) {
    std::vector<int> inputs;
    inputs.reserve(group.reads.size());
    for (const Read& read : group.reads) inputs.push_back(read.node);
    for (const int output : group.outputs) {
        if (nodes[output].overwrites_input()) inputs.push_back(nodes[output].inputs[0].node);
    }
    return inputs;
}

double bytes_in(const Stage& stage) {
    std::int64_t elements = 1;
    for (int axis = 0; axis < codegen::grid_rank; ++axis)
        elements *= stage.strides[axis] == 0 ? 1 : stage.extent.extent(axis);
    return stage.is_index ? 0 : static_cast<double>(elements * graph::size_of(stage.dtype));
}

// Other work, such as padding, gains too little for a kernel that serves only one shape.
bool reads_neighbours(const Stage& stage) {
    return std::ranges::any_of(stage.taps,
                               [](const codegen::Tap& tap) { return tap.shift != Point{}; });
}

class Fuser {
public:
    Fuser(Nodes& nodes, const std::vector<Group>& groups, std::span<const std::int64_t> offsets,
          const codegen::Target& target)
        : nodes_(nodes),
          groups_(groups),
          offsets_(offsets),
          target_(target),
          shapes_(field_shapes(nodes)),
          last_use_(nodes.size(), -1) {
        for (int i = 0; i < std::ssize(groups); ++i) {
            for (const int node : inputs_of(nodes, groups[i])) last_use_[node] = i;
        }
    }

    std::vector<Group> fuse() {
        std::vector<Group> fused;
        for (int first = 0; first < std::ssize(groups_);) {
            const Run run = best_run_from(first);
            fused.push_back(run.steps ? group_for(first, run) : groups_[first]);
            first = run.end;
        }
        return fused;
    }

private:
    struct Run {
        int end;
        double gain = least_gain;
        std::shared_ptr<FusedSteps> steps = {};
    };

    bool is_needed_after(int node, int end) const {
        return nodes_[node].keep || last_use_[node] >= end;
    }

    // The largest of the fields that the next groups compute. Nothing unless one of those is large.
    std::optional<Point> grid_from(int first) const {
        std::optional<Point> grid;
        bool has_large_sweep = false;
        const int end = std::min(first + most_fused_groups, static_cast<int>(groups_.size()));
        for (int i = first; i < end && is_sweep(nodes_, groups_[i]); ++i) {
            const std::optional<Point>& shape = shapes_[groups_[i].outputs[0]];
            if (!shape) break;
            Point both = grid.value_or(*shape);
            for (int axis = 0; axis < codegen::grid_rank; ++axis)
                both[axis] = std::max(both[axis], (*shape)[axis]);
            if (!lies_on(*shape, both) || (grid && !lies_on(*grid, both))) break;
            grid = both;
            has_large_sweep = has_large_sweep || is_large(nodes_, groups_[i]);
        }
        const auto is_short = [](std::int64_t extent) {
            return extent > 1 && extent < shortest_grid_axis;
        };
        if (!grid || !has_large_sweep || Box{.end = *grid}.size() < least_grid ||
            std::ranges::any_of(*grid, is_short))
            return std::nullopt;
        return grid;
    }

    // A run that ends in the middle of a time step stores more, and so gains less.
    Run best_run_from(int first) const {
        Run best{first + 1};
        const std::optional<Point> grid = grid_from(first);
        if (!grid) return best;
        ProgramBuilder builder(nodes_, shapes_, offsets_, *grid);
        const auto points = static_cast<double>(Box{.end = *grid}.size());
        double unfused = 0;
        int writes = 0;
        const int last = std::min(first + most_fused_groups, static_cast<int>(groups_.size()));
        for (int end = first + 1, failures = 0; end <= last && failures < most_failures_in_a_row;
             ++end) {
            if (!builder.add(groups_[end - 1])) break;
            unfused += time_of(end - 1);
            // Scheduling is slow, and each write is a stage, which bounds the gain beforehand.
            writes += nodes_[groups_[end - 1].outputs[0]].kind == Kind::update ? 1 : 0;
            const double least_time = time_of(0, points * writes * additions_in_a_stage);
            if (end == first + 1 || unfused <= best.gain * least_time) continue;
            BoundProgram bound =
                builder.finish([&](int node) { return is_needed_after(node, end); });
            if (std::ranges::none_of(bound.program.stages, reads_neighbours)) continue;
            std::optional<codegen::StencilKernel> kernel =
                schedule_stencil(std::move(bound.program), target_);
            failures = kernel ? 0 : failures + 1;
            if (!kernel || unfused <= best.gain * time_of(*kernel)) continue;
            best = {end, unfused / time_of(*kernel)};
            best.steps =
                std::make_shared<FusedSteps>(FusedSteps{std::move(*kernel), std::move(bound)});
        }
        return best;
    }

    // A GPU computes while it waits for memory, and a CPU's few threads mostly do not.
    double time_of(double bytes, double additions) const {
        const double computing = additions * time_of_addition;
        return target_.style == codegen::Style::cpu
                   ? time_of_cpu_launch + bytes + computing
                   : time_of_gpu_launch + std::max(bytes, computing);
    }

    double time_of(int number) const {
        const Group& group = groups_[number];
        const std::int64_t points = group.domain.product();
        std::int64_t bytes = 0;
        std::int64_t cost = 0;
        std::set<int> seen;
        for (const Read& read : group.reads) {
            const Node& source = nodes_[read.node];
            if (source.kind != Kind::iota && seen.insert(read.node).second)
                bytes += std::min(points, source.size()) * graph::size_of(source.dtype);
        }
        for (const int output : group.outputs) {
            if (is_needed_after(output, number + 1))
                bytes += points * graph::size_of(nodes_[output].dtype);
            cost += nodes_[output].op->cost;
        }
        for (const int inlined : group.inlined) cost += nodes_[inlined].op->cost;
        return time_of(static_cast<double>(bytes), static_cast<double>(cost * points));
    }

    double time_of(const codegen::StencilKernel& kernel) const {
        const double redundancy = redundancy_of(kernel);
        const auto points = static_cast<double>(Box{.end = kernel.program.grid}.size());
        double bytes = 0;
        double additions = 0;
        for (const Stage& stage : kernel.program.stages) {
            bytes += bytes_in(stage) * (stage.is_loaded() ? redundancy : stage.is_stored ? 1 : 0);
            double cost = 0;
            for (const codegen::Instruction& each : stage.instructions)
                cost += each.action == Action::apply ? each.op->cost : 0;
            for (const codegen::Tap& tap : stage.taps)
                cost += tap.shift[1] != 0 || tap.shift[2] != 0 ? additions_in_a_sideways_tap : 0;
            additions +=
                points * additions_in_a_stage + cost * static_cast<double>(stage.box.size());
        }
        return time_of(bytes, additions * redundancy);
    }

    // Other tiles still read the old elements, so nothing is written in place: writes become maps.
    Group group_for(int first, const Run& run) {
        Group group{.domain = groups_[first].domain, .steps = run.steps};
        for (int i = first; i < run.end; ++i) {
            for (const int output : groups_[i].outputs) {
                nodes_[output].why = nodes_[output].reason_stored();
                nodes_[output].kind = Kind::map;
                group.outputs.push_back(output);
            }
        }
        const std::vector<Stage>& stages = run.steps->kernel.program.stages;
        for (std::size_t i = 0; i < stages.size(); ++i) {
            const int node = run.steps->bound.sources[i].node;
            if (stages[i].is_loaded()) group.reads.push_back({.node = node, .anywhere = true});
            if (stages[i].is_stored) nodes_[node].is_stored_by_stencil = true;
        }
        return group;
    }

    Nodes& nodes_;
    const std::vector<Group>& groups_;
    std::span<const std::int64_t> offsets_;
    const codegen::Target& target_;
    std::vector<std::optional<Point>> shapes_;
    std::vector<int> last_use_;  ///< by node: the last group that reads or overwrites it
};

}  // namespace

bool may_have_time_steps(const Nodes& nodes, const std::vector<Group>& groups) {
    for (std::size_t i = 1; i < groups.size(); ++i) {
        const Group& earlier = groups[i - 1];
        if (!is_sweep(nodes, earlier) || !is_sweep(nodes, groups[i]) ||
            !(is_large(nodes, earlier) || is_large(nodes, groups[i]))) {
            continue;
        }
        const std::vector<int> inputs = inputs_of(nodes, groups[i]);
        if (std::ranges::find_first_of(inputs, earlier.outputs) != inputs.end() &&
            !only_copies(nodes, earlier, groups[i]))
            return true;
    }
    return false;
}

void fuse_time_steps(Nodes& nodes, std::vector<Group>& groups,
                     std::span<const std::int64_t> offsets, const codegen::Target& target) {
    groups = Fuser(nodes, groups, offsets, target).fuse();
}

void assemble_time_steps(const Nodes& nodes, const Group& group, const Buffers& buffers,
                         std::span<const std::int64_t> offsets, Plan& plan) {
    using enum Plan::Argument::Kind;
    const auto& [kernel, bound] = *group.steps;
    Plan::Launch& launch = plan.launches.emplace_back();
    for (std::size_t i = 0; i < bound.sources.size(); ++i) {
        const Stage& stage = kernel.program.stages[i];
        const Read& source = bound.sources[i];
        const auto bytes = static_cast<std::int64_t>(bytes_in(stage));
        if (stage.is_stored || (stage.is_loaded() && !stage.is_index))
            launch.arguments.push_back({.kind = slot, .index = buffers.slot_of[source.node]});
        if (stage.is_loaded()) {
            launch.arguments.push_back({number, 8, source.symbol, source.layout.offset});
            launch.bytes_read += bytes;
        } else if (stage.is_stored) {
            launch.outputs.push_back(
                {stage.dtype, nodes[source.node].shape, nodes[source.node].why});
            launch.bytes_written += bytes;
        }
    }
    for (const int node : bound.constants) {
        const auto size = static_cast<std::uint8_t>(graph::register_size(nodes[node].dtype));
        launch.arguments.push_back({constant, size, nodes[node].origin});
    }
    for (const int symbol : bound.symbols)
        plan.assumed_offsets.push_back({symbol, offsets[symbol]});
    for (const std::int64_t extent : kernel.program.grid) {
        if (extent > 1) launch.domain.push_back(extent);
    }
    launch.global_size = {kernel.global_size};
    launch.local_size = {kernel.group_size};
    launch.kernel = std::make_shared<SharedKernel>(kernel);
}

}  // namespace frit::plan
