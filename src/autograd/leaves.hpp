#pragma once

#include "array/function.hpp"

// PyTorch's attributes of the same names.
namespace frit::autograd {

using array::NDArray;

bool requires_grad(const NDArray& array);
bool is_leaf(const NDArray& array);
/// This changes `array` alone, and not the other views of its elements.
void set_requires_grad(NDArray& array, bool wanted);

/// What `backward` has added up for a leaf.
std::optional<NDArray> grad(const NDArray& array);
void set_grad(NDArray& array, const std::optional<NDArray>& gradient);

}  // namespace frit::autograd
