#include <numeric>
#include <ranges>

#include "array/host.hpp"
#include "linalg/blocked.hpp"
#include "numpy/joining.hpp"
#include "numpy/products.hpp"
#include "numpy/reductions.hpp"

namespace frit::array {
namespace {

NDArray with_last_column(const NDArray& rows, double value) {
    return concatenate(
        std::array{rows, full(rows.engine(), {rows.shape()[0], 1}, value, rows.dtype())}, 1);
}

// Cuppen's divide and conquer. A matrix is its two halves plus a term of rank one, which is made of
// the element that links them. All halves of one depth are one stack.
Eigensystem merged(const Eigensystem& halves, const NDArray& link, double threshold) {
    const std::int64_t count = link.shape()[0];
    const std::int64_t half = halves.values.shape()[1];
    const std::int64_t n = 2 * half;
    const NDArray bases = reshape(halves.vectors, {count, 2, half, half});
    const NDArray weight = apply("sqrt", {absolute(link)});
    const auto row_of = [&](std::int64_t which, std::int64_t row) {
        return element_along(element_along(bases, 1, which), 1, row);
    };
    const NDArray z = concatenate(
        std::array{row_of(0, half - 1) * weight, row_of(1, 0) * apply("copysign", {weight, link})},
        1);
    const auto [values, vectors] =
        diagonalise_update(reshape(halves.values, {count, n}), z, threshold);
    return {values, reshape(matmul(bases, reshape(vectors, {count, 2, half, n})), {count, n, n})};
}

// The last element of `beside` is not read.
Eigensystem divide_and_conquer(const NDArray& diagonal, const NDArray& beside) {
    const std::int64_t count = diagonal.shape()[0];
    const std::int64_t n = diagonal.shape()[1];
    if (n == 1) return {diagonal, full(diagonal.engine(), {count, 1, 1}, 1, DType::float64)};
    const NDArray column = count_to(diagonal, n);
    if (n % 2 == 1) {
        // A further element with no neighbour keeps its eigenvector, and that comes last.
        const auto [values, vectors] =
            divide_and_conquer(with_last_column(diagonal, padding_eigenvalue),
                               with_last_column(where(column < n - 1, beside, 0), 0));
        return {slice_along(values, 1, {0, n}), block_of(vectors, {0, n}, {0, n})};
    }
    const std::int64_t half = n / 2;
    const NDArray link = slice_along(beside, 1, {half - 1, half});
    const NDArray torn =
        diagonal - where(equal(column, half - 1) | equal(column, half), absolute(link), 0);
    const Eigensystem halves =
        divide_and_conquer(reshape(torn, {2 * count, half}), reshape(beside, {2 * count, half}));
    return merged(halves, link, 0x1p-50);
}

/// A tridiagonal form whose largest element is one. It is scaled with the same rounding as in
/// LAPACK, so that a matrix that was tridiagonal from the start has exactly the same leaves.
struct ScaledForm {
    explicit ScaledForm(const NDArray& stack)
        : reduced(tridiagonalise(stack)),
          largest(max(apply("maximum", {absolute(reduced.diagonal), absolute(reduced.beside)}),
                      {Dims{1}, true})),
          scale(where(largest > 0, largest, 1)),
          diagonal(reduced.diagonal * (1 / scale)),
          beside(reduced.beside * (1 / scale)) {}

    /// The eigensystems of the matrices, from those of this form.
    Eigensystem transformed_back(const Eigensystem& own) const {
        const NDArray reflectors = swap_axes(reduced.reflectors, 1, 2);
        const std::int64_t count = reflectors.shape()[1] - 1;
        const std::int64_t width = block_width(reflectors);
        Reflections q;
        for (std::int64_t start = 0; start < count; start += width) {
            const Slice part{start, std::min(start + width, count)};
            q.append(block_of(reflectors, {start + 1}, part), slice_along(reduced.taus, 1, part));
        }
        return {own.values * scale, q.times(as_dtype(own.vectors, reflectors.dtype()))};
    }

    Tridiagonal reduced;
    NDArray largest;
    NDArray scale;
    NDArray diagonal;
    NDArray beside;
};

/// The parts into which LAPACK's `dstedc` halves a matrix, until none has more than 25 rows. The
/// shorter ones are padded by a row.
class Leaves {
public:
    Leaves(Engine& engine, std::int64_t order)
        : starts_(starts_of(order)),
          bounds_(from_host(engine, starts_.data(), DType::int64, {count() + 1, 1}, {0, 1})) {}

    std::int64_t count() const { return std::ssize(starts_) - 1; }
    std::int64_t width() const { return starts_.back() - starts_[count() - 1]; }
    /// The first row of each leaf, as a column, and the row after each one's last.
    NDArray starts() const { return slice_along(bounds_, 0, {0, count()}); }
    NDArray ends() const { return slice_along(bounds_, 0, {1}); }

