#pragma once

#include "codegen/target.hpp"

// A device's tuning is an entry of the disk cache, for that device and version of its driver.
namespace frit::codegen {

/// Leaves out any stored value that is not possible on the target.
Tuning load_tuning(const cl::Device& device, const Target& target);

/// Throws if the cache cannot keep it.
void store_tuning(const cl::Device& device, const Tuning& tuning);

}  // namespace frit::codegen
