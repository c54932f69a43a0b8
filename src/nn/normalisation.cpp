#include "nn/normalisation.hpp"

#include "array/algebra.hpp"
#include "array/function.hpp"
#include "array/writes.hpp"
#include "nn/activations.hpp"
#include "numpy/reductions.hpp"

namespace frit::nn {
namespace {

using namespace array;  // NOLINT(google-build-using-namespace): for its operators

struct Standardised {
    NDArray values;
    NDArray mean;  ///< these two have no gradients
    NDArray variance;
};

NDArray inverse_deviation(const NDArray& variance, double epsilon) {
    return 1 / apply("sqrt", {variance + epsilon});
}

// The rule starts again from `x`, so that the standardised values need never be stored.
Standardised standardise(const char* name, const NDArray& x, const Dims& axes, double epsilon) {
    if (graph::is_half(x.dtype())) {  // whose squares overflow from 256 on
        Standardised wide = standardise(name, as_dtype(x, DType::float32), axes, epsilon);
        wide.values = as_dtype(wide.values, x.dtype());
        return wide;
    }
    array::Function function(name, {x});
    const Over over{axes, true};
    const NDArray centre = mean(x, over);
    const NDArray deviations = x - centre;
    const NDArray spread = mean(deviations * deviations, over);
    const NDArray scale = inverse_deviation(spread, epsilon);
    const auto rule = [x = saved(x), centre, scale, over](GradientFlow& flow) {
        const NDArray& g = flow.gradient();
        const NDArray y = (x - centre) * scale;
        flow.give(0, (g - mean(g, over) - y * mean(g * y, over)) * scale);
    };
    return {function.returns(deviations * scale, rule), centre, spread};
}

// `array` has the shape `own`, and is viewed with `broadcast`.
NDArray shaped(const char* name, const char* what, const NDArray& array, const Dims& own,
               const Dims& broadcast) {
    if (array.shape() == own) return reshape(array, broadcast);
    throw ValueError(text("{}: the {} has the shape {}, and the input needs {}", name, what,
                          to_text(array.shape()), to_text(own)));
}

NDArray transformed(const char* name, NDArray y, const Affine& affine, const Dims& own,
                    const Dims& broadcast) {
    if (affine.weight) y = y * shaped(name, "weight", *affine.weight, own, broadcast);
    if (affine.bias) y = y + shaped(name, "bias", *affine.bias, own, broadcast);
    return y;
}

}  // namespace

NDArray layer_norm(const NDArray& x, const Dims& shape, const Affine& affine, double epsilon) {
    constexpr const char* name = "layer_norm";
    require_floats(name, x);
    const Axes last = ~graph::all_axes(std::max(x.rank() - shape.size(), 0));
    if (shape.empty() || select(x.shape(), last) != shape) {
        throw ValueError(text("{}: an input of shape {} does not end in {}", name,
                              to_text(x.shape()), to_text(shape)));
    }
    return transformed(name, standardise(name, x, select(c_order(x.rank()), last), epsilon).values,
                       affine, shape, shape);
}

NDArray batch_norm(const NDArray& x, const std::optional<RunningStatistics>& running,
                   const Affine& affine, bool training, double epsilon) {
    constexpr const char* name = "batch_norm";
    require_floats(name, x);
    const Axes others = ~graph::axis_bit(1);
    const std::int64_t count = select(x.shape(), others).product();
    if (x.rank() < 2 || (training && count == 1)) {
        throw ValueError(
            text("{}: an input of shape {} needs channels, and in training more than "
                 "one value of each",
                 name, to_text(x.shape())));
    }
    const Dims own{x.shape()[1]};
    Dims broadcast = Dims::filled(x.rank(), 1);
    broadcast[1] = own[0];
    if (!training && !running) throw ValueError("batch_norm: evaluation needs running statistics");
    std::optional<RunningStatistics> kept;
    if (running) {
        kept = {shaped(name, "running mean", running->mean, own, broadcast),
                shaped(name, "running variance", running->variance, own, broadcast),
                running->momentum};
    }
    if (kept && !training) {
        return transformed(name, (x - kept->mean) * inverse_deviation(kept->variance, epsilon),
                           affine, own, broadcast);
    }
    const Standardised batch = standardise(name, x, select(c_order(x.rank()), others), epsilon);
    NDArray y = transformed(name, batch.values, affine, own, broadcast);
    if (kept && count > 0) {
        const NoGrad paused;
        const double unbiased = static_cast<double>(count) / static_cast<double>(count - 1);
        const double share = kept->momentum;
        assign(kept->mean, kept->mean * (1 - share) + batch.mean * share);
        assign(kept->variance, kept->variance * (1 - share) + batch.variance * (share * unbiased));
    }
    return y;
}

}  // namespace frit::nn
