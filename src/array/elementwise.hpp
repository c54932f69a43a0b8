#pragma once

#include <initializer_list>
#include <span>

#include "array/core/ndarray.hpp"

namespace frit::array {

/// An operation of the table with NumPy's promotion and broadcasting.
NDArray apply(Op op, std::span<const Input> inputs);
inline NDArray apply(Op op, std::initializer_list<Input> inputs) {
    return apply(op, std::span(inputs.begin(), inputs.end()));
}

/// As `apply`, with the result written to `out`.
void apply_into(Op op, std::span<const Input> inputs, const NDArray& out);

/// Throws if a power that is computed in a signed integer `dtype` has a negative exponent.
void refuse_negative_exponents(const Input& exponent, DType dtype);

/// Returns a new array. Its axes are in the memory order `order`, or by default in that of `array`.
NDArray copy_as(const NDArray& array, DType dtype, const Dims* order = nullptr);

/// A number becomes an array without axes.
NDArray as_array(Engine& engine, const Input& input, DType dtype);

/// `array` itself if it has that dtype, else a copy.
NDArray as_dtype(const NDArray& array, DType dtype);

}  // namespace frit::array
