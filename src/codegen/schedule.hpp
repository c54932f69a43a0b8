#pragma once

#include <cstdint>
#include <vector>

#include "codegen/kernel.hpp"

namespace frit::codegen {

/// The CPU style reduces this many columns at a time. Their sums then stay in the L1 cache, and
/// each line's share of them is still long enough for the prefetcher.
inline constexpr int column_tile = 2048;

/// A kernel, and the numbers that make it do one piece of work.
struct ScheduledKernel {
    Kernel kernel;
    std::size_t global_size = 1;
    Dims extents;
    std::vector<Dims> strides;  ///< by access
    std::vector<std::int64_t> part_strides;
    std::int64_t rows = 1;
    std::int64_t parts = 1;
    std::int64_t span = 1;
    std::int64_t share = 1;
    std::int64_t tile_rows = 0;
    std::int64_t tile_columns = 0;

    /// The value of any parameter but a buffer, a scalar or an offset.
    std::int64_t number(const Parameter& parameter) const;
};

Schedule schedule_of(const Dims& domain, Axes reduced);

/// Into how many parts a reduction must split each row to keep the device busy.
std::int64_t parts_for(const Dims& domain, Axes reduced, const Target& target);

/// An upper bound on the 8-byte arguments of a kernel.
int argument_words(int rank, int accesses, int scalars);

ScheduledKernel schedule(const Work& work, const Target& target);

/// Finds the axes and accesses of a product, but not how it is tiled.
ScheduledKernel lay_out_product(const Work& work, const Target& target);

}  // namespace frit::codegen
