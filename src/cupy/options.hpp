#pragma once

#include <string>
#include <vector>

#include "frit/cl/device.hpp"

namespace frit::cupy {

/// Of a compiler's options those that OpenCL has too, and CUDA's rounding. What `is_translated` has
/// been through the preprocessor.
std::string build_options(const std::vector<std::string>& given, const cl::Device& device,
                          bool is_translated);

}  // namespace frit::cupy
