#include "codegen/product/product.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "codegen/generate.hpp"
#include "codegen/product/tiles.hpp"
#include "support/arithmetic.hpp"
#include "support/text.hpp"

namespace frit::codegen {
namespace {

using graph::Contraction;
using std::int64_t;

constexpr std::string_view for_padding =
#include "codegen/product/padding.cl.inc"
    ;
constexpr std::string_view for_cpu =
#include "codegen/product/cpu.cl.inc"
    ;
constexpr std::string_view for_gpu =
#include "codegen/product/gpu.cl.inc"
    ;
constexpr std::string_view for_warps =
#include "codegen/product/warps.cl.inc"
    ;
constexpr std::string_view for_warpgroups =
#include "codegen/product/warpgroups.cl.inc"
    ;
constexpr std::string_view warp_cores =
#include "codegen/product/warp_cores.cl.inc"
    ;
constexpr std::string_view warpgroup_cores =
#include "codegen/product/warpgroup_cores.cl.inc"
    ;
constexpr std::string_view for_splitting =
#include "codegen/product/splitting.cl.inc"
    ;
constexpr std::string_view for_any_gpu =
#include "codegen/product/gpu_common.cl.inc"
    ;

// Times are in multiply-adds of one compute unit.
struct Costs {
    double fetch;   ///< of an element of a factor into a tile
    double launch;  ///< of a second kernel, or on a CPU of waking a second core
    double part;    ///< of writing a partial sum and reading it again
    int64_t least_span;
};
constexpr Costs cpu_costs{16, 1 << 19, 32, 512};
constexpr Costs gpu_costs{16, 1 << 19, 80, 64};
constexpr int64_t turns_per_core = 16;
constexpr int64_t items_that_hide_latency = 256;  // on one compute unit of a GPU

struct Choice {
    Tile tile;
    int64_t rows = 0;  ///< of a tile as it is used; a CPU's may be less than it has room for
    int64_t columns = 0;
    double time = std::numeric_limits<double>::infinity();
};

int64_t tile_count(const Contraction& product, int64_t rows, int64_t columns) {
    return product.batch.size * divide_up(product.rows.size, rows) *
           divide_up(product.columns.size, columns);
}

int64_t span_of(const Contraction& product, int64_t parts) {
    constexpr int64_t whole_steps = 32;
    return round_up(divide_up(product.depth.size, parts), whole_steps);
}

// Tries the ways to split the result into tiles of about equal size.
void consider_for_cpu(Choice& best, const Tiling& tiling, const Contraction& product, int64_t parts,
                      int64_t cores) {
    const Tile& tile = tiling.tile;
    const int64_t least_down = divide_up(product.rows.size, tile.rows);
    const int64_t least_across = divide_up(product.columns.size, tile.columns);
    const auto depth = static_cast<double>(divide_up(product.depth.size, parts));
    const int64_t more = std::min<int64_t>(cores, 32);
    for (int64_t down = least_down; down < least_down + more; ++down) {
        for (int64_t across = least_across; across < least_across + more; ++across) {
            const int64_t rows = round_up(divide_up(product.rows.size, down), tile.item_rows);
            const int64_t columns =
                round_up(divide_up(product.columns.size, across), tile.item_columns);
            const int64_t units = tile_count(product, rows, columns) * parts;
            const double step = static_cast<double>(rows * columns) +
                                cpu_costs.fetch * static_cast<double>(rows + columns);
            const double time = static_cast<double>(divide_up(units, cores)) * step * depth +
                                (units > 1 ? cpu_costs.launch : 0);
            if (time < best.time) best = {tile, rows, columns, time};
        }
    }
}

void consider_for_gpu(Choice& best, const Tiling& tiling, const Contraction& product, int64_t parts,
                      int64_t compute_units) {
    const Tile& tile = tiling.tile;
    const int64_t terms =
        product.batch.size * product.rows.size * product.columns.size * product.depth.size;
    if (product.depth.size < tiling.least_depth || terms < tiling.least_terms) return;
    const int64_t each =
        divide_up(tile_count(product, tile.rows, tile.columns) * parts, compute_units);
    const double local_loads = 1.0 / tile.item_rows + 1.0 / tile.item_columns;
    const double step =
        tile.rows * tile.columns * (1 + local_loads) + gpu_costs.fetch * (tile.rows + tile.columns);
    const auto turns = static_cast<double>(std::max(each, items_that_hide_latency / tile.items()));
    const int64_t depth = round_up(divide_up(product.depth.size, parts), tile.depth);
    const double time = turns * step / tiling.speed * static_cast<double>(depth + tiling.overhead);
    if (time < best.time) best = {tile, tile.rows, tile.columns, time};
}

// A tile is tuned on a large product. On a GPU, one that cannot fill the device with that tile
// chooses among the default ones, which include small tiles.
std::optional<Tile> tuned_for(const Contraction& product, int64_t parts, DType dtype,
                              const Target& target) {
    if (!graph::is_floating(dtype) || target.tuning.empty()) return std::nullopt;
    const std::optional<Tile> tile =
        tuned_tile(dtype == DType::float64                 ? Setting::float64_tile
                   : std::popcount(product.depth.axes) > 1 ? Setting::convolution_tile
                                                           : Setting::float32_tile,
                   target);
    if (!tile || target.style == Style::cpu) return tile;
    const bool is_filled =
        product.rows.size >= tile->rows && product.columns.size >= tile->columns &&
        tile_count(product, tile->rows, tile->columns) * parts >= target.compute_units;
    return is_filled ? tile : std::nullopt;
}

Choice choose(const Contraction& product, int64_t parts, DType dtype, const Target& target) {
    const auto consider = target.style == Style::cpu ? consider_for_cpu : consider_for_gpu;
    Choice best;
    const std::optional<Tile> tuned = tuned_for(product, parts, dtype, target);
    for (Tiling tiling : tilings_for(target, dtype)) {
        if (tuned && tiling.tile.cores == Cores::plain) tiling.tile = *tuned;
        consider(best, tiling, product, parts, target.compute_units);
    }
    return best;
}

// Chooses whether a factor is fetched along the depth or across it, whichever has the smaller
// stride, and how many elements are fetched at a time. Returns whether that could be twice as many.
bool choose_fetch(ScheduledKernel& launch, const Work& work, int side) {
    Kernel& kernel = launch.kernel;
    Factor& factor = kernel.product.factors[side];
    const int access = kernel.instructions[factor.load].access;
    const graph::Dims& strides = launch.strides[access];
    const int across = (side == 0 ? kernel.product.first_column_axis : kernel.outer_rank) - 1;
    const int deep = kernel.rank() - 1;
    const auto distance = [&](int axis) {
        return std::pair(strides[axis] == 0 ? INT64_MAX : std::abs(strides[axis]),
                         -launch.extents[axis]);
    };
    factor.along_depth = distance(deep) < distance(across);
    const int lanes = kernel.product.tile.lanes;
    if (kernel.style == Style::cpu) {
        factor.run = lanes;
        return false;
    }
    const int fastest = factor.along_depth ? deep : across;
    int64_t multiples = launch.extents[fastest];
    for (int axis = 0; axis < kernel.rank(); ++axis)
        multiples |= axis == fastest ? 0 : strides[axis];
    const bool aligned = work.accesses[access].offset_aligned && multiples % lanes == 0;
    // A warpgroup needs floats along the depth, so it fetches them singly and stacks them.
    const bool stacked = kernel.product.tile.cores == Cores::warpgroups && !factor.along_depth &&
                         kernel.product.multiplied == DType::float32;
    factor.run = strides[fastest] == 1 && aligned && !stacked ? lanes : 1;
    return factor.run > 1 && multiples % (int64_t{2} * lanes) == 0;
}

void choose_fetches(ScheduledKernel& launch, const Work& work) {
    ProductForm& form = launch.kernel.product;
    const bool left_doubles = choose_fetch(launch, work, 0);
    const bool right_doubles = choose_fetch(launch, work, 1);
    const bool can_stream = form.tile.cores == Cores::warpgroups &&
                            graph::is_half(form.multiplied) && launch.kernel.inner_rank == 1;
    if (!can_stream || !left_doubles || !right_doubles) return;
    for (Factor& factor : form.factors) factor.run *= 2;
}

// A small product does not win back the time that it takes to build such an epilogue several times.
bool has_costly_epilogue(const Work& work, const Tile& tile) {
    constexpr int costly = 16;
    int cost = 0;
    for (const Instruction& each : work.instructions)
        cost += each.action == Action::apply ? each.op->cost : 0;
    return tile.cores == Cores::plain && tile.item_rows <= 4 && cost >= costly;
}

}  // namespace

int64_t product_parts(const Contraction& product, DType dtype, const Target& target) {
    const Costs& costs = target.style == Style::cpu ? cpu_costs : gpu_costs;
    const auto results =
        static_cast<double>(product.batch.size * product.rows.size * product.columns.size);
    int64_t best = 1;
    double best_time = choose(product, 1, dtype, target).time;
    const int64_t most =
        std::min<int64_t>(product.depth.size / costs.least_span, 4 * int64_t{target.compute_units});
    for (int64_t wanted = 2; wanted <= most; wanted += divide_up(wanted, 4)) {
        const int64_t parts =
            divide_up(product.depth.size, span_of(product, wanted));  // none is empty
        const double time =
            choose(product, parts, dtype, target).time + costs.launch +
            costs.part * results * static_cast<double>(parts) / target.compute_units;
        if (time < best_time) std::tie(best, best_time) = std::pair(parts, time);
    }
    return best;
}

ScheduledKernel schedule_product(const Work& work, const Target& target) {
    const Contraction& product = work.product.value();
    ScheduledKernel launch = lay_out_product(work, target);
    Kernel& kernel = launch.kernel;
    const Choice choice = choose(product, work.parts, kernel.product.multiplied, target);
    kernel.product.tile = choice.tile;
    choose_fetches(launch, work);
    launch.tile_rows = choice.rows;
    launch.tile_columns = choice.columns;
    launch.rows = tile_count(product, choice.rows, choice.columns);
    launch.span = span_of(product, work.parts);
    const int64_t units = launch.rows * work.parts;
    if (target.style == Style::cpu) {
        kernel.width = target.vector_width;
        kernel.unrolled = true;
        launch.share = divide_up(units, target.compute_units * turns_per_core);
        launch.global_size = divide_up(units, launch.share);
        return launch;
    }
    kernel.group_size = choice.tile.items();
    kernel.unrolled = target.unrolls;
    kernel.batch = choice.tile.cores == Cores::warpgroups   ? 8
                   : has_costly_epilogue(work, choice.tile) ? 1
                                                            : 4;
    launch.global_size = units * kernel.group_size;
    int64_t reach = std::max(units, product.depth.size);
    for (const Access& access : work.accesses) reach = std::max(reach, access.reach);
    kernel.wide_index = reach >= int64_t{1} << 30;
    return launch;
}

std::string_view cores_source(Cores cores) {
    return cores == Cores::warpgroups ? warpgroup_cores : warp_cores;
}

cl::KernelSource generate_product(const Kernel& kernel) {
    const auto with = [&](const auto&... parts) {
        return generate(kernel, (std::string(for_padding) + ... + std::string(parts)));
    };
    if (kernel.style == Style::cpu) return with(for_cpu);
    const Cores cores = kernel.product.tile.cores;
    if (cores == Cores::plain) return with(for_any_gpu, for_gpu);
    return with(for_any_gpu, for_splitting, cores_source(cores),
                cores == Cores::warpgroups ? for_warpgroups : for_warps);
}

}  // namespace frit::codegen
