#include "engine/recovery.hpp"

#include <utility>

#include "engine/registry.hpp"
#include "runtime/failure.hpp"
#include "support/lock.hpp"

namespace frit::engine {
namespace {

bool (*drop_hosts_values)() = nullptr;

// Dropping values may itself run out of memory.
bool ask_host_for_memory() {
    thread_local bool is_asking = false;
    if (!drop_hosts_values || std::exchange(is_asking, true)) return false;
    try {
        const bool has_dropped = drop_hosts_values();
        is_asking = false;
        return has_dropped;
    } catch (...) {
        is_asking = false;
        throw;
    }
}

}  // namespace

void on_memory_shortage(bool (*drop_values)()) { drop_hosts_values = drop_values; }

bool reclaim_memory(const cl::Device& device) {
    // An interrupt has ended the wait for memory early, and its handler may let the program go on.
    bool may_help = interrupt_is_pending();
    if (may_help) blocking(throw_if_interrupted);
    if (ask_host_for_memory()) may_help = true;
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
