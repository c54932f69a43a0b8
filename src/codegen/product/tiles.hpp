#pragma once

#include <optional>
#include <vector>

#include "codegen/kernel.hpp"

// The tuning numbers of matrix products. `dtype` is what the factors are multiplied as.
namespace frit::codegen {

struct Tiling {
    Tile tile;
    double speed = 1;  ///< of its multiplications, relative to the plain kernel's
    int overhead = 0;  ///< a depth that takes as long as starting and finishing a tile
    int least_depth = 0;
    std::int64_t least_terms = 0;
};

/// Whether the plain kernel can have that tile on the target, for sums of `size` bytes.
bool can_run(const Tile& tile, int size, const Target& target);

/// These three are for the settings that are tiles. The last gives nothing if it has not been
/// tuned.
int sum_size_of(Setting tile);
Tile as_tile(Setting tile, const SettingValue& value, const Target& target);
std::optional<Tile> tuned_tile(Setting setting, const Target& target);

/// The default tiles of the plain kernel that the device can run, the largest first. There is at
/// least one.
std::vector<Tile> plain_tiles_for(const Target& target, int size);

/// Those, and the tilings for tensor cores that have passed their probe.
std::vector<Tiling> tilings_for(const Target& target, DType dtype);

/// Tensor cores that a product of that many terms would use if a probe found that they work.
std::optional<Probe> wanted_probe(const Target& target, DType dtype, std::int64_t terms);

}  // namespace frit::codegen
