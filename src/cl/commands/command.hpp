#pragma once

#include <vector>

#include "cl/driver/error.hpp"
#include "cl/objects/cores.hpp"
#include "cl/objects/observer.hpp"
#include "support/lock.hpp"

namespace frit::cl {

/// One command on its way into a queue. It holds the engine lock, turns the wait list into
/// handles, and shows the command to a running profile.
class Command {
public:
    /// Work without a name, such as a marker, is not timed.
    Command(detail::QueueCore& queue, const char* routine, const WaitList& after,
            const Work& work = {});

    const cl_icd_dispatch& driver() const { return driver_of(target_); }

    /// `entry` is a `clEnqueue...` function, and `arguments` are those between its queue and its
    /// wait list.
    template <class Entry, class... Arguments>
    Event enqueue(Entry entry, Arguments... arguments) {
        check(attempt(entry, arguments...), routine_);
        return enqueued();
    }

    /// Makes the driver's call and returns its status, without needing the lock. Call `enqueued`
    /// after a success.
    template <class Entry, class... Arguments>
    cl_int attempt(Entry entry, Arguments... arguments) {
        return with_relief(queue_.device, [&] {
            return entry(target_, arguments..., static_cast<cl_uint>(waits_.size()),
                         waits_.empty() ? nullptr : waits_.data(), wants_event_ ? &done_ : nullptr);
        });
    }
    Event enqueued();

    /// Skips the event, which takes drivers time to make. The result of `enqueue` may then be
    /// empty.
    void forgo_event() { wants_event_ = observer_ != nullptr; }

private:
    void bridge_to_twin();

    EngineLock lock_;
    detail::QueueCore& queue_;
    const char* routine_;
    Work work_;
    std::shared_ptr<Observer> observer_;
    double enqueued_at_ = 0;
    cl_command_queue target_ = nullptr;
    std::vector<cl_event> waits_;
    detail::Handle<cl_event> bridge_;
    cl_event done_ = nullptr;
    bool wants_event_ = true;
};

}  // namespace frit::cl
