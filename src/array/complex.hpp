#pragma once

#include <span>

#include "array/ndarray.hpp"

// Complex numbers are pairs of real ones, so that their arithmetic fuses like any other.
namespace frit::array {

/// New arrays. Of a real array they are itself, and zeros.
NDArray real_of(const NDArray& array);
NDArray imaginary_of(const NDArray& array);

/// From parts that broadcast; at least one is an array. Its axes lie in `order`, if there is one.
NDArray complex_of(const Input& real, const Input& imaginary, DType dtype,
                   const Dims* order = nullptr);

/// The views that NumPy calls `real` and `imag`.
NDArray part_view(const NDArray& array, bool imaginary);

/// An operation of the table on operands that have the complex `dtype`, but for a condition.
/// Throws `TypeError` if complex numbers have no such operation.
NDArray apply_to_complex(Op op, std::span<const NDArray> operands, DType dtype);

}  // namespace frit::array
