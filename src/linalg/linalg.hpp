#pragma once

#include <functional>
#include <vector>

#include "array/core/ndarray.hpp"

// Factorisations of stacks of matrices of any size, which are the last two axes. The elements are
// real or complex, of single or double precision, and no stack is empty. Like NumPy, these
// functions compute in double precision, so the device must have float64.
//
// Each gives its results, and after them a mask of the stack's *doubtful* matrices. Those are
// singular or nearly so, or have extreme elements, and their results may be anything.
namespace frit::array {

/// Both stacks have the same dtype and the same leading axes.
std::vector<NDArray> solve_each(const NDArray& matrices, const NDArray& sides);
std::vector<NDArray> invert_each(const NDArray& matrices);
/// The determinants, or their signs and the logarithms of their absolute values.
std::vector<NDArray> determinant_of_each(const NDArray& matrices, bool as_logarithm);

/// The lower factor. Only the lower triangle is read.
std::vector<NDArray> cholesky_of_each(const NDArray& matrices);
/// Q and R, with LAPACK's signs. Q is square if `is_complete`, and costs nothing if it is dropped.
std::vector<NDArray> qr_of_each(const NDArray& matrices, bool is_complete);

/// The rising eigenvalues, and the eigenvectors as columns. Only the lower triangle is read.
std::vector<NDArray> eigh_of_each(const NDArray& matrices);
struct LapackEigh {
    /// Gives the eigenvalues and eigenvectors of a stack of small real matrices.
    std::function<std::pair<NDArray, NDArray>(const NDArray&)> solve;
    double threshold_of_deflation;
};
/// Below this order, LAPACK's part would be much of the work.
inline constexpr std::int64_t least_order_for_lapacks_signs = 128;
/// The same with the signs that LAPACK gives the eigenvectors. A matrix is also doubtful if
/// rounding could decide those, as it does for equal eigenvalues. This has no gradient.
std::vector<NDArray> eigh_with_lapacks_signs(const NDArray& matrices, const LapackEigh& lapack);

/// The falling singular values.
std::vector<NDArray> singular_values(const NDArray& matrices);
/// U, the singular values and Vᴴ. U and Vᴴ are square if `is_full`.
std::vector<NDArray> singular_decomposition(const NDArray& matrices, bool is_full);
/// Here and below, singular values of at most `cutoff` times the largest count as zero.
std::vector<NDArray> pseudo_inverse(const NDArray& matrices, double cutoff);
/// The solutions of least norm, the squared norms of their residuals, the ranks and the singular
/// values.
std::vector<NDArray> least_squares(const NDArray& matrices, const NDArray& sides, double cutoff);

}  // namespace frit::array
