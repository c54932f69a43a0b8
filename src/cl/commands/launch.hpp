#pragma once

#include <span>

#include "frit/cl/kernel.hpp"

namespace frit::cl {

/// `Kernel::launch`, but the kernel keeps no memory alive afterwards. The result may be empty
/// unless an event is asked for.
Event launch_and_forget(const Kernel& kernel, const Queue& queue, const Range& range,
                        std::span<const Argument> arguments, bool with_event);

}  // namespace frit::cl
