#pragma once

#include "nn/windows.hpp"

// PyTorch's pooling, of floats. `gradient` is that of the output.
namespace frit::nn {

NDArray max_pool(const NDArray& input, const Dims& kernel, const Sliding& sliding);
/// A window's gradient goes to the first of its largest elements.
NDArray max_pool_gradient(const NDArray& gradient, const NDArray& input, const Dims& kernel,
                          const Sliding& sliding);

/// With `counts_padding` the padding is among the elements that a window is divided by.
NDArray average_pool(const NDArray& input, const Dims& kernel, const Sliding& sliding,
                     bool counts_padding);
NDArray average_pool_gradient(const NDArray& gradient, const Dims& input_shape, const Dims& kernel,
                              const Sliding& sliding, bool counts_padding);

}  // namespace frit::nn
