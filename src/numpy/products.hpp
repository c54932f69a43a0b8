#pragma once

#include "array/ndarray.hpp"

// Sums of products. Results are new arrays in C order, in the operands' common dtype.
namespace frit::array {

enum class Padding : std::uint8_t {
    none,
    /// Each -0 of the second factor is left out of the sums, which differs from a zero beside an
    /// infinity or a NaN. It is for real floats, and has no gradient.
    negative_zeros,
};

/// `(first * second).sum(axes)`, of arrays of one rank that broadcast. Nothing is unfolded, so a
/// factor may be a view of windows.
NDArray contract(const NDArray& first, const NDArray& second, Axes axes,
                 Padding padding = Padding::none);

NDArray matmul(const NDArray& first, const NDArray& second);
/// Their `matmul`, with its batch axes lying as theirs do. That is NumPy's order, where layers want
/// C's.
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
