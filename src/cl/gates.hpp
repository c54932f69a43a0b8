#pragma once

#include <cstdint>

#include "frit/cl/commands.hpp"

// A gate is a user event, which holds up commands for as long as its owner likes.
namespace frit::cl {

void note_gate(const Event& user_event);

/// Hold the engine lock for these two.
bool a_gate_is_closed();

class GateWatch {
public:
    /// False only if no gate holds up `queue`, nor any command that a gate has held up.
    bool may_hold_up(const Queue& queue);

private:
    std::uint64_t gates_behind_ = 0;  ///< so many are before `marker_`
    Event marker_;                    ///< until it has ended
};

}  // namespace frit::cl
