#pragma once

#include "array/core/ndarray.hpp"

// Primitives on sparse matrices and graphs. They have no gradients.
namespace frit::array {

/// A matrix in the CSR format. Row `i` has the entries from `starts[i]` up to `starts[i + 1]`.
struct CompressedRows {
    std::int64_t rows() const { return starts.size() - 1; }

    NDArray values;
    NDArray columns;  ///< int32
    NDArray starts;   ///< int32
};

/// The product with a dense matrix of the same dtype, which is float32, float64 or uint64. Neither
/// has no elements. An index that is out of range gives some number, and reads no other memory.
NDArray row_products(const CompressedRows& matrix, const NDArray& dense);

/// For each element of a vector of bools, the position of the first element of its component, as
/// int32. Two true elements are connected if one of the positive int64 `distances` lies between
/// them.
NDArray first_of_components(const NDArray& mask, const NDArray& distances);

}  // namespace frit::array
