#include "codegen/product/tiles.hpp"
#include "os/process.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

namespace frit::codegen {
namespace {

struct Entry {
    std::string_view vendor;  ///< part of its platform's name
    Style style;
    int size;          ///< of a sum
    int vector_bytes;  ///< of a CPU
    Tile tile;
};

// A vendor's entries come first, and if one of them fits, they hide those for any vendor.
//
// A CPU's tile is on its stack, and a work-item's part of it takes three quarters of the vector
// registers. On a GPU, 64 sums a work-item need 128 to 170 registers, the more if the factors are
// not aligned. Three groups of 128 work-items then share a compute unit, where one of 256 would be
// alone.
// clang-format off
constexpr Entry entries[] = {
    //                        size, vector; rows, columns, depth; a work-item's rows, columns; lanes
    {"Portable", Style::cpu,  4, 64, {528, 512, 128, 12, 32, 16}},
    {"Portable", Style::cpu,  8, 64, {348, 352, 128, 12, 16, 8}},
    {"Portable", Style::cpu,  4, 32, {528, 512, 128, 6, 16, 8}},
    {"Portable", Style::cpu,  8, 32, {348, 352, 128, 6, 8, 4}},
    {"",         Style::cpu,  4, 64, {96, 128, 128, 12, 32, 16}},
    {"",         Style::cpu,  8, 64, {96, 64, 128, 12, 16, 8}},
    {"",         Style::cpu,  4, 32, {96, 128, 128, 6, 16, 8}},
    {"",         Style::cpu,  8, 32, {96, 64, 128, 6, 8, 4}},
    {"",         Style::cpu,  4, 16, {96, 128, 128, 6, 8, 4}},
    {"",         Style::cpu,  8, 16, {96, 64, 128, 6, 4, 2}},

    {"",         Style::gpu,  4, 0,  {64, 128, 16, 8, 8, 4}},
    {"",         Style::gpu,  4, 0,  {128, 64, 16, 8, 8, 4}},
    {"",         Style::gpu,  4, 0,  {64, 64, 16, 4, 4, 4}},
    {"",         Style::gpu,  4, 0,  {32, 32, 16, 4, 4, 4}},
    {"",         Style::gpu,  8, 0,  {64, 64, 8, 8, 4, 4}},
    {"",         Style::gpu,  8, 0,  {32, 32, 8, 4, 4, 4}},
};

struct TensorEntry {
    DType dtype;
    Tiling tiling;
};

// A probe decides which of these a card has. Over a short depth, splitting a float is less accurate
// than rounding each sum. In a small product it saves only a microsecond, and its build takes most
// of a second. The speeds were measured on an H100, but for the estimate for earlier cards. The rows for float16 serve bfloat16 too.
constexpr TensorEntry tensor_entries[] = {
    //                rows, columns, depth; a warp's or a warpgroup's rows, columns; lanes; speed, overhead, least depth and terms
    {DType::float16, {{128, 128, 32, 64, 32, 4, Cores::warps}, 3.3, 128, 0}},
    {DType::float64, {{128, 128, 16, 64, 32, 2, Cores::warps}, 2.3, 48, 0}},
    {DType::float64, {{64, 64, 16, 32, 32, 2, Cores::warps}, 2.45, 32, 0}},
    {DType::float64, {{64, 64, 16, 32, 32, 2, Cores::earlier_warps}, 1.5, 32, 0}},
    {DType::float16, {{128, 256, 64, 64, 128, 4, Cores::warpgroups}, 10, 384, 0}},
    {DType::float16, {{128, 128, 64, 64, 128, 4, Cores::warpgroups}, 9.5, 256, 0}},
    {DType::float32, {{128, 128, 32, 64, 128, 4, Cores::warpgroups}, 2.1, 96, 128, 1 << 27}},
    {DType::float32, {{64, 256, 32, 64, 128, 4, Cores::warpgroups}, 1.95, 96, 128, 1 << 27}},
    {DType::float32, {{128, 64, 16, 64, 32, 4, Cores::warps}, 1.3, 48, 128, 1 << 27}},
};
// clang-format on

// The fallback for a device that has room for no other tile.
constexpr Tile least_gpu_tile{4, 4, 4, 4, 4, 4};

// A GPU's work-items must each fetch the same number of runs of four from a factor's tile.
constexpr bool shares_out(const Tile& tile) {
    return std::min(tile.rows, tile.columns) * tile.depth % (4 * tile.items()) == 0;
}
static_assert(std::ranges::all_of(entries, [](const Entry& entry) {
    return entry.style == Style::cpu || shares_out(entry.tile);
}));
static_assert(std::ranges::all_of(tensor_entries, [](const TensorEntry& entry) {
    return shares_out(entry.tiling.tile);
}));

bool can_run_on_cpu(const Tile& tile, int size, const Target& target) {
    // Only PoCL is known to run kernels on threads with the usual stack.
    constexpr std::int64_t safe_bytes = 128 << 10;
    const bool is_pocl = cl::vendor_of(target.vendor) == cl::Vendor::pocl;
    const std::int64_t bytes = std::int64_t{tile.rows + tile.depth} * tile.columns * size;
    return tile.depth % tile.lanes == 0 &&
           bytes <= std::max(safe_bytes, is_pocl ? os::thread_stack_bytes() * 3 / 4 : 0);
}

bool can_run_on_gpu(const Tile& tile, int size, const Target& target) {
    constexpr int deepest = 32;  // the parts of a depth are multiples of it
    constexpr int longest_item_side = 16;
    constexpr int most_bytes_of_sums = 512;
    const auto is_side = [](int side) { return side >= 4 && std::has_single_bit<unsigned>(side); };
    const int stages = 2 * tile.depth * (tile.rows + tile.columns + 8);
    const int ring_bytes = 4 * tile.items() * 8;  // see `LIST`
    const int staged_sums = tile.rows / tile.item_rows * tile.columns;
    return std::ranges::all_of(
               std::array{tile.rows, tile.columns, tile.depth, tile.item_rows, tile.item_columns},
               is_side) &&
           tile.depth <= deepest &&
           std::max(tile.item_rows, tile.item_columns) <= longest_item_side &&
           tile.item_rows * tile.item_columns * size <= most_bytes_of_sums && shares_out(tile) &&
           staged_sums <= stages && tile.items() <= target.largest_group &&
           stages * size + ring_bytes <= target.local_memory;
}

bool fits(const Entry& entry, const Target& target, int size) {
    return entry.style == target.style && entry.size == size &&
           target.vendor.find(entry.vendor) != std::string::npos &&
           (entry.style == Style::gpu || entry.vector_bytes == 4 * target.vector_width) &&
           can_run(entry.tile, size, target);
}

bool is_nvidia(const Target& target) { return target.vendor.find("NVIDIA") != std::string::npos; }

bool is_wanted(const TensorEntry& entry, const Target& target, DType dtype) {
    if (target.style != Style::gpu ||
        entry.dtype != (graph::is_half(dtype) ? DType::float16 : dtype) ||
        entry.tiling.tile.items() > target.largest_group) {
        return false;
    }
    if (target.forced_cores) return entry.tiling.tile.cores == target.forced_cores;
    const Cores cores = entry.tiling.tile.cores;
    if (dtype == DType::float32 && cores == Cores::warps) return target.has_fast_tf32;
    const auto newer = target.tensor_cores_work.find({Cores::warps, dtype});
    const bool has_newer = newer != target.tensor_cores_work.end() && newer->second;
    return is_nvidia(target) && (!has_newer || cores != Cores::earlier_warps);
}

}  // namespace

bool can_run(const Tile& tile, int size, const Target& target) {
    if (tile.rows % tile.item_rows != 0 || tile.columns % tile.item_columns != 0 ||
        tile.item_columns % tile.lanes != 0) {
        return false;
    }
    return (target.style == Style::cpu ? can_run_on_cpu : can_run_on_gpu)(tile, size, target);
}

int sum_size_of(Setting tile) { return tile == Setting::float64_tile ? 8 : 4; }

Tile as_tile(Setting tile, const SettingValue& value, const Target& target) {
    const int lanes = target.style == Style::cpu ? 4 * target.vector_width / sum_size_of(tile) : 4;
    return {value[0], value[1], value[2], value[3], value[4], lanes};
}

std::optional<Tile> tuned_tile(Setting setting, const Target& target) {
    const auto tuned = target.tuning.find(setting);
    if (tuned == target.tuning.end()) return std::nullopt;
    // A kernel may have proved to allow smaller work-groups than it did during the search.
    const Tile tile = as_tile(setting, tuned->second, target);
    return can_run(tile, sum_size_of(setting), target) ? std::optional(tile) : std::nullopt;
}

std::vector<Tile> plain_tiles_for(const Target& target, int size) {
    std::vector<Tile> tiles;
    const Entry* first = nullptr;
    for (const Entry& entry : entries) {
        if (!fits(entry, target, size)) continue;
        if (!first) first = &entry;
        if (entry.vendor == first->vendor) tiles.push_back(entry.tile);
    }
    if (!first) tiles.push_back(least_gpu_tile);
    return tiles;
}

std::vector<Tiling> tilings_for(const Target& target, DType dtype) {
    std::vector<Tiling> tilings;
    for (const TensorEntry& entry : tensor_entries) {
        if (!is_wanted(entry, target, dtype)) continue;
        Tiling tiling = entry.tiling;
        tiling.tile.emulated = !is_nvidia(target);
        if (target.forced_cores) tiling.least_terms = tiling.least_depth = 0;
        const auto probed = target.tensor_cores_work.find({tiling.tile.cores, dtype});
        if (tiling.tile.emulated || (probed != target.tensor_cores_work.end() && probed->second))
            tilings.push_back(tiling);
    }
    if (target.forced_cores && !tilings.empty()) return tilings;
    for (const Tile& tile : plain_tiles_for(target, graph::register_size(dtype)))
        tilings.push_back({tile});
    return tilings;
}

std::optional<Probe> wanted_probe(const Target& target, DType dtype, std::int64_t terms) {
    for (const TensorEntry& entry : tensor_entries) {
        const Probe probe{entry.tiling.tile.cores, dtype};
        if (!target.tensor_cores_work.contains(probe) && is_wanted(entry, target, dtype) &&
            is_nvidia(target) && (target.forced_cores || terms >= entry.tiling.least_terms)) {
            return probe;
        }
    }
    return std::nullopt;
}

}  // namespace frit::codegen
