#pragma once

#include "frit/cl/commands.hpp"

namespace frit::cl {

/// Calls `copy` and waits. A small read from a GPU goes through pinned memory, which halves its
/// time and still lets Ctrl-C interrupt.
Event copy_and_wait(const Queue& queue, const Place& target, const Place& source,
                    const Sizes& region, const WaitList& after);

}  // namespace frit::cl
