#pragma once

#include <string>
#include <string_view>

// The workaround for `Quirk::refuses_hopper_instructions`. A kernel has each such instruction as
// inline assembly in a comment that starts with "//sm_90a ". NVIDIA's binary is PTX as text, so it
// can be amended and loaded again.
namespace frit::cl {

bool has_hopper_comments(std::string_view code);

/// Retargets the PTX to `sm_90a`, and turns those comments into code. The driver refuses the result
/// on any other chip.
std::string for_hopper(std::string ptx);

}  // namespace frit::cl
