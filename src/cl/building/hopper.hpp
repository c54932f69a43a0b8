#pragma once

#include <string>
#include <string_view>

// NVIDIA's compiler writes PTX for `sm_90`, and refuses the instructions that only `sm_90a` has. So
// a kernel gives each as inline assembly in a comment that starts with "//sm_90a ". The binary is
// the PTX as text, which is amended and loaded again.
namespace frit::cl {

bool has_hopper_comments(std::string_view code);

/// For `sm_90a`, with those comments made code. The driver refuses the result for another chip.
std::string for_hopper(std::string ptx);

}  // namespace frit::cl
