#include "codegen/tuning/space.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "codegen/ladders.hpp"
#include "codegen/product/tiles.hpp"
#include "support/arithmetic.hpp"

namespace frit::codegen {
namespace {

using enum Setting;

constexpr std::array<std::string_view, 8> setting_names{
    "float32 tile",    "float64 tile",   "convolution tile",
    "work-group size", "rows at a time", "shares of a compute unit",
    "stencil width",   "stencil tiles"};

constexpr std::array cpu_item_rows{2, 3, 4, 6, 8, 12, 14};
constexpr int most_cpu_vectors = 4;
constexpr int longest_tile_side = 2048;

enum TilePart : std::uint8_t { rows, columns, depth, item_rows, item_columns, tile_parts };

bool is_tile(Setting setting) { return setting <= convolution_tile; }

int doubled(int number, int direction) { return direction > 0 ? 2 * number : number / 2; }

// A CPU's work-item has few registers, so its part changes in small steps. It may be 0 at the ends.
void step(SettingValue& tile, int part, int direction, int lanes, Style style) {
    int& number = tile[part];
    if (style == Style::gpu || part < item_rows) {
        number = doubled(number, direction);
    } else if (part == item_columns) {
        number += direction * lanes;
    } else {
        const auto next =
            std::ranges::find(cpu_item_rows, number) - cpu_item_rows.begin() + direction;
        number = next >= 0 && next < std::ssize(cpu_item_rows) ? cpu_item_rows.at(next) : 0;
    }
}

std::vector<SettingValue> tiles_near(Setting setting, const Target& target) {
    // Two parts that change together, as a work-item's rows and columns must where registers are
    // the limit. `same` says whether they change in the same direction.
    struct Pair {
        int first;
        int second;
        bool same;
    };
    constexpr auto pairs = std::to_array<Pair>({{item_rows, item_columns, false},
                                                {item_rows, rows, true},
                                                {item_columns, columns, true},
                                                {rows, columns, true},
                                                {rows, columns, false},
                                                {columns, depth, false}});
    const SettingValue present = value_of(setting, target);
    const int lanes = as_tile(setting, present, target).lanes;
    std::vector<SettingValue> near;
    const auto add = [&](int part, int direction) -> SettingValue& {
        step(near.emplace_back(present), part, direction, lanes, target.style);
        return near.back();
    };
    for (const int direction : {1, -1}) {
        for (const int part : {item_rows, item_columns, rows, columns, depth}) add(part, direction);
    }
    for (const auto& [first, second, same] : pairs) {
        for (const int direction : {1, -1})
            step(add(first, direction), second, same ? direction : -direction, lanes, target.style);
    }
    // A larger tile may gain less with each doubling than a measurement can show.
    for (const int direction : {1, -1}) {
        step(add(depth, direction), depth, direction, lanes, target.style);
        SettingValue& whole = add(depth, direction);
        for (const int part : {rows, columns}) step(whole, part, direction, lanes, target.style);
    }
    for (SettingValue& tile : near) {
        if (target.style == Style::gpu || tile[item_rows] == 0 || tile[item_columns] == 0) continue;
        tile[rows] = static_cast<int>(round_up(tile[rows], tile[item_rows]));
        tile[columns] = static_cast<int>(round_up(tile[columns], tile[item_columns]));
    }
    return near;
}

bool is_possible_tile(Setting setting, const SettingValue& value, const Target& target) {
    const auto is_in_range = [](int number) { return number > 0 && number <= longest_tile_side; };
    if (value.size() != tile_parts || !std::ranges::all_of(value, is_in_range)) return false;
    const Tile tile = as_tile(setting, value, target);
    const bool suits_cpu = std::ranges::count(cpu_item_rows, tile.item_rows) > 0 &&
                           tile.item_columns <= most_cpu_vectors * tile.lanes;
    return (target.style == Style::gpu || suits_cpu) && can_run(tile, sum_size_of(setting), target);
}

}  // namespace

std::string_view name_of(Setting setting) {
    return setting_names.at(static_cast<std::size_t>(setting));
}

std::optional<Setting> setting_named(std::string_view name) {
    const auto* found = std::ranges::find(setting_names, name);
    if (found == setting_names.end()) return std::nullopt;
    return static_cast<Setting>(found - setting_names.begin());
}

std::vector<Setting> settings_of(const Target& target) {
    std::vector<Setting> all{float32_tile, convolution_tile};
    if (target.has_float64) all.push_back(float64_tile);
    for (std::size_t number = 0; number < setting_names.size(); ++number) {
        const auto setting = static_cast<Setting>(number);
        if (ladder_of(setting, target.style)) all.push_back(setting);
    }
    return all;
}

SettingValue value_of(Setting setting, const Target& target) {
    if (const auto tuned = target.tuning.find(setting); tuned != target.tuning.end())
        return tuned->second;
    if (!is_tile(setting)) return {ladder_of(setting, target.style)->usual};
    const Tile tile = plain_tiles_for(target, sum_size_of(setting)).front();
    return {tile.rows, tile.columns, tile.depth, tile.item_rows, tile.item_columns};
}

bool is_possible(Setting setting, const SettingValue& value, const Target& target) {
    if (std::ranges::count(settings_of(target), setting) == 0) return false;
    if (is_tile(setting)) return is_possible_tile(setting, value, target);
    const Ladder& ladder = *ladder_of(setting, target.style);
    return value.size() == 1 && value[0] >= ladder.least && value[0] <= ladder.most &&
           value[0] % ladder.least == 0 &&
           std::has_single_bit(static_cast<unsigned>(value[0] / ladder.least));
}

std::vector<SettingValue> neighbours_of(Setting setting, const Target& target) {
    std::vector<SettingValue> near;
    if (is_tile(setting)) {
        near = tiles_near(setting, target);
    } else {
        // Two steps get past a value that makes no difference.
        const int present = number_of(setting, target);
        near = {{2 * present}, {present / 2}, {4 * present}, {present / 4}};
    }
    std::erase_if(near, [&](const auto& value) { return !is_possible(setting, value, target); });
    return near;
}

}  // namespace frit::codegen
