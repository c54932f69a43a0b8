#include "array/complex.hpp"
#include "linalg/large.hpp"
#include "linalg/linalg.hpp"
#include "numpy/joining.hpp"
#include "numpy/products.hpp"
#include "numpy/reductions.hpp"
#include "primitives/matrices/stacks.hpp"

namespace frit::array {
namespace {

// The inverse of a singular value below this share of the largest has lost most of its digits.
constexpr double least_sure_share = 0x1p-32;

bool is_wide(const NDArray& matrices) {
    return matrices.shape().back() > matrices.shape()[matrices.rank() - 2];
}

std::vector<NDArray> svd_of_upright(const NDArray& matrices) {
    const NDArray upright = is_wide(matrices) ? adjoint(matrices) : matrices;
    return taped(
        "linalg.svd", std::array<Input, 1>{upright},
        [&] { return (are_small(upright) ? svd_of_small : svd_of_large)(upright); },
        [](const Results&, const Function&) { return Gradient{}; });
}

/// The inverses of the singular values that are above the cutoff, and zeros for the others.
struct Inverses {
    Inverses(const NDArray& values, double cutoff)
        : largest(slice_along(values, values.rank() - 1, {0, 1})),
          least(largest * cutoff),
          factors(where(values > least, 1 / values, 0)) {}

    /// Whether rounding decides a matrix's rank, or a large part of its result.
    NDArray is_unsure(const NDArray& values) const {
        const double rounding = values.dtype() == DType::float32 ? 0x1p-18 : 0x1p-46;
        return any(((values >= least) & (values < largest * least_sure_share)) |
                       (absolute(values - least) < least * rounding),
                   {Dims{-1}});
    }

    NDArray largest;
    NDArray least;
    NDArray factors;
};

}  // namespace

std::vector<NDArray> singular_values(const NDArray& matrices) {
    const std::vector<NDArray> parts = svd_of_upright(matrices);
    return {parts[1], parts[3]};
}

// A QR factorisation completes the left vectors to an orthogonal basis, and may turn their signs.
std::vector<NDArray> singular_decomposition(const NDArray& matrices, bool is_full) {
    const std::vector<NDArray> parts = svd_of_upright(matrices);
    const std::vector<NDArray> basis = qr_of_each(parts[0], is_full);
    const NDArray is_turned = real_of(diagonal(basis[1], 0, -2, -1)) < 0;
    const NDArray right = where(expand_dims(is_turned, {-1}), -parts[2], parts[2]);
    if (!is_wide(matrices)) return {basis[0], parts[1], c_copy(right), parts[3]};
    return {c_copy(adjoint(right)), parts[1], c_copy(adjoint(basis[0])), parts[3]};
}

std::vector<NDArray> pseudo_inverse(const NDArray& matrices, double cutoff) {
    const std::vector<NDArray> parts = svd_of_upright(matrices);
    const Inverses inverses(parts[1], cutoff);
    const NDArray turned = matmul(parts[0] * expand_dims(inverses.factors, {-2}), parts[2]);
    return {is_wide(matrices) ? turned : c_copy(adjoint(turned)),
            parts[3] | inverses.is_unsure(parts[1])};
}

std::vector<NDArray> least_squares(const NDArray& matrices, const NDArray& sides, double cutoff) {
    const std::vector<NDArray> parts = svd_of_upright(matrices);
    const Inverses inverses(parts[1], cutoff);
    const NDArray left = is_wide(matrices) ? parts[2] : adjoint(parts[0]);
    const NDArray right = is_wide(matrices) ? parts[0] : adjoint(parts[2]);
    const NDArray solutions =
        matmul(right, expand_dims(inverses.factors, {-1}) * matmul(left, sides));
    const NDArray residuals = sum(squared_size(sides - matmul(matrices, solutions)), {Dims{-2}});
    return {
        solutions, residuals, sum(parts[1] > inverses.least, {Dims{-1}}), parts[1],
        parts[3] | inverses.is_unsure(parts[1]) | !all(apply("isfinite", {residuals}), {Dims{-1}})};
}

}  // namespace frit::array
