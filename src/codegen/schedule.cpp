#include "codegen/schedule.hpp"

#include <algorithm>
#include <bit>

#include "codegen/ladders.hpp"
#include "codegen/passes.hpp"
#include "codegen/speculation.hpp"
#include "support/arithmetic.hpp"

namespace frit::codegen {
namespace {

using std::int64_t;

// The ranks that general kernels pad to.
constexpr int general_map_rank = 3;
constexpr int general_reduction_rank = 2;

namespace cpu {
constexpr int64_t least_per_item = 1 << 15;  // elements that pay for waking another core
constexpr int64_t longest_held_row = 1 << 13;
constexpr int64_t most_held_bytes = 1 << 17;
constexpr int64_t least_for_batches = 1 << 20;  // elements; fewer are likely in a cache
constexpr int64_t least_span_of_batch = 64;
constexpr int most_cost_of_batch = 16;
}  // namespace cpu

namespace gpu {
constexpr int group_size = 256;  // the largest that a kernel has unless it holds a long row
constexpr int64_t waves = 4;  // of work-groups, so that the last one, if half empty, costs little
constexpr int64_t warp = 32;
constexpr int64_t per_item = 16;  // elements of a row, unless the row is too long for that
constexpr int64_t row_class = group_size * per_item;  // elements from one size class to the next
constexpr int64_t longest_unsplit_row = 1 << 15;
constexpr int64_t most_in_watched_group = 1 << 22;
constexpr int64_t least_per_column_part = 128;
constexpr int64_t least_for_vectors = 1 << 16;
// About as many elements as a large GPU holds at once.
constexpr int64_t most_for_single_steps = 1 << 19;
constexpr int64_t most_single_steps = 4;
// The work-group sizes for rows that are longer than one size class, each with the bytes of
// registers that its work-items can spare.
struct Holder {
    int group_size;
    int64_t longest_row;
    int64_t bytes;
};
constexpr std::array<Holder, 4> holders{{
    {512, 2 * row_class, 384},
    {1024, longest_unsplit_row, 160},
    {512, longest_unsplit_row, 384},
    {256, longest_unsplit_row, 384},
}};
// A longer kernel hides its loads behind its arithmetic, and takes too long to build several times.
constexpr std::size_t most_batched_instructions = 160;
constexpr int batch_bytes = 128;
}  // namespace gpu

// How many work-groups, or a CPU's work-items, fill the device.
int64_t shares_of(const Target& target) {
    return int64_t{target.compute_units} * number_of(Setting::shares_per_unit, target);
}

int64_t power_of_two_above(int64_t value) {
    return static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(value)));
}

bool continues(const ScheduledKernel& launch, const Work& work, int axis) {
    for (std::size_t i = 0; i < work.accesses.size(); ++i) {
        const int64_t stride = work.accesses[i].strides[axis];
        if (launch.strides[i].back() != stride * work.domain[axis]) return false;
    }
    return true;
}

// Appends some of the domain's axes, padded in front to `least_rank`, and returns how many it made.
int append_axes(ScheduledKernel& launch, const Work& work, Axes axes, bool merge, int least_rank) {
    ScheduledKernel found{.strides = std::vector<Dims>(work.accesses.size())};
    for (int axis = 0; axis < work.domain.size(); ++axis) {
        if (!graph::contains(axes, axis)) continue;
        if (!merge || found.extents.empty() || !continues(found, work, axis)) {
            found.extents.push_back(1);
            for (Dims& strides : found.strides) strides.push_back(0);
        }
        found.extents.back() *= work.domain[axis];
        for (std::size_t i = 0; i < work.accesses.size(); ++i) {
            found.strides[i].back() = work.accesses[i].strides[axis];
        }
    }
    const int padding = std::max(least_rank - found.extents.size(), 0);
    for (int axis = -padding; axis < found.extents.size(); ++axis) {
        launch.extents.push_back(axis < 0 ? 1 : found.extents[axis]);
        for (std::size_t i = 0; i < work.accesses.size(); ++i) {
            // On an axis of one element any stride will do, and 1 gives the commonest kernel.
            const int64_t idle = work.domain.empty() ? 1 : 0;
            launch.strides[i].push_back(axis < 0 ? idle : found.strides[i][axis]);
        }
    }
    return padding + found.extents.size();
}

