#pragma once

#include <string>
#include <string_view>
#include <vector>

// Frit's own library functions on vectors. See `Quirk::has_slow_library_functions`.
//
// Each paragraph of this folder's .cl files, but for macros.cl, defines at most one function, with
// the placeholders of `graph::OpCode`. `own_pow` stands in for OpenCL's `pow`, and so on. Within
// these functions `a * b + c` is fused where the processor can do that. They need Clang.
namespace frit::codegen::math {

/// `code` with Frit's own functions in place of those of OpenCL's that have one.
std::string with_own_functions(std::string_view code);

/// The definitions that `code` needs, each after those that it uses. They still have their
/// placeholders.
std::vector<std::string_view> definitions_for(std::string_view code);

}  // namespace frit::codegen::math
