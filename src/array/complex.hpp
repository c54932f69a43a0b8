#pragma once

#include <span>

#include "array/core/ndarray.hpp"

// Complex numbers are pairs of real ones, so that their arithmetic fuses like any other.
namespace frit::array {

/// These return the parts of a complex array as new arrays. The parts of a real array are the array
/// itself and zeros.
NDArray real_of(const NDArray& array);
NDArray imaginary_of(const NDArray& array);

/// Joins two parts that broadcast, of which at least one is an array. The result's axes are in the
/// memory order `order`, if that is given.
NDArray complex_of(const Input& real, const Input& imaginary, DType dtype,
                   const Dims* order = nullptr);

/// The views that NumPy calls `real` and `imag`.
NDArray part_view(const NDArray& array, bool imaginary);

/// Applies an operation of the table to operands that have the complex `dtype`; only a condition is
/// a bool. Throws `TypeError` if complex numbers have no such operation.
NDArray apply_to_complex(Op op, std::span<const NDArray> operands, DType dtype);

}  // namespace frit::array
