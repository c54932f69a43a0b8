#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "frit/cl/context.hpp"

namespace frit::cl {

namespace detail {
struct QueueCore;
}

class Event {
public:
    Event() = default;
    Event(detail::Handle<cl_event> handle, std::shared_ptr<detail::QueueCore> queue)
        : handle_(std::move(handle)), queue_(std::move(queue)) {}

    /// Wraps a handle from elsewhere. Without `retain`, this takes over the caller's reference.
    static Event adopt(cl_event raw, bool retain = true);

    cl_event get() const { return handle_.get(); }
    explicit operator bool() const { return static_cast<bool>(handle_); }
    bool operator==(const Event& other) const { return get() == other.get(); }

    Info info(cl_event_info name) const;
    /// A `CL_PROFILING_COMMAND_*` time on the device's clock, in nanoseconds.
    std::uint64_t time(cl_profiling_info which) const;

    /// Throws if the command failed.
    bool complete() const;
    /// Hands the command to the device, unless that has been done.
    void flush() const;
    /// Throws if the command failed.
    void wait() const;

    /// `callback` gets the status, on a thread of the driver. It must neither wait nor throw.
    void when(cl_int status, std::function<void(cl_int)> callback) const;

    /// Null if the command's queue is unknown.
    const std::shared_ptr<detail::QueueCore>& queue_core() const { return queue_; }

private:
    detail::Handle<cl_event> handle_;
    std::shared_ptr<detail::QueueCore> queue_;
};

/// An event whose status the host sets.
class UserEvent : public Event {
public:
    explicit UserEvent(const Context& context);

    /// `CL_COMPLETE`, or a negative number for a failure.
    void set_status(cl_int status) const;
};

/// The events that a command waits for.
using WaitList = std::vector<Event>;

}  // namespace frit::cl
