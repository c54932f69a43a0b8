#pragma once

#include "nn/windows.hpp"

// PyTorch's convolution, which correlates. Weights have the axes output channel, input channel of
// a group, and the kernel's. Each of these is a product of weights and views of windows.
namespace frit::nn {

NDArray convolve(const NDArray& input, const NDArray& weights, const Sliding& sliding,
                 std::int64_t groups);

/// `gradient` is that of the output.
NDArray convolution_input_gradient(const NDArray& gradient, const NDArray& weights,
                                   const Dims& input_shape, const Sliding& sliding,
                                   std::int64_t groups);
NDArray convolution_weight_gradient(const NDArray& gradient, const NDArray& input,
                                    const Dims& weight_shape, const Sliding& sliding,
                                    std::int64_t groups);

}  // namespace frit::nn
