#pragma once

#include <string>
#include <string_view>

// PoCL reads the prototypes of all of OpenCL C for each program, which is five sixths of the time
// of a short build. So Frit's own programs switch that header off, and declare what they call.
namespace frit::cl {

/// The option that makes the compiler skip its header.
inline constexpr std::string_view without_builtins = "-D_OPENCL_H_";

/// The prototypes of those functions in `source` that Frit's kernels are known to use. Each has all
/// its overloads for scalars, so a call resolves as it does with the header.
std::string declare_builtins(std::string_view source);

}  // namespace frit::cl
