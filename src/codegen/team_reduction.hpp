#pragma once

#include <string>

#include "codegen/kernel.hpp"
#include "codegen/source.hpp"

namespace frit::codegen {

/// How many `ulong`s of local memory a kernel's team reductions need.
int scratch_words(const Kernel& kernel);

/// Requires the function `(a, scratch, lane, lanes, spacing)` that gives every work-item of a team
/// the reduction of all their `a`s, and returns its name. A team has `lanes` members, a power of
/// two, whose local ids are `spacing` apart. `combined` is the operation on `a` and `b`.
std::string team_reduction(Source& source, const Kernel& kernel, Op op, DType dtype,
                           const std::string& combined);

}  // namespace frit::codegen
