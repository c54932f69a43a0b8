#pragma once

#include <chrono>
#include <cstdint>

#include "cl/handle.hpp"

namespace frit::cl {

class Event
    : public Handle<cl_event, &cl_icd_dispatch::clRetainEvent, &cl_icd_dispatch::clReleaseEvent> {
public:
    using Handle::Handle;

    /// Throws if the command failed.
    bool complete() const;

    /// Polls for `spin`, then sleeps until the command ends. Other threads run meanwhile, and
    /// Ctrl-C interrupts. The command's queue must have been flushed.
    void wait(std::chrono::microseconds spin = {}) const;

    /// A `CL_PROFILING_COMMAND_*` time on the device's clock, in nanoseconds.
    std::uint64_t time(cl_profiling_info which) const;
};

}  // namespace frit::cl
