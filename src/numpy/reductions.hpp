#pragma once

#include <optional>

#include "array/reduce.hpp"

namespace frit::array {

/// NumPy's arguments of the same names.
struct Over {
    std::optional<Dims> axes;
    bool keepdims = false;
    std::optional<DType> dtype;
};

Axes axes_of(const NDArray& array, const Over& over);
DType average_dtype(const NDArray& array, const Over& over);
/// The square of the absolute value.
NDArray squared_size(const NDArray& array);

/// Its square root. As in PyTorch, the gradient of a norm or a deviation of zero is zero.
NDArray root_of_squares(const NDArray& sums);

NDArray sum(const NDArray& array, const Over& over);
NDArray prod(const NDArray& array, const Over& over);
NDArray max(const NDArray& array, const Over& over);
NDArray min(const NDArray& array, const Over& over);
NDArray any(const NDArray& array, const Over& over);
NDArray all(const NDArray& array, const Over& over);
NDArray mean(const NDArray& array, const Over& over);
NDArray variance(const NDArray& array, const Over& over, double ddof);
/// Over one axis, or over all as if flattened.
NDArray argmax(const NDArray& array, const Over& over);
NDArray argmin(const NDArray& array, const Over& over);

}  // namespace frit::array
