#pragma once

#include <cstdint>

namespace frit {

struct Stats {
    std::uint64_t kernels_launched = 0;
    std::uint64_t kernels_compiled = 0;  ///< found neither in memory nor on disk
    std::uint64_t bytes_in_use = 0;      ///< device memory that holds values; not the idle pool
    std::uint64_t peak_bytes = 0;
    std::uint64_t host_fallbacks = 0;
};

Stats stats();

/// Zeroes the counters. `peak_bytes` restarts from `bytes_in_use`.
void reset_stats();

}  // namespace frit
