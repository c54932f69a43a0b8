#pragma once

#include <optional>

#include "array/core/ndarray.hpp"

// PyTorch's functions of the same names.
namespace frit::nn {

using array::NDArray;

enum class Reduction : std::uint8_t { none, mean, sum };

NDArray mse_loss(const NDArray& input, const NDArray& target, Reduction reduction);
/// With a `beta` of 0 this is the L1 loss.
NDArray smooth_l1_loss(const NDArray& input, const NDArray& target, double beta,
                       Reduction reduction);
NDArray kl_div(const NDArray& input, const NDArray& target, bool log_target, Reduction reduction);

/// Throws if an input or a target is outside [0, 1].
NDArray binary_cross_entropy(const NDArray& input, const NDArray& target,
                             const std::optional<NDArray>& weights, Reduction reduction);
NDArray binary_cross_entropy_with_logits(const NDArray& input, const NDArray& target,
                                         const std::optional<NDArray>& weights,
                                         const std::optional<NDArray>& positive_weights,
                                         Reduction reduction);

struct Classes {
    std::optional<NDArray> weights;
    std::int64_t ignored = -100;
    double smoothing = 0;
};

/// Throws if a target is neither a class nor `ignored`.
NDArray nll_loss(const NDArray& input, const NDArray& target, const Classes& classes,
                 Reduction reduction);
/// `target` may also hold probabilities.
NDArray cross_entropy(const NDArray& input, const NDArray& target, const Classes& classes,
                      Reduction reduction);

}  // namespace frit::nn
