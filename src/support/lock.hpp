#pragma once

#include <chrono>
#include <functional>

namespace frit {

/// The one lock over every graph, plan and pool. A thread may take it again while it holds it.
class EngineLock {
public:
    EngineLock();
    ~EngineLock();
    EngineLock(const EngineLock&) = delete;
    EngineLock& operator=(const EngineLock&) = delete;
};

/// Callbacks with which a host language lets its other threads run, and reports Ctrl-C, while Frit
/// blocks.
struct HostHooks {
    void* (*release)() = nullptr;
    void (*reacquire)(void* token) = nullptr;
    void (*throw_if_interrupted)() = nullptr;
    bool (*interrupt_is_pending)() = nullptr;
};

void set_host_hooks(const HostHooks& hooks);

/// Runs `work` without the engine lock and the host's lock. The host's lock is never taken while
/// the engine lock is held, so the two cannot deadlock. Any shared state may change meanwhile.
void blocking(const std::function<void()>& work);

inline constexpr std::chrono::milliseconds interrupt_period{20};

bool can_be_interrupted();
/// Work that runs under `blocking` calls this once in each `interrupt_period`.
void throw_if_interrupted();
/// Checks for Ctrl-C in a wait that must keep its locks. The host raises the interrupt later.
bool interrupt_is_pending();

}  // namespace frit
