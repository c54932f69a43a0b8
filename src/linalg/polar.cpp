#include <cmath>

#include "linalg/blocked.hpp"
#include "numpy/joining.hpp"
#include "numpy/products.hpp"
#include "numpy/reductions.hpp"
#include "primitives/matrices/matrices.hpp"

// The singular values of A = U H are the eigenvalues of the Hermitian H. The polar factor U comes
// from Nakatsukasa and Higham's dynamically weighted Halley iteration, which is almost all
// products.
namespace frit::array {
namespace {

// Smaller singular values, beside the Frobenius norm, are rounding errors and need not converge.
constexpr double least_converging_value = 0x1p-56;
// Up to this weight, I + c XᴴX is so well conditioned that its Cholesky factor will do.
constexpr double largest_weight_for_cholesky = 100;
constexpr double largest_polar_residual = 0x1p-46;

/// One step turns each singular value x into x (a + b x²) / (1 + c x²).
struct HalleyWeights {
    /// For singular values from `least` to one.
    explicit HalleyWeights(double least) {
        const double square = least * least;
        const double d = std::cbrt(4 * (1 - square) / (square * square));
        const double root = std::sqrt(1 + d);
        a = root + std::sqrt(8 - 4 * d + 8 * (2 - square) / (square * root)) / 2;
        b = (a - 1) * (a - 1) / 4;
        c = a + b - 1;
    }

    double moved(double x) const { return x * (a + b * x * x) / (1 + c * x * x); }

    double a;
    double b;
    double c;
};

NDArray frobenius_norms(const NDArray& stack, bool keeps_axes) {
    return apply("sqrt", {sum(squared_size(stack), {Dims{1, 2}, keeps_axes})});
}

// X (I + c XᴴX)⁻¹
NDArray damped(const NDArray& x, double c) {
    const std::int64_t n = x.shape()[2];
    const NDArray identity = identities(x, n, n);
    if (c > largest_weight_for_cholesky) {
        const NDArray tall = concatenate(std::array{x * std::sqrt(c), identity}, 1);
        const NDArray q = blocked_qr(tall).q.columns(n);
        return matmul(block_of(q, {0, n}), adjoint(block_of(q, {n}))) / std::sqrt(c);
    }
    const NDArray factor = blocked_cholesky(identity + matmul(adjoint(x), x) * c);
    const NDArray halfway = solve_triangles(factor, adjoint(x), Triangle::lower, false);
    return adjoint(solve_triangles(adjoint(factor), halfway, Triangle::upper, false));
}

NDArray polar_factor(const NDArray& squares) {
    const NDArray norms = frobenius_norms(squares, true);
    NDArray x = squares / where(norms > 0, norms, 1);
    for (double least = least_converging_value; least < 1 - 0x1p-51;) {
        const HalleyWeights weights(least);
        const double kept = weights.b / weights.c;
        x = c_copy(x * kept + damped(x, weights.c) * (weights.a - kept));
        least = weights.moved(least);
    }
    return x;
}

std::vector<NDArray> svd_of_squares(const NDArray& squares) {
    if (squares.shape()[1] <= largest_small_matrix) return svd_of_small(squares);
    const NDArray polar = polar_factor(squares);
    const NDArray product = matmul(adjoint(polar), squares);
    const NDArray hermitian = (product + adjoint(product)) * 0.5;
    const NDArray residuals = frobenius_norms(squares - matmul(polar, hermitian), false);
    const auto [values, vectors] = blocked_eigh(hermitian);
    // Rounding can make the least eigenvalues negative.
    const Sorted sizes = sort_rows(-absolute(values));
    const NDArray right = take_along(vectors, expand_dims(sizes.order, {1}), 2);
    return {matmul(polar, right), -sizes.values, c_copy(adjoint(right)),
            !(residuals <= frobenius_norms(squares, false) * largest_polar_residual)};
}

}  // namespace

std::vector<NDArray> blocked_svd(const NDArray& stack) {
    const std::int64_t columns = stack.shape()[2];
    if (stack.shape()[1] == columns) return svd_of_squares(stack);
    const BlockedQr reduced = blocked_qr(stack);
    std::vector<NDArray> parts = svd_of_squares(reduced.r);
    parts[0] = matmul(reduced.q.columns(columns), parts[0]);
    return parts;
}

}  // namespace frit::array
