#pragma once

#include "autograd/step.hpp"

namespace frit::autograd {

/// Gives `result` the step for an elementwise operation.
void attach_map(graph::Op op, std::span<const Input> inputs, const NDArray& result);

}  // namespace frit::autograd
