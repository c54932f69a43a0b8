#pragma once

#include "frit/stats.hpp"

namespace frit {

/// The public counters, and those that only tests read.
struct Counters : Stats {
    std::uint64_t plans_made = 0;
    std::uint64_t programs_built = 0;
    std::uint64_t driver_allocations = 0;
    std::uint64_t bytes_moved = 0;  ///< what launched kernels read and write, by their plans
    /// Counts the downloads and synchronisations, for which the host waits.
    std::uint64_t waits = 0;
};

/// The counters of the whole process. Hold the engine lock.
Counters& counters();

/// What one thread has asked of the devices. Placement uses it to choose between host and device.
struct Tally {
    std::int64_t launches = 0;
    std::int64_t plans = 0;
    std::int64_t waits = 0;
    std::int64_t bytes_copied = 0;  ///< between the host and a device
};

Tally& tally();

}  // namespace frit
