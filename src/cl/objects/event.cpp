#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "cl/driver/info.hpp"
#include "cl/objects/cores.hpp"
#include "cl/objects/deferred_release.hpp"
#include "cl/objects/observer.hpp"
#include "cl/objects/user_events.hpp"
#include "support/lock.hpp"

namespace frit::cl {
namespace {

using Callback = std::function<void(cl_int)>;

void CL_CALLBACK call_back(cl_event /*event*/, cl_int status, void* data) {
    const std::unique_ptr<Callback> callback(static_cast<Callback*>(data));
    (*callback)(status);
}

cl_int set_callback(cl_event event, cl_int when, Callback callback) {
    const auto set = api(event).clSetEventCallback;
    auto* for_driver = new Callback(std::move(callback));
    const cl_int status = set(event, when, call_back, for_driver);
    if (status != CL_SUCCESS) delete for_driver;
    return status;
}

// Spins at first, and then sleeps for a small share of the time that it has waited.
void poll_until_complete(const Event& event) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    Clock::time_point looked = start;
    while (!event.complete()) {
        const Clock::time_point now = Clock::now();
        if (now - start < interrupt_period) {
            std::this_thread::yield();
            continue;
        }
        std::this_thread::sleep_for(
            std::min<Clock::duration>((now - start) / 256, interrupt_period));
        if (now - looked < interrupt_period) continue;
        throw_if_interrupted();
        looked = now;
    }
}

// Shared with the driver's callback, which may come after an interrupted waiter has left.
struct Signal {
    std::mutex mutex;
    std::condition_variable changed;
    bool raised = false;
};

// Waits without polling. That suits a CPU, where polling would take a core from the kernels, and a
// user event, which another thread must set.
void sleep_until_complete(const Event& event) {
    const auto signal = std::make_shared<Signal>();
    const cl_int status = set_callback(event.get(), CL_COMPLETE, [signal](cl_int /*status*/) {
        {
            const std::lock_guard lock(signal->mutex);
            signal->raised = true;
        }
        signal->changed.notify_one();
    });
    // A library that passes calls on to another system, as Wine's does, may have no callbacks.
    if (status == CL_INVALID_OPERATION && sole_library()) return poll_until_complete(event);
    check(status, "clSetEventCallback");
    while (!event.complete()) {
        std::unique_lock lock(signal->mutex);
        if (signal->changed.wait_for(lock, interrupt_period, [&] { return signal->raised; })) {
            continue;
        }
        lock.unlock();
        throw_if_interrupted();
    }
}

const cl_icd_dispatch& api_of(const Event& event) {
    if (!event) throw Error(CL_INVALID_EVENT, "the call", "the Event is empty");
    return api(event.get());
}

}  // namespace

Event Event::adopt(cl_event raw, bool retain) {
    Event event(detail::Handle<cl_event>(raw, retain), {});
    if (has_ended(raw)) return event;
    // The event does not keep its queue, so the queue cannot be flushed later.
    if (auto* queue = event.info(CL_EVENT_COMMAND_QUEUE).as<cl_command_queue>()) {
        check(api(queue).clFlush(queue), "clFlush");
    } else {
        note_user_event(event);
    }
    return event;
}

Info Event::info(cl_event_info name) const {
    // Without the flush, a loop that polls the status might never end.
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS) flush();
    if (name == CL_EVENT_COMMAND_QUEUE && queue_) return Info::of(queue_->handle.get());
    return ask("clGetEventInfo", api_of(*this).clGetEventInfo, get(), name);
}

std::uint64_t Event::time(cl_profiling_info which) const {
    cl_ulong time = 0;
    const cl_int status =
        api_of(*this).clGetEventProfilingInfo(get(), which, sizeof time, &time, nullptr);
    if (status == CL_SUCCESS) return time;
    if (status != CL_PROFILING_INFO_NOT_AVAILABLE) throw Error(status, "clGetEventProfilingInfo");
    throw Error(status, "clGetEventProfilingInfo",
                has_ended(get()) ? "times need a queue that was made with PROFILING_ENABLE"
                                 : "wait for the event first");
}

bool Event::complete() const {
    cl_int status = CL_COMPLETE;
    check(api_of(*this).clGetEventInfo(get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                       &status, nullptr),
          "clGetEventInfo");
    if (status >= 0) return status == CL_COMPLETE;
    if (queue_) queue_->failure = status;
    throw Error(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "clWaitForEvents",
                Error(status, "a command").what());
}

void Event::flush() const {
    if (queue_) queue_->flush();
}

void Event::wait() const {
    const Activity activity("wait");
    if (!complete()) {
        flush();
        // clWaitForEvents cannot be interrupted.
        const bool sleeps = queue_ ? !queue_->quirks.has(Quirk::calls_back_late)
                                   : !info(CL_EVENT_COMMAND_QUEUE).as<cl_command_queue>();
        const auto await = sleeps ? sleep_until_complete : poll_until_complete;
        blocking([&] { await(*this); });
    }
    // A query of the status does not synchronise memory. This call does, and returns at once.
    cl_event raw = get();
    check(api(raw).clWaitForEvents(1, &raw), "clWaitForEvents");
    sweep();
}

void Event::when(cl_int status, Callback callback) const {
    api_of(*this);
    check(set_callback(get(), status, std::move(callback)), "clSetEventCallback");
    flush();
}

UserEvent::UserEvent(const Context& context)
    : Event(detail::Handle<cl_event>(
                create("clCreateUserEvent", api(context.get()).clCreateUserEvent, context.get())),
            {}) {
    note_user_event(*this);
}

// See `Quirk::runs_commands_in_set_status`.
void UserEvent::set_status(cl_int status) const {
    blocking(
        [&] { check(api(get()).clSetUserEventStatus(get(), status), "clSetUserEventStatus"); });
}

}  // namespace frit::cl
