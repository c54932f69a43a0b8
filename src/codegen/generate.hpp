#pragma once

#include "cl/kernel_builder.hpp"
#include "codegen/kernel.hpp"

namespace frit::codegen {

cl::KernelSource generate_for_cpu(const Kernel& kernel);
cl::KernelSource generate_for_gpu(const Kernel& kernel);

/// The OpenCL C 1.2 for a kernel.
inline cl::KernelSource generate(const Kernel& kernel) {
    return kernel.shape == Shape::cpu ? generate_for_cpu(kernel) : generate_for_gpu(kernel);
}

}  // namespace frit::codegen