void find_axes(ScheduledKernel& launch, const Work& work) {
    Kernel& kernel = launch.kernel;
    launch.strides.resize(work.accesses.size());
    if (kernel.schedule == Schedule::map) {
        kernel.inner_rank =
            append_axes(launch, work, ~Axes{0}, true, work.general ? general_map_rank : 1);
        return;
    }
    const int least_rank = work.general ? general_reduction_rank : 0;
    kernel.outer_rank = append_axes(launch, work, ~work.reduced, true, least_rank);
    // Small work runs both fused and not. Its sums must not depend on which axes could be merged.
    const bool merge = work.domain.product() > small_size;
    kernel.inner_rank = append_axes(launch, work, work.reduced, merge, least_rank);
    launch.rows = graph::select(work.domain, ~work.reduced).product();
}

void find_access_forms(ScheduledKernel& launch, const Work& work) {
    Kernel& kernel = launch.kernel;
    const int fastest =
        (kernel.schedule == Schedule::columns ? kernel.outer_rank : kernel.rank()) - 1;
    const auto may_be_one = [&](int axis) {
        return axis == fastest || kernel.schedule == Schedule::product;
    };
    for (std::size_t i = 0; i < work.accesses.size(); ++i) {
        const Access& access = work.accesses[i];
        const bool written = access.buffer != no_buffer && work.buffers[access.buffer].written;
        const Dims along_row = graph::select(access.strides, work.reduced);
        const bool row_result = written && work.reduced != 0 && along_row.back() == 0;
        AccessForm form{.buffer = access.buffer, .by_part = row_result};
        for (int axis = 0; axis < kernel.rank(); ++axis) {
            const int64_t stride = launch.strides[i][axis];
            if (work.general && (!row_result || axis < kernel.outer_rank)) {
                form.strides.push_back(Stride::any);
            } else if (stride == 0) {
                form.strides.push_back(Stride::zero);
            } else {
                form.strides.push_back(stride == 1 && may_be_one(axis) ? Stride::one : Stride::any);
            }
        }
        kernel.accesses.push_back(std::move(form));
        launch.part_strides.push_back(access.part_stride);
    }
}

int64_t row_length(const ScheduledKernel& launch) { return launch.extents.product() / launch.rows; }

int64_t steps_in_row(const ScheduledKernel& launch) {
    const int64_t line = launch.extents[launch.kernel.step_axis()];
    return row_length(launch) / line * divide_up(line, launch.kernel.width);
}

// Whether the kernel is one pass over long rows, and spends its time waiting for memory.
bool streams_rows(const ScheduledKernel& launch) {
    const Kernel& kernel = launch.kernel;
    if (kernel.schedule != Schedule::rows || kernel.inner_rank > 1 ||
        (kernel.outer_rank > 0 && launch.parts > 1) ||
        launch.extents.product() < cpu::least_for_batches ||
        launch.span < cpu::least_span_of_batch) {
        return false;
    }
    const std::vector<Pass> passes = plan_passes(kernel, false).passes;
    if (passes.size() > 1 || !passes[0].stores.empty()) return false;
    int cost = 0;
    for (const Instruction& each : kernel.instructions) {
        if (each.action == Action::apply) cost += each.op->cost;
        if (each.action == Action::gather) return false;
        if (each.action == Action::load &&
            kernel.accesses[each.access].strides.back() == Stride::any)
            return false;
    }
    return cost <= cpu::most_cost_of_batch;
}

