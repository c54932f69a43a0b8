#pragma once

#include <string_view>

#include "kernels/library.hpp"

namespace frit::kernels {

/// Whether the device builds the instruction, and gets the right sums from it. It may release the
/// engine lock.
bool tensor_cores_work(Library& library, const codegen::Probe& probe);

}  // namespace frit::kernels
