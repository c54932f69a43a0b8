#include "linalg/large.hpp"

#include "array/complex.hpp"
#include "array/writes.hpp"
#include "linalg/blocked.hpp"
#include "numpy/joining.hpp"
#include "numpy/reductions.hpp"
#include "primitives/matrices/stacks.hpp"

namespace frit::array {
namespace {

// Beside the size of its column, such a pivot may stand for a zero.
constexpr double least_sure_pivot = 0x1p-40;

/// A stack as the blocked algorithms take it, and the way back for their results.
class Widened {
public:
    explicit Widened(const NDArray& matrices)
        : form_({matrices.dtype(), matrices.shape()}), stack(flattened(matrices)) {}

    /// For another stack with the same leading axes.
    NDArray flattened(const NDArray& matrices) const {
        const DType wide = graph::is_complex(form_.dtype) ? DType::complex128 : DType::float64;
        const Dims& shape = matrices.shape();
        return reshape(as_dtype(matrices, wide),
                       {form_.count(), shape[shape.size() - 2], shape.back()});
    }

    Results restored(std::initializer_list<NDArray> results) const {
        Results made;
        for (const NDArray& result : results) {
            const Dims extents = select(result.shape(), ~graph::axis_bit(0));
            const DType dtype = graph::is_complex(result.dtype())    ? form_.dtype
                                : graph::is_floating(result.dtype()) ? graph::part_of(form_.dtype)
                                                                     : result.dtype();
            made.push_back(c_copy(reshape(as_dtype(result, dtype), form_.with(extents).shape)));
        }
        return made;
    }

    /// Whether one of a matrix's sizes is NaN, or a result or a product of four such sizes could
    /// overflow or underflow.
    NDArray has_extreme(const NDArray& sizes) const {
        const double most = graph::part_of(form_.dtype) == DType::float32 ? 0x1p100 : 0x1p200;
        return !all(equal(sizes, 0) | ((sizes > 0x1p-200) & (sizes < most)), {Dims{1}});
    }

    /// The same for the largest element of each matrix.
    NDArray is_extreme(const NDArray& matrices) const {
        return has_extreme(expand_dims(max(absolute(matrices), {Dims{1, 2}}), {1}));
    }

    /// For a triangular factor of the stack.
    NDArray has_doubtful_diagonal(const NDArray& factor) const {
        const NDArray sizes = max(absolute(stack), {Dims{1}});
        const NDArray pivots = absolute(diagonal(factor, 0, 1, 2));
        const NDArray least = slice_along(sizes, 1, {0, pivots.shape()[1]}) * least_sure_pivot;
        return has_extreme(sizes) | !all(pivots > least, {Dims{1}});
    }

private:
    Stack form_;

public:
    const NDArray stack;
};

Results solved(const Widened& wide, const NDArray& sides) {
    const Elimination lu = blocked_lu(wide.stack);
    return wide.restored({solve_factorised(lu.factors, lu.order, sides),
                          wide.has_doubtful_diagonal(lu.factors) | wide.is_extreme(sides)});
}

// The iterations need numbers that are in range.
NDArray zero_where(const NDArray& doubtful, const NDArray& stack) {
    return where(expand_dims(doubtful, {1, 2}), 0, stack);
}

// With `lapack`, the eigenvectors get its signs.
Results eigensystems(const NDArray& matrices, const LapackEigh* lapack) {
    const Widened wide(matrices);
    const NDArray& a = wide.stack;
    const NDArray whole = where(is_below(a, 1), a, where(is_below(a, 0), real_of(a), adjoint(a)));
    const NDArray doubtful = wide.is_extreme(whole);
    const NDArray in_range = zero_where(doubtful, whole);
    if (!lapack) {
        const auto [values, vectors] = blocked_eigh(in_range);
        return wide.restored({values, vectors, doubtful});
    }
    const auto [made, is_ambiguous] = blocked_eigh(in_range, *lapack);
    return wide.restored({made.values, made.vectors, doubtful | is_ambiguous});
}

}  // namespace

Results solve_large(const NDArray& matrices, const NDArray& sides) {
    const Widened wide(matrices);
    return solved(wide, wide.flattened(sides));
}

Results invert_large(const NDArray& matrices) {
    const Widened wide(matrices);
    const std::int64_t n = matrices.shape().back();
    return solved(wide, identities(wide.stack, n, n));
}

Results determinant_of_large(const NDArray& matrices, bool as_logarithm) {
    const Widened wide(matrices);
    const Elimination lu = blocked_lu(wide.stack);
    const NDArray pivots = diagonal(lu.factors, 0, 1, 2);
    const NDArray turns = pivots / absolute(pivots);
    const NDArray stays = equal(lu.pivots, count_to(pivots, pivots.shape()[1]));
    const NDArray signs = prod(where(stays, turns, -turns), {Dims{1}});
    const NDArray logarithms = sum(apply("log", {absolute(pivots)}), {Dims{1}});
    const NDArray doubtful = wide.has_doubtful_diagonal(lu.factors);
    if (as_logarithm) return wide.restored({signs, logarithms, doubtful});
    return wide.restored({signs * apply("exp", {logarithms}), doubtful});
}

Results cholesky_of_large(const NDArray& matrices) {
    const Widened wide(matrices);
    const NDArray factor = blocked_cholesky(wide.stack);
    const NDArray sizes = absolute(real_of(diagonal(wide.stack, 0, 1, 2)));
    const NDArray pivots = squared_size(diagonal(factor, 0, 1, 2));
    return wide.restored(
        {factor, wide.has_extreme(sizes) | !all(pivots > sizes * least_sure_pivot, {Dims{1}})});
}

Results qr_of_large(const NDArray& matrices, bool is_complete) {
    const Widened wide(matrices);
    const auto [q, top] = blocked_qr(wide.stack);
    NDArray r = top;
    if (is_complete) {
        r = full(top.engine(), wide.stack.shape(), 0, top.dtype());
        assign(block_of(r, {0, top.shape()[1]}), top);
    }
    return wide.restored({q.columns(r.shape()[1]), r, wide.has_doubtful_diagonal(top)});
}

Results eigh_of_large(const NDArray& matrices) { return eigensystems(matrices, nullptr); }

Results eigh_with_lapacks_signs(const NDArray& matrices, const LapackEigh& lapack) {
    return eigensystems(matrices, &lapack);
}

Results svd_of_large(const NDArray& matrices) {
    const Widened wide(matrices);
    const NDArray doubtful = wide.is_extreme(wide.stack);
    const Results parts = blocked_svd(zero_where(doubtful, wide.stack));
    return wide.restored({parts[0], parts[1], parts[2], parts[3] | doubtful});
}

Results lu_of_each(const NDArray& matrices) {
    const Widened wide(matrices);
    const Elimination lu = blocked_lu(wide.stack);
    return wide.restored({lu.factors, lu.pivots, lu.order});
}

NDArray solve_each_triangle(const NDArray& matrices, const NDArray& sides, bool is_lower,
                            bool has_unit_diagonal) {
    const Widened wide(matrices);
    const Triangle triangle = is_lower ? Triangle::lower : Triangle::upper;
    return wide.restored(
        {solve_triangles(wide.stack, wide.flattened(sides), triangle, has_unit_diagonal)})[0];
}

}  // namespace frit::array
