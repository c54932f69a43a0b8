#pragma once

#include <span>
#include <variant>
#include <vector>

#include "array/ndarray.hpp"

// PyTorch's optimisers of the same names. Each lists the arrays of its state, which start as zeros.
namespace frit::nn {

using array::NDArray;

/// With a momentum, the velocity.
struct Sgd {
    double rate;
    double momentum = 0;
    double dampening = 0;
    double weight_decay = 0;
    bool nesterov = false;
    bool maximize = false;
};

/// The averages of the gradient and of its square; for AMSGrad also the largest of the latter.
struct Adam {
    double rate;
    double first_beta = 0.9;
    double second_beta = 0.999;
    double epsilon = 1e-8;
    double weight_decay = 0;
    bool decoupled = false;  ///< AdamW
    bool amsgrad = false;
    bool maximize = false;
};

/// The average square; with a momentum, the velocity; if centered, the average gradient.
struct RmsProp {
    double rate;
    double alpha = 0.99;
    double epsilon = 1e-8;
    double weight_decay = 0;
    double momentum = 0;
    bool centered = false;
    bool maximize = false;
};

struct Update {
    std::variant<Sgd, Adam, RmsProp> method;
    NDArray parameter;
    NDArray gradient;
    std::vector<NDArray> state;
    std::int64_t step;  ///< from 1
};

/// Starts all that is pending as one plan, and then the updates, in place and many to a launch.
void update(std::span<const Update> updates);

/// Scales the gradients so that their joint norm of that `order` is at most `most`. Returns the
/// norm that they had.
NDArray clip_norm(std::span<const NDArray> gradients, double most, double order);

}  // namespace frit::nn
