#pragma once

#include <functional>
#include <string>

#include "array/ndarray.hpp"

namespace frit::array {

/// If any of the int64 `indices` is `outside`, the next read or wait calls `raise` with one such.
/// Checks of one `subject` merge on the device, so a loop that never reads holds only one.
/// Returns whether any of these indices is outside.
NDArray check_bounds(const NDArray& indices, const NDArray& outside, const std::string& subject,
                     const std::function<void(std::int64_t)>& raise);

}  // namespace frit::array
