#pragma once

#include <atomic>
#include <functional>

#include "codegen/target.hpp"
#include "plan/plan.hpp"

namespace frit::plan {

/// Bounds the builds for work that is not small. A fused kernel is built if its structure comes
/// back or its work pays for it, and a few more are built on credit. Other work runs as one kernel
/// for each operation, which all programs share. Only this process's own counts decide, so the
/// choice is the same whatever the disk holds.
class BuildBudget {
public:
    /// Fusion can change the last bit of a sum, so it must be off for training, which has the same
    /// bits after it is resumed.
    static inline std::atomic<bool> is_in_force = false;

    /// Whether to build the kernels that `fused` lacks.
    bool allows(const Plan& fused, const std::function<const Plan&()>& unfused,
                const codegen::Target& target);
    /// For a fused plan that lacks none.
    void note_reuse(const Plan& fused);

private:
    double debt_ = 0;  ///< in builds of a short kernel
    int built_for_recurring_ = 0;
};

}  // namespace frit::plan
