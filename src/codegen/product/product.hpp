#pragma once

#include "codegen/schedule.hpp"
#include "graph/contraction.hpp"
#include "runtime/kernel_builder.hpp"

// The kernel of a matrix product is a written loop over tiles in a generated frame.
namespace frit::codegen {

/// Into how many parts the depth must be split to keep the device busy. The factors are multiplied
/// as `dtype`.
std::int64_t product_parts(const graph::Contraction& product, DType dtype, const Target& target);

ScheduledKernel schedule_product(const Work& work, const Target& target);
cl::KernelSource generate_product(const Kernel& kernel);

/// The macros that one kind of tensor cores is used through.
std::string_view cores_source(Cores cores);

}  // namespace frit::codegen
