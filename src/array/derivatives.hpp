#pragma once

#include "array/function.hpp"

namespace frit::array {

/// The gradient of an elementwise operation. It saves only what the wanted derivatives use.
Gradient gradient_of_map(Op op, std::span<const Input> inputs, const NDArray& result,
                         const Function& function);

}  // namespace frit::array
