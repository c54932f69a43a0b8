#include "support/lock.hpp"

#include <exception>
#include <mutex>
#include <utility>

#include "os/process.hpp"

namespace frit {
namespace {

std::mutex engine_mutex;
thread_local int depth = 0;
HostHooks host;

void enter() {
    if (depth++ == 0) engine_mutex.lock();
}

void leave() {
    if (--depth == 0) engine_mutex.unlock();
}

// A forked child must not inherit the lock from a thread that it does not have.
[[maybe_unused]] const bool has_fork_handlers = os::at_fork({enter, leave, leave});

}  // namespace

EngineLock::EngineLock() { enter(); }

EngineLock::~EngineLock() { leave(); }

void set_host_hooks(const HostHooks& hooks) { host = hooks; }

void blocking(const std::function<void()>& work) {
    const int held = std::exchange(depth, 0);
    if (held > 0) engine_mutex.unlock();
    void* const token = host.release ? host.release() : nullptr;
    std::exception_ptr failure;
    try {
        work();
    } catch (...) {
        failure = std::current_exception();
    }
    if (token) host.reacquire(token);
    if (held > 0) engine_mutex.lock();
    depth = held;
    if (failure) std::rethrow_exception(failure);
}

bool can_be_interrupted() { return host.throw_if_interrupted != nullptr; }

bool interrupt_is_pending() { return host.interrupt_is_pending && host.interrupt_is_pending(); }

void throw_if_interrupted() {
    if (host.throw_if_interrupted) host.throw_if_interrupted();
}

}  // namespace frit
