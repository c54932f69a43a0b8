#pragma once

#include "array/ndarray.hpp"

namespace frit::array {

/// `target[...] = source`: broadcast, cast, and as if the source were read whole before the write.
void assign(const NDArray& target, const Input& source);

}  // namespace frit::array
