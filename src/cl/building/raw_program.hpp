#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cl/objects/cores.hpp"

// The driver's calls on programs, for users' programs and generated ones alike.
namespace frit::cl {

using RawProgram = detail::Handle<cl_program>;
using RawKernel = detail::Handle<cl_kernel>;

std::vector<cl_device_id> ids_of(std::span<const Device> devices);

RawProgram program_from_source(cl_context context, std::string_view source);
RawProgram program_from_binaries(cl_context context, std::span<const Device> devices,
                                 std::span<const std::string> binaries);

/// Returns the driver's status, and does not throw for a failed build.
cl_int build_program(cl_program program, std::span<const Device> devices,
                     const std::string& options);

Info program_info(cl_program program, cl_program_info name);
Info build_info(cl_program program, const Device& device, cl_program_build_info name);
std::vector<std::string> binaries_of(cl_program program);

RawKernel create_kernel(cl_program program, const std::string& name);
std::vector<RawKernel> all_kernels(cl_program program);
Info work_group_info(cl_kernel kernel, const Device& device, cl_kernel_work_group_info name);

/// The option that rounds float32 division and square roots correctly, or "" if the device has
/// none.
std::string rounding_option(const Device& device);

/// All that a binary for `device` depends on, apart from its source and options.
std::string compiler_identity(const Device& device);

}  // namespace frit::cl
