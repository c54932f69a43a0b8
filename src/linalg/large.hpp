#pragma once

#include <vector>

#include "array/core/ndarray.hpp"

// The counterparts for larger matrices of the functions in `primitives/matrices/matrices.hpp`. They
// run the blocked algorithms on stacks of any rank and precision, and find the doubtful matrices.
namespace frit::array {

std::vector<NDArray> solve_large(const NDArray& matrices, const NDArray& sides);
std::vector<NDArray> invert_large(const NDArray& matrices);
std::vector<NDArray> determinant_of_large(const NDArray& matrices, bool as_logarithm);
std::vector<NDArray> cholesky_of_large(const NDArray& matrices);
std::vector<NDArray> qr_of_large(const NDArray& matrices, bool is_complete);
std::vector<NDArray> eigh_of_large(const NDArray& matrices);
std::vector<NDArray> svd_of_large(const NDArray& matrices);

/// The members of `Elimination`. This and the next suit any size, and find no doubtful matrices.
std::vector<NDArray> lu_of_each(const NDArray& matrices);
NDArray solve_each_triangle(const NDArray& matrices, const NDArray& sides, bool is_lower,
                            bool has_unit_diagonal);

}  // namespace frit::array
