#pragma once

#include <optional>
#include <string_view>

#include "array/core/ndarray.hpp"

namespace frit::array {

NDArray difference(const NDArray& array, std::int64_t times, int axis);

/// Differentiates along one axis. `spacing` is one number, or the coordinates.
NDArray gradient(const NDArray& array, const NDArray& spacing, int axis, int edge_order);

/// `left` and `right` are the results for an `x` outside the points.
NDArray interpolate(const NDArray& x, const NDArray& points, const NDArray& values,
                    const std::optional<NDArray>& left, const std::optional<NDArray>& right);

/// `mode` is "full", "same" or "valid".
NDArray convolve(const NDArray& first, const NDArray& second, std::string_view mode);

NDArray is_close(const Input& a, const Input& b, const Input& relative,
                 const Input& absolute_tolerance, bool equal_nan);

NDArray round(const NDArray& array, std::int64_t decimals);

}  // namespace frit::array
