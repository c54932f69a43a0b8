#pragma once

#include <atomic>
#include <functional>

#include "codegen/target.hpp"
#include "plan/plan.hpp"

namespace frit::plan {

/// Limits how many kernels are built for work that is not small. A fused kernel is built if its
/// structure recurs or its work pays for the build, and a few more are built on credit. Other work
/// runs as one kernel for each operation, and all programs share those kernels. Only this process's
/// own counts decide, so the choice does not depend on the disk cache.
class BuildBudget {
public:
    /// Fusion can change the last bit of a sum. The budget must therefore be off for training,
    /// which has to give the same bits after it is resumed.
    static inline std::atomic<bool> is_in_force = false;

    /// Whether to build the kernels that `fused` lacks.
    bool allows(const Plan& fused, const std::function<const Plan&()>& unfused,
                const codegen::Target& target);
    /// Whether to build the kernels that a plan with fused time steps lacks. It gives the same bits
    /// as `fused`, so this holds even while the rest of the budget is off.
    bool allows_time_steps(const Plan& stepped, const Plan& fused, const codegen::Target& target);
    /// Call this for a fused plan whose kernels are all built. It pays back those built on credit.
    void note_reuse(const Plan& fused);

private:
    double debt_ = 0;  ///< in builds of a short kernel
    int built_for_recurring_ = 0;
    double spent_on_time_steps_ = 0;
};

}  // namespace frit::plan
