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

/// Returns the tilings for the device, or else for its driver's vendor, or else the default ones.
/// It adds those for tensor cores that have passed their probe. There is at least one, and the
/// device can run them all.
std::vector<Tiling> tilings_for(const Target& target, DType dtype);

/// Tensor cores that a product of that many terms would use if a probe found that they work.
std::optional<Probe> wanted_probe(const Target& target, DType dtype, std::int64_t terms);

}  // namespace frit::codegen
