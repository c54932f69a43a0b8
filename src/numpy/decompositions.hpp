#pragma once

#include "primitives/matrices/matrices.hpp"

// What `linalg` composes of the factorisations of small matrices. As there, the last result is the
// mask of the doubtful matrices.
namespace frit::array {

/// The falling singular values.
std::vector<NDArray> singular_values(const NDArray& matrices);
/// U, the singular values and Vᴴ. U and Vᴴ are square if `is_full`.
std::vector<NDArray> singular_decomposition(const NDArray& matrices, bool is_full);
/// Singular values of at most `cutoff` times the largest count as zero.
std::vector<NDArray> pseudo_inverse(const NDArray& matrices, double cutoff);

}  // namespace frit::array
