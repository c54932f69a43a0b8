#include "scipy/sparse.hpp"

#include "array/algebra.hpp"
#include "array/complex.hpp"
#include "array/core/promotion.hpp"
#include "array/reduce.hpp"
#include "array/writes.hpp"
#include "numpy/indexing.hpp"
#include "numpy/joining.hpp"
#include "numpy/sorting.hpp"

namespace frit::array {
namespace {

using std::int64_t;

NDArray as_index(const NDArray& array) { return as_dtype(array, DType::int32); }
NDArray pick(const NDArray& vector, const NDArray& at) { return take(vector, at, 0); }

/// Positions in C order.
NDArray keys_of(const NDArray& rows, const NDArray& columns, const Dims& shape) {
    return as_dtype(rows, DType::int64) * shape[1] + as_dtype(columns, DType::int64);
}

Entries entries_at(const NDArray& values, const NDArray& keys, const Dims& shape) {
    const NDArray rows = floor_divide(keys, shape[1]);
    return {values, as_index(rows), as_index(keys - rows * shape[1])};
}

/// Where each run of equal keys starts.
NDArray starts_run(const NDArray& keys) {
    NDArray flags = full(keys.engine(), keys.shape(), true, DType::bool_);
    assign(slice_along(flags, 0, {1}),
           !equal(slice_along(keys, 0, {1}), slice_along(keys, 0, {0, -1})));
    return flags;
}

void require_countable(int64_t entries) {
    if (entries > INT32_MAX)
        throw ValueError(text("a sparse matrix has at most 2**31 - 1 entries, not {}", entries));
}

NDArray values_at(const NDArray& values, const NDArray& keys, const NDArray& wanted) {
    if (keys.size() == 0) return full(keys.engine(), wanted.shape(), 0, values.dtype());
    const NDArray at = apply("minimum", {search_sorted(keys, wanted, false), keys.size() - 1});
    return where(equal(pick(keys, at), wanted), pick(values, at), false);
}

NDArray real_products(const CompressedRows& matrix, const NDArray& values, const NDArray& dense,
                      DType dtype) {
    return row_products({as_dtype(values, dtype), matrix.columns, matrix.starts},
                        as_dtype(dense, dtype));
}

}  // namespace

NDArray rows_of_entries(const NDArray& starts, int64_t count) {
    const NDArray ends = slice_along(starts, 0, {1});
    return as_index(search_sorted(ends, as_index(count_to(starts, count)), true));
}

CompressedRows compress(const Entries& entries, const Dims& shape, bool merges) {
    require_countable(entries.values.size());
    if (entries.values.size() == 0) {
        return {c_copy(entries.values), c_copy(entries.columns),
                full(entries.values.engine(), {shape[0] + 1}, 0, DType::int32)};
    }
    auto [keys, order] = sort_with_order(keys_of(entries.rows, entries.columns, shape), 0);
    NDArray values = pick(entries.values, order);
    if (merges) {
        const NDArray is_first = starts_run(keys);
        const NDArray distinct = compact(keys, is_first);
        if (distinct.size() < keys.size()) {
            const NDArray totals = full(keys.engine(), distinct.shape(), 0, values.dtype());
            const NDArray runs = scan("add", as_dtype(is_first, DType::int64), 0) - 1;
            apply_at("add", totals, std::array{Subscript(trusted(runs))}, values);
            keys = distinct;
            values = totals;
        }
    }
    const NDArray firsts = count_to(keys, shape[0] + 1) * shape[1];
    return {values, as_index(keys % shape[1]), as_index(search_sorted(keys, firsts, false))};
}

NDArray elements_at(const Entries& sorted, const Dims& shape, const NDArray& rows,
                    const NDArray& columns) {
    return values_at(sorted.values, keys_of(sorted.rows, sorted.columns, shape),
                     keys_of(rows, columns, shape));
}

Entries combine_entries(Op op, const Entries& first, const Entries& second, const Dims& shape) {
    const std::array keys{keys_of(first.rows, first.columns, shape),
                          keys_of(second.rows, second.columns, shape)};
    const NDArray all = sort(concatenate(keys, 0), 0);
    const NDArray results =
        apply(op, {values_at(first.values, keys[0], all), values_at(second.values, keys[1], all)});
    const NDArray kept = flat_nonzero(starts_run(all) & !equal(results, 0));
    return entries_at(pick(results, kept), pick(all, kept), shape);
}

NDArray times_dense(const CompressedRows& matrix, const NDArray& dense) {
    const NDArray& values = matrix.values;
    const DType dtype = promote(values.dtype(), dense.dtype());
    if (values.size() == 0 || dense.size() == 0)
        return full(dense.engine(), {matrix.rows(), dense.shape()[1]}, 0, dtype);
    // Integers wrap alike in any width.
    const DType part =
        graph::is_inexact(dtype) ? promote(graph::part_of(dtype), DType::float32) : DType::uint64;
    if (!graph::is_complex(dtype))
        return as_dtype(real_products(matrix, values, dense, part), dtype);
    // The parts of the dense factor go side by side, so that one pass multiplies both.
    const int64_t width = dense.shape()[1];
    const NDArray parts = concatenate(std::array{real_of(dense), imaginary_of(dense)}, 1, part);
    const auto times = [&](const NDArray& factors) {
        const NDArray both = real_products(matrix, factors, parts, part);
        return std::pair(slice_along(both, 1, {0, width}), slice_along(both, 1, {width}));
    };
    const auto [real, imaginary] = times(real_of(values));
    if (!graph::is_complex(values.dtype())) return complex_of(real, imaginary, dtype);
    const auto [to_imaginary, to_real] = times(imaginary_of(values));
    return complex_of(real - to_real, imaginary + to_imaginary, dtype);
}

NDArray times_dense(const Entries& matrix, int64_t rows, const NDArray& dense) {
    const DType dtype = promote(matrix.values.dtype(), dense.dtype());
    NDArray totals = full(dense.engine(), {rows, dense.shape()[1]}, 0, dtype);
    if (matrix.values.size() == 0 || totals.size() == 0) return totals;
    const NDArray terms = expand_dims(matrix.values, {1}) * take(dense, matrix.columns, 0);
    // The user may have overwritten the rows since they were checked.
    const NDArray targets = clamp(matrix.rows, 0, rows - 1);
    apply_at("add", totals, std::array{Subscript(trusted(targets))}, terms);
    return totals;
}

Entries terms_of_product(const Entries& first, const CompressedRows& second) {
    const NDArray starts = as_dtype(second.starts, DType::int64);
    const NDArray begins = pick(starts, first.columns);
    const NDArray counts = pick(slice_along(starts, 0, {1}), first.columns) - begins;
    const NDArray ends = scan("add", counts, 0);
    const int64_t total =
        ends.size() == 0 ? 0 : read_integer(element_along(ends, 0, ends.size() - 1));
    require_countable(total);
    const NDArray term = count_to(starts, total);
    const NDArray left = search_sorted(ends, term, true);
    const NDArray right = term + pick(begins + counts - ends, left);
    return {pick(first.values, left) * pick(second.values, right), pick(first.rows, left),
            pick(second.columns, right)};
}

}  // namespace frit::array
