#include "engine/engine.hpp"

#include <algorithm>

#include "engine/recovery.hpp"
#include "runtime/failure.hpp"
#include "support/text.hpp"

namespace frit::engine {
namespace {

// An eager operation is one small plan, with nothing to fuse with. Its operands are seldom strided,
// and a general kernel has three times as many arguments, each of which costs time in the driver.
plan::BuildPolicy policy_for(Mode mode) {
    return {.may_be_budgeted = mode == Mode::lazy,
            .fuses_time_steps = mode == Mode::lazy,
            .specialises_flat_maps = mode == Mode::eager};
}

}  // namespace

Engine::Engine(cl::Queue queue, Mode mode)
    : mode_(mode),
      runtime_(std::move(queue), mode == Mode::eager),
      evaluator_(graph_, runtime_, policy_for(mode)),
      library_(runtime_, evaluator_.target()) {}

void Engine::require(DType dtype) const {
    if (supports(dtype)) return;
    throw NoFloat64(
        text("{} has no float64; use float32, by dtype= or astype", runtime_.device().name()));
}

void Engine::evaluate(plan::Goal goal, std::span<const graph::Handle> roots) {
    limits_.note_evaluation();
    try {
        retry_with_more_memory(runtime_.device(), [&] { evaluator_.evaluate(goal, roots); });
    } catch (const Error&) {
        runtime::rethrow_in(evaluator_.name_operations(goal, roots), runtime_);
    }
}

void Engine::compute(std::span<const graph::Handle> values) {
    if (std::ranges::none_of(values, [](const auto& value) { return value->pending(); })) return;
    evaluate(plan::Goal::results, values);
    limits_.limit_retained_bytes();
}

void Engine::flush() {
    evaluate(plan::Goal::flush);
    runtime_.synchronize();
}

}  // namespace frit::engine
