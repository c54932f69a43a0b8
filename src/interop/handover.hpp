#pragma once

#include <functional>
#include <optional>

#include "array/core/ndarray.hpp"

// Moving elements without a copy, between the host and a device that is the host's own processor.
// Hold the engine lock.
namespace frit::array {

/// A buffer that the host has to itself.
struct MappedBlock {
    Engine* engine;
    runtime::Block block;
    cl::Mapping mapping;  ///< last, so that it ends before the pool gets the block
};

/// Whether the cell's memory could be handed over once its value is stored.
bool can_hand_over(const NDArray& array);

/// Stores the cell's value and maps its buffer, which may release the lock. If `still_wanted` then
/// holds and nothing else needs the value, this returns the buffer and marks the value as lost.
std::optional<MappedBlock> hand_over(const NDArray& array,
                                     const std::function<bool()>& still_wanted);

/// Makes a vector of `count` elements from the memory. Neither overload releases the lock.
NDArray take_over(MappedBlock& memory, DType dtype, std::int64_t count);
/// The host must never use the memory again.
NDArray take_over(Engine& engine, const cl::HostMemory& memory, DType dtype, std::int64_t count);

}  // namespace frit::array
