#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "array/ndarray.hpp"

namespace frit::array {

/// NumPy's. It multiplies two operands at a time, the pair with the smallest result first.
/// One operand that is summed over nothing gives a view.
NDArray einsum(std::string_view subscripts, std::span<const NDArray> operands);

}  // namespace frit::array
