#pragma once

#include <span>
#include <string>

#include "array/ndarray.hpp"

namespace frit::array {

/// Copies elements that lie without gaps, their axes in `order`. They may change once this returns.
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

/// `array` itself if it is there, else a copy through the host.
NDArray to_engine(const NDArray& array, Engine& engine);

}  // namespace frit::array
