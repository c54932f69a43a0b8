#pragma once

#include <optional>

#include "array/ndarray.hpp"

// Reading and writing elements by computed places. A place counts elements of an array's cell.
namespace frit::array {

/// The place of each element of a layout in the cell of `array`, as int64.
NDArray places_of(const NDArray& array, const Layout& layout);

/// The elements at these places, lazily. A place outside the cell gives some element.
NDArray gather(const NDArray& array, const NDArray& places);

/// Writes `values`, which have the target's dtype and broadcast to `places`, in C order: the last
/// of equal places stays, or with `op` each is folded in. Negative places are skipped. The
/// caller may know that equal places are a multiple of `row` apart.
void scatter(const NDArray& target, const NDArray& places, const NDArray& values,
             std::optional<Op> op = std::nullopt, bool are_distinct = false, std::int64_t row = 1);

/// The elements in C order where a mask of the same shape is true. It waits for their count.
NDArray compact(const NDArray& array, const NDArray& mask);
/// The same for the positions in C order.
NDArray flat_nonzero(const NDArray& array);

}  // namespace frit::array
