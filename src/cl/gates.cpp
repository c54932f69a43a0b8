#include "cl/gates.hpp"

#include <algorithm>

#include "cl/cores.hpp"
#include "cl/keeper.hpp"
#include "support/lock.hpp"

namespace frit::cl {
namespace {

std::uint64_t gates_made = 0;

WaitList& gates() {
    static auto& all = *new WaitList;
    return all;
}

}  // namespace

void note_gate(const Event& user_event) {
    const EngineLock lock;
    WaitList& all = gates();
    if (all.size() == all.capacity()) {
        std::erase_if(all, [](const Event& gate) { return has_ended(gate.get()); });
        all.reserve(2 * all.size());
    }
    all.push_back(user_event);
    ++gates_made;
}

bool a_gate_is_closed() {
    WaitList& all = gates();
    while (!all.empty() && has_ended(all.back().get())) all.pop_back();
    return !all.empty();
}

bool GateWatch::may_hold_up(const Queue& queue) {
    if (gates_behind_ != gates_made) {
        if (a_gate_is_closed()) return true;
        marker_ = queue.core().mark_end();
        gates_behind_ = gates_made;
    }
    if (marker_ && has_ended(marker_.get())) marker_ = {};
    return static_cast<bool>(marker_);
}

}  // namespace frit::cl
