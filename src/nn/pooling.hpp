#pragma once

#include "nn/windows.hpp"

// PyTorch's pooling, of floats.
namespace frit::nn {

/// A window's gradient goes to the first of its largest elements.
NDArray max_pool(const NDArray& input, const Dims& kernel, const Sliding& sliding);

struct Maxima {
    NDArray values;
    NDArray taps;  ///< the int32 position of each in its window, in C order
};
/// `max_pool` without the tape, and its gradient.
Maxima find_maxima(const NDArray& input, const Dims& kernel, const Sliding& sliding);
NDArray max_pool_gradient(const NDArray& gradient, const Windows& windows, const NDArray& winners);

/// With `counts_padding`, the padding counts among the elements that a window's sum is divided by.
NDArray average_pool(const NDArray& input, const Dims& kernel, const Sliding& sliding,
                     bool counts_padding);

NDArray average_pool_gradient(const NDArray& gradient, const Dims& input_shape, const Dims& kernel,
                              const Sliding& sliding, bool counts_padding);

/// Pools to an output with these spatial extents.
NDArray adaptive_pool(const NDArray& input, const Dims& extents, bool by_maximum);

}  // namespace frit::nn
