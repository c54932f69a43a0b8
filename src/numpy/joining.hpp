#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "numpy/indexing.hpp"

// New arrays that are made of the elements of others.
namespace frit::array {

/// The result has the arrays' common dtype, unless one is given.
NDArray concatenate(std::span<const NDArray> arrays, std::int64_t axis,
                    std::optional<DType> dtype = std::nullopt);

/// Arrays of one shape, joined along a new first axis in their common dtype or in `dtype`.
NDArray stack(std::span<const NDArray> arrays, std::optional<DType> dtype);

NDArray tile(const NDArray& array, Dims counts);
NDArray repeat(const NDArray& array, std::int64_t count, int axis);
/// This waits for the total of the counts, which decides the size of the result.
NDArray repeat(const NDArray& array, const NDArray& counts, int axis);
NDArray roll(const NDArray& array, std::int64_t shift, int axis);

/// The index from 0 to `length - 1` that each of these stands for. In both functions, `mode` is
/// NumPy's "edge", "wrap", "reflect" or "symmetric".
NDArray index_within(const NDArray& indices, std::int64_t length, std::string_view mode);
NDArray pad_from_itself(const NDArray& array, int axis, std::int64_t before, std::int64_t after,
                        std::string_view mode);

/// A read-only view.
NDArray diagonal(const NDArray& array, std::int64_t offset, std::int64_t first,
                 std::int64_t second);

}  // namespace frit::array
