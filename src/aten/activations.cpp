#include <cmath>
#include <numbers>

#include "aten/promotion.hpp"
#include "nn/activations.hpp"
#include "numpy/reductions.hpp"

namespace frit::aten {
namespace {

bool is_by_tanh(std::string_view approximation) {
    require(approximation == "none" || approximation == "tanh");
    return approximation == "tanh";
}

NDArray slope_of_gelu(const NDArray& x, bool by_tanh) {
    using std::numbers::inv_sqrtpi;
    using std::numbers::sqrt2;
    if (!by_tanh) {
        const NDArray density = of("exp", -0.5 * x * x) * (inv_sqrtpi / sqrt2);
        return 0.5 * (1 + of("erf", x * (1 / sqrt2))) + x * density;
    }
    constexpr double cubic = 0.044715;
    const NDArray square = x * x;
    const NDArray t = of("tanh", sqrt2 * inv_sqrtpi * (x + cubic * (square * x)));
    return 0.5 * (1 + t) + 0.5 * sqrt2 * inv_sqrtpi * x * (1 - t * t) * (1 + 3 * cubic * square);
}

NDArray gradient_of_elu(const NDArray& g, const NDArray& x, const Arguments& a) {
    const double negative = a.real(1) * a.real(2);
    const NDArray slope = a.flag(4) ? x + negative : negative * of("exp", x * a.real(3));
    return g * where(x <= 0, slope * a.real(3), a.real(2));
}

void add_forwards(Operators& all) {
    const auto add = [&](const char* name, Domain domain, auto formula) {
        all.push_back(pointwise(name, 1, domain,
                                [formula](const Operands& x) { return formula(x[0], x.more); }));
    };
    using A = const Arguments&;
    using Real = const NDArray&;
    constexpr Domain floats = Domain::floats;
    add("relu", Domain::real_numbers, [](Real x, A) { return apply("maximum", {x, 0}); });
    add("sigmoid", Domain::to_float, [](Real x, A) { return nn::sigmoid(x); });
    add("silu", floats, [](Real x, A) { return x / (1 + of("exp", -x)); });
    add("gelu", floats, [](Real x, A a) { return nn::gelu(x, is_by_tanh(a.name(1))); });
    add("leaky_relu", floats, [](Real x, A a) { return nn::leaky_relu(x, a.real(1)); });
    add("hardtanh", floats, [](Real x, A a) { return clamp(x, a.real(1), a.real(2)); });
    add("threshold", floats, [](Real x, A a) { return where(x <= a.real(1), a.real(2), x); });
    add("softplus", floats, [](Real x, A a) { return nn::softplus(x, a.real(1), a.real(2)); });
    add("hardsigmoid", floats, [](Real x, A) { return clamp(x + 3, 0, 6) / 6; });
    add("hardswish", floats, [](Real x, A) { return x * clamp(x + 3, 0, 6) / 6; });
    add("elu", floats, [](Real x, A a) {
        return where(x > 0, x * a.real(2), of("expm1", x * a.real(3)) * (a.real(1) * a.real(2)));
    });
}

void add_backwards(Operators& all) {
    const auto add = [&](const char* name, auto formula) {
        all.push_back(pointwise(name, 2, Domain::floats, [formula](const Operands& x) {
            return formula(x[0], x[1], x.more);
        }));
    };
    using A = const Arguments&;
    using Real = const NDArray&;
    add("threshold_backward", [](Real g, Real x, A a) { return where(x <= a.real(2), 0, g); });
    add("sigmoid_backward", [](Real g, Real y, A) { return g * (1 - y) * y; });
    add("tanh_backward", [](Real g, Real y, A) { return g * (1 - y * y); });
    add("gelu_backward",
        [](Real g, Real x, A a) { return g * slope_of_gelu(x, is_by_tanh(a.name(2))); });
    add("silu_backward", [](Real g, Real x, A) {
        const NDArray share = logistic(x);
        return g * share * (1 + x * (1 - share));
    });
    add("leaky_relu_backward", [](Real g, Real x, A a) {
        require(!a.flag(3) || a.real(2) >= 0);
        return where(x > 0, g, g * a.real(2));
    });
    add("hardtanh_backward",
        [](Real g, Real x, A a) { return where((x <= a.real(2)) | (x >= a.real(3)), 0, g); });
    add("softplus_backward", [](Real g, Real x, A a) {
        return where(x * a.real(2) > a.real(3), g, g * logistic(x * a.real(2)));
    });
    add("hardsigmoid_backward", [](Real g, Real x, A) { return where(absolute(x) < 3, g / 6, 0); });
    add("hardswish_backward",
        [](Real g, Real x, A) { return where(x <= -3, 0, where(x < 3, g * (x / 3 + 0.5), g)); });
    add("hardshrink_backward softshrink_backward",
        [](Real g, Real x, A a) { return where(absolute(x) <= a.real(2), 0, g); });
    add("log_sigmoid_backward", [](Real g, Real x, A) { return g * logistic(-x); });
    all.push_back({"elu_backward", [](A a) -> Results {
                       return as_dtype(gradient_of_elu(a.floats(0), a.floats(5), a),
                                       dtype_of(a[0]));
                   }});
}

Over row_of(const NDArray& x, int axis) { return x.rank() == 0 ? Over{} : Over{Dims{axis}, true}; }

template <bool as_logarithm>
Results softmax(const Arguments& a) {
    require(!a.flag(2));
    const NDArray x = a.floats(0);
    const int axis = a.axis(1, x);
    return as_dtype(as_logarithm ? nn::log_softmax(x, axis) : nn::softmax(x, axis), dtype_of(a[0]));
}

template <bool as_logarithm>
Results gradient_of_softmax(const Arguments& a) {
    const NDArray g = a.floats(0);
    const NDArray y = a.floats(1);
    const Over rows = row_of(g, a.axis(2, g));
    return as_dtype(as_logarithm ? g - of("exp", y) * sum(g, rows) : y * (g - sum(g * y, rows)),
                    *a.dtype(3));
}

}  // namespace

void add_activations(Operators& all) {
    add_forwards(all);
    add_backwards(all);
    all.push_back({"log_sigmoid_forward", [](const Arguments& a) -> Results {
                       const NDArray x = a.tensor(0);
                       return {as_dtype(nn::log_sigmoid(a.floats(0)), x.dtype()),
                               full(x.engine(), {0}, 0, x.dtype())};
                   }});
    all.push_back({"_softmax", softmax<false>});
    all.push_back({"_log_softmax", softmax<true>});
    all.push_back({"_softmax_backward_data", gradient_of_softmax<false>});
    all.push_back({"_log_softmax_backward_data", gradient_of_softmax<true>});
    all.push_back({"_safe_softmax", [](const Arguments& a) -> Results {
                       const NDArray x = a.floats(0);
                       return as_dtype(nn::softmax(x, a.axis(1, x), true),
                                       a.dtype(2).value_or(dtype_of(a[0])));
                   }});
}

}  // namespace frit::aten
