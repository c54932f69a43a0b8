#include "scipy/special.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

#include "array/algebra.hpp"
#include "array/core/promotion.hpp"

// A function with several ranges computes all of them, and chooses for each element. The operations
// named `fit_...` are described in `graph/special_fits.hpp`.
namespace frit::array {
namespace {

using std::numbers::inv_pi;
using std::numbers::inv_sqrtpi;
using std::numbers::pi;
using std::numbers::sqrt2;
using Real = const NDArray&;

constexpr double infinite = std::numeric_limits<double>::infinity();
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

NDArray exp(Real x) { return of("exp", x); }
NDArray log(Real x) { return of("log", x); }
NDArray log1p(Real x) { return of("log1p", x); }
NDArray sqrt(Real x) { return of("sqrt", x); }

NDArray erfcx(Real x) {
    const NDArray size = absolute(x);
    const NDArray positive = of("fit_erfcx", 4 / (size + 4)) / (size + 0.5);
    return where(x < 0, 2 * exp(x * x) - positive, positive);
}

NDArray log_ndtr(Real x) {
    const NDArray t = x * (1 / sqrt2);
    return where(x < -1, log(0.5 * erfcx(-t)) - t * t, log1p(-0.5 * of("erfc", t)));
}

/// `rest` is 1 - x^2, which the caller can compute without cancellation.
NDArray inverse_error(Real x, Real rest) {
    const NDArray w = -log(rest);
    const NDArray root = sqrt(w);
    const NDArray farthest = where(equal(rest, 0), w, root * of("fit_farthest_erfinv", log(w)));
    return x * where(w < 6.25, of("fit_erfinv", w),
                     where(w < 36, of("fit_far_erfinv", root), farthest));
}

NDArray erfcinv(Real y) { return inverse_error(1 - y, y * (2 - y)); }

NDArray is_pole_of_gamma(Real x) { return (x <= 0) & equal(of("floor", x), x); }

NDArray gammaln(Real x) { return where(of("isfinite", x), of("gammaln", x), x); }

NDArray gammasgn(Real x) {
    const NDArray sign = where(x > 0, 1, 1 - 2 * (of("floor", x) % 2));
    return where(equal(x, 0), apply("copysign", {1, x}),
                 where(is_pole_of_gamma(x), no_number, sign));
}

// Some drivers lose the sign where the result underflows.
NDArray gamma(Real x) {
    const NDArray value = apply("copysign", {of("gamma", x), gammasgn(x)});
    return where(equal(x, 0), 1 / x, where(is_pole_of_gamma(x), no_number, value));
}

// Reflection makes the argument positive, and the recurrence makes it large enough for the
// asymptotic series.
NDArray digamma(Real x) {
    constexpr int steps = 10;
    constexpr double series[] = {1 / 12., -691 / 32760., 1 / 132., -1 / 240., 1 / 252., -1 / 120.};
    const NDArray positive = where(x < 0, 1 - x, x);
    const NDArray large = positive + steps;
    const NDArray z = 1 / (large * large);
    NDArray tail = z * series[0];
    for (const double coefficient : std::span(series).subspan(1)) tail = (tail + coefficient) * z;
    NDArray total = (tail + 1 / 12.) * z + 0.5 / large;
    for (int step = steps - 1; step > 0; --step) total = total + 1 / (positive + step);
    const NDArray value = log(large) - total - 1 / positive;
    const NDArray fraction = x - of("rint", x);
    return where(x < 0, where(equal(fraction, 0), no_number, value - pi / of("tan", pi * fraction)),
                 value);
}

/// The Bessel functions of the order 0 or 1.
struct Bessel {
    NDArray fit(Op of_zero, Op of_one, Real x) const { return of(is_odd ? of_one : of_zero, x); }

    /// J and I near zero, from their fit.
    NDArray series(Op of_zero, Op of_one, Real x) const {
        const NDArray z = x * x;
        const NDArray rest = z * fit(of_zero, of_one, z);
        return is_odd ? x * (0.5 + rest) : 1 + rest;
    }

