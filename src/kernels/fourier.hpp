#pragma once

#include "kernels/launches.hpp"

namespace frit::kernels {

/// False in a build without VkFFT.
bool has_fourier_transforms();

/// VkFFT's forward transform along an axis of complex numbers in C order. It takes one buffer, and
/// works in place.
External fourier_transform(const graph::Spec& array, int axis);

}  // namespace frit::kernels
