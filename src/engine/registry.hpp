#pragma once

#include <memory>
#include <vector>

#include "engine/engine.hpp"
#include "runtime/devices.hpp"

// Which engine serves which device or queue. These functions take the engine lock themselves.
namespace frit::engine {

/// The lazy engine of a device. It starts at the first call, and lasts as long as the process.
Engine& engine_for(const runtime::DeviceInfo& device);
/// The eager engine of a user's queue.
std::shared_ptr<Engine> engine_for(const cl::Queue& queue);
/// Where new arrays go: the default device, unless this thread is in a `DeviceScope`.
Engine& current_engine();
/// The lazy engines that have started.
std::vector<Engine*> started_engines();

/// Sets this thread's `current_engine` while it lives.
class DeviceScope {
public:
    /// A null engine changes nothing.
    explicit DeviceScope(Engine* engine);
    ~DeviceScope();
    DeviceScope(const DeviceScope&) = delete;
    DeviceScope& operator=(const DeviceScope&) = delete;

private:
    Engine* outer_;
};

}  // namespace frit::engine
