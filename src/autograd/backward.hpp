#pragma once

#include "array/function.hpp"

namespace frit::autograd {

using array::NDArray;

/// Adds the gradients of `result` to those of the leaves that it depends on, lazily. `gradient` is
/// that of the result itself, and is 1 for a single element. Unless `retain`, the tape lets go of
/// the arrays that it holds. Do not hold the engine lock, since rules may be the user's.
void backward(const NDArray& result, const std::optional<NDArray>& gradient = {},
              bool retain = false);

}  // namespace frit::autograd
