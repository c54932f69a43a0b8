#include "engine/recovery.hpp"

#include "engine/registry.hpp"
#include "runtime/failure.hpp"
#include "support/lock.hpp"

namespace frit::engine {

bool reclaim_memory(const cl::Device& device) {
    // An interrupt has ended the wait for memory early, and its handler may let the program go on.
    bool may_help = interrupt_is_pending();
    if (may_help) blocking(throw_if_interrupted);
    for (Engine* engine : started_engines()) {
        if (engine->runtime().device() != device || engine->graph().retained_bytes() == 0) continue;
        engine->evaluator().evaluate(plan::Goal::reclaim);
        may_help = true;
    }
    return may_help;
}

void retry_with_more_memory(const cl::Device& device, const std::function<void()>& attempt) {
    try {
        return attempt();
    } catch (const MemoryError&) {
        if (!reclaim_memory(device)) throw;
    }
    attempt();
}

void with_memory(Engine& engine, std::string_view operation, const std::function<void()>& attempt) {
    try {
        retry_with_more_memory(engine.runtime().device(), attempt);
    } catch (const Error&) {
        runtime::rethrow_in(operation, engine.runtime());
    }
}

}  // namespace frit::engine