    /// J and Y, by Hankel's expansion. The phase is added by the angle sum formulas, since adding
    /// it to a large `x` would lose bits.
    std::pair<NDArray, NDArray> waves(Real x) const {
        const NDArray z = 1 / (x * x);
        const NDArray p = fit("fit_p0", "fit_p1", z);
        const NDArray q = fit("fit_q0", "fit_q1", z) / x;
        const NDArray sin = of("sin", x);
        const NDArray cos = of("cos", x);
        const NDArray along = is_odd ? sin - cos : sin + cos;
        const NDArray across = is_odd ? -(sin + cos) : sin - cos;
        const NDArray decay = inv_sqrtpi / sqrt(x);
        return {decay * (p * along - q * across), decay * (p * across + q * along)};
    }

    NDArray with_parity(Real value, Real x) const {
        return is_odd ? where(x < 0, -value, value) : value;
    }

    NDArray j(Real x) const {
        const NDArray size = absolute(x);
        return where(size <= 5, series("fit_j0", "fit_j1", x), with_parity(waves(size).first, x));
    }

    NDArray y(Real x) const {
        const NDArray regular = fit("fit_y0", "fit_y1", x * x);
        const NDArray singular = series("fit_j0", "fit_j1", x) * log(x);
        const NDArray near = is_odd ? regular * x + 2 * inv_pi * (singular - 1 / x)
                                    : regular + 2 * inv_pi * singular;
        return where(x > 5, waves(x).second, where(equal(x, 0), -infinite, near));
    }

    NDArray i(Real x, bool is_scaled) const {
        const NDArray size = absolute(x);
        const NDArray near = series("fit_i0", "fit_i1", x);
        const NDArray far = with_parity(fit("fit_far_i0", "fit_far_i1", 1 / size) / sqrt(size), x);
        if (is_scaled) return where(size <= 8, near * exp(-size), far);
        // In two halves, the growth overflows only where the result does.
        const NDArray half = exp(0.5 * size);
        return where(size <= 8, near, far * half * half);
    }

    NDArray k(Real x, bool is_scaled) const {
        const NDArray regular = fit("fit_k0", "fit_k1", x * x);
        const NDArray singular = series("fit_i0", "fit_i1", x) * log(0.5 * x);
        const NDArray near =
            where(equal(x, 0), infinite, is_odd ? regular / x + singular : regular - singular);
        const NDArray far = fit("fit_far_k0", "fit_far_k1", 1 / x) / sqrt(x);
        return is_scaled ? where(x > 2, far, near * exp(x)) : where(x > 2, far * exp(-x), near);
    }

