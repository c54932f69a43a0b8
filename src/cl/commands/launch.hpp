#pragma once

#include <span>

#include "frit/cl/kernel.hpp"

namespace frit::cl {

/// Like `Kernel::launch`, but the kernel keeps no memory alive afterwards. The result may be empty
/// without `with_event`.
Event launch_and_forget(const Kernel& kernel, const Queue& queue, const Range& range,
                        std::span<const Argument> arguments, bool with_event);

}  // namespace frit::cl
