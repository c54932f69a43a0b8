#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "array/core/ndarray.hpp"

namespace frit::array {

/// NumPy's `einsum`. It multiplies two operands at a time, the pair with the smallest result first.
/// A single operand with nothing to sum gives a view.
NDArray einsum(std::string_view subscripts, std::span<const NDArray> operands);

}  // namespace frit::array
