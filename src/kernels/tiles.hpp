#pragma once

#include <vector>

#include "codegen/kernel.hpp"

namespace frit::kernels {

/// The tiles that a matrix product may use, for sums of `size` bytes: those for the device, or else
/// for its driver's vendor, or else for any. There is at least one, and the device can run them
/// all.
std::vector<codegen::Tile> tiles_for(const codegen::Target& target, int size);

}  // namespace frit::kernels
