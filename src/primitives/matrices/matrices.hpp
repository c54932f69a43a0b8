#pragma once

#include <vector>

#include "array/core/ndarray.hpp"

// Factorisations of stacks of small matrices. They take and give what those of `linalg/linalg.hpp`
// do, and have no gradients.
namespace frit::array {

/// The most rows or columns that such a matrix may have, since one work-item holds all of it.
inline constexpr int largest_small_matrix = 8;
bool are_small(const NDArray& matrices);

std::vector<NDArray> solve_small(const NDArray& matrices, const NDArray& sides);
std::vector<NDArray> invert_small(const NDArray& matrices);
std::vector<NDArray> determinant_of_small(const NDArray& matrices, bool as_logarithm);
std::vector<NDArray> cholesky_of_small(const NDArray& matrices);
std::vector<NDArray> qr_of_small(const NDArray& matrices, bool is_complete);
std::vector<NDArray> eigh_of_small(const NDArray& matrices);
/// U, the falling singular values, and Vᴴ, for matrices with no more columns than rows. Where a
/// singular value is negligible, its column of U is not orthogonal to the others, and may be zero.
std::vector<NDArray> svd_of_small(const NDArray& matrices);

/// The conjugate transpose of each matrix, which for real ones is a view.
NDArray adjoint(const NDArray& matrices);

}  // namespace frit::array