    /// Where each row of the matrix is among those of all leaves, if padding is a leaf's second
    /// row.
    NDArray places() const {
        std::vector<std::int64_t> all;
        for (std::int64_t leaf = 0; leaf < count(); ++leaf) {
            all.push_back(leaf * width());
            for (std::int64_t left = starts_[leaf + 1] - starts_[leaf] - 1; left > 0; --left)
                all.push_back((leaf + 1) * width() - left);
        }
        return from_host(bounds_.engine(), all.data(), DType::int64, {1, std::ssize(all)}, {0, 1});
    }

private:
    static std::vector<std::int64_t> starts_of(std::int64_t order) {
        constexpr std::int64_t largest_leaf = 25;
        std::vector<std::int64_t> starts{0, order};
        while (order - starts[starts.size() - 2] > largest_leaf) {
            std::vector<std::int64_t> finer{0};
            for (const std::int64_t end : starts | std::views::drop(1))
                finer.insert(finer.end(), {std::midpoint(finer.back(), end), end});
            starts = std::move(finer);
        }
        return starts;
    }

    std::vector<std::int64_t> starts_;  ///< and then the order
    NDArray bounds_;                    ///< the same on the device
};

// The elements of each row of the stack at these places, which have the shape of a matrix.
NDArray elements_at(const NDArray& rows, const NDArray& places) {
    return take_along(expand_dims(rows, {1}),
                      expand_dims(clamp(places, 0, rows.shape()[1] - 1), {0}), 2);
}

// A merge reads the first and the last row of a leaf, so the padding moves between them.
Eigensystem solved_leaves(const ScaledForm& form, const Leaves& leaves, const LapackEigh& lapack) {
    const std::int64_t width = leaves.width();
    const NDArray column = count_to(form.diagonal, width);
    const NDArray ends = leaves.ends();
    const NDArray rows = leaves.starts() + column;
    const NDArray below = elements_at(form.beside, rows);
    const NDArray above = where(rows > 0, elements_at(form.beside, rows - 1), 0);
    const NDArray links = where(equal(column, 0), above, where(equal(rows, ends - 1), below, 0));
    const NDArray torn = elements_at(form.diagonal, rows) - absolute(links);
    const auto as_rows = [&](const NDArray& x) { return reshape(x, {x.size() / width, 1, width}); };
    const NDArray depth = along(column, 0, 2) - column;
    const auto [values, vectors] =
        lapack.solve(where(equal(depth, 0), as_rows(where(rows < ends, torn, padding_eigenvalue)),
                           where(equal(depth, 1), as_rows(where(rows < ends - 1, below, 0)), 0)));
    const NDArray is_padded = slice_along(rows >= ends, 1, {-1});
    const NDArray moved = where(equal(column, 1), width - 1, column - 1);
    const NDArray order =
        broadcast_to(where(is_padded & (column > 0), moved, column), torn.shape());
    return {values, rows_in(reshape(order, values.shape()), vectors)};
}

// For each of `count` matrices, whether one of its parts has two eigenvalues that rounding could
// put in either order.
NDArray has_close_pair(const NDArray& values, std::int64_t count, std::int64_t order) {
    constexpr double least_sure_gap = 0x1p-44;
    const NDArray column = expand_dims(values, {2});
    const NDArray is_close = (absolute(column - expand_dims(values, {1})) < least_sure_gap) &
                             (column < padding_eigenvalue);
    const NDArray pairs = sum(reshape(is_close, {count, is_close.size() / count}), {Dims{1}});
    return pairs > order;  // each eigenvalue is close to itself
}

}  // namespace

Eigensystem blocked_eigh(const NDArray& stack) {
    const ScaledForm form(stack);
    return form.transformed_back(divide_and_conquer(form.diagonal, form.beside));
}

// A merge decides the sign of each eigenvector that it changes, and passes on that of any other. So
// the signs are LAPACK's if the halves, the threshold of deflation and the leaves' own signs are.
std::pair<Eigensystem, NDArray> blocked_eigh(const NDArray& stack, const LapackEigh& lapack) {
    const std::int64_t count = stack.shape()[0];
    const std::int64_t n = stack.shape()[1];
    const ScaledForm form(stack);
    const Leaves leaves(stack.engine(), n);
    // LAPACK would first cut a matrix apart at an element that small.
    NDArray is_ambiguous = any(absolute(slice_along(form.beside, 1, {0, -1})) < 0x1p-50, {Dims{1}});
    const NDArray links = elements_at(form.beside, leaves.ends() - 1);
    Eigensystem parts = solved_leaves(form, leaves, lapack);
    for (std::int64_t span = 1; span < leaves.count(); span *= 2) {
        const NDArray link = slice_along(links, 1, {span - 1, {}, 2 * span});
        const NDArray poles = reshape(parts.values, {link.size(), 2 * span * leaves.width()});
        is_ambiguous = is_ambiguous | has_close_pair(poles, count, n);
        parts = merged(parts, reshape(link, {link.size(), 1}), lapack.threshold_of_deflation);
    }
    // The eigenvalues and the first row of the eigenvectors determine a tridiagonal form. So where
    // that row has rounding errors for elements, the reflections have chosen one form among many.
    const NDArray first_row = absolute(block_of(parts.vectors, {0, 1}, {0, n}));
    const NDArray is_unstable = any(first_row < 0x1p-36, {Dims{1, 2}}) &
                                any(is_below(stack, 2) & !equal(stack, 0), {Dims{1, 2}});
    const NDArray places = broadcast_to(leaves.places(), {count, n});
    return {form.transformed_back({slice_along(parts.values, 1, {0, n}),
                                   rows_in(places, block_of(parts.vectors, {}, {0, n}))}),
            is_ambiguous | has_close_pair(parts.values, count, n) | is_unstable};
}

}  // namespace frit::array
