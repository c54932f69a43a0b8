#pragma once

#include "codegen/kernel.hpp"
#include "runtime/kernel_builder.hpp"

namespace frit::codegen {

cl::KernelSource generate_for_cpu(const Kernel& kernel, std::string_view written);
cl::KernelSource generate_for_gpu(const Kernel& kernel, std::string_view written);

/// The OpenCL C 1.2 for a kernel. A product needs the `written` kernel that its epilogue goes in.
inline cl::KernelSource generate(const Kernel& kernel, std::string_view written = {}) {
    return kernel.style == Style::cpu ? generate_for_cpu(kernel, written)
                                      : generate_for_gpu(kernel, written);
}

}  // namespace frit::codegen