void schedule_for_cpu(ScheduledKernel& launch, const Target& target) {
    Kernel& kernel = launch.kernel;
    kernel.width = target.vector_width;
    const int64_t items =
        std::clamp<int64_t>(launch.extents.product() / cpu::least_per_item, 1, shares_of(target));
    if (kernel.schedule == Schedule::map) launch.parts = items;
    if (kernel.schedule == Schedule::columns) {
        launch.span = divide_up(row_length(launch), launch.parts);
        // Here the unit of work is a tile of neighbouring rows.
        const int64_t line = launch.extents[kernel.step_axis()];
        launch.rows = launch.rows / line * divide_up(line, column_tile);
    } else {
        launch.span = divide_up(steps_in_row(launch), launch.parts);
        const int64_t bytes = plan_passes(kernel, true).held_bytes;
        const int64_t room =
            std::min(cpu::longest_held_row, cpu::most_held_bytes / std::max<int64_t>(bytes, 1));
        if (bytes > 0 && launch.span <= room / kernel.width) {
            kernel.held_steps = static_cast<int>(room / kernel.width);
        }
    }
    const int64_t units = launch.rows * launch.parts;
    const int batch = number_of(Setting::rows_at_a_time, target);
    if (units >= int64_t{batch} * target.compute_units && streams_rows(launch))
        kernel.batch = batch;
    launch.share = round_up(divide_up(units, items), kernel.batch);
    launch.global_size = divide_up(units, launch.share);
}

// Returns the width of a vector of up to 16 bytes, if every access along the fastest axis allows
// vectors, and otherwise 0.
int vector_width(const ScheduledKernel& launch, const Work& work) {
    const Kernel& kernel = launch.kernel;
    if (kernel.schedule == Schedule::columns || work.domain.product() < gpu::least_for_vectors) {
        return 0;
    }
    int widest = 0;
    int64_t multiples = launch.extents.back();
    for (std::size_t i = 0; i < work.accesses.size(); ++i) {
        const Access& access = work.accesses[i];
        if (access.buffer == no_buffer || launch.strides[i].back() == 0) continue;
        if (launch.strides[i].back() != 1 || !access.offset_aligned) return 0;
        for (int axis = 0; axis < kernel.rank() - 1; ++axis) multiples |= launch.strides[i][axis];
        widest = std::max(widest, graph::size_of(work.buffers[access.buffer].dtype));
    }
    const int width = widest == 8 ? 2 : 4;
    return multiples % width == 0 ? width : 0;
}

// Work that cannot fill a GPU gains more from further work-items than from batches of loads. Its
// kernels are then a quarter of the size, and build in about half the time.
bool takes_single_steps(const ScheduledKernel& launch) {
    const int64_t elements = launch.extents.product();
    if (elements <= small_size) return true;  // see `find_axes`
    const Kernel& kernel = launch.kernel;
    const int64_t lanes =
        kernel.schedule == Schedule::rows
            ? kernel.group_size
            : kernel.group_size / std::min(power_of_two_above(launch.rows), gpu::warp);
    return elements <= gpu::most_for_single_steps && launch.span <= gpu::most_single_steps * lanes;
}

// Returns as many steps at a time as keep the loads in flight within a work-item's registers.
int batch_for(const ScheduledKernel& launch) {
    const Kernel& kernel = launch.kernel;
    if (takes_single_steps(launch) || kernel.instructions.size() > gpu::most_batched_instructions)
        return 1;
    const int most = static_cast<int>(gpu::per_item) / kernel.width;
    int bytes = 0;
    for (const Instruction& instruction : kernel.instructions) {
        if (instruction.action == Action::load &&
            kernel.moves_in_row(kernel.accesses[instruction.access])) {
            bytes += kernel.width * std::max(4, graph::register_size(instruction.dtype));
        }
    }
    return std::clamp(gpu::batch_bytes / std::max(bytes, 1), 2, most);
}

// Picks a size class in which the row fits the registers of one work-group, if there is one.
void hold_row(ScheduledKernel& launch, const Target& target) {
    Kernel& kernel = launch.kernel;
    const int64_t bytes = plan_passes(kernel, true).held_bytes;
    if (bytes == 0 || launch.extents.product() <= small_size) return;
    if (kernel.batch == 1 && launch.span <= kernel.group_size) {
        if (kernel.width * bytes <= gpu::holders.back().bytes) kernel.held_steps = 1;
        return;
    }
    const int64_t room = round_up(launch.span * kernel.width, gpu::row_class);
    const auto steps_each = [&](int64_t elements) {
        return static_cast<int>(elements / kernel.group_size / kernel.width);
    };
    if (room == gpu::row_class) {
        if (room / kernel.group_size * bytes > gpu::holders.back().bytes) return;
        kernel.batch = kernel.held_steps = steps_each(room);
        return;
    }
    for (const gpu::Holder& holder : gpu::holders) {
        if (holder.group_size > target.largest_group || room > holder.longest_row ||
            room / holder.group_size * bytes > holder.bytes) {
            continue;
        }
        kernel.group_size = holder.group_size;
        kernel.batch = kernel.held_steps = steps_each(room);
        // Without guards and with constant distances, the loads of a long row need no registers
        // but their own, and so they can all be in flight at once.
        kernel.sure_steps = steps_each(room - gpu::row_class);
        return;
    }
}

