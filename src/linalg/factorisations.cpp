#include "linalg/large.hpp"
#include "linalg/linalg.hpp"
#include "numpy/products.hpp"
#include "primitives/matrices/stacks.hpp"

// Chooses the algorithm by the size of the matrices. The gradient rules serve either.
namespace frit::array {
namespace {

/// The lower triangles, with half of their diagonals.
NDArray lower_halves(const NDArray& matrices) {
    const NDArray column = count_to(matrices, matrices.shape().back());
    const NDArray row = along(column, 0, 2);
    return where(row > column, matrices, where(equal(row, column), matrices * 0.5, 0));
}

/// Turns the gradient of whole symmetric matrices into that of the lower triangles that were read.
NDArray folded_down(const NDArray& gradient) { return lower_halves(gradient + adjoint(gradient)); }

Gradient gradient_of_solution(const NDArray& given, const NDArray& result, bool has_sides) {
    return {[matrices = saved(given), solution = saved(result), has_sides](GradientFlow& flow) {
        const NDArray of_sides = solve_each(adjoint(matrices), *flow.gradient_of(0))[0];
        if (flow.wants(0)) flow.give(0, -matmul(of_sides, adjoint(solution)));
        if (has_sides && flow.wants(1)) flow.give(1, of_sides);
    }};
}

Gradient gradient_of_logarithm(const NDArray& given) {
    if (graph::is_complex(given.dtype())) return {.name = "complex arithmetic"};
    return {[matrices = saved(given)](GradientFlow& flow) {
        if (const NDArray* g = flow.gradient_of(1))
            flow.give(0, expand_dims(*g, {-2, -1}) * adjoint(invert_each(matrices)[0]));
    }};
}

// A change dA moves the factor L by L lower_halves(L⁻¹ dA L⁻ᵀ).
Gradient gradient_of_cholesky(const Results& results, const Function& /*function*/) {
    return {[factor = saved(results[0])](GradientFlow& flow) {
        const NDArray inverse = invert_each(factor)[0];
        const NDArray inner = lower_halves(matmul(adjoint(factor), *flow.gradient_of(0)));
        flow.give(0, folded_down(matmul(adjoint(inverse), matmul(inner, inverse))));
    }};
}

// In the basis of the eigenvectors, the diagonal of a change moves the eigenvalues. Each other
// element turns two eigenvectors towards each other, by its size over their eigenvalues' gap.
Gradient gradient_of_eigh(const Results& results, const Function& /*function*/) {
    if (graph::is_complex(results[1].dtype())) return {.name = "complex arithmetic"};
    return {[values = saved(results[0]), vectors = saved(results[1])](GradientFlow& flow) {
        const NDArray column = count_to(values, values.shape().back());
        const NDArray is_diagonal = equal(along(column, 0, 2), column);
        NDArray inner = full(values.engine(), vectors.shape(), 0, vectors.dtype());
        if (const NDArray* g = flow.gradient_of(1)) {
            const NDArray turns = matmul(adjoint(vectors), *g);
            const NDArray gaps = expand_dims(values, {-2}) - expand_dims(values, {-1});
            inner = where(is_diagonal | equal(turns, 0), inner, turns / gaps);
        }
        if (const NDArray* g = flow.gradient_of(0))
            inner = where(is_diagonal, expand_dims(*g, {-1}), inner);
        flow.give(0, folded_down(matmul(vectors, matmul(inner, adjoint(vectors)))));
    }};
}

}  // namespace

Results solve_each(const NDArray& matrices, const NDArray& sides) {
    return taped(
        "linalg.solve", std::array<Input, 2>{matrices, sides},
        [&] { return (are_small(sides) ? solve_small : solve_large)(matrices, sides); },
        [&](const Results& results, const Function&) {
            return gradient_of_solution(matrices, results[0], true);
        });
}

Results invert_each(const NDArray& matrices) {
    return taped(
        "linalg.inv", std::array<Input, 1>{matrices},
        [&] { return (are_small(matrices) ? invert_small : invert_large)(matrices); },
        [&](const Results& results, const Function&) {
            return gradient_of_solution(matrices, results[0], false);
        });
}

// The inverse would not give the determinant's own gradient at a singular matrix.
Results determinant_of_each(const NDArray& matrices, bool as_logarithm) {
    const auto compute = are_small(matrices) ? determinant_of_small : determinant_of_large;
    return taped(
        "linalg.det", std::array<Input, 1>{matrices},
        [&] { return compute(matrices, as_logarithm); },
        [&](const Results&, const Function&) {
            return as_logarithm ? gradient_of_logarithm(matrices) : Gradient{};
        });
}

Results cholesky_of_each(const NDArray& matrices) {
    return taped(
        "linalg.cholesky", std::array<Input, 1>{matrices},
        [&] { return (are_small(matrices) ? cholesky_of_small : cholesky_of_large)(matrices); },
        gradient_of_cholesky);
}

Results qr_of_each(const NDArray& matrices, bool is_complete) {
    return taped(
        "linalg.qr", std::array<Input, 1>{matrices},
        [&] { return (are_small(matrices) ? qr_of_small : qr_of_large)(matrices, is_complete); },
        [](const Results&, const Function&) { return Gradient{}; });
}

Results eigh_of_each(const NDArray& matrices) {
    return taped(
        "linalg.eigh", std::array<Input, 1>{matrices},
        [&] { return (are_small(matrices) ? eigh_of_small : eigh_of_large)(matrices); },
        gradient_of_eigh);
}

}  // namespace frit::array
