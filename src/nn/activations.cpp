#include "nn/activations.hpp"

#include <cmath>
#include <numbers>

#include "array/algebra.hpp"
#include "array/bounds.hpp"
#include "array/function.hpp"
#include "numpy/reductions.hpp"

namespace frit::nn {
namespace {

using namespace array;  // NOLINT(google-build-using-namespace): for its operators

NDArray exp(const NDArray& x) { return apply("exp", {x}); }

// With a known range, a loss need not wait for the device to check the probabilities.
void state_probabilities(const NDArray& y) {
    state_range(y, {.ends = {0, 1}, .inner = {0, 1}, .is_nominal = true});
}

// Reduces over one axis and keeps it, unless the array has no axes.
Over rows_of(const NDArray& x, std::int64_t axis) { return {Dims{axis}, x.rank() > 0}; }

NDArray row_maxima(const NDArray& x, const Over& rows) {
    return x.size() == 0 ? sum(x, rows) : max(x, rows);
}

}  // namespace

void require_floats(const char* function, const NDArray& array) {
    if (graph::is_floating(array.dtype())) return;
    throw TypeError(text("{}: needs floats, not {}", function, graph::name_of(array.dtype())));
}

// The gradient rule needs only the result, so the input can stay in a product's registers.
NDArray relu(const NDArray& x) {
    Function function("relu", {x});
    const NDArray y = apply("maximum", {x, 0});
    return function.returns(
        y, [y = saved(y)](GradientFlow& flow) { flow.give(0, where(y <= 0, 0, flow.gradient())); });
}

NDArray leaky_relu(const NDArray& x, double slope) { return where(x > 0, x, x * slope); }

NDArray hardtanh(const NDArray& x, double least, double most) {
    if (least > most) throw ValueError(text("hardtanh: {} is above {}", least, most));
    return where(x <= least, least, where(x >= most, most, x));
}

// The branch that is not taken must stay finite, or its gradient would be 0 times infinity.
NDArray elu(const NDArray& x, double alpha) {
    const NDArray positive = x > 0;
    return where(positive, x, alpha * apply("expm1", {where(positive, 0, x)}));
}

NDArray sigmoid(const NDArray& x) {
    Function function("sigmoid", {x});
    const NDArray y = 1 / (1 + exp(-x));
    state_probabilities(y);
    return function.returns(
        y, [y = saved(y)](GradientFlow& flow) { flow.give(0, flow.gradient() * (1 - y) * y); });
}

NDArray log_sigmoid(const NDArray& x) { return -apply("logaddexp", {-x, 0}); }

NDArray silu(const NDArray& x) { return x * sigmoid(x); }

NDArray gelu(const NDArray& x, bool by_tanh) {
    using std::numbers::inv_sqrtpi;
    using std::numbers::sqrt2;
    if (by_tanh) {
        const NDArray inner = sqrt2 * inv_sqrtpi * (x + 0.044715 * (x * x * x));
        return 0.5 * x * (1 + apply("tanh", {inner}));
    }
    Function function("gelu", {x});
    const auto below = [](const NDArray& z) { return 0.5 * (1 + apply("erf", {z * (1 / sqrt2)})); };
    return function.returns(x * below(x), [x = saved(x), below](GradientFlow& flow) {
        const NDArray density = exp(-0.5 * x * x) * (inv_sqrtpi / sqrt2);
        flow.give(0, flow.gradient() * (below(x) + x * density));
    });
}

NDArray softplus(const NDArray& x, double beta, double threshold) {
    const NDArray scaled = x * beta;
    return where(scaled > threshold, x, apply("logaddexp", {scaled, 0}) / beta);
}

NDArray softmax(const NDArray& x, std::int64_t axis, bool allows_empty) {
    require_floats("softmax", x);
    Function function("softmax", {x});
    const Over rows = rows_of(x, axis);
    const NDArray largest = row_maxima(x, rows);
    const NDArray powers = exp(x - largest);
    NDArray y = powers / sum(powers, rows);
    if (allows_empty) y = where(equal(largest, -HUGE_VAL), 0, y);
    state_probabilities(y);
    return function.returns(y, [y = saved(y), rows](GradientFlow& flow) {
        const NDArray& g = flow.gradient();
        flow.give(0, y * (g - sum(g * y, rows)));
    });
}

NDArray log_softmax(const NDArray& x, std::int64_t axis) {
    require_floats("log_softmax", x);
    Function function("log_softmax", {x});
    const Over rows = rows_of(x, axis);
    const NDArray shifted = x - row_maxima(x, rows);
    const NDArray y = shifted - apply("log", {sum(exp(shifted), rows)});
    return function.returns(y, [y = saved(y), rows](GradientFlow& flow) {
        const NDArray& g = flow.gradient();
        flow.give(0, g - exp(y) * sum(g, rows));
    });
}

}  // namespace frit::nn
