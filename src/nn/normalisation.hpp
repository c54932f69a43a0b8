#pragma once

#include <optional>

#include "array/core/ndarray.hpp"

// PyTorch's functions of the same names.
namespace frit::nn {

using array::NDArray;

struct Affine {
    std::optional<NDArray> weight;
    std::optional<NDArray> bias;
};

/// Over the last axes, which have that shape.
NDArray layer_norm(const NDArray& x, const graph::Dims& shape, const Affine& affine,
                   double epsilon);

struct RunningStatistics {
    NDArray mean;
    NDArray variance;
    double momentum;
};

/// In `training`, this uses the batch's statistics, and moves the running ones towards them.
NDArray batch_norm(const NDArray& x, const std::optional<RunningStatistics>& running,
                   const Affine& affine, bool training, double epsilon);

}  // namespace frit::nn
