#pragma once

#include "frit/cl/event.hpp"

namespace frit::cl {

/// Keeps `owner` alive until `event` has ended, without waiting. A later `sweep` releases it.
void keep_until(const Event& event, Owner owner);

/// Releases what was kept for commands that have ended. Unless it is `thorough` it may miss some,
/// so that its cost stays constant on average.
void sweep(bool thorough = false);

/// The events that something is kept for.
WaitList kept_events();

/// Wraps `owner`, so that it is released by the first `sweep` that comes two seconds or more after
/// the wrapper's end.
Owner with_grace(Owner owner);

/// Whether the command is complete or has failed.
bool has_ended(cl_event event);

}  // namespace frit::cl
