#include "cl/commands/command.hpp"

#include "cl/objects/exit.hpp"
#include "cl/objects/user_events.hpp"

namespace frit::cl {
namespace {

bool is_of_same_platform(const Event& event, const detail::QueueCore& queue) {
    const auto& source = event.queue_core();
    auto* context = source ? source->context->raw() : event.info(CL_EVENT_CONTEXT).as<cl_context>();
    return context == queue.context->raw() ||
           Context::adopt(context).devices()[0].platform() == queue.device.platform();
}

}  // namespace

Command::Command(detail::QueueCore& queue, const char* routine, const WaitList& after,
                 const Work& work)
    : queue_(queue), routine_(routine), work_(work) {
    throw_if_forked();
    for (const Event& event : after) {
        if (!event || !is_of_same_platform(event, queue)) {
            throw Error(CL_INVALID_EVENT_WAIT_LIST, routine,
                        "an event to wait for is empty or of another platform");
        }
        const auto& source = event.queue_core();
        if (source && source.get() != &queue) source->flush();
        inherit_user_events(queue, event);
        waits_.push_back(event.get());
    }
    note_work();

    const bool needs_twin = observer() && !(queue.properties & CL_QUEUE_PROFILING_ENABLE);
    // The queue cannot move to its twin if others enqueue on its handle, since they would not
    // follow. Nor can one that is out of order, since the move orders all earlier commands.
    const bool may_move =
        !queue.exposed && !(queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    queue.use_twin(needs_twin && may_move);
    target_ = queue.active();
    if (!observer() || work.name.empty()) return;
    if (needs_twin && !may_move) bridge_to_twin();
    observer_ = observer();
    enqueued_at_ = observer_->now();
}

// The command runs on the twin, between two markers that hold its place in the queue.
void Command::bridge_to_twin() {
    detail::Handle<cl_event> nothing;
    // A marker with an empty list would wait for all earlier commands, even out of order.
    if (waits_.empty()) {
        nothing = detail::Handle<cl_event>(
            create("clCreateUserEvent", driver().clCreateUserEvent, queue_.context->raw()));
        check(driver().clSetUserEventStatus(nothing.get(), CL_COMPLETE), "clSetUserEventStatus");
        waits_.push_back(nothing.get());
    }
    check(attempt(driver().clEnqueueMarkerWithWaitList), routine_);
    bridge_ = detail::Handle<cl_event>(done_);
    waits_ = {bridge_.get()};
    queue_.flush();
    target_ = queue_.timed_twin();
}

Event Command::enqueued() {
    if (!wants_event_) return {};
    Event event(detail::Handle<cl_event>(done_), queue_.shared_from_this());
    if (target_ != queue_.active()) {
        check(driver().clFlush(target_), "clFlush");
        cl_event joined = nullptr;
        check(driver().clEnqueueMarkerWithWaitList(queue_.active(), 1, &done_, &joined), routine_);
        bridge_ = detail::Handle<cl_event>(joined);
    }
    if (observer_) observer_->add_device_work(work_, queue_.device_name, enqueued_at_, event);
    return event;
}

}  // namespace frit::cl
