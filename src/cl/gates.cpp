#include "cl/gates.hpp"

#include <algorithm>

#include "cl/keeper.hpp"
#include "support/lock.hpp"

namespace frit::cl {
namespace {

bool any_gate = false;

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
    any_gate = true;
}

bool a_gate_is_closed() {
    WaitList& all = gates();
    while (!all.empty() && has_ended(all.back().get())) all.pop_back();
    return !all.empty();
}

bool a_gate_has_existed() { return any_gate; }

}  // namespace frit::cl
