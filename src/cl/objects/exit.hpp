#pragma once

#include "frit/cl/event.hpp"

namespace frit::cl {

/// Waits for all queues, including released ones; see `Quirk::crashes_at_exit`. While a user event
/// is unset the work may never end, so then it gives up after a second. It runs by itself at exit,
/// and a host language also calls it before shutting down.
void finish_before_exit();

/// Waits likewise for the queues of one device, but keeps all locks, so Ctrl-C ends the wait
/// without raising. Then it releases what was kept for that work. Returns false if the device does
/// not answer.
bool finish_without_unlocking(const Device& device);

/// Waits for `event` with all locks kept and never throws, which suits a destructor. It does not
/// wait if one of `user_events` is unset, since only the waiting program could set it.
void wait_without_unlocking(const Event& event, const WaitList& user_events) noexcept;

/// Call this for each command, so that exit waits for it. Hold the engine lock.
void note_work();

}  // namespace frit::cl
