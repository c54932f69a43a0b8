#pragma once

#include <string>

#include "frit/dtype.hpp"

namespace frit::array {

/// A preamble for kernels that compare real numbers as NumPy's sort does. It defines `M`, the bits
/// of an element, and `key_of`, which turns them into an unsigned number in that order.
std::string ordering_of(DType dtype);

}  // namespace frit::array
