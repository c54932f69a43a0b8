#pragma once

#include "array/core/ndarray.hpp"

namespace frit::array {

/// Reduces `axes` by "add", "multiply", "maximum" or "minimum", in the array's own dtype. The
/// result has the other axes. Only a sum may be of complex numbers, or over an axis without
/// elements.
NDArray reduce_over(Op op, const NDArray& array, Axes axes);

inline NDArray reduce_all(Op op, const NDArray& array) {
    return reduce_over(op, array, graph::all_axes(array.rank()));
}

/// The result of a reduction over `axes`, as `keepdims` gives it.
NDArray with_unit_axes(const NDArray& reduced, Axes axes, int rank);

}  // namespace frit::array
