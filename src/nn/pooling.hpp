#pragma once

#include "nn/windows.hpp"

// PyTorch's pooling, of floats.
namespace frit::nn {

/// A window's gradient goes to the first of its largest elements.
NDArray max_pool(const NDArray& input, const Dims& kernel, const Sliding& sliding);

/// With `counts_padding`, the padding counts among the elements that a window's sum is divided by.
NDArray average_pool(const NDArray& input, const Dims& kernel, const Sliding& sliding,
                     bool counts_padding);

/// Pools to an output with these spatial extents.
NDArray adaptive_pool(const NDArray& input, const Dims& extents, bool by_maximum);

}  // namespace frit::nn
