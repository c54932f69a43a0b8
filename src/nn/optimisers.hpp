#pragma once

#include <span>
#include <variant>
#include <vector>

#include "array/core/ndarray.hpp"

// PyTorch's optimisers of the same names. The arrays of their state start as zeros.
namespace frit::nn {

using array::NDArray;

/// The state is the velocity if there is a momentum, and is otherwise empty.
struct Sgd {
    double rate;
    double momentum = 0;
    double dampening = 0;
    double weight_decay = 0;
    bool nesterov = false;
    bool maximize = false;
};

/// The state is the averages of the gradient and of its square. AMSGrad adds the largest average
/// square so far.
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

/// The state is the average square, then the velocity if there is a momentum, and then the average
/// gradient if `centered`.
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
