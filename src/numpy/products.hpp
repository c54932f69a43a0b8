#pragma once

#include "primitives/primitives.hpp"

// Sums of products. Results are new arrays in C order, in the operands' common dtype.
namespace frit::array {

NDArray matmul(const NDArray& first, const NDArray& second);
/// Gives `product`, the `matmul` of `first` and `second`, the memory order of their batch axes.
/// NumPy does that, while layers want C order.
NDArray with_batch_order(const NDArray& product, const NDArray& first, const NDArray& second);
NDArray dot(const NDArray& first, const NDArray& second);
NDArray inner(const NDArray& first, const NDArray& second);
/// `name` is for errors.
NDArray tensordot(const NDArray& first, const NDArray& second, const Dims& first_axes,
                  const Dims& second_axes, const char* name = "tensordot");
NDArray kron(const NDArray& first, const NDArray& second);
/// `exponent` is positive.
NDArray matrix_power(const NDArray& matrices, std::int64_t exponent);

}  // namespace frit::array
