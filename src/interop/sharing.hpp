#pragma once

#include "interop/eager.hpp"

// Shares one memory between a lazy array and a user's buffer. Each sees the other's writes, in the
// order of the calls. Pending values keep seeing the elements that they were recorded with.
namespace frit::array {

/// Whether a user's buffer is the memory of the array's cell. Hold the engine lock.
bool is_shared(const NDArray& array);

/// `queue` is where the region will be used.
Region share(const NDArray& array, const cl::Queue& queue);

/// The array's work waits for `events`, and for the commands in `queue` if a queue is given.
NDArray share(const Region& region, const cl::Context& context, const cl::Queue& queue,
              const cl::WaitList& events);

}  // namespace frit::array
