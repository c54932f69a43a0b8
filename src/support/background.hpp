#pragma once

#include <functional>

namespace frit {

/// As `blocking`, for work that cannot look for Ctrl-C itself. After an interrupt the work goes on
/// unseen, so it must own all that it uses.
void interruptibly(std::function<void()> work);

/// Whether any such work is still running.
bool has_background_work();

}  // namespace frit
