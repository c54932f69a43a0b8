#pragma once

#include "array/core/ndarray.hpp"

// The steps of which `src/linalg/` makes its factorisations of large matrices. Every matrix here is
// one of a stack with one leading axis, and has the dtype float64 or complex128. None of these
// functions has a gradient.
namespace frit::array {

/// The most columns of a block or a panel, for that stack's dtype and device.
std::int64_t block_width(const NDArray& stack);

/// The lower Cholesky factors of blocks, of which only the lower triangle is read. The factor of a
/// block that is not positive definite has a diagonal element that is zero or NaN.
NDArray cholesky_of_blocks(const NDArray& blocks);
/// Solves with the lower triangles of blocks, for any number of right-hand sides.
NDArray substitute(const NDArray& blocks, const NDArray& sides, bool has_unit_diagonal);

struct Elimination {
    NDArray factors;  ///< L below the diagonal, without its ones, and U in the rest
    NDArray pivots;   ///< the row that changed places with each of the first rows in turn
    NDArray order;    ///< the row of the matrix that each row of the factors came from
};
/// LU with LAPACK's partial pivoting, of panels with no fewer rows than columns.
Elimination eliminate_panels(const NDArray& panels);
/// The order that such pivots give to that many rows.
NDArray order_after(const NDArray& pivots, std::int64_t rows);

/// Each column has a Householder reflection I - τ v vᴴ, in LAPACK's convention.
struct Reflected {
    NDArray factors;  ///< each v below the diagonal, without its leading one, and R in the rest
    NDArray taus;
};
/// QR of panels with no fewer rows than columns.
Reflected reflect_panels(const NDArray& panels);

/// The real matrix Qᴴ A Q, where Q is the product of one reflection for each row but the last.
struct Tridiagonal {
    NDArray reflectors;  ///< each row has its v to the right of the diagonal
    NDArray taus;
    NDArray diagonal;
    NDArray beside;  ///< the elements below the diagonal, and then a zero
};
/// Both triangles of the Hermitian matrices are read.
Tridiagonal tridiagonalise(const NDArray& matrices);

struct Eigensystem {
    NDArray values;   ///< rising
    NDArray vectors;  ///< as columns
};
/// An element of a diagonal that only makes up its length. Its z is zero, and its eigenvector comes
/// last.
inline constexpr double padding_eigenvalue = 4;
/// The eigensystems of the real matrices diag(`diagonals`) + z zᵀ, whose norms are at most three
/// without the padding. Deflation neglects what is below `threshold`, beside the largest element.
Eigensystem diagonalise_update(const NDArray& diagonals, const NDArray& z, double threshold);

}  // namespace frit::array
