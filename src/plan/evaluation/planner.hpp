#pragma once

#include "codegen/target.hpp"
#include "plan/plan.hpp"

namespace frit::plan {

/// A function of its arguments alone. Without `fuse`, each operation is one general kernel.
Plan make_plan(const Structure& structure, const codegen::Target& target, bool fuse);

/// A fused plan that also fuses time steps, which takes the `offsets` of the symbols.
Plan make_plan(const Structure& structure, const codegen::Target& target,
               std::span<const std::int64_t> offsets);

}  // namespace frit::plan
