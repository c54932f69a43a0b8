#include "codegen/stencil/stencil.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "codegen/ladders.hpp"
#include "support/arithmetic.hpp"

namespace frit::codegen {
namespace {

using std::int64_t;

constexpr int64_t widest_halo = 8;
constexpr int most_stencil_operations = 256;
constexpr double least_own_share = 0.55;  // of a tile's plane

constexpr Point gpu_plane{1, 16, 32};
constexpr int most_gpu_register_bytes = 256;
constexpr int64_t shortest_gpu_walk = 16;
constexpr int64_t longest_gpu_walk = 128;

// Of all rows that are kept, for three axes. `Setting::stencil_width` is the same for fewer axes.
// Both should fit the second cache.
constexpr int64_t cpu_plane_bytes = 448 << 10;
constexpr int64_t longest_cpu_row = 2048;
// With one axis nothing is kept between turns, and short tiles interleave their loads and stores.
constexpr int64_t longest_cpu_line = 256;
constexpr int64_t longest_row_of_cpu_plane = 160;
constexpr int64_t shortest_cpu_walk = 64;

bool is_sideways(const Tap& tap) { return tap.shift[1] != 0 || tap.shift[2] != 0; }

// A GPU's work-items see each other's values after the barrier that ends a turn. A load gets that
// turn to arrive in.
int least_age(const StencilKernel& kernel, const Tap& tap) {
    const bool waits = is_sideways(tap) || kernel.program.stages[tap.stage].is_loaded();
    return kernel.style == Style::gpu && waits ? 1 : 0;
}

void find_halos(StencilKernel& kernel) {
    const std::vector<Stage>& stages = kernel.program.stages;
    const auto widen = [](Halo& halo, const Halo& needed, const Point& shift) {
        for (int axis = 0; axis < grid_rank; ++axis) {
            halo.before[axis] = std::max(halo.before[axis], needed.before[axis] - shift[axis]);
            halo.after[axis] = std::max(halo.after[axis], needed.after[axis] + shift[axis]);
        }
    };
    for (std::size_t reader = stages.size(); reader-- > 0;) {
        const Halo& needed = kernel.timings[reader].halo;
        widen(kernel.halo, needed, {});
        for (const Tap& tap : reads_of(stages[reader]))
            widen(kernel.timings[tap.stage].halo, needed, tap.shift);
    }
}

// Computed stages come as early as they can. Loaded ones then come as late as they can.
void find_lags(StencilKernel& kernel) {
    const std::vector<Stage>& stages = kernel.program.stages;
    std::vector<Timing>& timings = kernel.timings;
    const auto distance = [&](const Tap& tap) {
        return static_cast<int>(tap.shift[0]) + least_age(kernel, tap);
    };
    std::vector<int> latest(stages.size(), INT32_MAX);
    for (std::size_t reader = 0; reader < stages.size(); ++reader) {
        int& lag = timings[reader].lag;
        const std::vector<Tap> reads = reads_of(stages[reader]);
        for (const Tap& tap : reads) lag = std::max(lag, timings[tap.stage].lag + distance(tap));
        for (const Tap& tap : reads)
            latest[tap.stage] = std::min(latest[tap.stage], lag - distance(tap));
    }
    for (std::size_t stage = 0; stage < stages.size(); ++stage) {
        if (stages[stage].is_loaded()) timings[stage].lag = latest[stage];
    }
}

void find_ages(StencilKernel& kernel) {
    const std::vector<Stage>& stages = kernel.program.stages;
    for (int reader = 0; reader < std::ssize(stages); ++reader) {
        for (const Tap& tap : reads_of(stages[reader])) {
            Timing& source = kernel.timings[tap.stage];
            const int age = kernel.age(reader, tap);
            if (kernel.style == Style::cpu || !is_sideways(tap)) {
                source.oldest = std::max(source.oldest, age);
                continue;
            }
            source.youngest_shared =
                source.oldest_shared == 0 ? age : std::min(source.youngest_shared, age);
            source.oldest_shared = std::max(source.oldest_shared, age);
        }
    }
    // A row is shared in the turn before its first neighbour reads it.
    for (Timing& timing : kernel.timings)
        timing.oldest = std::max(timing.oldest, timing.youngest_shared - 1);
}

// The bytes for each point of a tile's plane, of the rows that `rows` counts for each stage.
template <class Rows>
int64_t bytes_for_each_point(const StencilKernel& kernel, int least_size, const Rows& rows) {
    int64_t bytes = 0;
    for (std::size_t stage = 0; stage < kernel.timings.size(); ++stage) {
        const int size = std::max(graph::size_of(kernel.program.stages[stage].dtype), least_size);
        bytes += int64_t{size} * rows(kernel.timings[stage]);
    }
    return bytes;
}

// Equal tiles of at most `widest`, whose own points start at multiples of `own_unit`.
bool divide_axis(StencilKernel& kernel, int axis, int64_t widest, int64_t own_unit,
                 int64_t tile_unit) {
    const int64_t extent = kernel.program.grid[axis];
    const int64_t halo = kernel.halo.before[axis] + kernel.halo.after[axis];
    const int64_t most = (widest - halo) / own_unit * own_unit;
    if (most < 1) return false;
    kernel.own[axis] = round_up(divide_up(extent, divide_up(extent, most)), own_unit);
    kernel.tile[axis] = round_up(kernel.own[axis] + halo, tile_unit);
    return true;
}

int64_t wanted_tiles(const Target& target) {
    return int64_t{target.compute_units} * number_of(Setting::stencil_tiles_per_unit, target);
}

bool tile_for_gpu(StencilKernel& kernel, const Target& target) {
    const Point& grid = kernel.program.grid;
    const bool has_planes = grid[1] > 1;
    const int64_t row =
        std::min<int64_t>(has_planes ? gpu_plane[2] : number_of(Setting::stencil_width, target),
                          target.largest_group);
    const int64_t rows = has_planes ? std::min(gpu_plane[1], target.largest_group / row) : 1;
    if (!divide_axis(kernel, 2, row, has_planes ? 1 : 4, std::min<int64_t>(row, 32)) ||
        !divide_axis(kernel, 1, rows, 1, 1)) {
        return false;
    }
    const int64_t registers =
        bytes_for_each_point(kernel, 4, [](const Timing& timing) { return timing.oldest; });
    const int64_t shared =
        bytes_for_each_point(kernel, 1, [](const Timing& timing) { return timing.shared_rows(); });
    const int64_t padded_plane = kernel.plane() + widest_halo * (has_planes ? kernel.tile[2] : 1);
    if (registers > most_gpu_register_bytes || shared * padded_plane > target.local_memory)
        return false;

    const int64_t across = kernel.walks_tiles() ? 1 : kernel.tiles(1) * kernel.tiles(2);
    const int64_t turns = kernel.walks_tiles() ? kernel.tiles(2) : grid[0];
    const int64_t wanted = turns * across / wanted_tiles(target);
    kernel.own[0] = std::min(std::clamp(wanted, shortest_gpu_walk, longest_gpu_walk), turns);
    kernel.units = divide_up(turns, kernel.own[0]) * across;
    kernel.group_size = kernel.plane();
    kernel.global_size = kernel.units * kernel.group_size;
    return true;
}

bool tile_for_cpu(StencilKernel& kernel, const Target& target) {
    const Point& grid = kernel.program.grid;
    const bool has_planes = grid[1] > 1;
    const int64_t bytes =
        bytes_for_each_point(kernel, 1, [](const Timing& timing) { return timing.oldest + 1; });
    const int64_t row_bytes = int64_t{number_of(Setting::stencil_width, target)} << 10;
    const int64_t points = (has_planes ? cpu_plane_bytes : row_bytes) / bytes;
    const int64_t row =
        has_planes ? std::min(longest_row_of_cpu_plane, 2 * static_cast<int64_t>(std::sqrt(points)))
                   : std::min(grid[0] > 1 ? longest_cpu_row : longest_cpu_line, points);
    if (!divide_axis(kernel, 2, row, 1, kernel.width) ||
        !divide_axis(kernel, 1, has_planes ? points / kernel.tile[2] : 1, 1, 1)) {
        return false;
    }
    const int64_t across = kernel.tiles(1) * kernel.tiles(2);
    const int64_t wanted = wanted_tiles(target);
    const int64_t strips = std::clamp<int64_t>(divide_up(wanted, across), 1,
                                               std::max<int64_t>(grid[0] / shortest_cpu_walk, 1));
    kernel.own[0] = divide_up(grid[0], strips);
    kernel.units = kernel.tiles(0) * across;
    kernel.share = divide_up(kernel.units, 2 * wanted);
    kernel.global_size = divide_up(kernel.units, kernel.share);
    return true;
}

bool is_within_limits(const StencilKernel& kernel, const Target& target) {
    auto words = std::ssize(kernel.program.scalars);
    int64_t operations = 0;
    for (const Stage& stage : kernel.program.stages) {
        words += (stage.is_loaded() ? 2 : 0) + (stage.is_stored ? 1 : 0);
        operations +=
            1 + std::ranges::count(stage.instructions, Action::apply, &Instruction::action);
    }
    for (int axis = 0; axis < grid_rank; ++axis) {
        const int64_t halo = std::max(kernel.halo.before[axis], kernel.halo.after[axis]);
        if (halo > std::min(widest_halo, kernel.program.grid[axis] / 2)) return false;
    }
    return words <= target.argument_words && operations <= most_stencil_operations;
}

template <class... Numbers>
void add_to_key(std::string& key, Numbers... numbers) {
    const std::array<int64_t, sizeof...(numbers)> words{static_cast<int64_t>(numbers)...};
    key.append(reinterpret_cast<const char*>(words.data()), sizeof words);
}

void add_points_to_key(std::string& key, std::initializer_list<Point> points) {
    for (const Point& point : points) add_to_key(key, point[0], point[1], point[2]);
}

}  // namespace

std::vector<Tap> reads_of(const Stage& stage) {
    std::vector<Tap> reads = stage.taps;
    if (stage.base != no_stage) reads.push_back({stage.base});
    return reads;
}

int Timing::shared_rows() const {
    if (oldest_shared == 0) return 0;
    return static_cast<int>(std::bit_ceil<unsigned>(oldest_shared - youngest_shared + 2));
}

int64_t StencilKernel::tiles(int axis) const { return divide_up(program.grid[axis], own[axis]); }

int StencilKernel::age(int reader, const Tap& tap) const {
    return timings[reader].lag - static_cast<int>(tap.shift[0]) - timings[tap.stage].lag;
}

std::string StencilKernel::key() const {
    std::string key = "stencil";
    add_to_key(key, style, width, quirks.bits(), share, program.stages.size(),
               program.scalars.size());
    for (const DType scalar : program.scalars) add_to_key(key, scalar);
    add_points_to_key(key, {program.grid, own, tile});
    for (const Stage& stage : program.stages) {
        add_to_key(key, stage.dtype, stage.is_index, stage.is_stored, stage.base, stage.taps.size(),
                   stage.instructions.size());
        add_points_to_key(key, {stage.extent.first, stage.extent.end, stage.strides,
                                stage.box.first, stage.box.end});
        for (const auto& [source, shift] : stage.taps)
            add_to_key(key, source, shift[0], shift[1], shift[2]);
        for (const auto& [action, dtype, op, operands, access] : stage.instructions)
            add_to_key(key, action, dtype, op.row(), operands[0], operands[1], operands[2], access);
    }
    return key;
}

std::optional<StencilKernel> schedule_stencil(StencilProgram program, const Target& target) {
    const bool is_cpu = target.style == Style::cpu;
    StencilKernel kernel{std::move(program), target.style, is_cpu ? target.vector_width : 1,
                         target.quirks};
    kernel.timings.resize(kernel.program.stages.size());
    find_halos(kernel);
    if (!is_within_limits(kernel, target)) return std::nullopt;
    find_lags(kernel);
    find_ages(kernel);
    if (!(is_cpu ? tile_for_cpu : tile_for_gpu)(kernel, target)) return std::nullopt;

    int trail = 0;
    for (const Timing& timing : kernel.timings) {
        kernel.lead = std::max(kernel.lead, static_cast<int>(timing.halo.before[0]) - timing.lag);
        trail = std::max(trail, static_cast<int>(timing.halo.after[0]) + timing.lag);
    }
    kernel.tile[0] = kernel.lead + kernel.own[0] + trail;
    const Point& grid = kernel.program.grid;
    const int64_t computed = kernel.tiles(1) * kernel.tiles(2) * kernel.plane();
    if (static_cast<double>(grid[1] * grid[2]) < least_own_share * static_cast<double>(computed))
        return std::nullopt;
    return kernel;
}

double redundancy_of(const StencilKernel& kernel) {
    const Point& grid = kernel.program.grid;
    return static_cast<double>(kernel.units * kernel.tile[0] * kernel.plane()) /
           static_cast<double>(grid[0] * grid[1] * grid[2]);
}

}  // namespace frit::codegen