// How many work-items share one part of a row.
int64_t team_size(const ScheduledKernel& launch, const Target& target) {
    const Kernel& kernel = launch.kernel;
    if (kernel.sure_steps > 0) return kernel.group_size;
    const int64_t per_item =
        kernel.batch == 1 ? 1 : std::max<int64_t>(kernel.held_steps, gpu::per_item / kernel.width);
    const int64_t useful =
        std::min<int64_t>(power_of_two_above(divide_up(launch.span, per_item)), kernel.group_size);
    if (kernel.schedule == Schedule::columns) {
        const int64_t across = std::min(power_of_two_above(launch.rows), gpu::warp);
        return std::clamp<int64_t>(kernel.group_size / across, 1, useful);
    }
    if (kernel.held_steps > 0 || plan_passes(kernel, false).passes.size() > 1) return useful;
    // Several rows in a work-group share in its cache whatever they all read.
    const int64_t device_full = shares_of(target) * gpu::group_size;
    const int64_t enough = power_of_two_above(divide_up(2 * device_full, launch.rows));
    const bool small = launch.extents.product() <= small_size;
    return small ? useful : std::min(useful, std::max(enough, gpu::warp));
}

// It pays where arithmetic is the limit, as in a large reduction over all pairs of some vectors.
bool gains_by_speculation(const Work& work) {
    constexpr int64_t least_elements = 1 << 26;
    constexpr int64_t least_reuse = 16;
    const int64_t elements = work.domain.product();
    return elements >= least_elements &&
           std::ranges::any_of(work.instructions, has_speculative_form) &&
           std::ranges::all_of(work.accesses, [&](const Access& access) {
               return access.reach <= elements / least_reuse;
           });
}

void schedule_for_gpu(ScheduledKernel& launch, const Work& work, const Target& target) {
    Kernel& kernel = launch.kernel;
    const int width = vector_width(launch, work);
    kernel.width = width > 0 ? width : 4;
    if (width > 0) {
        kernel.spacing = Spacing::vector;
    } else if (kernel.inner_rank > 1 && kernel.schedule != Schedule::columns &&
               work.domain.product() > small_size) {
        kernel.spacing = Spacing::stacked;
    }
    kernel.group_size = std::min(number_of(Setting::group_size, target), target.largest_group);
    kernel.unrolled = target.unrolls;
    int64_t items = steps_in_row(launch);
    if (kernel.schedule != Schedule::map) {
        launch.span = divide_up(items, launch.parts);
        // Each part gets whole cache lines.
        if (launch.parts > 1) launch.span = round_up(launch.span, gpu::warp);
        kernel.batch = batch_for(launch);
        kernel.shuffles = target.has_ptx && kernel.schedule == Schedule::rows;
        kernel.speculates = target.has_ptx && gains_by_speculation(work);
        hold_row(launch, target);
        const int64_t team = team_size(launch, target);
        launch.share = std::countr_zero(static_cast<std::uint64_t>(team));
        items = launch.rows * launch.parts * team;
    }
    launch.global_size = round_up(items, kernel.group_size);
    int64_t reach = std::max(items, steps_in_row(launch) * kernel.width);
    for (const Access& access : work.accesses) reach = std::max(reach, access.reach);
    kernel.wide_index = reach >= int64_t{1} << 30;
}

}  // namespace

