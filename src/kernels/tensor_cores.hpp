#pragma once

#include <string_view>

#include "kernels/library.hpp"

namespace frit::kernels {

/// The macros that tensor cores are used through.
std::string_view fragments_source();

/// Whether the device builds the instruction for factors of `dtype`, and gets the right sums from
/// it. It may release the engine lock.
bool tensor_cores_work(Library& library, runtime::Runtime& runtime, DType dtype);

}  // namespace frit::kernels
