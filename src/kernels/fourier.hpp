#pragma once

#include "kernels/launches.hpp"

namespace frit::kernels {

/// False in a build without VkFFT.
bool has_fourier_transforms();

/// A transform along the middle axis of `count` by `length` by `width` elements.
struct Fourier {
    enum class Kind : std::uint8_t {
        complex,    ///< forward and in place, in one buffer
        from_real,  ///< forward; its buffers are the half spectrum and the signal, of width 1
        to_real,    ///< the inverse of that, without a normalisation; it spoils the spectrum
    };

    Kind kind;
    DType dtype;  ///< of the spectrum
    std::int64_t count;
    std::int64_t length;  ///< of the signal
    std::int64_t width = 1;
};

/// VkFFT's kernels for it.
External fourier_transform(const Fourier& how);

}  // namespace frit::kernels
