#pragma once

#include "frit/cl/event.hpp"

namespace frit::cl {

/// A driver may crash if the process ends while its threads are at work. This waits for all queues,
/// the dropped ones too. While a user event is unset the work may never end, so then it gives up
/// after a moment. It runs by itself at exit; a host language calls it before its own end.
void finish_before_exit();

/// The same for the queues of one device, and with all locks kept, so Ctrl-C only cuts it short.
/// Then it frees what was kept for that work. False if the device does not answer.
bool finish_without_unlocking(const Device& device);

/// For a destructor, which may run at any point: waits with all locks kept, and never throws. It
/// does not wait if one of `user_events` is unset, since only the waiting program could set it.
void wait_without_unlocking(const Event& event, const WaitList& user_events) noexcept;

/// Call for each command. Hold the engine lock.
void note_work();

}  // namespace frit::cl
