#include "array/complex.hpp"

#include <cmath>
#include <map>
#include <numbers>

#include "array/algebra.hpp"
#include "array/record.hpp"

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

Pair exp(const Pair& z) {
    const NDArray size = f("exp", z.re);
    return {size * f("cos", z.im), strong_product(size, f("sin", z.im))};
}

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
    const NDArray is_large = f("maximum", absolute(z.re), absolute(z.im)) > 1;
    const NDArray root_scale = where(is_large, constant_like(z, 0.5, 0).re, 0x1p32);
    const Pair w{z.re * root_scale * root_scale, z.im * root_scale * root_scale};
    const NDArray large = f("sqrt", (absolute(w.re) + f("hypot", w.re, w.im)) * 0.5) / root_scale;
    const NDArray small = where(equal(large, 0), 0, absolute(z.im) / large * 0.5);
    const NDArray is_left = z.re < 0;
    return choose(
        f("isinf", z.im), {absolute(z.im), z.im},
        {where(is_left, small, large), f("copysign", where(is_left, large, small), z.im)});
}

Pair sinh(const Pair& z) {
    return {f("sinh", z.re) * f("cos", z.im), strong_product(f("cosh", z.re), f("sin", z.im))};
}

Pair cosh(const Pair& z) {
    return {f("cosh", z.re) * f("cos", z.im), strong_product(f("sinh", z.re), f("sin", z.im))};
}

// This and the inverse functions follow Kahan, "Branch cuts for complex elementary functions".
Pair tanh(const Pair& z) {
    const NDArray tangent = f("tan", z.im);
    const NDArray beta = 1 + tangent * tangent;
    const NDArray s = f("sinh", z.re);
    const NDArray bottom = 1 + beta * s * s;
    const NDArray fading = 4 * (tangent / beta) * f("exp", -2 * absolute(z.re));
    return choose(absolute(z.re) > 20, {f("copysign", 1, z.re), fading},
                  {beta * f("cosh", z.re) * s / bottom, tangent / bottom});
}

Pair arcsin(const Pair& z) {
    const Pair a = sqrt({1 - z.re, -z.im});
    const Pair b = sqrt({1 + z.re, z.im});
    return {f("arctan2", z.re, a.re * b.re - a.im * b.im), f("arcsinh", a.re * b.im - a.im * b.re)};
}

Pair arccos(const Pair& z) {
    const Pair a = sqrt({1 - z.re, -z.im});
    const Pair b = sqrt({1 + z.re, z.im});
    return {2 * f("arctan2", a.re, b.re), f("arcsinh", b.re * a.im - b.im * a.re)};
}

Pair arccosh(const Pair& z) {
    const Pair angle = arccos(z);
    return {absolute(angle.im), f("copysign", angle.re, z.im)};
}

Pair arctanh(const Pair& z) {
    const NDArray x = absolute(z.re);
    const NDArray distance = f("hypot", 1 - x, z.im);
    return {f("copysign", 0.25 * f("log1p", 4 * (x / distance) / distance), z.re),
            0.5 * (f("arctan2", z.im, 1 + x) + f("arctan2", z.im, 1 - x))};
}

Pair power(const Pair& z, const Pair& w) {
    const Pair of_zero = choose(w.re > 0, constant_like(z, 0, 0), constant_like(z, NAN, NAN));
    return choose(is_zero(w), constant_like(z, 1, 0),
                  choose(is_zero(z), of_zero, exp(multiply(w, log(z)))));
}

Pair sign(const Pair& z) {
    const NDArray size = f("hypot", z.re, z.im);
    return choose(is_zero(z), constant_like(z, 0, 0), {z.re / size, z.im / size});
}

// By the real parts, then the imaginary ones.
NDArray below(const Pair& a, const Pair& b, Op last) {
    return ((a.re < b.re) & !(is_nan(a.im) | is_nan(b.im))) |
           (equal(a.re, b.re) & f(last, a.im, b.im));
}

using Z = const Pair&;

const std::map<std::string_view, Pair (*)(Z, Z)> complex_valued{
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

const std::map<std::string_view, NDArray (*)(Z, Z)> real_valued{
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

NDArray part_of(Op op, const NDArray& array) {
    const Input input = array;
    const DType part = graph::part_of(array.dtype());
    return record_map(array.engine(), op, part, {&input, 1}, part, array.shape());
}

Pair parts(const NDArray& array) { return {real_of(array), imaginary_of(array)}; }

}  // namespace

NDArray real_of(const NDArray& array) {
    return graph::is_complex(array.dtype()) ? part_of("real", array) : array;
}

NDArray imaginary_of(const NDArray& array) {
    if (graph::is_complex(array.dtype())) return part_of("imag", array);
    return full(array.engine(), array.shape(), 0, array.dtype());
}

NDArray complex_of(const Input& real, const Input& imaginary, DType dtype, const Dims* order) {
    const DType part = graph::part_of(dtype);
    std::array inputs{real, imaginary};
    std::vector<NDArray> casts;
    casts.reserve(inputs.size());
    Dims shape;
    for (Input& input : inputs) {
        if (!input.array()) continue;
        broadcast_with(shape, input.array()->shape());
        input = casts.emplace_back(as_dtype(*input.array(), part));
    }
    return record_map(casts[0].engine(), "complex", dtype, inputs, part, shape, order);
}

NDArray part_view(const NDArray& array, bool imaginary) {
    if (array.is_scalar())
        return NDArray(imaginary ? imaginary_of(array) : real_of(array)).as_result();
    if (!graph::is_complex(array.dtype())) {
        NDArray result = imaginary ? imaginary_of(array) : array;
        if (imaginary) result.set_writeable(false);
        return result;
    }
    Layout layout = array.layout();
    for (std::int64_t& stride : layout.strides) stride *= 2;
    layout.offset = 2 * layout.offset + (imaginary ? 1 : 0);
    return array.view_as(graph::part_of(array.dtype()), std::move(layout));
}

NDArray apply_to_complex(Op op, std::span<const NDArray> operands, DType dtype) {
    const Pair last = parts(operands.back());
    const Pair first = operands.size() == 1 ? last : parts(operands[operands.size() - 2]);
    if (const auto found = real_valued.find(op->name); found != real_valued.end()) {
        return found->second(first, last);
    }
    const auto found = complex_valued.find(op->name);
    if (op != "where" && found == complex_valued.end()) {
        throw TypeError(text("{}: not supported for {}", op->name, graph::name_of(dtype)));
    }
    const Pair result =
        op == "where" ? choose(operands[0], first, last) : found->second(first, last);
    return complex_of(result.re, result.im, dtype);
}

}  // namespace frit::array
