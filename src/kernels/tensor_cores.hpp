#pragma once

#include <string_view>

#include "kernels/library.hpp"

namespace frit::kernels {

/// The macros that one kind of tensor cores is used through.
std::string_view cores_source(codegen::Cores cores);

/// Whether the device builds the instruction, and gets the right sums from it. It may release the
/// engine lock.
bool tensor_cores_work(Library& library, runtime::Runtime& runtime, const codegen::Probe& probe);

}  // namespace frit::kernels
