#include "plan/stencil/program.hpp"

#include <algorithm>

#include "support/arithmetic.hpp"

namespace frit::plan {
namespace {

using codegen::Action;
using codegen::grid_rank;
using codegen::Instruction;
using codegen::no_stage;
using codegen::Stage;
using codegen::Tap;

constexpr std::int64_t farthest_tap = 4;

bool suits_stencils(DType dtype) { return !graph::is_half(dtype) && !graph::is_complex(dtype); }

Point shape_of(const Box& box) { return {box.extent(0), box.extent(1), box.extent(2)}; }

int append_instruction(Stage& stage, const Instruction& instruction) {
    stage.instructions.push_back(instruction);
    return static_cast<int>(stage.instructions.size()) - 1;
}

int tap_number(Stage& stage, const Tap& tap) {
    const auto found = std::ranges::find(stage.taps, tap);
    if (found != stage.taps.end()) return static_cast<int>(found - stage.taps.begin());
    stage.taps.push_back(tap);
    return static_cast<int>(stage.taps.size()) - 1;
}

// A sweep in place is a map into a temporary, and a write that only copies that. This returns the
// temporary's stage if `stage` is such a write.
std::optional<int> copied_stage(const std::vector<Stage>& stages, const Stage& stage) {
    if (stage.taps.size() != 1 || stage.instructions.size() != 1 || stage.taps[0].shift != Point{})
        return std::nullopt;
    const Stage& source = stages[stage.taps[0].stage];
    if (source.is_loaded() || source.is_stored || source.base != no_stage ||
        source.box != stage.box)
        return std::nullopt;
    return stage.taps[0].stage;
}

void absorb_temporaries(std::vector<Stage>& stages) {
    std::vector<int> readers(stages.size());
    for (const Stage& stage : stages) {
        for (const Tap& tap : reads_of(stage)) ++readers[tap.stage];
    }
    for (Stage& stage : stages) {
        const std::optional<int> source = copied_stage(stages, stage);
        if (!source || readers[*source] > 1) continue;
        stage.taps = stages[*source].taps;
        stage.instructions = stages[*source].instructions;
    }
}

void drop_unused_stages(BoundProgram& bound) {
    std::vector<Stage>& stages = bound.program.stages;
    std::vector<bool> is_used(stages.size());
    for (std::size_t i = stages.size(); i-- > 0;) {
        is_used[i] = is_used[i] || stages[i].is_stored;
        if (!is_used[i]) continue;
        for (const Tap& tap : reads_of(stages[i])) is_used[tap.stage] = true;
    }
    std::vector<int> renumbered(stages.size());
    std::vector<Stage> kept;
    std::vector<Read> sources;
    for (std::size_t i = 0; i < stages.size(); ++i) {
        if (!is_used[i]) continue;
        renumbered[i] = static_cast<int>(kept.size());
        Stage& stage = kept.emplace_back(std::move(stages[i]));
        for (Tap& tap : stage.taps) tap.stage = renumbered[tap.stage];
        if (stage.base != no_stage) stage.base = renumbered[stage.base];
        sources.push_back(bound.sources[i]);
    }
    stages = std::move(kept);
    bound.sources = std::move(sources);
}

}  // namespace

ProgramBuilder::ProgramBuilder(const Nodes& nodes, std::span<const std::optional<Point>> shapes,
                               std::span<const std::int64_t> offsets, const Point& grid)
    : nodes_(nodes), shapes_(shapes), offsets_(offsets), bound_{.program = {.grid = grid}} {}

bool ProgramBuilder::add(const Group& group) {
    return std::ranges::all_of(group.outputs, [&](int node) { return add_stage(node); });
}

BoundProgram ProgramBuilder::finish(const std::function<bool(int)>& is_needed_later) const {
    BoundProgram bound = bound_;
    std::vector<Stage>& stages = bound.program.stages;
    for (std::size_t i = 0; i < stages.size(); ++i)
        stages[i].is_stored = !stages[i].is_loaded() && is_needed_later(bound.sources[i].node);
    absorb_temporaries(stages);
    drop_unused_stages(bound);
    return bound;
}

std::int64_t ProgramBuilder::offset_of(const Read& read) const {
    return read.layout.offset + (read.symbol == no_symbol ? 0 : offsets_[read.symbol]);
}

int ProgramBuilder::append(Stage stage, Read source) {
    bound_.program.stages.push_back(std::move(stage));
    bound_.sources.push_back(std::move(source));
    return static_cast<int>(bound_.sources.size()) - 1;
}

int ProgramBuilder::field_stage(int node, const Point& shape) {
    if (const auto known = stage_of_.find(node); known != stage_of_.end()) return known->second;
    const Box extent = extent_on(shape, bound_.program.grid);
    return stage_of_[node] = append({nodes_[node].dtype, extent, strides_of(shape)}, {node});
}

bool ProgramBuilder::add_stage(int node) {
    const Node& own = nodes_[node];
    const std::optional<Point>& shape = shapes_[node];
    const bool is_write = own.kind == Kind::update;
    if ((!is_write && own.kind != Kind::map) || !suits_stencils(own.dtype) || !shape ||
        !lies_on(*shape, bound_.program.grid)) {
        return false;
    }
    const Read target = is_write ? own.inputs[0] : Read{node, Layout::dense(own.shape)};
    const std::optional<Block> block = block_of(target.layout, offset_of(target), *shape);
    if (!block) return false;
    if (target.symbol != no_symbol) bound_.symbols.push_back(target.symbol);

    Sweep sweep{{own.dtype, extent_on(*shape, bound_.program.grid), strides_of(*shape)}, *block};
    for (int axis = 0; axis < grid_rank; ++axis) {
        sweep.stage.box.first[axis] = sweep.stage.extent.first[axis] + block->box.first[axis];
        sweep.stage.box.end[axis] = sweep.stage.extent.first[axis] + block->box.end[axis];
    }
    if (is_write && sweep.stage.box != sweep.stage.extent) {
        sweep.stage.base = field_stage(target.node, *shape);
        if (bound_.program.stages[sweep.stage.base].extent != sweep.stage.extent) return false;
    }
    const std::optional<int> result =
        is_write ? value_of(sweep, own.inputs[1]) : compute(sweep, node);
    if (!result) return false;
    if (*result + 1 < std::ssize(sweep.stage.instructions))
        append_instruction(sweep.stage, {Action::apply, own.dtype, "copy", {*result, -1, -1}});
    stage_of_[node] = append(std::move(sweep.stage), {node});
    return true;
}

std::optional<int> ProgramBuilder::value_of(Sweep& sweep, const Read& read) {
    const Node& source = nodes_[read.node];
    if (!suits_stencils(source.dtype)) return std::nullopt;
    if (const auto known = sweep.instruction_of.find(read.node);
        known != sweep.instruction_of.end())
        return known->second;
    if (source.kind == Kind::constant) {
        bound_.constants.push_back(read.node);
        bound_.program.scalars.push_back(source.dtype);
        const int scalar = static_cast<int>(bound_.constants.size()) - 1;
        return sweep.instruction_of[read.node] = append_instruction(
                   sweep.stage,
                   {.action = Action::scalar, .dtype = source.dtype, .access = scalar});
    }
    if (source.is_inlined()) {
        const std::optional<int> computed = compute(sweep, read.node);
        if (computed) sweep.instruction_of[read.node] = *computed;
        return computed;
    }
    const std::optional<Tap> tap = tap_for(sweep, read);
    return tap ? std::optional(load(sweep, *tap)) : std::nullopt;
}

// The depth of the recursion is bounded by the operations of one task.
std::optional<int> ProgramBuilder::compute(Sweep& sweep, int node) {
    const Node& own = nodes_[node];
    if (own.op == "gather") return roll(sweep, own);
    Instruction instruction{Action::apply, own.dtype, own.op};
    for (std::size_t i = 0; i < own.inputs.size(); ++i) {
        const std::optional<int> operand = value_of(sweep, own.inputs[i]);
        if (!operand) return std::nullopt;
        instruction.operands[i] = *operand;
    }
    if (own.op == "copy" && nodes_[own.inputs[0].node].dtype == own.dtype)
        return instruction.operands[0];
    return append_instruction(sweep.stage, instruction);
}

// A roll is a tap across the grid's ends, so its source must span that axis.
std::optional<int> ProgramBuilder::roll(Sweep& sweep, const Node& node) {
    if (node.roll == 0 || !node.is_read_whole) return std::nullopt;
    const int axis = sweep.block.axes[node.rolled_axis];
    std::optional<Tap> tap = tap_for(sweep, {node.inputs[0].node, Layout::dense(node.shape)});
    if (!tap || sweep.stage.box.extent(axis) != bound_.program.grid[axis]) return std::nullopt;
    tap->shift[axis] -= node.roll;
    return load(sweep, *tap);
}

int ProgramBuilder::load(Sweep& sweep, const Tap& tap) {
    const Instruction instruction{.action = Action::load,
                                  .dtype = bound_.program.stages[tap.stage].dtype,
                                  .access = tap_number(sweep.stage, tap)};
    const std::vector<Instruction>& known = sweep.stage.instructions;
    const auto found = std::ranges::find(known, instruction);
    return found == known.end() ? append_instruction(sweep.stage, instruction)
                                : static_cast<int>(found - known.begin());
}

// What is not a neighbour in a field, such as a broadcast row, is loaded for this reader alone.
std::optional<Tap> ProgramBuilder::tap_for(const Sweep& sweep, const Read& read) {
    if (std::optional<Tap> tap = tap_of_field(sweep, read)) return tap;
    const auto known = stage_of_.find(read.node);
    if (known != stage_of_.end() && !bound_.program.stages[known->second].is_loaded())
        return std::nullopt;
    const Node& source = nodes_[read.node];
    const Stage stage{source.dtype, sweep.stage.box, sweep.block.strides_along(read.layout),
                      source.kind == Kind::iota};
    for (int i = 0; i < std::ssize(bound_.sources); ++i) {
        const Stage& other = bound_.program.stages[i];
        if (other.is_loaded() && bound_.sources[i].same_elements(read) &&
            other.extent == stage.extent && other.strides == stage.strides) {
            return Tap{i};
        }
    }
    return Tap{append(stage, read)};
}

std::optional<Tap> ProgramBuilder::tap_of_field(const Sweep& sweep, const Read& read) {
    const Point& grid = bound_.program.grid;
    const Node& source = nodes_[read.node];
    std::optional<Point> shape = shapes_[read.node];
    if (const auto known = stage_of_.find(read.node); known != stage_of_.end()) {
        shape = shape_of(bound_.program.stages[known->second].extent);
    } else if (!shape || !lies_on(*shape, grid)) {
        shape = shape_behind(read.layout, source.size());
    }
    if (source.kind == Kind::iota || !shape || !lies_on(*shape, grid)) return std::nullopt;
    const std::optional<Block> block = block_of(read.layout, offset_of(read), *shape);
    if (!block || block->axes != sweep.block.axes) return std::nullopt;

    const Box extent = extent_on(*shape, grid);
    Point shift{};
    for (int axis = 0; axis < grid_rank; ++axis) {
        const std::int64_t half = grid[axis] / 2;
        const std::int64_t distance =
            extent.first[axis] + block->box.first[axis] - sweep.stage.box.first[axis];
        shift[axis] = modulo(distance + half, grid[axis]) - half;
        if (std::abs(shift[axis]) > farthest_tap) return std::nullopt;
    }
    if (read.symbol != no_symbol) bound_.symbols.push_back(read.symbol);
    return Tap{field_stage(read.node, *shape), shift};
}

}  // namespace frit::plan
