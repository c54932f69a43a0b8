#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace frit::codegen {

/// A number or a tile that `frit tune` searches for. tuning/space.cpp has the possible values.
enum class Setting : std::uint8_t {
    float32_tile,
    float64_tile,
    convolution_tile,  ///< of float32, for a depth of several axes
    group_size,        ///< of a GPU's maps and reductions
    rows_at_a_time,    ///< of a CPU's reductions
    shares_per_unit,   ///< the work-groups, or a CPU's work-items, that fill a compute unit
    stencil_width,     ///< a GPU's work-items in a row, or the KiB of rows that a CPU keeps
    stencil_tiles_per_unit,
};

/// One number, or for a tile its rows, columns and depth, and a work-item's rows and columns.
using SettingValue = std::vector<int>;

/// The settings that differ from their defaults.
using Tuning = std::map<Setting, SettingValue>;

}  // namespace frit::codegen
