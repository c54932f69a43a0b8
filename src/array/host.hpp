#pragma once

#include <span>
#include <string>

#include "array/core/ndarray.hpp"

namespace frit::array {

/// Uploads contiguous elements whose axes are in the memory order `order`. The caller may change
/// them once this returns.
NDArray from_host(Engine& engine, const void* source, DType dtype, const Dims& shape,
                  const Dims& order);

/// Computes what the array needs, waits, and copies it out in C order.
void to_host(const NDArray& array, void* target);

/// Starts computing these arrays, in one plan.
void compute(std::span<const NDArray> arrays);

/// What `compute` would launch.
std::string explain(std::span<const NDArray> arrays, bool with_source);

/// Waits for all that was started, on every device in use.
void synchronize();

/// Computes every live array that is not a cheap recipe, and waits.
void flush();

/// Returns `array` itself if it is on that engine, or else a copy that goes through the host.
NDArray to_engine(const NDArray& array, Engine& engine);

}  // namespace frit::array
