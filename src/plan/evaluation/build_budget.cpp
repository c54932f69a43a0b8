#include "plan/evaluation/build_budget.hpp"

#include <algorithm>
#include <unordered_set>

namespace frit::plan {
namespace {

// Prices and savings are in builds of a short kernel.
constexpr double cost_of_ops_in_a_build = 64;
constexpr double stages_in_a_build = 6;
constexpr double launches_in_a_build = 10'000;
constexpr double cpu_bytes_in_a_build = 2e9;
constexpr double gpu_bytes_in_a_build = 6e10;
constexpr double uses_of_a_shared_kernel = 2;
constexpr double credit_for_medium_work = 4;
constexpr double credit_for_large_work = 12;
constexpr double credit_for_time_steps = 24;
constexpr int turns_that_promise_more = 3;

constexpr std::int64_t large_domain = 1 << 19;
constexpr std::int64_t most_extra_bytes = 256 << 20;
// After this many builds, a structure must recur once more before it gets its kernel. In a loop
// with many structures, the builds then grow only with the square root of the iterations.
constexpr int builds_for_each_sighting = 16;

double price_of(const std::vector<codegen::Instruction>& instructions) {
    int cost = 0;
    for (const codegen::Instruction& each : instructions)
        cost += each.action == codegen::Action::apply ? each.op->cost : 0;
    return cost / cost_of_ops_in_a_build;
}

double price_of(const SharedKernel& kernel) {
    if (!kernel.stencil()) return 1 + price_of(kernel.form().instructions);
    double price = 1;
    for (const codegen::Stage& stage : kernel.stencil()->program.stages)
        price += price_of(stage.instructions) + 1 / stages_in_a_build;
    return price;
}

std::vector<SharedKernel*> lacking_in(const Plan& plan) {
    std::vector<SharedKernel*> kernels;
    std::unordered_set<SharedKernel*> seen;
    for (const Plan::Launch& launch : plan.generated()) {
        if (!launch.kernel->built && seen.insert(launch.kernel.get()).second)
            kernels.push_back(launch.kernel.get());
    }
    return kernels;
}

double price_of(const std::vector<SharedKernel*>& kernels) {
    double price = 0;
    for (const SharedKernel* kernel : kernels) price += price_of(*kernel);
    return price;
}

double time_of(const Plan& plan, const codegen::Target& target) {
    double bytes = 0;
    for (const Plan::Launch& launch : plan.launches)
        bytes += static_cast<double>(launch.bytes_read) + static_cast<double>(launch.bytes_written);
    const bool is_cpu = target.style == codegen::Style::cpu;
    return bytes / (is_cpu ? cpu_bytes_in_a_build : gpu_bytes_in_a_build) +
           static_cast<double>(plan.launches.size()) / launches_in_a_build;
}

double memory_of(const Plan& plan) {
    double bytes = 0;
    for (const Plan::Slot& slot : plan.slots) bytes += static_cast<double>(slot.bytes);
    return bytes;
}

bool has_large_work(const Plan& plan) {
    return std::ranges::any_of(plan.generated(), [](const Plan::Launch& launch) {
        return launch.domain.product() >= large_domain;
    });
}

}  // namespace

bool BuildBudget::allows(const Plan& fused, const std::function<const Plan&()>& unfused,
                         const codegen::Target& target) {
    note_reuse(fused);
    const int sightings = 2 + built_for_recurring_ / builds_for_each_sighting;
    const auto recurs = [&](const SharedKernel* kernel) {
        return kernel->built || kernel->times_wanted >= sightings;
    };
    for (const Plan::Launch& launch : fused.generated())
        launch.kernel->times_wanted += launch.kernel->built ? 0 : 1;
    std::vector<SharedKernel*> unseen = lacking_in(fused);
    const auto recurring = static_cast<int>(std::erase_if(unseen, recurs));
    const double stake = price_of(unseen);

    // The work between two partial flushes of a loop has a few irregular kernels at its ends.
    const auto regular = std::ranges::count_if(
        fused.generated(), [&](const Plan::Launch& launch) { return recurs(launch.kernel.get()); });
    if (stake <= static_cast<double>(regular) / 2) {
        built_for_recurring_ += recurring;
        return true;
    }
    if (debt_ + stake > (has_large_work(fused) ? credit_for_large_work : credit_for_medium_work)) {
        const Plan& other = unfused();
        const double saving = time_of(other, target) - time_of(fused, target);
        if (memory_of(other) > memory_of(fused) + most_extra_bytes ||
            stake <= saving + price_of(lacking_in(other)) / uses_of_a_shared_kernel) {
            return true;
        }
        debt_ = std::max(debt_ - std::max(saving, 0.0), 0.0);
        return false;
    }
    debt_ += stake;
    for (SharedKernel* kernel : unseen) kernel->is_on_credit = true;
    return true;
}

bool BuildBudget::allows_time_steps(const Plan& stepped, const Plan& fused,
                                    const codegen::Target& target) {
    const std::vector<SharedKernel*> lacking = lacking_in(stepped);
    const double saving = std::max(time_of(fused, target) - time_of(stepped, target), 0.0);
    double forgone = 0;
    for (SharedKernel* kernel : lacking)
        forgone += kernel->forgone += saving / static_cast<double>(lacking.size());
    const double price = price_of(lacking) - price_of(lacking_in(fused));
    if (forgone >= price) return true;

    // A loop that has made several turns is likely to make many more.
    bool recurs = false;
    for (const Plan::Launch& launch : stepped.generated()) {
        SharedKernel& kernel = *launch.kernel;
        recurs |=
            kernel.stencil() && (kernel.built || ++kernel.times_wanted >= turns_that_promise_more);
    }
    if (!recurs || !has_large_work(stepped) || spent_on_time_steps_ + price > credit_for_time_steps)
        return false;
    spent_on_time_steps_ += price;
    return true;
}

void BuildBudget::note_reuse(const Plan& fused) {
    if (debt_ == 0) return;
    for (const Plan::Launch& launch : fused.generated()) {
        if (std::exchange(launch.kernel->is_on_credit, false))
            debt_ = std::max(debt_ - price_of(*launch.kernel), 0.0);
    }
}

}  // namespace frit::plan