int64_t ScheduledKernel::number(const Parameter& parameter) const {
    switch (parameter.role) {
        case Role::stride: return strides[parameter.subject][parameter.axis];
        case Role::part_stride: return part_strides[parameter.subject];
        case Role::extent: return extents[parameter.axis];
        case Role::rows: return rows;
        case Role::parts: return parts;
        case Role::span: return span;
        case Role::tile_rows: return tile_rows;
        case Role::tile_columns: return tile_columns;
        default: return share;
    }
}

Schedule schedule_of(const Dims& domain, Axes reduced) {
    if (reduced == 0) return Schedule::map;
    return graph::contains(reduced, domain.size() - 1) ? Schedule::rows : Schedule::columns;
}

int64_t parts_for(const Dims& domain, Axes reduced, const Target& target) {
    if (domain.product() <= small_size) return 1;
    const int64_t rows = graph::select(domain, ~reduced).product();
    const int64_t length = domain.product() / rows;
    const bool columns = schedule_of(domain, reduced) == Schedule::columns;
    int64_t wanted = 0;
    int64_t possible = 0;
    if (target.style == Style::cpu) {
        const int64_t units = columns ? divide_up(rows, column_tile) : rows;
        wanted = shares_of(target) / 2 / units;
        possible = std::min(domain.product() / units / cpu::least_per_item, length / 16);
    } else if (columns) {
        wanted = shares_of(target) / divide_up(rows, gpu::warp);
        possible = length / gpu::least_per_column_part;
    } else if (length > gpu::longest_unsplit_row) {
        wanted = shares_of(target) * gpu::waves / rows;
        possible = length / (gpu::group_size * gpu::per_item);
    }
    if (target.longest_launch > 0) {
        // A launch can be split only between its work-groups, so each must be short.
        wanted = std::max(wanted, length * (columns ? gpu::warp : 1) / gpu::most_in_watched_group);
    }
    // A second launch is not worth a small gain, and it rules out fusing what follows.
    const int64_t parts = std::min(wanted, possible);
    return parts >= 4 ? parts : 1;
}

int argument_words(int rank, int accesses, int scalars) {
    constexpr int for_rows_and_parts = 6;
    const int axes = std::max(rank, 1);
    // An access has a buffer, an offset and strides. For a row's result, one of the strides is that
    // from part to part.
    return accesses * (2 + axes) + scalars + axes + for_rows_and_parts;
}

ScheduledKernel schedule(const Work& work, const Target& target) {
    ScheduledKernel launch{.kernel = {.style = target.style,
                                      .schedule = schedule_of(work.domain, work.reduced),
                                      .quirks = target.quirks,
                                      .buffers = work.buffers,
                                      .instructions = work.instructions},
                           .parts = work.parts};
    find_axes(launch, work);
    find_access_forms(launch, work);
    if (target.style == Style::cpu) {
        schedule_for_cpu(launch, target);
    } else {
        schedule_for_gpu(launch, work, target);
    }
    return launch;
}

ScheduledKernel lay_out_product(const Work& work, const Target& target) {
    ScheduledKernel launch{.kernel = {.style = target.style,
                                      .schedule = Schedule::product,
                                      .quirks = target.quirks,
                                      .buffers = work.buffers,
                                      .instructions = work.instructions},
                           .strides = std::vector<Dims>(work.accesses.size()),
                           .parts = work.parts};
    Kernel& kernel = launch.kernel;
    ProductForm& form = kernel.product;
    const graph::Contraction& product = work.product.value();
    const auto append = [&](const graph::Contraction::Dimension& dimension) {
        return append_axes(launch, work, dimension.axes, true, 0);
    };
    form.first_row_axis = append(product.batch);
    form.first_column_axis = form.first_row_axis + append(product.rows);
    kernel.outer_rank = form.first_column_axis + append(product.columns);
    kernel.inner_rank = append(product.depth);
    find_access_forms(launch, work);
    while (work.instructions[++form.sum].action != Action::reduce) {
    }
    for (const int side : {0, 1}) {
        form.factors[side].load =
            work.instructions[form.sum].operands[product.swapped ? 1 - side : side];
    }
    const auto dtype = [&](int instruction) { return work.instructions[instruction].dtype; };
    form.multiplied =
        multiplied_as(dtype(form.factors[0].load), dtype(form.factors[1].load), dtype(form.sum));
    return launch;
}

}  // namespace frit::codegen
