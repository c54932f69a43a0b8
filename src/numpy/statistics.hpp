#pragma once

#include <optional>
#include <string_view>

#include "numpy/folds.hpp"

namespace frit::array {

/// With `skip_nan` these are NumPy's `nan*` forms. `how.initial` is not used.
NDArray masked_mean(const NDArray& array, const Fold& how, bool skip_nan);
NDArray masked_variance(const NDArray& array, const Fold& how, double ddof, bool skip_nan);

/// `nanargmax` or `nanargmin`. This throws for a slice of only NaN, and may wait to find that out.
NDArray index_of_extreme_number(const NDArray& array, const Over& over, bool largest);

/// `fractions` are in [0, 1], and their axes come first. `method` is "linear", "lower", "higher",
/// "midpoint" or "nearest".
NDArray quantile(const NDArray& array, const NDArray& fractions, bool weak_fractions,
                 const Over& over, std::string_view method, bool skip_nan);
NDArray median(const NDArray& array, const Over& over, bool skip_nan);

/// This waits for the largest element, which decides the size of the result, unless the known
/// range fits in `least_length`.
NDArray bincount(const NDArray& array, const std::optional<NDArray>& weights,
                 std::int64_t least_length);

/// Counts or weights between these increasing edges; the last bin includes its upper one.
NDArray histogram(const NDArray& array, const NDArray& edges,
                  const std::optional<NDArray>& weights);

}  // namespace frit::array
