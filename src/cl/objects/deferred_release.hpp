#pragma once

#include "frit/cl/event.hpp"

namespace frit::cl {

/// Holds `owner` until `event` has ended, without waiting. It is let go by a later sweep.
void keep_until(const Event& event, Owner owner);

/// Lets go of what ended commands held. Unless it is `thorough` it may miss some, so that its cost
/// stays constant on average.
void sweep(bool thorough = false);

/// The events that something is kept for.
WaitList kept_events();

/// Stands for `owner`, which outlives it by two seconds, and then until the next `sweep`.
Owner with_grace(Owner owner);

/// Whether the command is complete or has failed.
bool has_ended(cl_event event);

}  // namespace frit::cl
