#include "cl/objects/deferred_release.hpp"

#include <algorithm>
#include <chrono>
#include <deque>

#include "cl/driver/api.hpp"
#include "support/lock.hpp"

namespace frit::cl {
namespace {

struct Kept {
    Event event;
    Owner owner;
};

constexpr std::size_t few = 16;

std::size_t left_by_thorough_sweep = 0;

// This is never destroyed, since what it holds at the end of the process may still be in use.
std::deque<Kept>& kept() {
    static auto& all = *new std::deque<Kept>;
    return all;
}

using Clock = std::chrono::steady_clock;

std::deque<std::pair<Clock::time_point, Owner>>& lingering() {
    static auto& all = *new std::deque<std::pair<Clock::time_point, Owner>>;
    return all;
}

void release_lingering() {
    auto& all = lingering();
    while (!all.empty() && all.front().first < Clock::now() && !in_forked_child()) all.pop_front();
}

}  // namespace

bool has_ended(cl_event event) {
    cl_int status = CL_COMPLETE;
    driver_of(event).clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                    &status, nullptr);
    return status <= CL_COMPLETE;
}

void keep_until(const Event& event, Owner owner) {
    if (!owner) return;
    const EngineLock lock;
    sweep();
    kept().push_back({event, std::move(owner)});
    event.flush();
}

Owner with_grace(Owner owner) {
    const void* held = owner.get();
    return {held, [owner = std::move(owner)](const void*) mutable {
                const EngineLock lock;
                release_lingering();
                lingering().emplace_back(Clock::now() + std::chrono::seconds(2), std::move(owner));
            }};
}

void sweep(bool thorough) {
    const EngineLock lock;
    release_lingering();
    std::deque<Kept>& all = kept();
    if (all.empty() || in_forked_child()) return;
    // Destroying an owner can call `keep_until`, so the owners are destroyed last.
    std::vector<Kept> ended;
    for (; !all.empty() && has_ended(all.front().event.get()); all.pop_front()) {
        ended.push_back(std::move(all.front()));
    }
    left_by_thorough_sweep = std::min(left_by_thorough_sweep, all.size());
    if (!thorough && all.size() > few && all.size() < 2 * left_by_thorough_sweep) return;
    for (Kept& each : all) {
        if (has_ended(each.event.get())) ended.push_back(std::exchange(each, {}));
    }
    std::erase_if(all, [](const Kept& each) { return !each.event; });
    left_by_thorough_sweep = all.size();
}

WaitList kept_events() {
    const EngineLock lock;
    WaitList events;
    for (const Kept& each : kept()) events.push_back(each.event);
    return events;
}

}  // namespace frit::cl
