#include "plan/evaluation/watchdog.hpp"

#include <algorithm>

namespace frit::plan {
namespace {

constexpr double operations_in_a_byte = 16;

double operations_of(const std::vector<codegen::Instruction>& instructions) {
    double total = 0;
    for (const codegen::Instruction& each : instructions)
        total += each.action == codegen::Action::apply ? each.op->cost : 1;
    return total;
}

double operations_at_each_point(const SharedKernel& kernel) {
    constexpr double multiply_and_add = 2;
    if (!kernel.stencil()) {
        const codegen::Kernel& form = kernel.form();
        return form.schedule == codegen::Schedule::product ? multiply_and_add
                                                           : operations_of(form.instructions);
    }
    double total = 0;
    for (const codegen::Stage& stage : kernel.stencil()->program.stages)
        total += operations_of(stage.instructions);
    return total;
}

double operations_of(const Plan::Launch& launch) {
    const double arithmetic = launch.is_generated() ? static_cast<double>(launch.domain.product()) *
                                                          operations_at_each_point(*launch.kernel)
                                                    : static_cast<double>(launch.steps);
    const auto bytes = static_cast<double>(launch.bytes_read + launch.bytes_written);
    return std::max(arithmetic, bytes * operations_in_a_byte);
}

}  // namespace

std::size_t groups_in_a_piece(const Plan::Launch& launch, const codegen::Target& target) {
    if (target.longest_launch == 0 || !launch.kernel) return 0;
    const double share = static_cast<double>(target.longest_launch) / operations_of(launch);
    if (share >= 1) return 0;
    const std::size_t all = launch.global_size[0] / launch.local_size[0];
    // A piece that leaves compute units idle is no shorter.
    const std::size_t groups = std::max(static_cast<std::size_t>(share * static_cast<double>(all)),
                                        static_cast<std::size_t>(target.compute_units));
    return groups < all ? groups : 0;
}

}  // namespace frit::plan
