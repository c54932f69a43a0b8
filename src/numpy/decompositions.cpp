#include "numpy/decompositions.hpp"

#include "array/algebra.hpp"
#include "array/complex.hpp"
#include "numpy/joining.hpp"
#include "numpy/products.hpp"
#include "numpy/reductions.hpp"

namespace frit::array {
namespace {

// The inverse of a singular value below this share of the largest has lost most of its digits.
constexpr double least_sure_share = 0x1p-32;

bool is_wide(const NDArray& matrices) {
    return matrices.shape().back() > matrices.shape()[matrices.rank() - 2];
}

std::vector<NDArray> svd_of_upright(const NDArray& matrices) {
    return svd_of_each(is_wide(matrices) ? adjoint(matrices) : matrices);
}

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
    const NDArray& values = parts[1];
    const NDArray largest = slice_along(values, values.rank() - 1, {0, 1});
    const NDArray least = largest * cutoff;
    const NDArray factors = where(values > least, 1 / values, 0);
    const NDArray turned = matmul(parts[0] * expand_dims(factors, {-2}), parts[2]);
    const double rounding = values.dtype() == DType::float32 ? 0x1p-18 : 0x1p-46;
    const NDArray is_unsure = ((values >= least) & (values < largest * least_sure_share)) |
                              (absolute(values - least) < least * rounding);
    return {is_wide(matrices) ? turned : c_copy(adjoint(turned)),
            parts[3] | any(is_unsure, {Dims{-1}})};
}

}  // namespace frit::array
