#pragma once

#include <vector>

#include "codegen/kernel.hpp"

// The tuning numbers of matrix products. `dtype` is what the factors are multiplied as.
namespace frit::kernels {

struct Tiling {
    codegen::Tile tile;
    double speed = 1;  ///< of its multiplications, beside those of the plain kernel
    int least_depth = 0;
};

/// Those for the device, or else for its driver's vendor, or else for any; and those for tensor
/// cores that have passed their probe. There is at least one, and the device can run them all.
std::vector<Tiling> tilings_for(const codegen::Target& target, DType dtype);

/// Whether tensor cores would be used if a probe found that they work.
bool wants_probe(const codegen::Target& target, DType dtype);

}  // namespace frit::kernels
