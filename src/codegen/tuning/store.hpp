#pragma once

#include "codegen/target.hpp"

// A device's tuning is an entry of the disk cache, for that device and version of its driver.
namespace frit::codegen {

/// The device's target with its stored tuning, less any value that is not possible there.
Target tuned_target(const cl::Device& device);

/// Throws if the cache cannot keep it.
void store_tuning(const cl::Device& device, const Tuning& tuning);

}  // namespace frit::codegen
