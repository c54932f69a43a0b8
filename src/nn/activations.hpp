#pragma once

#include "array/core/ndarray.hpp"

// PyTorch's functions of the same names.
namespace frit::nn {

using array::NDArray;

/// Throws unless `array` holds real floats.
void require_floats(const char* function, const NDArray& array);

NDArray relu(const NDArray& x);
NDArray leaky_relu(const NDArray& x, double slope);
NDArray hardtanh(const NDArray& x, double least, double most);
NDArray elu(const NDArray& x, double alpha);
NDArray sigmoid(const NDArray& x);
NDArray log_sigmoid(const NDArray& x);
NDArray silu(const NDArray& x);
NDArray gelu(const NDArray& x, bool by_tanh);
NDArray softplus(const NDArray& x, double beta, double threshold);

/// A row of only -infinity gives NaN, or with `allows_empty` zeros.
NDArray softmax(const NDArray& x, std::int64_t axis, bool allows_empty = false);
NDArray log_softmax(const NDArray& x, std::int64_t axis);

}  // namespace frit::nn
