#pragma once

#include <memory>
#include <span>
#include <string>

#include "codegen/target.hpp"
#include "plan/evaluation/build_budget.hpp"
#include "plan/evaluation/executor.hpp"
#include "plan/evaluation/forecast.hpp"
#include "plan/evaluation/snapshot.hpp"
#include "plan/plan.hpp"
#include "runtime/runtime.hpp"
#include "support/lru_cache.hpp"

namespace frit::plan {

enum class Fusion : std::uint8_t {
    automatic,  ///< small work runs as general kernels until its structure repeats
    always,
    never,
};

/// When a fused kernel is worth its build.
struct BuildPolicy {
    bool may_be_budgeted = true;  ///< see `BuildBudget`
    /// Fused time steps give an array new memory, which a user's buffer cannot have.
    bool fuses_time_steps = true;
    bool specialises_flat_maps = false;  ///< at once, even for small work that has not repeated
};

/// Turns pending values into launches, through the caches of plans and kernels. Hold the engine
/// lock; it is released while kernels are built, and while too much work is in flight.
class Evaluator {
public:
    Evaluator(graph::Graph& graph, runtime::Runtime& runtime, BuildPolicy policy);

    const codegen::Target& target() const { return target_; }
    Fusion fusion() const { return fusion_; }
    /// For tests, which run every style of kernel on whatever device there is.
    void configure(const codegen::Target& target, Fusion fusion);

    /// Call this before the first product that could use these tensor cores is recorded.
    void note_probe(const codegen::Probe& probe, bool works) {
        target_.tensor_cores_work[probe] = works;
    }

    /// Enqueues the work, and does not wait for it.
    void evaluate(Goal goal, std::span<const graph::Handle> roots = {});

    /// What `evaluate` would do once the work is warm.
    std::string explain(std::span<const graph::Handle> roots, bool with_source);
    /// Names the last few operations that `evaluate` would compute, for an error message.
    std::string name_operations(Goal goal, std::span<const graph::Handle> roots);

    /// Builds an external kernel, unless that is in the cache.
    std::shared_ptr<kernels::ExternalKernel> prepare(const kernels::External& external);

private:
    struct Plans {
        std::shared_ptr<Plan> fused;
        std::shared_ptr<Plan> general;
        std::shared_ptr<Plan> stepped;  ///< with fused time steps
        int times_stepped = 0;
        int largest_group = 0;  ///< above 0 once a kernel has proved to allow less than the device
    };

    void take_snapshot(Goal goal, std::span<const graph::Handle> roots);
    /// Those of the snapshot's structure.
    std::shared_ptr<Plans> current_plans();
    std::shared_ptr<Plan> choose_plan();
    const std::shared_ptr<Plan>& plan_in(Plans& plans, bool fuse);
    std::shared_ptr<Plan> plan_with_time_steps(Plans& plans);
    std::shared_ptr<Plan> fused_or_general(Plans& plans);
    bool has_assumed_offsets(const Plan& plan) const;
    /// Makes a plan, and gives it the kernels that other plans already have.
    std::shared_ptr<Plan> new_plan(const Plans& plans,
                                   const std::function<Plan(const codegen::Target&)>& make);
    codegen::Target target_within(int largest_group) const;
    /// If a built kernel cannot take the plan's work-groups, this drops the structure's plans, so
    /// that the next ones have smaller work-groups, and returns false.
    bool confirm_groups(Plan& plan);
    void build(const Plan& plan);
    /// Has a null entry for each external kernel that is not in the cache.
    Externals find_externals(const Plan& plan);
    void make_externals(const Plan& plan, Externals& externals);

    graph::Graph& graph_;
    runtime::Runtime& runtime_;
    BuildPolicy policy_;
    codegen::Target target_;
    Fusion fusion_ = Fusion::automatic;
    Snapshot snapshot_;
    ReuseForecast forecast_;
    BuildBudget budget_;
    LruCache<Plans> plans_;
    LruCache<SharedKernel> kernels_;
    LruCache<kernels::ExternalKernel> externals_;
};

}  // namespace frit::plan
