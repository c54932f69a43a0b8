#pragma once

#include <functional>

namespace frit {

/// Like `blocking`, for work that cannot check for Ctrl-C itself. After an interrupt the work
/// continues on its own thread, so it must own everything that it uses.
void interruptibly(std::function<void()> work);

/// Whether any such work is still running.
bool has_background_work();

}  // namespace frit
