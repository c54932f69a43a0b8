#pragma once

#include <string>
#include <string_view>

// Declares OpenCL C's built-in functions. See `Quirk::reads_builtin_header_slowly`.
namespace frit::cl {

/// The option that makes the compiler skip its header.
inline constexpr std::string_view without_builtins = "-D_OPENCL_H_";

/// The prototypes of those functions in `source` that Frit's kernels are known to use. Each has all
/// its overloads for scalars, so a call resolves as it does with the header.
std::string declare_builtins(std::string_view source);

}  // namespace frit::cl
