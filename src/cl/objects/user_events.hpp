#pragma once

#include "frit/cl/event.hpp"

// Tracks the user events that are still unset. Such an event holds up commands until its owner sets
// it, so a wait for those commands may never end.
namespace frit::cl {

void note_user_event(const Event& user_event);

/// Call this for each event that a command of `queue` waits for. Hold the engine lock for this
/// function and those below.
void inherit_user_events(detail::QueueCore& queue, const Event& awaited);
/// The unset user events that may hold up the latest command of `queue`.
WaitList user_events_before(detail::QueueCore& queue);

bool a_user_event_is_unset();
bool a_user_event_has_existed();

}  // namespace frit::cl
