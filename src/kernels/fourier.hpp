#pragma once

#include "kernels/launches.hpp"

namespace frit::kernels {

/// False in a build without VkFFT.
bool has_fourier_transforms();

/// VkFFT's forward transform of `count` adjacent lines of `length` complex numbers. It takes one
/// buffer, and works in place.
External fourier_transform(DType dtype, std::int64_t length, std::int64_t count);

}  // namespace frit::kernels
