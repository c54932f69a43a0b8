#include "array/writes.hpp"
#include "linalg/blocked.hpp"
#include "numpy/joining.hpp"
#include "numpy/products.hpp"
#include "primitives/matrices/matrices.hpp"

namespace frit::array {
namespace {

using std::int64_t;

NDArray less_product(const NDArray& stack, const NDArray& left, const NDArray& right) {
    return left.size() == 0 || stack.size() == 0 ? stack : stack - matmul(left, right);
}

}  // namespace

NDArray rows_in(const NDArray& order, const NDArray& stack) {
    return take_along(stack, expand_dims(order, {2}), 1);
}

NDArray is_below(const NDArray& stack, int64_t diagonals) {
    return along(count_to(stack, stack.shape()[1]), 1, 3) >=
           count_to(stack, stack.shape()[2]) + diagonals;
}

NDArray identities(const NDArray& stack, int64_t rows, int64_t columns) {
    return broadcast_to(eye(stack.engine(), rows, columns, 0, stack.dtype()),
                        {stack.shape()[0], rows, columns});
}

NDArray solve_triangles(const NDArray& stack, const NDArray& sides, Triangle triangle,
                        bool has_unit_diagonal) {
    const int64_t n = stack.shape()[1];
    const int64_t width = block_width(stack);
    const bool is_lower = triangle == Triangle::lower;
    const Slice way{.step = is_lower ? 1 : -1};  // backwards, an upper triangle is a lower one
    const auto solve_block = [&](const NDArray& block, const NDArray& rest) {
        return block_of(
            substitute(block_of(block, way, way), block_of(rest, way), has_unit_diagonal), way);
    };
    if (n <= width) return solve_block(stack, sides);
    NDArray solution = zeros_like(sides);
    for (int64_t start = 0; start < n; start += width) {
        const int64_t end = std::min(start + width, n);
        const Slice own = is_lower ? Slice{start, end} : Slice{n - end, n - start};
        const Slice known = is_lower ? Slice{0, start} : Slice{n - start, n};
        const NDArray rest = less_product(block_of(sides, own), block_of(stack, own, known),
                                          block_of(solution, known));
        assign(block_of(solution, own), solve_block(block_of(stack, own, own), rest));
    }
    return solution;
}

// Each panel takes in all earlier columns with one product, so no other element is rewritten.
NDArray blocked_cholesky(const NDArray& stack) {
    const int64_t n = stack.shape()[1];
    const int64_t width = block_width(stack);
    if (n <= width) return cholesky_of_blocks(stack);
    NDArray factor = zeros_like(stack);
    for (int64_t start = 0; start < n; start += width) {
        const Slice own{start, start + width};
        const NDArray panel =
            less_product(block_of(stack, {start}, own), block_of(factor, {start}, {0, start}),
                         adjoint(block_of(factor, own, {0, start})));
        const NDArray top = cholesky_of_blocks(block_of(panel, {0, width}));
        assign(block_of(factor, own, own), top);
        assign(block_of(factor, {start + width}, own),
               adjoint(substitute(top, adjoint(block_of(panel, {width})), false)));
    }
    return factor;
}

// The exchanges of later panels move the rows of L too. So L is written last, from the right, when
// the place of each row is known.
Elimination blocked_lu(const NDArray& stack) {
    const int64_t rows = stack.shape()[1];
    const int64_t steps = std::min(rows, stack.shape()[2]);
    const int64_t width = block_width(stack);
    if (steps == stack.shape()[2] && steps <= width) return eliminate_panels(stack);
    const NDArray factors = zeros_like(stack);
    std::vector<Elimination> panels;
    std::vector<NDArray> pivots;
    NDArray rest = stack;
    for (int64_t start = 0; start < steps; start += width) {
        const int64_t size = std::min(width, steps - start);
        const Slice own{start, start + size};
        const Elimination panel = eliminate_panels(block_of(rest, {}, {0, size}));
        const NDArray top = block_of(panel.factors, {0, size});
        const auto right = [&](const Slice& part) {
            return rows_in(slice_along(panel.order, 1, part), block_of(rest, {}, {size}));
        };
        const NDArray upper = substitute(top, right({0, size}), true);
        assign(block_of(factors, own, own), top);
        assign(block_of(factors, own, {start + size}), upper);
        rest = less_product(right({size}), block_of(panel.factors, {size}), upper);
        pivots.push_back(panel.pivots + start);
        panels.push_back(panel);
    }
    NDArray order = broadcast_to(count_to(stack, rows - steps), {stack.shape()[0], rows - steps});
    for (int64_t end = steps; !panels.empty(); panels.pop_back()) {
        const Elimination& panel = panels.back();
        const int64_t size = panel.pivots.shape()[1];
        assign(block_of(factors, {end}, {end - size, end}),
               rows_in(order, block_of(panel.factors, {size})));
        order = concatenate(std::array{slice_along(panel.order, 1, {0, size}),
                                       take_along(slice_along(panel.order, 1, {size}), order, 1)},
                            1);
        end -= size;
    }
    return {factors, concatenate(pivots, 1), order};
}

NDArray solve_factorised(const NDArray& factors, const NDArray& order, const NDArray& sides) {
    const NDArray halfway = solve_triangles(factors, rows_in(order, sides), Triangle::lower, true);
    return solve_triangles(factors, halfway, Triangle::upper, false);
}

}  // namespace frit::array
