#pragma once

#include <string>
#include <vector>

#include "frit/cl/device.hpp"

namespace frit::cupy {

/// Keeps those of CUDA's options that OpenCL has too, and adds the one for CUDA's rounding. Source
/// that `is_translated` is already preprocessed, and needs no macros. Throws for an unsupported
/// option that would change the program's meaning.
std::string build_options(const std::vector<std::string>& given, const cl::Device& device,
                          bool is_translated);

/// What the source of a raw kernel starts with, for the options that OpenCL has as pragmas.
std::string pragmas_for(const std::vector<std::string>& given);

}  // namespace frit::cupy
