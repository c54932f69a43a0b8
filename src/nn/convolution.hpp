#pragma once

#include <optional>

#include "nn/windows.hpp"

// PyTorch's convolution, which correlates. Weights have the axes output channel, input channel of
// a group, and the kernel's. Each of these is a product of weights and views of windows.
namespace frit::nn {

NDArray convolve(const NDArray& input, const NDArray& weights, const Sliding& sliding,
                 std::int64_t groups);

/// PyTorch's `conv_transpose`: the input gradient of a convolution, as a layer. `extra` is its
/// `output_padding`.
NDArray convolve_transposed(const NDArray& input, const NDArray& weights, const Sliding& sliding,
                            const Dims& extra, std::int64_t groups);

/// Adds a number to each channel.
NDArray with_bias(const NDArray& images, const std::optional<NDArray>& bias);

}  // namespace frit::nn
