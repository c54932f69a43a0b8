#pragma once

#include <atomic>

namespace frit::array {

/// Whether an error in data is thrown by its operation, which then waits, and not by the next read.
/// It is for a process whose next read may be by someone who does not pass the error on.
inline std::atomic<bool> checks_at_once = false;

}  // namespace frit::array
