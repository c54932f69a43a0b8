#pragma once

#include "array/core/ndarray.hpp"

namespace frit::array {

struct Transform {
    Dims axes;     ///< at least one, and no two the same
    Dims lengths;  ///< of the signal along those, which is cropped or padded with zeros
    bool inverse = false;
    /// The signal is real, so its spectrum is given by the first half of the last of `axes`.
    bool real = false;
    /// The result is divided by this power of the lengths.
    double normalisation = 0;
};

/// NumPy's `fftn`, `ifftn`, `rfftn` and `irfftn`.
NDArray fourier_transform(const NDArray& array, const Transform& how);

}  // namespace frit::array
