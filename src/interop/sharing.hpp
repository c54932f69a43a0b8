#pragma once

#include "interop/eager.hpp"

// One memory as both a lazy array and a user's buffer. Each sees the writes of the other, in the
// order of the calls, and what is pending keeps the elements that it was made of.
namespace frit::array {

/// Whether a user's buffer is the memory of the array's cell. Hold the engine lock.
bool is_shared(const NDArray& array);

/// `queue` is where the region will be used.
Region share(const NDArray& array, const cl::Queue& queue);

/// The array's work waits for `events`, and for what `queue` holds, unless that is empty.
NDArray share(const Region& region, const cl::Context& context, const cl::Queue& queue,
              const cl::WaitList& events);

}  // namespace frit::array
