#pragma once

#include "array/algebra.hpp"
#include "linalg/linalg.hpp"
#include "primitives/blocks/blocks.hpp"

// The algorithms for large matrices. They do most of their work in matrix products, and the rest in
// the steps of `blocks.hpp`. As there, a stack has one leading axis and double precision.
namespace frit::array {

/// The view of some rows and columns of each matrix.
inline NDArray block_of(const NDArray& stack, const Slice& rows, const Slice& columns = {}) {
    return slice_along(slice_along(stack, 1, rows), 2, columns);
}
/// The rows of each matrix that its row of `order` names.
NDArray rows_in(const NDArray& order, const NDArray& stack);
/// Where an element is that many diagonals below the main one, or further.
NDArray is_below(const NDArray& stack, std::int64_t diagonals);
/// Ones on the diagonal of a matrix of that shape, for each one of the stack.
NDArray identities(const NDArray& stack, std::int64_t rows, std::int64_t columns);

enum class Triangle : std::uint8_t { lower, upper };
/// The other triangle is not read, and neither is a unit diagonal.
NDArray solve_triangles(const NDArray& stack, const NDArray& sides, Triangle triangle,
                        bool has_unit_diagonal);

NDArray blocked_cholesky(const NDArray& stack);

/// The matrices may have any shape.
Elimination blocked_lu(const NDArray& stack);
NDArray solve_factorised(const NDArray& factors, const NDArray& order, const NDArray& sides);

/// A product Q of Householder reflections.
class Reflections {
public:
    /// Puts more reflections at the right end. Their vectors are the columns of `vectors` below the
    /// diagonal, with ones on it, and they act on that many of the last rows.
    void append(const NDArray& vectors, const NDArray& taus);

    /// Q times the matrices.
    NDArray times(const NDArray& stack) const;
    /// The first columns of Q, for a Q whose every reflection starts one row below the one before.
    NDArray columns(std::int64_t count) const;
    /// The adjoint of the reflections that were appended last, times the rows that they act on.
    NDArray last_adjoint_times(const NDArray& rows) const;

private:
    struct Block {
        NDArray applied(const NDArray& rows, bool is_adjoint) const;

        NDArray vectors;
        NDArray taus;
        NDArray overlaps;  ///< of the vectors with each other
    };

    std::vector<Block> blocks_;
};

struct BlockedQr {
    Reflections q;
    NDArray r;  ///< without any rows of zeros
};
BlockedQr blocked_qr(const NDArray& stack);

/// Both triangles of the Hermitian matrices are read.
Eigensystem blocked_eigh(const NDArray& stack);
/// The same, and which matrices may not have got LAPACK's signs, since rounding decides those.
std::pair<Eigensystem, NDArray> blocked_eigh(const NDArray& stack, const LapackEigh& lapack);

/// For matrices with no more columns than rows, this gives what `svd_of_small` does. A matrix is
/// doubtful if the results do not give it back.
std::vector<NDArray> blocked_svd(const NDArray& stack);

}  // namespace frit::array
