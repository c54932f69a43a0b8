#pragma once

#include "primitives/sparse/sparse.hpp"

// The algorithms behind `scipy.sparse`. Most of them wait, because sizes depend on the data.
namespace frit::array {

/// A matrix in the COO format. Its positions are int32, in any order, and may repeat.
struct Entries {
    NDArray values;
    NDArray rows;
    NDArray columns;
};

/// The row of each entry. This does not wait.
NDArray rows_of_entries(const NDArray& starts, std::int64_t count);

/// Sorts the entries by row and column. With `merges`, those at one position are added up.
CompressedRows compress(const Entries& entries, const Dims& shape, bool merges);

/// The elements at these positions, of a matrix that is sorted and merged.
NDArray elements_at(const Entries& sorted, const Dims& shape, const NDArray& rows,
                    const NDArray& columns);

/// The results of `op` that are not zero, where either sorted and merged matrix has an entry.
Entries combine_entries(Op op, const Entries& first, const Entries& second, const Dims& shape);

/// The product with a dense matrix, in their common dtype. Neither waits.
NDArray times_dense(const CompressedRows& matrix, const NDArray& dense);
NDArray times_dense(const Entries& matrix, std::int64_t rows, const NDArray& dense);

/// The terms of the product of two sparse matrices, which `compress` adds up.
Entries terms_of_product(const Entries& first, const CompressedRows& second);

}  // namespace frit::array
