#include "cl/exit.hpp"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "cl/cores.hpp"
#include "cl/keeper.hpp"
#include "support/lock.hpp"

namespace frit::cl {
namespace {

constexpr std::chrono::seconds patience_with_user_events{1};

bool work_since_finish = false;

WaitList& user_events() {
    static auto& all = *new WaitList;
    return all;
}

bool ended(const Event& event) { return has_ended(event.get()); }

void finish_after_host_language() {
    set_host_hooks({});
    finish_before_exit();
}

WaitList last_events() {
    WaitList events = kept_events();
    for (auto& core : detail::live_queues()) {
        if (core->properties & CL_QUEUE_ON_DEVICE) continue;
        try {
            events.push_back(Queue(std::move(core)).marker());
            events.back().flush();
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lost device has no work left
        }
    }
    return events;
}

}  // namespace

void finish_before_exit() {
    const EngineLock lock;
    if (!work_since_finish || in_forked_child()) return;
    const WaitList events = last_events();
    work_since_finish = false;
    const bool gated = !std::all_of(user_events().begin(), user_events().end(), ended);
    const auto deadline = std::chrono::steady_clock::now() + patience_with_user_events;
    blocking([&] {
        for (const Event& event : events) {
            while (!ended(event) && (!gated || std::chrono::steady_clock::now() < deadline)) {
                std::this_thread::sleep_for(std::chrono::microseconds(200));
                throw_if_interrupted();
            }
        }
    });
}

void note_work() {
    // Not sooner, since exit handlers run in reverse order and the driver has its own.
    [[maybe_unused]] static const int registered = std::atexit(finish_after_host_language);
    work_since_finish = true;
}

void note_user_event(const Event& event) {
    const EngineLock lock;
    WaitList& all = user_events();
    if (all.size() == all.capacity()) {
        std::erase_if(all, ended);
        all.reserve(2 * all.size());
    }
    all.push_back(event);
}

}  // namespace frit::cl
