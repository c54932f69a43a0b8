#include "cl/objects/exit.hpp"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "cl/objects/cores.hpp"
#include "cl/objects/deferred_release.hpp"
#include "cl/objects/user_events.hpp"
#include "support/background.hpp"
#include "support/lock.hpp"

namespace frit::cl {
namespace {

constexpr std::chrono::seconds patience_with_user_events{1};
constexpr std::chrono::microseconds polling_period{200};

bool work_since_finish = false;

bool ended(const Event& event) { return has_ended(event.get()); }

void finish_after_host_language() {
    set_host_hooks({});
    finish_before_exit();
}

/// The commands that are in the queues now, of one device or of all.
class Backlog {
public:
    explicit Backlog(const Device* device) : events_(kept_events()) {
        for (const auto& core : detail::live_queues()) {
            if (core->properties & CL_QUEUE_ON_DEVICE || (device && core->device != *device))
                continue;
            try {
                events_.push_back(core->mark_end());
            } catch (const Error&) {
                is_whole_ = false;  // a lost device has no work left
            }
        }
    }

    bool is_whole() const { return is_whole_; }

    /// Whether some commands are still worth waiting for. If so, it first sleeps briefly.
    bool goes_on() {
        std::erase_if(events_, ended);
        if (events_.empty() || (may_be_held_up_ && std::chrono::steady_clock::now() > deadline_))
            return false;
        std::this_thread::sleep_for(polling_period);
        return true;
    }

private:
    WaitList events_;
    bool is_whole_ = true;
    bool may_be_held_up_ = a_user_event_is_unset();
    std::chrono::steady_clock::time_point deadline_ =
        std::chrono::steady_clock::now() + patience_with_user_events;
};

}  // namespace

void finish_before_exit() {
    const EngineLock lock;
    if (in_forked_child() || !(work_since_finish || has_background_work())) return;
    Backlog backlog(nullptr);
    work_since_finish = false;
    blocking([&] {
        while (backlog.goes_on()) throw_if_interrupted();
        while (has_background_work()) std::this_thread::sleep_for(polling_period);
    });
}

bool finish_without_unlocking(const Device& device) {
    const EngineLock lock;
    Backlog backlog(&device);
    while (backlog.goes_on() && !interrupt_is_pending()) {
    }
    sweep(true);
    return backlog.is_whole();
}

void wait_without_unlocking(const Event& event, const WaitList& user_events) noexcept {
    if (in_forked_child() || !std::ranges::all_of(user_events, ended)) return;
    const auto patient_from = std::chrono::steady_clock::now() + polling_period;
    while (!ended(event) && !interrupt_is_pending()) {
        if (std::chrono::steady_clock::now() < patient_from) {
            std::this_thread::yield();
        } else {
            std::this_thread::sleep_for(polling_period);
        }
    }
}

void note_work() {
    // Exit handlers run in reverse order, so this one is registered only after the driver's own.
    [[maybe_unused]] static const int registered = std::atexit(finish_after_host_language);
    work_since_finish = true;
}

}  // namespace frit::cl
