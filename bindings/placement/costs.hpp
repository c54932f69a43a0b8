#pragma once

#include "placement/routine.hpp"

// Estimates of what a call takes on each side, in nanoseconds. They are fixed numbers and no
// measurements, so that work runs on the same side in every run.
namespace frit::python {

/// What a kind of device takes.
struct Prices {
    double recording;  ///< of one operation
    double launch;
    double plan;  ///< for a structure or a shape that is new
    double wait;
    double byte;   ///< that is copied across
    double share;  ///< of NumPy's time for the elements
    bool is_host;  ///< it is the host's own processor, and takes over an array's memory

    double copy_of(std::int64_t bytes) const { return byte * static_cast<double>(bytes); }
};

inline constexpr Prices gpu_prices{1'500, 4'000, 60'000, 25'000, 0.08, 0.01, false};
inline constexpr Prices cpu_prices{4'000, 6'000, 60'000, 80'000, 0.08, 0.5, true};

/// A shorter line of elements leaves most lanes of a CPU's vectors idle.
inline constexpr std::int64_t shortest_full_line = 8;

const Prices& prices_of(array::Engine& engine);

/// How much work a call has.
struct Extent {
    std::int64_t elements = 0;
    int item_size = 0;  ///< the largest of its operands'; 0 if it has none
};

/// Whether NumPy is done before any device could gain.
bool is_small(const Routine& routine, const Call& call, const Extent& extent);

struct Quote {
    Quote(const Routine& routine, const Call& call, const Extent& extent);

    /// How much sooner the device is done, with the launches and the waits that are likely.
    double gain(const Prices& prices) const;
    /// The same without those.
    double gain_on_elements(const Prices& prices) const;

    std::int64_t elements;
    Flow flow;
    bool is_small;
    bool waits = false;                ///< for a number that the host needs
    bool has_short_lines = false;      ///< which leave most lanes of a CPU's vectors idle
    bool has_narrow_elements = false;  ///< which fill only a part of each lane
    double on_host = 0;
};

/// Whether NumPy's own routine is quicker than a kernel on the same processor.
bool numpy_wins_on_cpu(const Routine& routine, const Call& call, array::Engine& engine);

}  // namespace frit::python
