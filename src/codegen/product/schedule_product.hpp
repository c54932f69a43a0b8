#pragma once

#include "codegen/schedule.hpp"
#include "graph/contraction.hpp"
#include "runtime/kernel_builder.hpp"

// Matrix products, which the planner launches like generated kernels.
namespace frit::kernels {

/// Into how many parts the depth must be cut to keep the device busy. The factors are multiplied as
/// `dtype`.
std::int64_t product_parts(const graph::Contraction& product, DType dtype,
                           const codegen::Target& target);

/// These two take any work, and leave what is no product to the generator.
codegen::Launch schedule(const codegen::Work& work, const codegen::Target& target);
cl::KernelSource generate(const codegen::Kernel& kernel);

}  // namespace frit::kernels
