#include "plan/evaluation/evaluator.hpp"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "cl/objects/observer.hpp"
#include "codegen/tuning/store.hpp"
#include "plan/evaluation/executor.hpp"
#include "plan/evaluation/explain.hpp"
#include "plan/evaluation/planner.hpp"
#include "plan/evaluation/watchdog.hpp"
#include "support/counters.hpp"

namespace frit::plan {
namespace {

constexpr std::size_t most_cached_nodes = std::size_t{1} << 16;  // over all plans
constexpr std::size_t weight_of_empty_plan = 8;
constexpr std::size_t most_cached_kernels = 2048;
constexpr int most_plans_with_time_steps = 3;      // for one structure
constexpr std::size_t most_cached_externals = 32;  // each may hold tables in the device's memory

bool is_built(const Plan::Launch& launch) { return !launch.kernel || launch.kernel->built; }

std::uint64_t new_bytes_of(const Plan& plan) {
    std::uint64_t bytes = 0;
    for (const Plan::Slot& slot : plan.slots) bytes += slot.leaf < 0 ? slot.bytes : 0;
    return bytes;
}

bool is_small(const Plan& plan) {
    return std::ranges::all_of(plan.generated(), [](const Plan::Launch& launch) {
        return launch.domain.product() <= codegen::small_size;
    });
}

bool is_one_flat_map(const Plan& plan) {
    if (plan.launches.size() != 1) return false;
    const codegen::Kernel& form = plan.launches[0].kernel->form();
    return form.schedule == codegen::Schedule::map && form.rank() == 1;
}

// Returns whether every kernel that the plan lacks was wanted by an earlier evaluation too.
bool note_wanted(const Plan& plan) {
    const bool repeats = std::ranges::all_of(plan.generated(), [](const Plan::Launch& launch) {
        return launch.kernel->built || launch.kernel->times_wanted > 0;
    });
    for (const Plan::Launch& launch : plan.generated()) launch.kernel->times_wanted = 1;
    return repeats;
}

}  // namespace

Evaluator::Evaluator(graph::Graph& graph, runtime::Runtime& runtime, BuildPolicy policy)
    : graph_(graph),
      runtime_(runtime),
      policy_(policy),
      target_(codegen::tuned_target(runtime.device())),
      plans_(most_cached_nodes),
      kernels_(most_cached_kernels),
      externals_(most_cached_externals) {}

void Evaluator::configure(const codegen::Target& target, Fusion fusion) {
    target_ = target;
    fusion_ = fusion;
    plans_.clear();
    forecast_.clear();
    budget_ = {};
}

void Evaluator::evaluate(Goal goal, std::span<const graph::Handle> roots) {
    runtime_.throttle();
    take_snapshot(goal, roots);
    const bool reads_number = goal == Goal::results && roots.size() == 1 && roots[0]->size() == 1;
    if (forecast_.apply(snapshot_, reads_number)) take_snapshot(goal, roots);
    while (!snapshot_.empty()) {
        const std::shared_ptr<Plan> plan = choose_plan();
        Externals externals = find_externals(*plan);
        if (!std::ranges::all_of(plan->launches, is_built) ||
            std::ranges::count(externals, nullptr) > 0) {
            // Other threads run during a build, and may change the graph.
            const std::string key = snapshot_.key();
            build(*plan);
            make_externals(*plan, externals);
            take_snapshot(goal, roots);
            if (snapshot_.key() != key || !has_assumed_offsets(*plan)) continue;
        }
        if (!plan->fits_kernels && !confirm_groups(*plan)) continue;
        const cl::Activity activity("launch");
        return execute(*plan, externals, snapshot_, graph_, runtime_);
    }
}

std::string Evaluator::explain(std::span<const graph::Handle> roots, bool with_source) {
    take_snapshot(Goal::results, roots);
    Plan plan = make_plan(snapshot_.structure(), target_, fusion_ != Fusion::never);
    if (plan.may_have_time_steps && policy_.fuses_time_steps)
        plan = make_plan(snapshot_.structure(), target_, snapshot_.offsets());
    return plan::explain(plan, target_, with_source);
}

std::string Evaluator::name_operations(Goal goal, std::span<const graph::Handle> roots) {
    take_snapshot(goal, roots);
    return plan::name_operations(snapshot_.structure());
}

void Evaluator::take_snapshot(Goal goal, std::span<const graph::Handle> roots) {
    if (goal != Goal::results) graph_.spread_loss();  // so that it does not hold up the rest
    snapshot_.take(graph_, goal, roots,
                   target_.style == codegen::Style::gpu ? codegen::alignment : 1);
}

std::shared_ptr<Evaluator::Plans> Evaluator::current_plans() {
    std::shared_ptr<Plans> plans = plans_.find(snapshot_.key());
    if (!plans) {
        plans = std::make_shared<Plans>();
        plans_.insert(snapshot_.key(), plans,
                      snapshot_.structure().nodes.size() + weight_of_empty_plan);
    }
    return plans;
}

std::shared_ptr<Plan> Evaluator::choose_plan() {
    const std::shared_ptr<Plans> plans = current_plans();
    if (fusion_ == Fusion::never) return plan_in(*plans, false);
    const std::shared_ptr<Plan>& fused = plan_in(*plans, true);
    std::shared_ptr<Plan> stepped = plan_with_time_steps(*plans);
    if (fusion_ == Fusion::always) return stepped ? stepped : fused;
    if (stepped && std::ranges::all_of(stepped->generated(), is_built)) return stepped;
    const std::shared_ptr<Plan> ordinary = fused_or_general(*plans);
    const bool takes_steps =
        stepped && ordinary == fused && budget_.allows_time_steps(*stepped, *fused, target_);
    return takes_steps ? stepped : ordinary;
}

std::shared_ptr<Plan> Evaluator::fused_or_general(Plans& plans) {
    const std::shared_ptr<Plan>& fused = plans.fused;
    if (std::ranges::all_of(fused->generated(), is_built)) {
        budget_.note_reuse(*fused);
        return fused;
    }
    if (!is_small(*fused)) {
        const auto unfused = [&]() -> const Plan& { return *plan_in(plans, false); };
        const bool is_budgeted = BuildBudget::is_in_force && policy_.may_be_budgeted;
        return !is_budgeted || budget_.allows(*fused, unfused, target_) ? fused : plans.general;
    }
    if (policy_.specialises_flat_maps && is_one_flat_map(*fused)) return fused;
    const std::shared_ptr<Plan>& general = plan_in(plans, false);
    // A small part of a large recipe is small work only when it is fused.
    if (!is_small(*general)) return fused;
    const bool gains = fused->launches.size() < general->launches.size();
    return gains && note_wanted(*fused) ? fused : general;
}

const std::shared_ptr<Plan>& Evaluator::plan_in(Plans& plans, bool fuse) {
    std::shared_ptr<Plan>& place = fuse ? plans.fused : plans.general;
    if (place) return place;
    return place = new_plan(plans, [&](const codegen::Target& target) {
               return make_plan(snapshot_.structure(), target, fuse);
           });
}

codegen::Target Evaluator::target_within(int largest_group) const {
    codegen::Target target = target_;
    if (largest_group > 0) target.largest_group = largest_group;
    return target;
}

bool Evaluator::confirm_groups(Plan& plan) {
    auto allowed = static_cast<std::size_t>(plan.largest_group);
    for (const Plan::Launch& launch : plan.launches) {
        if (!launch.kernel || !target_.must_ask_kernels(launch.local_size[0])) continue;
        const std::size_t limit = launch.kernel->built.largest_group(runtime_.device());
        if (limit > 0 && limit < launch.local_size[0]) allowed = std::min(allowed, limit);
    }
    plan.fits_kernels = std::cmp_equal(allowed, plan.largest_group);
    if (!plan.fits_kernels)
        *current_plans() = {.largest_group = static_cast<int>(std::bit_floor(allowed))};
    return plan.fits_kernels;
}

bool Evaluator::has_assumed_offsets(const Plan& plan) const {
    return std::ranges::all_of(plan.assumed_offsets, [&](const auto& assumed) {
        return snapshot_.offset(assumed.first) == assumed.second;
    });
}

// Null if there are none to fuse, or if the second copies of the fields would take too much memory.
std::shared_ptr<Plan> Evaluator::plan_with_time_steps(Plans& plans) {
    if (!plans.fused->may_have_time_steps || !policy_.fuses_time_steps) return nullptr;
    if (!plans.stepped || !has_assumed_offsets(*plans.stepped)) {
        // Offsets that keep changing, as those of a moving source do, would need a kernel each
        // time.
        if (plans.times_stepped == most_plans_with_time_steps) return nullptr;
        ++plans.times_stepped;
        plans.stepped = new_plan(plans, [&](const codegen::Target& target) {
            return make_plan(snapshot_.structure(), target, snapshot_.offsets());
        });
    }
    const Plan& stepped = *plans.stepped;
    const bool is_usable = stepped.launches.size() < plans.fused->launches.size() &&
                           new_bytes_of(stepped) <= std::max(new_bytes_of(*plans.fused),
                                                             runtime_.pool().budget().room() / 2);
    return is_usable ? plans.stepped : nullptr;
}

std::shared_ptr<Plan> Evaluator::new_plan(const Plans& plans,
                                          const std::function<Plan(const codegen::Target&)>& make) {
    const cl::Activity activity("plan");
    ++counters().plans_made;
    ++tally().plans;
    const codegen::Target target = target_within(plans.largest_group);
    auto plan = std::make_shared<Plan>(make(target));
    plan->largest_group = target.largest_group;
    for (Plan::Launch& launch : plan->launches) {
        if (!launch.kernel) continue;
        launch.groups_in_a_piece = groups_in_a_piece(launch, target);
        std::string key = launch.kernel->key(target);
        if (target.longest_launch > 0) key += " in pieces";
        if (auto known = kernels_.find(key)) {
            launch.kernel = std::move(known);
        } else {
            kernels_.insert(std::move(key), launch.kernel);
        }
    }
    return plan;
}

void Evaluator::build(const Plan& plan) {
    const codegen::Target target = target_within(plan.largest_group);
    std::vector<SharedKernel*> missing;
    std::vector<cl::KernelSource> sources;
    std::unordered_set<SharedKernel*> seen;
    for (const Plan::Launch& launch : plan.launches) {
        if (is_built(launch) || !seen.insert(launch.kernel.get()).second) continue;
        missing.push_back(launch.kernel.get());
        std::vector<std::string>& helpers =
            sources.emplace_back(launch.kernel->source(target)).helpers;
        if (target.longest_launch > 0) helpers.emplace(helpers.begin(), ids_of_whole_launch);
    }
    if (sources.empty()) return;
    std::vector<cl::GeneratedKernel> built = runtime_.build(sources);
    for (std::size_t i = 0; i < missing.size(); ++i) missing[i]->built = std::move(built[i]);
}

std::shared_ptr<kernels::ExternalKernel> Evaluator::prepare(const kernels::External& external) {
    if (auto known = externals_.find(external.key)) return known;
    std::shared_ptr<kernels::ExternalKernel> made = external.make(runtime_);
    // Another thread may have been quicker.
    if (!externals_.find(external.key)) externals_.insert(external.key, made);
    return made;
}

Externals Evaluator::find_externals(const Plan& plan) {
    Externals found;
    for (const Plan::Launch& launch : plan.launches) {
        if (launch.external) found.push_back(externals_.find(launch.external->key));
    }
    return found;
}

void Evaluator::make_externals(const Plan& plan, Externals& externals) {
    auto next = externals.begin();
    for (const Plan::Launch& launch : plan.launches) {
        if (!launch.external) continue;
        std::shared_ptr<kernels::ExternalKernel>& kernel = *next++;
        if (!kernel) kernel = prepare(*launch.external);
    }
}

}  // namespace frit::plan
