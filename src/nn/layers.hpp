#pragma once

#include <optional>

#include "numpy/random.hpp"

// PyTorch's functions of the same names.
namespace frit::nn {

using array::NDArray;

NDArray linear(const NDArray& x, const NDArray& weight, const std::optional<NDArray>& bias);

/// The row `padding` gets no gradient. An index that is out of bounds throws.
NDArray embedding(const NDArray& indices, const NDArray& weight,
                  std::optional<std::int64_t> padding);

NDArray dropout(const NDArray& x, double share, array::RandomStream& stream);

}  // namespace frit::nn
