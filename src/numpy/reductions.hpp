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

/// The square root of sums of squares. As in PyTorch, its gradient at zero is zero.
NDArray root_of_squares(const NDArray& sums);

NDArray sum(const NDArray& array, const Over& over);
NDArray prod(const NDArray& array, const Over& over);
NDArray max(const NDArray& array, const Over& over);
NDArray min(const NDArray& array, const Over& over);
NDArray any(const NDArray& array, const Over& over);
NDArray all(const NDArray& array, const Over& over);
NDArray mean(const NDArray& array, const Over& over);
NDArray variance(const NDArray& array, const Over& over, double ddof);
/// These work over one axis, or over all axes as if the array were flattened.
NDArray argmax(const NDArray& array, const Over& over);
NDArray argmin(const NDArray& array, const Over& over);

}  // namespace frit::array
