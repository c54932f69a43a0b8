#include "cl/event.hpp"

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "cl/info.hpp"
#include "support/lock.hpp"

namespace frit::cl {
namespace {

constexpr std::chrono::milliseconds interrupt_period{20};

// Shared with the driver's callback, which may come after an interrupted waiter has left.
struct Signal {
    std::mutex mutex;
    std::condition_variable changed;
    bool raised = false;
};

void CL_CALLBACK raise_signal(cl_event /*event*/, cl_int /*status*/, void* data) {
    const std::unique_ptr<std::shared_ptr<Signal>> owner(
        static_cast<std::shared_ptr<Signal>*>(data));
    Signal& signal = **owner;
    {
        const std::lock_guard lock(signal.mutex);
        signal.raised = true;
    }
    signal.changed.notify_one();
}

// clWaitForEvents cannot be interrupted, so this sleeps on a callback instead.
void sleep_until_complete(const Event& event) {
    const auto signal = std::make_shared<Signal>();
    auto* for_callback = new std::shared_ptr<Signal>(signal);
    const cl_int status =
        api(event.get()).clSetEventCallback(event.get(), CL_COMPLETE, raise_signal, for_callback);
    if (status != CL_SUCCESS) {
        delete for_callback;
        throw Error(status, "clSetEventCallback");
    }
    while (!event.complete()) {
        std::unique_lock lock(signal->mutex);
        if (signal->changed.wait_for(lock, interrupt_period, [&] { return signal->raised; })) {
            continue;
        }
        lock.unlock();
        throw_if_interrupted();
    }
}

}  // namespace

bool Event::complete() const {
    const auto status = query<cl_int>("clGetEventInfo", api(get()).clGetEventInfo, get(),
                                      CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status < 0) throw Error(status, "a command on the device");
    return status == CL_COMPLETE;
}

void Event::wait(std::chrono::microseconds spin) const {
    if (!complete()) {
        blocking([&] {
            const auto deadline = std::chrono::steady_clock::now() + spin;
            while (std::chrono::steady_clock::now() < deadline) {
                if (complete()) return;
                std::this_thread::yield();
            }
            sleep_until_complete(*this);
        });
    }
    // A status query is no synchronisation point; this is, and it returns at once.
    cl_event raw = get();
    check(api(raw).clWaitForEvents(1, &raw), "clWaitForEvents");
}

std::uint64_t Event::time(cl_profiling_info which) const {
    return query<cl_ulong>("clGetEventProfilingInfo", api(get()).clGetEventProfilingInfo, get(),
                           which);
}

}  // namespace frit::cl
