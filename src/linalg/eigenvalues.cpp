#include "linalg/blocked.hpp"
#include "numpy/joining.hpp"
#include "numpy/products.hpp"
#include "numpy/reductions.hpp"

namespace frit::array {
namespace {

// The elements of the tridiagonal matrices are at most one, so no eigenvalue is above three.
constexpr double above_all_eigenvalues = 4;

NDArray with_last_column(const NDArray& rows, double value) {
    return concatenate(
        std::array{rows, full(rows.engine(), {rows.shape()[0], 1}, value, rows.dtype())}, 1);
}

// Cuppen's divide and conquer. A matrix is its two halves plus a term of rank one, and all halves
// of one depth are one stack. The last element of `beside` is not read.
Eigensystem divide_and_conquer(const NDArray& diagonal, const NDArray& beside) {
    const std::int64_t count = diagonal.shape()[0];
    const std::int64_t n = diagonal.shape()[1];
    if (n == 1) return {diagonal, full(diagonal.engine(), {count, 1, 1}, 1, DType::float64)};
    const NDArray column = count_to(diagonal, n);
    if (n % 2 == 1) {
        // A further element with no neighbour keeps its eigenvector, and that comes last.
        const auto [values, vectors] =
            divide_and_conquer(with_last_column(diagonal, above_all_eigenvalues),
                               with_last_column(where(column < n - 1, beside, 0), 0));
        return {slice_along(values, 1, {0, n}), block_of(vectors, {0, n}, {0, n})};
    }
    const std::int64_t half = n / 2;
    const NDArray link = slice_along(beside, 1, {half - 1, half});
    const NDArray torn =
        diagonal - where(equal(column, half - 1) | equal(column, half), absolute(link), 0);
    const Eigensystem halves =
        divide_and_conquer(reshape(torn, {2 * count, half}), reshape(beside, {2 * count, half}));
    const NDArray bases = reshape(halves.vectors, {count, 2, half, half});
    const NDArray weight = apply("sqrt", {absolute(link)});
    const auto row_of = [&](std::int64_t which, std::int64_t row) {
        return element_along(element_along(bases, 1, which), 1, row);
    };
    const NDArray z = concatenate(
        std::array{row_of(0, half - 1) * weight, row_of(1, 0) * apply("copysign", {weight, link})},
        1);
    const auto [values, vectors] = diagonalise_update(reshape(halves.values, {count, n}), z);
    return {values, reshape(matmul(bases, reshape(vectors, {count, 2, half, n})), {count, n, n})};
}

}  // namespace

Eigensystem blocked_eigh(const NDArray& stack) {
    const Tridiagonal reduced = tridiagonalise(stack);
    const NDArray largest = max(
        apply("maximum", {absolute(reduced.diagonal), absolute(reduced.beside)}), {Dims{1}, true});
    const NDArray scale = where(largest > 0, largest, 1);
    const auto [values, vectors] =
        divide_and_conquer(reduced.diagonal / scale, reduced.beside / scale);
    const NDArray reflectors = swap_axes(reduced.reflectors, 1, 2);
    const std::int64_t count = stack.shape()[1] - 1;
    const std::int64_t width = block_width(stack);
    Reflections q;
    for (std::int64_t start = 0; start < count; start += width) {
        const Slice own{start, std::min(start + width, count)};
        q.append(block_of(reflectors, {start + 1}, own), slice_along(reduced.taus, 1, own));
    }
    return {values * scale, q.times(as_dtype(vectors, stack.dtype()))};
}

}  // namespace frit::array
