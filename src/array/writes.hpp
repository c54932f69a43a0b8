#pragma once

#include <optional>
#include <span>

#include "array/core/ndarray.hpp"

namespace frit::array {

/// `source` in the dtype and shape of `target`.
NDArray fitted(const NDArray& target, const Input& source);

/// `target[...] = source`: broadcast, cast, and as if the source were read whole before the write.
void assign(const NDArray& target, const Input& source);

}  // namespace frit::array
