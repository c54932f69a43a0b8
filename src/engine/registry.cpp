#include "engine/registry.hpp"

#include <atomic>
#include <map>

#include "support/lock.hpp"

namespace frit::engine {
namespace {

thread_local Engine* scoped_engine = nullptr;

// The map is never destroyed, since arrays can outlive every static object.
std::map<std::size_t, Engine*>& engines_by_device() {
    static auto& all = *new std::map<std::size_t, Engine*>;
    return all;
}

}  // namespace

Engine& engine_for(const runtime::DeviceInfo& device) {
    const EngineLock lock;
    Engine*& engine = engines_by_device()[device.index];
    if (!engine) engine = new Engine(cl::Queue(cl::Context(device.device)));
    return *engine;
}

std::shared_ptr<Engine> engine_for(const cl::Queue& queue) {
    static auto& known = *new std::map<const cl::detail::QueueCore*, std::weak_ptr<Engine>>;
    const EngineLock lock;
    std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<Engine> engine = known[&queue.core()].lock();
    if (engine) return engine;
    engine.reset(new Engine(cl::Queue(queue.share_core()), Mode::eager), [](const Engine* unused) {
        const EngineLock held;
        delete unused;
    });
    for (Engine* other : started_engines()) {
        if (other->runtime().device() != queue.device()) continue;
        engine->evaluator().configure(other->target(), other->evaluator().fusion());
    }
    known[&queue.core()] = engine;
    return engine;
}

Engine& current_engine() {
    if (scoped_engine) return *scoped_engine;
    static std::atomic<Engine*> usual = nullptr;
    if (!usual) usual = &engine_for(runtime::default_device());
    return *usual;
}

std::vector<Engine*> started_engines() {
    const EngineLock lock;
    std::vector<Engine*> all;
    for (const auto& [index, engine] : engines_by_device()) {
        if (engine) all.push_back(engine);
    }
    return all;
}

DeviceScope::DeviceScope(Engine* engine) : outer_(scoped_engine) {
    if (engine) scoped_engine = engine;
}

DeviceScope::~DeviceScope() { scoped_engine = outer_; }

}  // namespace frit::engine
