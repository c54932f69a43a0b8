#pragma once

#include <optional>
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

/// The same for integers that lie close together, which are counted and not sorted.
class CountedUnique {
public:
    /// Gives nothing if the array does not suit. This may wait for its range, which also spares a
    /// later sort some passes.
    static std::optional<CountedUnique> of(const NDArray& array);

    NDArray values() const;
    NDArray inverse() const;
    NDArray counts() const;

private:
    CountedUnique(const NDArray& array, std::int64_t first, std::int64_t last);

    DType dtype_;
    std::int64_t first_;  ///< the element that the first bin counts
    NDArray bins_;        ///< of each element
    NDArray totals_;
};

NDArray is_in(const NDArray& elements, const NDArray& among);

}  // namespace frit::array
