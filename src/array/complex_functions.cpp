// Infinities and NaN follow annex G of the C standard, as NumPy's do.

#include <cmath>
#include <numbers>

#include "array/algebra.hpp"
#include "array/complex.hpp"

namespace frit::array {
namespace {

struct Pair {
    NDArray re;
    NDArray im;
};

NDArray f(Op op, const Input& a) { return apply(op, {a}); }
NDArray f(Op op, const Input& a, const Input& b) { return apply(op, {a, b}); }

Pair choose(const NDArray& condition, const Pair& a, const Pair& b) {
    return {where(condition, a.re, b.re), where(condition, a.im, b.im)};
}

Pair constant_like(const Pair& z, double re, double im) {
    return {full(z.re.engine(), {}, re, z.re.dtype()), full(z.re.engine(), {}, im, z.re.dtype())};
}

Pair times_i(const Pair& z) { return {-z.im, z.re}; }
Pair over_i(const Pair& z) { return {z.im, -z.re}; }
Pair scaled(const Pair& z, double factor) { return {z.re * factor, z.im * factor}; }
NDArray is_zero(const Pair& z) { return equal(z.re, 0) & equal(z.im, 0); }
NDArray has_nan(const Pair& z) { return is_nan(z.re) | is_nan(z.im); }

// A zero factor gives zero, also beside an infinite one.
NDArray strong_product(const NDArray& large, const NDArray& small) {
    return where(equal(small, 0), small * f("copysign", 1, large), large * small);
}

Pair multiply(const Pair& a, const Pair& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// Smith's method, which does not overflow in between.
Pair divide(const Pair& a, const Pair& b) {
    const NDArray is_wide = absolute(b.re) >= absolute(b.im);
    const Pair top = choose(is_wide, a, over_i(a));
    const Pair bottom = choose(is_wide, b, over_i(b));
    const NDArray ratio = bottom.im / bottom.re;
    const NDArray scale = 1 / (bottom.re + bottom.im * ratio);
    return choose(is_zero(b), {a.re / 0.0, a.im / 0.0},
                  {(top.re + top.im * ratio) * scale, (top.im - top.re * ratio) * scale});
}

// Returns `size * cos(z.im)`. Where that angle is not finite, a size that is exactly zero or
// infinite is returned as it is.
NDArray times_cosine(const NDArray& size, const Pair& z) {
    const NDArray decides = f("isinf", z.re) | (equal(z.re, 0) & equal(size, 0));
    return where(decides & !f("isfinite", z.im), size, size * f("cos", z.im));
}

// Returns `size * sin(z.im)`, the matching imaginary part. Where the angle is not finite, a zero
// size gives zero and an infinite size gives NaN.
NDArray times_sine(const NDArray& size, const Pair& z) {
    const NDArray decides = equal(size, 0) & (f("isinf", z.re) | equal(z.re, 0));
    return where(decides & !f("isfinite", z.im), size, strong_product(size, f("sin", z.im)));
}

// Returns `of_real(z.re) * cos(z.im) + i * of_imaginary(z.re) * sin(z.im)`. Both functions grow
// exponentially, and can overflow where the products do not, so a factor is taken out first.
Pair turned(const Pair& z, Op of_real, Op of_imaginary) {
    const double taken = z.re.dtype() == DType::float64 ? 680 : 64;
    const NDArray is_large = (of_real == "exp" ? z.re : absolute(z.re)) > taken + 20;
    const NDArray rest = where(is_large, z.re - f("copysign", taken, z.re), z.re);
    const NDArray factor = where(is_large, constant_like(z, std::exp(taken), 0).re, 1);
    return {times_cosine(f(of_real, rest), z) * factor,
            times_sine(f(of_imaginary, rest), z) * factor};
}

Pair exp(const Pair& z) { return turned(z, "exp", "exp"); }

Pair expm1(const Pair& z) {
    const NDArray half = f("sin", z.im * 0.5);
    return {f("expm1", z.re) * f("cos", z.im) - 2 * half * half, exp(z).im};
}

// Near the unit circle the modulus has lost the digits that its logarithm needs.
Pair log(const Pair& z) {
    const NDArray large = f("maximum", absolute(z.re), absolute(z.im));
    const NDArray small = f("minimum", absolute(z.re), absolute(z.im));
    const NDArray near = 0.5 * f("log1p", (large - 1) * (large + 1) + small * small);
    const NDArray scale = where(large > 1, constant_like(z, 0.5, 0).re, 1);
    const NDArray far = f("log", f("hypot", z.re * scale, z.im * scale)) - f("log", scale);
    return {where((large > 0.5) & (large < 2), near, far), f("arctan2", z.im, z.re)};
}

Pair sqrt(const Pair& z) {
    const NDArray is_large = f("fmax", absolute(z.re), absolute(z.im)) > 1;
    const NDArray root_scale = where(is_large, constant_like(z, 0.5, 0).re, 0x1p32);
    const Pair w{z.re * root_scale * root_scale, z.im * root_scale * root_scale};
    const NDArray large = f("sqrt", (absolute(w.re) + f("hypot", w.re, w.im)) * 0.5) / root_scale;
    const NDArray small = where(equal(large, 0), 0, absolute(z.im) / large * 0.5);
    const NDArray is_left = z.re < 0;
    return choose(
        f("isinf", z.im), {absolute(z.im), z.im},
        {where(is_left, small, large), f("copysign", where(is_left, large, small), z.im)});
}

Pair sinh(const Pair& z) { return turned(z, "sinh", "cosh"); }

Pair cosh(const Pair& z) { return turned(z, "cosh", "sinh"); }

// This and the inverse functions follow Kahan, "Branch cuts for complex elementary functions".
Pair tanh(const Pair& z) {
    const NDArray tangent = f("tan", z.im);
    const NDArray beta = 1 + tangent * tangent;
    const NDArray s = f("sinh", z.re);
    const NDArray bottom = 1 + beta * s * s;
    const NDArray fading = 4 * (tangent / beta) * f("exp", -2 * absolute(z.re));
    const Pair usual{where(equal(z.re, 0), z.re, beta * f("cosh", z.re) * s / bottom),
                     where(equal(z.im, 0), z.im, tangent / bottom)};
    const NDArray is_flat = f("isinf", z.re) | ((absolute(z.re) > 20) & f("isfinite", z.im));
    return choose(is_flat, {f("copysign", 1, z.re), where(is_nan(fading), 0, fading)}, usual);
}

// Beyond this the inverse sine and cosine are logarithms, and their usual formulas may overflow.
NDArray is_far(const Pair& z) { return f("fmax", absolute(z.re), absolute(z.im)) > 1e9; }

NDArray far_size(const Pair& z) { return f("copysign", log(z).re + std::numbers::ln2, z.im); }

Pair arcsin(const Pair& z) {
    const Pair a = sqrt({1 - z.re, -z.im});
    const Pair b = sqrt({1 + z.re, z.im});
    return choose(is_far(z), {f("arctan2", z.re, absolute(z.im)), far_size(z)},
                  {where(equal(z.re, 0), z.re, f("arctan2", z.re, a.re * b.re - a.im * b.im)),
                   f("arcsinh", a.re * b.im - a.im * b.re)});
}

Pair arccos(const Pair& z) {
    const Pair a = sqrt({1 - z.re, -z.im});
    const Pair b = sqrt({1 + z.re, z.im});
    return choose(is_far(z), {f("arctan2", absolute(z.im), z.re), -far_size(z)},
                  {where(equal(z.re, 0), std::numbers::pi / 2, 2 * f("arctan2", a.re, b.re)),
                   f("arcsinh", b.re * a.im - b.im * a.re)});
}

Pair arccosh(const Pair& z) {
    const Pair angle = arccos(z);
    return {absolute(angle.im), f("copysign", angle.re, z.im)};
}

Pair arctanh(const Pair& z) {
    const NDArray x = absolute(z.re);
    const NDArray distance = f("hypot", 1 - x, z.im);
    const NDArray is_flat = equal(x, 0) | f("isinf", x) | f("isinf", z.im);
    const NDArray size = where(is_flat, 0, 0.25 * f("log1p", 4 * (x / distance) / distance));
    const NDArray angle = 0.5 * (f("arctan2", z.im, 1 + x) + f("arctan2", z.im, 1 - x));
    return {f("copysign", size, z.re),
            where(f("isinf", z.im), f("copysign", std::numbers::pi / 2, z.im), angle)};
}

Pair power(const Pair& z, const Pair& w) {
    const Pair of_zero = choose(w.re > 0, constant_like(z, 0, 0), constant_like(z, NAN, NAN));
    return choose(is_zero(w), constant_like(z, 1, 0),
                  choose(is_zero(z), of_zero, exp(multiply(w, log(z)))));
}

Pair sign(const Pair& z) {
    const NDArray size = f("hypot", z.re, z.im);
    const auto unit = [](const NDArray& part) {
        return where(f("isinf", part), f("sign", part), 0);
    };
    const NDArray on_an_axis = is_zero(z) | f("logical_xor", f("isinf", z.re), f("isinf", z.im));
    return choose(on_an_axis, {unit(z.re), unit(z.im)}, {z.re / size, z.im / size});
}

// Complex numbers are ordered by their real parts, and then by their imaginary parts.
NDArray below(const Pair& a, const Pair& b, Op last) {
    return ((a.re < b.re) & !(is_nan(a.im) | is_nan(b.im))) |
           (equal(a.re, b.re) & f(last, a.im, b.im));
}

using Z = const Pair&;

constexpr std::pair<std::string_view, Pair (*)(Z, Z)> complex_valued[]{
    {"add", [](Z a, Z b) { return Pair{a.re + b.re, a.im + b.im}; }},
    {"subtract", [](Z a, Z b) { return Pair{a.re - b.re, a.im - b.im}; }},
    {"multiply", multiply},
    {"square", multiply},
    {"divide", divide},
    {"power", power},
    {"reciprocal", [](Z z, Z) { return divide(constant_like(z, 1, 0), z); }},
    {"negative", [](Z z, Z) { return Pair{-z.re, -z.im}; }},
    {"positive", [](Z z, Z) { return z; }},
    {"conjugate", [](Z z, Z) { return Pair{z.re, -z.im}; }},
    {"sign", [](Z z, Z) { return sign(z); }},
    {"rint", [](Z z, Z) { return Pair{f("rint", z.re), f("rint", z.im)}; }},
    {"sqrt", [](Z z, Z) { return sqrt(z); }},
    {"exp", [](Z z, Z) { return exp(z); }},
    {"exp2", [](Z z, Z) { return exp(scaled(z, std::numbers::ln2)); }},
    {"expm1", [](Z z, Z) { return expm1(z); }},
    {"log", [](Z z, Z) { return log(z); }},
    {"log2", [](Z z, Z) { return scaled(log(z), std::numbers::log2e); }},
    {"log10", [](Z z, Z) { return scaled(log(z), std::numbers::log10e); }},
    {"log1p", [](Z z, Z) { return log({z.re + 1, z.im}); }},
    {"sinh", [](Z z, Z) { return sinh(z); }},
    {"cosh", [](Z z, Z) { return cosh(z); }},
    {"tanh", [](Z z, Z) { return tanh(z); }},
    {"sin", [](Z z, Z) { return over_i(sinh(times_i(z))); }},
    {"cos", [](Z z, Z) { return cosh(times_i(z)); }},
    {"tan", [](Z z, Z) { return over_i(tanh(times_i(z))); }},
    {"arcsin", [](Z z, Z) { return arcsin(z); }},
    {"arccos", [](Z z, Z) { return arccos(z); }},
    {"arctan", [](Z z, Z) { return over_i(arctanh(times_i(z))); }},
    {"arcsinh", [](Z z, Z) { return over_i(arcsin(times_i(z))); }},
    {"arccosh", [](Z z, Z) { return arccosh(z); }},
    {"arctanh", [](Z z, Z) { return arctanh(z); }},
    {"maximum", [](Z a, Z b) { return choose(below(b, a, "less_equal") | has_nan(a), a, b); }},
    {"minimum", [](Z a, Z b) { return choose(below(a, b, "less_equal") | has_nan(a), a, b); }},
    {"fmax", [](Z a, Z b) { return choose(below(b, a, "less_equal") | has_nan(b), a, b); }},
    {"fmin", [](Z a, Z b) { return choose(below(a, b, "less_equal") | has_nan(b), a, b); }},
};

constexpr std::pair<std::string_view, NDArray (*)(Z, Z)> real_valued[]{
    {"absolute", [](Z z, Z) { return f("hypot", z.re, z.im); }},
    {"equal", [](Z a, Z b) { return equal(a.re, b.re) & equal(a.im, b.im); }},
    {"not_equal", [](Z a, Z b) { return !(equal(a.re, b.re) & equal(a.im, b.im)); }},
    {"less", [](Z a, Z b) { return below(a, b, "less"); }},
    {"less_equal", [](Z a, Z b) { return below(a, b, "less_equal"); }},
    {"greater", [](Z a, Z b) { return below(b, a, "less"); }},
    {"greater_equal", [](Z a, Z b) { return below(b, a, "less_equal"); }},
    {"isnan", [](Z z, Z) { return has_nan(z); }},
    {"isinf", [](Z z, Z) { return f("isinf", z.re) | f("isinf", z.im); }},
    {"isfinite", [](Z z, Z) { return f("isfinite", z.re) & f("isfinite", z.im); }},
};

Pair parts(const NDArray& array) { return {real_of(array), imaginary_of(array)}; }

}  // namespace

NDArray apply_to_complex(Op op, std::span<const NDArray> operands, DType dtype) {
    const Pair last = parts(operands.back());
    const Pair first = operands.size() == 1 ? last : parts(operands[operands.size() - 2]);
    const auto whole = [&](const Pair& z) { return complex_of(z.re, z.im, dtype); };
    if (op == "where") return whole(choose(operands[0], first, last));
    for (const auto& [name, function] : real_valued) {
        if (name == op->name) return function(first, last);
    }
    for (const auto& [name, function] : complex_valued) {
        if (name == op->name) return whole(function(first, last));
    }
    throw TypeError(text("{}: not supported for {}", op->name, graph::name_of(dtype)));
}

}  // namespace frit::array
