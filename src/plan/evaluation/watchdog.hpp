#pragma once

#include <string_view>

#include "codegen/target.hpp"
#include "plan/plan.hpp"

// The driver of a GPU that may have a display ends a launch that runs too long: Linux's i915 after
// 0.64 s, and Windows after 2 s. So a long launch is enqueued there in pieces, each with some of
// its work-groups. No work-group of Frit's waits for another, so the results are the same.
namespace frit::plan {

/// How many work-groups each piece of the launch has, or 0 if it is short enough as it is.
std::size_t groups_in_a_piece(const Plan::Launch& launch, const codegen::Target& target);

/// A kernel that starts with this text sees the ids of the whole launch in each piece. It is the
/// counterpart of `cl::GeneratedKernel::launch_piece`.
inline constexpr std::string_view ids_of_whole_launch =
    "#define get_group_id(axis) \\\n"
    "    (get_group_id(axis) + get_global_offset(axis) / get_local_size(axis))\n"
    "#define get_num_groups(axis) \\\n"
    "    (get_global_offset(2) ? get_global_offset(2) : get_num_groups(axis))\n";

}  // namespace frit::plan
