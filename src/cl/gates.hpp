#pragma once

#include "frit/cl/event.hpp"

// A gate is a user event, which holds up commands for as long as its owner likes.
namespace frit::cl {

void note_gate(const Event& user_event);

/// Hold the engine lock for these two.
bool a_gate_is_closed();
bool a_gate_has_existed();

}  // namespace frit::cl
