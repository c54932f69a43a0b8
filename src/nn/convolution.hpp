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

/// The gradients of `convolve`, for an input or for weights of that shape.
NDArray input_gradient(const NDArray& gradient, const NDArray& weights, const Dims& input_shape,
                       const Sliding& sliding, std::int64_t groups);
NDArray kernel_gradient(const NDArray& gradient, const NDArray& input, const Dims& shape,
                        const Sliding& sliding, std::int64_t groups);
/// The `extra` positions of a transposed convolution may fit further windows, which have no input.
/// This leaves those out.
NDArray cropped_like(const NDArray& outputs, NDArray by_window);

/// Adds a number to each channel.
NDArray with_bias(const NDArray& images, const std::optional<NDArray>& bias);

}  // namespace frit::nn
