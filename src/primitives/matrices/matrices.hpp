#pragma once

#include <vector>

#include "array/core/ndarray.hpp"

// Factorisations of stacks of small matrices, which are the last two axes. The elements are real or
// complex, of single or double precision, and no stack is empty. The device must have float64.
//
// Each function gives its results, and after them a mask of the stack's *doubtful* matrices. Those
// are singular or nearly so, or have extreme elements, and their results may be anything.
namespace frit::array {

/// The most rows or columns that such a matrix may have, since one work-item holds all of it.
inline constexpr int largest_small_matrix = 8;

/// Both stacks have the same dtype and the same leading axes.
std::vector<NDArray> solve_each(const NDArray& matrices, const NDArray& sides);
std::vector<NDArray> invert_each(const NDArray& matrices);
/// The determinants, or their signs and the logarithms of their absolute values.
std::vector<NDArray> determinant_of_each(const NDArray& matrices, bool as_logarithm);

/// The lower factor. Only the lower triangle is read.
std::vector<NDArray> cholesky_of_each(const NDArray& matrices);
/// Q and R, with LAPACK's signs. Q is square if `is_complete`, and costs nothing if it is dropped.
std::vector<NDArray> qr_of_each(const NDArray& matrices, bool is_complete);

/// The rising eigenvalues, and the eigenvectors as columns, which cost nothing if they are dropped.
/// Only the lower triangle is read.
std::vector<NDArray> eigh_of_each(const NDArray& matrices);
/// U, the falling singular values, and Vᴴ, for matrices with no more columns than rows. Where a
/// singular value is negligible, its column of U is not orthogonal to the others, and may be zero.
std::vector<NDArray> svd_of_each(const NDArray& matrices);

/// The conjugate transpose of each matrix, which for real ones is a view.
NDArray adjoint(const NDArray& matrices);

}  // namespace frit::array
