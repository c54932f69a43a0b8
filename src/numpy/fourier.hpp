#pragma once

#include <optional>

#include "array/core/ndarray.hpp"

namespace frit::array {

struct Transform {
    int axis;
    std::optional<std::int64_t> length;  ///< of the signal, which is cropped or padded with zeros
    bool inverse = false;
    /// The signal is real, so its spectrum is given by the first half.
    bool real = false;
    /// The result is divided by this power of the length.
    double normalisation = 0;
};

/// NumPy's `fft`, `ifft`, `rfft` and `irfft`.
NDArray fourier_transform(const NDArray& array, const Transform& how);

}  // namespace frit::array
