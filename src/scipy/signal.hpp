#pragma once

#include <string_view>

#include "array/core/ndarray.hpp"

// Convolutions of `scipy.signal`, and the cosine transforms of `scipy.fft`.
namespace frit::array {

/// The least length from `target` on that has no prime factor above `largest_prime`.
std::int64_t next_fast_length(std::int64_t target, int largest_prime);

/// These convolve arrays of one rank that are not empty. `mode` is "full", "same" or "valid". For
/// "valid", the first is at least as large as the second along each axis that is convolved.
NDArray convolve_directly(const NDArray& first, const NDArray& second, std::string_view mode);
/// The other axes broadcast. The result is of floats or complex numbers.
NDArray convolve_by_fft(const NDArray& first, const NDArray& second, std::string_view mode,
                        const Dims& axes);

/// The cosine or sine transform of the type 2 or 3 along an axis that is not empty. The result is
/// divided by the power `normalisation` of twice the length.
struct CosineTransform {
    int type;
    bool is_sine;
    double normalisation;
    bool is_orthogonal;
};
NDArray cosine_transform(const NDArray& array, int axis, const CosineTransform& how);

}  // namespace frit::array
