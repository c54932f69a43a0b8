#include <ranges>

#include "array/writes.hpp"
#include "linalg/blocked.hpp"
#include "numpy/products.hpp"
#include "primitives/matrices/matrices.hpp"

namespace frit::array {

// The product of the reflections is I - V T Vᴴ, where the inverse of T is diag(1 / τ) plus the
// overlaps above the diagonal. Scaling its rows by τ gives a unit triangle, also where τ is zero.
NDArray Reflections::Block::applied(const NDArray& rows, bool is_adjoint) const {
    const NDArray scales = is_adjoint ? adjoint(expand_dims(taus, {1})) : expand_dims(taus, {2});
    const NDArray shares =
        solve_triangles(scales * overlaps, scales * matmul(adjoint(vectors), rows),
                        is_adjoint ? Triangle::lower : Triangle::upper, true);
    return rows - matmul(vectors, c_copy(shares));
}

void Reflections::append(const NDArray& vectors, const NDArray& taus) {
    const NDArray whole = c_copy(where(is_below(vectors, 1), vectors, is_below(vectors, 0)));
    blocks_.push_back({whole, taus, matmul(adjoint(whole), whole)});
}

NDArray Reflections::times(const NDArray& stack) const {
    NDArray result = c_copy(stack);
    for (const Block& block : blocks_ | std::views::reverse) {
        const NDArray rows = block_of(result, {-block.vectors.shape()[1]});
        assign(rows, block.applied(rows, false));
    }
    return result;
}

// Until a reflection's turn, the columns before its first row are still those of the identity.
NDArray Reflections::columns(std::int64_t count) const {
    const std::int64_t rows = blocks_[0].vectors.shape()[1];
    NDArray result = c_copy(identities(blocks_[0].vectors, rows, count));
    for (const Block& block : blocks_ | std::views::reverse) {
        const Slice rest{rows - block.vectors.shape()[1]};
        const NDArray corner = block_of(result, rest, rest);
        assign(corner, block.applied(corner, false));
    }
    return result;
}

NDArray Reflections::last_adjoint_times(const NDArray& rows) const {
    return rows.size() == 0 ? rows : blocks_.back().applied(rows, true);
}

BlockedQr blocked_qr(const NDArray& stack) {
    const Dims& shape = stack.shape();
    const std::int64_t steps = std::min(shape[1], shape[2]);
    const std::int64_t width = block_width(stack);
    BlockedQr made{{}, full(stack.engine(), {shape[0], steps, shape[2]}, 0, stack.dtype())};
    NDArray rest = stack;
    for (std::int64_t start = 0; start < steps; start += width) {
        const std::int64_t size = std::min(width, steps - start);
        const Slice own{start, start + size};
        const Reflected panel = reflect_panels(block_of(rest, {}, {0, size}));
        const NDArray top = block_of(panel.factors, {0, size});
        made.q.append(panel.factors, panel.taus);
        rest = made.q.last_adjoint_times(block_of(rest, {}, {size}));
        assign(block_of(made.r, own, own), where(is_below(top, 1), 0, top));
        assign(block_of(made.r, own, {start + size}), block_of(rest, {0, size}));
        rest = block_of(rest, {size});
    }
    return made;
}

}  // namespace frit::array