    bool is_odd;
};

constexpr Bessel order_zero{false};
constexpr Bessel order_one{true};

// Near one half, the quotient would lose the bits of a small result.
NDArray logit(Real p) {
    return where(absolute(p - 0.5) < 0.25, 2 * of("arctanh", 2 * p - 1), log(p / (1 - p)));
}

NDArray unless_times_zero(Real x, Real y, Real logarithm) {
    return where(equal(x, 0) & !is_nan(y), 0, x * logarithm);
}

/// x log(x / y), for positive numbers whose quotient may be near 1 or out of range.
NDArray weighted_log_ratio(Real x, Real y) {
    const NDArray ratio = x / y;
    const NDArray is_in_range = (ratio > 1e-30) & (ratio < 1e30);
    return x * where((ratio > 0.5) & (ratio < 2), log1p((x - y) / y),
                     where(is_in_range, log(ratio), log(x) - log(y)));
}

NDArray divergence(Real x, Real y, Real inside, const Input& at_zero) {
    const NDArray outside = where(equal(x, 0) & (y >= 0), at_zero, apply("fmax", {x, infinite}));
    return where(is_nan(x) | is_nan(y), no_number, where((x > 0) & (y > 0), inside, outside));
}

template <class... Operands>
struct Named {
    std::string_view name;
    NDArray (*function)(Operands...);
};

template <class Row, std::size_t count>
auto function_named(const Row (&rows)[count], std::string_view name) {
    const Row* found = std::ranges::find(rows, name, &Row::name);
    if (found == std::end(rows)) throw ValueError(text("there is no special function {}", name));
    return found->function;
}

constexpr Named<Real> functions_of_one[] = {
    {"erf", [](Real x) { return of("erf", x); }},
    {"erfc", [](Real x) { return of("erfc", x); }},
    {"erfcx", erfcx},
    {"erfinv", [](Real x) { return inverse_error(x, (1 - x) * (1 + x)); }},
    {"erfcinv", erfcinv},
    {"ndtr", [](Real x) { return 0.5 * of("erfc", x * (-1 / sqrt2)); }},
    {"log_ndtr", log_ndtr},
    {"ndtri", [](Real p) { return 0 - sqrt2 * erfcinv(2 * p); }},
    {"gamma", gamma},
    {"gammaln", gammaln},
    {"gammasgn", gammasgn},
    {"loggamma", [](Real x) { return where(x < 0, no_number, gammaln(x)); }},
    {"rgamma", [](Real x) { return where(is_pole_of_gamma(x), 0, 1 / gamma(x)); }},
    {"digamma", digamma},
    {"j0", [](Real x) { return order_zero.j(x); }},
    {"j1", [](Real x) { return order_one.j(x); }},
    {"y0", [](Real x) { return order_zero.y(x); }},
    {"y1", [](Real x) { return order_one.y(x); }},
    {"i0", [](Real x) { return order_zero.i(x, false); }},
    {"i1", [](Real x) { return order_one.i(x, false); }},
    {"i0e", [](Real x) { return order_zero.i(x, true); }},
    {"i1e", [](Real x) { return order_one.i(x, true); }},
    {"k0", [](Real x) { return order_zero.k(x, false); }},
    {"k1", [](Real x) { return order_one.k(x, false); }},
    {"k0e", [](Real x) { return order_zero.k(x, true); }},
    {"k1e", [](Real x) { return order_one.k(x, true); }},
    {"expit", [](Real x) { return 1 / (1 + exp(-x)); }},
    {"logit", logit},
    {"log_expit", [](Real x) { return apply("minimum", {x, 0}) - log1p(exp(-absolute(x))); }},
    {"entr", [](Real x) { return where(x < 0, -infinite, where(equal(x, 0), 0, -x * log(x))); }},
};

constexpr Named<Real, Real> functions_of_two[] = {
    {"xlogy", [](Real x, Real y) { return unless_times_zero(x, y, log(y)); }},
    {"xlog1py", [](Real x, Real y) { return unless_times_zero(x, y, log1p(y)); }},
    {"rel_entr", [](Real x, Real y) { return divergence(x, y, weighted_log_ratio(x, y), 0); }},
    {"kl_div", [](Real x, Real y) { return divergence(x, y, x * log(x / y) - x + y, y); }},
};

NDArray as_floats(const NDArray& array) {
    return as_dtype(array, graph::is_inexact(array.dtype()) ? array.dtype() : DType::float64);
}

/// The largest element if that is finite, and else zero, with the reduced axes kept.
NDArray finite_peak(const NDArray& array, const std::optional<Dims>& axes) {
    const NDArray peak = max(array, {axes, true}).detached();
    return where(of("isfinite", peak), peak, 0);
}

}  // namespace

NDArray special_function(std::string_view name, std::span<const Input> operands) {
    const DType common = promote(operands);
    const DType dtype =
        graph::is_floating(common) ? promote(common, DType::float32) : DType::float64;
    const Input& beside = operands[0].array() ? operands[0] : operands.back();
    const auto operand = [&](std::size_t place) {
        return as_array(beside.array()->engine(), operands[place], dtype);
    };
    if (operands.size() == 1) return function_named(functions_of_one, name)(operand(0));
    return function_named(functions_of_two, name)(operand(0), operand(1));
}

NDArray softmax_over(const NDArray& array, const std::optional<Dims>& axes) {
    const NDArray x = as_floats(array);
    const NDArray powers = exp(x - max(x, {axes, true}).detached());
    return powers / sum(powers, {axes, true});
}

NDArray log_softmax_over(const NDArray& array, const std::optional<Dims>& axes) {
    const NDArray x = as_floats(array);
    const NDArray shifted = x - finite_peak(x, axes);
    return shifted - log(sum(exp(shifted), {axes, true}));
}

NDArray log_sum_exp(const NDArray& array, const Over& over) {
    const NDArray x = as_floats(array);
    const NDArray peak = finite_peak(x, over.axes);
    // The peak's own term is left out of the sum, so that small terms keep their bits.
    const NDArray is_peak = equal(x, peak);
    const NDArray others = sum(where(is_peak, exp(x - peak) - 1, exp(x - peak)), over);
    const NDArray peaks = sum(as_dtype(is_peak, x.dtype()), over);
    return log1p(others + (peaks - 1)) + reshape(peak, others.shape());
}

}  // namespace frit::array
