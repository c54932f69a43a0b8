#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "array/core/ndarray.hpp"
#include "frit/index.hpp"

// NumPy's indexing with arrays of integers and of bools.
namespace frit::array {

struct IndexArray {
    NDArray array;
    /// The least and the greatest index, if the caller knows them.
    std::optional<std::pair<std::int64_t, std::int64_t>> range;
};

/// For indices that are known to be in range.
inline IndexArray trusted(const NDArray& indices) { return {indices, std::pair(0, -1)}; }

using Subscript = std::variant<Index, IndexArray>;
using Key = std::span<const Subscript>;

/// The key that has trusted indices on one axis, and keeps the other axes whole.
std::vector<Subscript> key_along(int axis, const NDArray& indices);

/// These three throw for an index that is out of bounds, before they change anything.
NDArray get_items(const NDArray& array, Key key);
/// `values` are cast as in an assignment.
void set_items(const NDArray& array, Key key, const NDArray& values);
/// NumPy's `ufunc.at`, for an operation of two inputs that gives the array's dtype.
void apply_at(Op op, const NDArray& array, Key key, const Input& operand);

/// A view, and a mask over its first axes.
struct MaskedView {
    NDArray view;
    NDArray mask;
};

/// What a key like `[m]`, `[m, 1:]` or `[0, m]` chooses from, and by what. Nothing for other keys.
std::optional<MaskedView> leading_mask(const NDArray& array, Key key);

/// These need indices that are known to be in range. The result of `take` is in C order.
NDArray take(const NDArray& array, const NDArray& indices, int axis);
NDArray take_along(const NDArray& array, const NDArray& indices, int axis);

/// The indices on each axis of the elements that are not zero.
std::vector<NDArray> nonzero(const NDArray& array);
/// The indices on each axis of these positions in C order, which must be within the shape.
std::vector<NDArray> unravel(const NDArray& positions, const Dims& shape);

}  // namespace frit::array
