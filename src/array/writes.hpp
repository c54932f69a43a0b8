#pragma once

#include <optional>
#include <span>

#include "array/core/ndarray.hpp"

namespace frit::array {

/// `source` in the dtype and shape of `target`.
NDArray fitted(const NDArray& target, const Input& source);

/// `target[...] = source`: broadcast, cast, and as if the source were read whole before the write.
void assign(const NDArray& target, const Input& source);

/// The same where `mask` is true. Other threads may write to the remaining elements meanwhile.
void assign_where(const NDArray& target, const NDArray& mask, const NDArray& source);

}  // namespace frit::array
