#include "cl/objects/user_events.hpp"

#include <algorithm>

#include "cl/objects/cores.hpp"
#include "cl/objects/deferred_release.hpp"
#include "support/lock.hpp"

namespace frit::cl {
namespace {

bool any_user_event = false;

WaitList& user_events() {
    static auto& all = *new WaitList;
    return all;
}

void add_unset(WaitList& all, const Event& user_event) {
    if (all.size() == all.capacity()) {
        std::erase_if(all, [](const Event& each) { return has_ended(each.get()); });
        all.reserve(2 * all.size());
    }
    all.push_back(user_event);
}

}  // namespace

void note_user_event(const Event& user_event) {
    const EngineLock lock;
    add_unset(user_events(), user_event);
    any_user_event = true;
}

void inherit_user_events(detail::QueueCore& queue, const Event& awaited) {
    const auto& source = awaited.queue_core();
    if (!any_user_event || source.get() == &queue) return;
    const auto add = [&](const Event& user_event) {
        if (std::ranges::find(queue.user_events, user_event) == queue.user_events.end())
            add_unset(queue.user_events, user_event);
    };
    if (source) {
        std::ranges::for_each(user_events_before(*source), add);
    } else if (awaited.info(CL_EVENT_COMMAND_TYPE).as<cl_command_type>() == CL_COMMAND_USER) {
        add(awaited);
    }
}

WaitList user_events_before(detail::QueueCore& queue) {
    std::erase_if(queue.user_events, [](const Event& each) { return has_ended(each.get()); });
    return queue.user_events;
}

bool a_user_event_is_unset() {
    WaitList& all = user_events();
    while (!all.empty() && has_ended(all.back().get())) all.pop_back();
    return !all.empty();
}

bool a_user_event_has_existed() { return any_user_event; }

}  // namespace frit::cl
