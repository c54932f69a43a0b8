#include "nn/losses.hpp"

#include <cmath>

#include "array/algebra.hpp"
#include "array/bounds.hpp"
#include "array/function.hpp"
#include "nn/activations.hpp"
#include "numpy/reductions.hpp"

namespace frit::nn {
namespace {

using namespace array;  // NOLINT(google-build-using-namespace): for its operators
using std::int64_t;

NDArray reduced(const NDArray& losses, Reduction reduction) {
    if (reduction == Reduction::none) return losses;
    return reduction == Reduction::sum ? sum(losses, {}) : mean(losses, {});
}

// Broadcasting (n, 1) against (n,) is the commonest way to train on a wrong loss.
NDArray target_for(const char* function, const NDArray& input, const NDArray& target) {
    require_floats(function, input);
    if (input.shape() == target.shape()) return as_dtype(target, input.dtype());
    throw ValueError(text("{}: the input has the shape {}, and the target {}; reshape one of them",
                          function, to_text(input.shape()), to_text(target.shape())));
}

NDArray weighted(const NDArray& losses, const std::optional<NDArray>& weights) {
    if (!weights) return losses;
    return losses * broadcast_to(as_dtype(*weights, losses.dtype()), losses.shape());
}

int class_axis(const char* function, const NDArray& input) {
    require_floats(function, input);
    if (input.rank() == 0) throw ValueError(text("{}: the input has no axis of classes", function));
    return input.rank() == 1 ? 0 : 1;
}

// Returns 1 if the classes have no weights. The result broadcasts against `input`.
NDArray class_weights(const char* function, const NDArray& input, int axis,
                      const Classes& classes) {
    if (!classes.weights) return full(input.engine(), {}, 1, input.dtype());
    if (classes.weights->shape() != Dims{input.shape()[axis]}) {
        throw ValueError(text("{}: weights of shape {} for {} classes", function,
                              to_text(classes.weights->shape()), input.shape()[axis]));
    }
    return along(as_dtype(*classes.weights, input.dtype()), axis, input.rank());
}

// Each row's target is found by comparing, so the loss and its gradient fuse with a softmax.
NDArray class_loss(const char* function, const NDArray& logs, const NDArray& target,
                   const Classes& classes, Reduction reduction) {
    const int axis = class_axis(function, logs);
    const int64_t count = logs.shape()[axis];
    if (!graph::is_integer(target.dtype())) {
        throw TypeError(
            text("{}: classes are integers, not {}", function, graph::name_of(target.dtype())));
    }
    if (target.shape() != select(logs.shape(), ~graph::axis_bit(axis))) {
        throw ValueError(text("{}: an input of shape {} does not suit a target of shape {}",
                              function, to_text(logs.shape()), to_text(target.shape())));
    }
    const NDArray wanted = as_dtype(target, DType::int64);
    const NDArray counts = !equal(wanted, classes.ignored);
    if (const auto bad = first_outside(target, Bounds::of(0, count - 1, classes.ignored))) {
        throw IndexError(
            text("{}: the target {} is out of bounds for {} classes", function, *bad, count));
    }
    const Over rows{Dims{axis}};
    const NDArray weights = class_weights(function, logs, axis, classes);
    const NDArray is_target =
        equal(along(count_to(logs, count), axis, logs.rank()), expand_dims(wanted, {axis}));
    const NDArray terms = classes.weights ? logs * weights : logs;
    NDArray gains = sum(where(is_target, terms, 0), rows);
    if (classes.smoothing > 0) {
        gains = (1 - classes.smoothing) * gains +
                classes.smoothing / static_cast<double>(count) * sum(terms, rows);
    }
    const NDArray losses = where(counts, -gains, 0);
    if (reduction != Reduction::mean) return reduced(losses, reduction);
    const NDArray shares = classes.weights ? sum(where(is_target, weights, 0), rows) : weights;
    return sum(losses, {}) / sum(where(counts, shares, 0), {});
}

}  // namespace

NDArray mse_loss(const NDArray& input, const NDArray& target, Reduction reduction) {
    return reduced(apply("square", {input - target_for("mse_loss", input, target)}), reduction);
}

NDArray smooth_l1_loss(const NDArray& input, const NDArray& target, double beta,
                       Reduction reduction) {
    if (!(beta >= 0)) throw ValueError(text("smooth_l1_loss: beta is {}, below 0", beta));
    const NDArray size =
        absolute(input - target_for(beta == 0 ? "l1_loss" : "smooth_l1_loss", input, target));
    if (beta == 0) return reduced(size, reduction);
    return reduced(where(size < beta, 0.5 / beta * size * size, size - 0.5 * beta), reduction);
}

NDArray kl_div(const NDArray& input, const NDArray& target, bool log_target, Reduction reduction) {
    const NDArray truth = target_for("kl_div", input, target);
    if (log_target) return reduced(apply("exp", {truth}) * (truth - input), reduction);
    return reduced(truth * (apply("log", {where(equal(truth, 0), 1, truth)}) - input), reduction);
}

// PyTorch's bounds keep the loss and its gradient finite at probabilities of 0 and 1.
NDArray binary_cross_entropy(const NDArray& input, const NDArray& target,
                             const std::optional<NDArray>& weights, Reduction reduction) {
    constexpr const char* name = "binary_cross_entropy";
    const NDArray truth = target_for(name, input, target);
    if (!all_within(input, Bounds::of(0, 1)))
        throw ValueError(text("{}: an input is not between 0 and 1", name));
    if (!all_within(graph::is_complex(target.dtype()) ? truth : target, Bounds::of(0, 1)))
        throw ValueError(text("{}: a target is not between 0 and 1", name));
    const auto log_of = [](const NDArray& p) {
        return apply("maximum", {apply("log", {p}), -100});
    };
    const auto log_of_rest = [](const NDArray& p) {
        return apply("maximum", {apply("log1p", {-p}), -100});
    };
    const auto losses = [&] {
        array::Function function(name, {input, truth});
        const auto rule = [=, p = saved(input), truth = saved(truth)](GradientFlow& flow) {
            const NDArray& g = flow.gradient();
            flow.give(0, g * (p - truth) / apply("maximum", {p * (1 - p), 1e-12}));
            if (flow.wants(1)) flow.give(1, g * (log_of_rest(p) - log_of(p)));
        };
        return function.returns((truth - 1) * log_of_rest(input) - truth * log_of(input), rule);
    };
    return reduced(weighted(losses(), weights), reduction);
}

NDArray binary_cross_entropy_with_logits(const NDArray& input, const NDArray& target,
                                         const std::optional<NDArray>& weights,
                                         const std::optional<NDArray>& positive_weights,
                                         Reduction reduction) {
    const NDArray truth = target_for("binary_cross_entropy_with_logits", input, target);
    const NDArray losses =
        (truth - 1) * log_sigmoid(-input) - weighted(truth, positive_weights) * log_sigmoid(input);
    return reduced(weighted(losses, weights), reduction);
}

NDArray nll_loss(const NDArray& input, const NDArray& target, const Classes& classes,
                 Reduction reduction) {
    return class_loss("nll_loss", input, target, classes, reduction);
}

NDArray cross_entropy(const NDArray& input, const NDArray& target, const Classes& classes,
                      Reduction reduction) {
    constexpr const char* name = "cross_entropy";
    if (std::isnan(classes.smoothing) || classes.smoothing < 0 || classes.smoothing > 1) {
        throw ValueError(text("{}: label_smoothing is {}, not in [0, 1]", name, classes.smoothing));
    }
    const int axis = class_axis(name, input);
    const NDArray logs = log_softmax(input, axis);
    if (!graph::is_floating(target.dtype()) || target.rank() != input.rank())
        return class_loss(name, logs, target, classes, reduction);
    const NDArray truth = target_for(name, input, target) * (1 - classes.smoothing) +
                          classes.smoothing / static_cast<double>(input.shape()[axis]);
    return reduced(-sum(logs * truth * class_weights(name, logs, axis, classes), {Dims{axis}}),
                   reduction);
}

}  // namespace frit::nn
