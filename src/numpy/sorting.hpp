#pragma once

#include <span>

#include "primitives/primitives.hpp"

namespace frit::array {

/// These sorts are stable, with NaN last. The order is int64.
NDArray sort(const NDArray& array, int axis);
Sorted sort_with_order(const NDArray& array, int axis);
/// The order by the last key, then by those before it.
NDArray lexsort(std::span<const NDArray> keys, int axis);

/// `sorted` is a vector. Both are real.
NDArray search_sorted(const NDArray& sorted, const NDArray& needles, bool right);

/// The distinct elements, in order.
class Unique {
public:
    /// Unless `with_order`, only the values and the counts can be asked for.
    Unique(const NDArray& array, bool equal_nan, bool with_order);

    NDArray values() const;
    NDArray first_indices() const;
    NDArray inverse() const;
    NDArray counts() const;

private:
    Dims shape_;
    Sorted sorted_;
    NDArray is_first_;
};

NDArray is_in(const NDArray& elements, const NDArray& among);

}  // namespace frit::array
