#pragma once

#include "frit/cl/event.hpp"

// A user event holds up commands until its owner sets it, so a wait behind one may never end.
namespace frit::cl {

void note_user_event(const Event& user_event);

/// Call it for each event that a command of `queue` waits for. Hold the engine lock for this and
/// the rest.
void inherit_user_events(detail::QueueCore& queue, const Event& awaited);
/// The unset ones that may hold up the latest command of `queue`.
WaitList user_events_before(detail::QueueCore& queue);

bool a_user_event_is_unset();
bool a_user_event_has_existed();

}  // namespace frit::cl
