#pragma once

#include <functional>
#include <string_view>

#include "engine/engine.hpp"

// What happens when a device runs out of memory. Hold the engine lock, which may be released.
namespace frit::engine {

/// Sets a function with which a host language drops values that it keeps only to save work. It
/// returns whether there were any.
void on_memory_shortage(bool (*drop_values)());

/// Frees the inputs that only pending values keep alive on `device`, by computing those values.
/// Returns whether another try may succeed.
bool reclaim_memory(const cl::Device& device);

/// If `attempt` runs out of memory, reclaims some and retries once. An attempt that throws
/// `MemoryError` must have changed nothing.
void retry_with_more_memory(const cl::Device& device, const std::function<void()>& attempt);

/// Like `retry_with_more_memory`, but also adds the name of the user's `operation` to a device
/// error.
void with_memory(Engine& engine, std::string_view operation, const std::function<void()>& attempt);

}  // namespace frit::engine
