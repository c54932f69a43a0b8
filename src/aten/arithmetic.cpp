#include <cmath>
#include <limits>

#include "array/bounds.hpp"
#include "array/complex.hpp"
#include "aten/promotion.hpp"
#include "numpy/numerics.hpp"
#include "numpy/reductions.hpp"
#include "scipy/special.hpp"

namespace frit::aten {
namespace {

using enum Domain;
using X = const Operands&;

/// An operator that is one row of the table of operations.
struct Plain {
    const char* overloads;
    const char* operation;
    Domain domain;
};

// clang-format off
constexpr Plain plain_operators[] = {
    {"abs", "absolute", numbers}, {"neg", "negative", numbers}, {"conj_physical.out _conj_physical", "conjugate", numbers},
    {"floor", "floor", real_numbers}, {"ceil", "ceil", real_numbers}, {"trunc", "trunc", real_numbers},
    {"sqrt", "sqrt", Domain::to_inexact}, {"reciprocal", "reciprocal", Domain::to_inexact},
    {"exp", "exp", Domain::to_inexact}, {"exp2", "exp2", to_float}, {"expm1", "expm1", to_float},
    {"log", "log", Domain::to_inexact}, {"log2", "log2", to_float}, {"log10", "log10", to_float},
    {"log1p", "log1p", to_float}, {"sin", "sin", Domain::to_inexact}, {"cos", "cos", Domain::to_inexact},
    {"tan", "tan", to_float}, {"asin", "arcsin", to_float}, {"acos", "arccos", to_float},
    {"atan", "arctan", to_float}, {"sinh", "sinh", to_float}, {"cosh", "cosh", to_float},
    {"tanh", "tanh", to_float}, {"asinh", "arcsinh", to_float}, {"acosh", "arccosh", to_float},
    {"atanh", "arctanh", to_float}, {"erf", "erf", to_float}, {"erfc", "erfc", to_float},
    {"isnan", "isnan", compared}, {"isinf", "isinf", compared}, {"signbit", "signbit", ordered},
    {"bitwise_not", "invert", reals}, {"logical_not", "logical_not", compared},

    {"mul.Tensor mul.Scalar", "multiply", Domain::anything}, {"div.Tensor div.Scalar", "divide", Domain::to_inexact},
    {"maximum", "maximum", ordered}, {"minimum", "minimum", ordered},
    {"fmax", "fmax", ordered}, {"fmin", "fmin", ordered},
    {"atan2", "arctan2", to_float}, {"hypot", "hypot", floats}, {"copysign.Tensor", "copysign", to_float},
    {"logaddexp", "logaddexp", floats}, {"logaddexp2", "logaddexp2", floats},
    {"eq.Tensor eq.Scalar", "equal", compared}, {"ne.Tensor ne.Scalar", "not_equal", compared},
    {"lt.Tensor lt.Scalar", "less", ordered}, {"le.Tensor le.Scalar", "less_equal", ordered},
    {"gt.Tensor gt.Scalar", "greater", ordered}, {"ge.Tensor ge.Scalar", "greater_equal", ordered},
    {"logical_and", "logical_and", compared}, {"logical_or", "logical_or", compared},
    {"logical_xor", "logical_xor", compared},
    {"bitwise_and.Tensor bitwise_and.Scalar", "bitwise_and", reals},
    {"bitwise_or.Tensor bitwise_or.Scalar", "bitwise_or", reals},
    {"bitwise_xor.Tensor bitwise_xor.Scalar", "bitwise_xor", reals},
    {"bitwise_left_shift.Tensor __lshift__.Tensor __lshift__.Scalar", "left_shift", real_numbers},
    {"bitwise_right_shift.Tensor __rshift__.Tensor __rshift__.Scalar", "right_shift", real_numbers},
};

constexpr std::pair<const char*, const char*> special_operators[] = {
    {"erfinv", "erfinv"}, {"i0", "i0"}, {"special_i0e", "i0e"}, {"special_i1", "i1"}, {"special_i1e", "i1e"},
    {"special_erfcx", "erfcx"}, {"special_ndtri", "ndtri"}, {"special_log_ndtr", "log_ndtr"},
    {"special_entr", "entr"}, {"digamma", "digamma"},
};
// clang-format on

// Like the CPU, and unlike CUDA, this refuses to divide integers by zero.
const NDArray& divisor(X x) {
    if (graph::is_floating(x.dtype) || x[1].size() == 0) return x[1];
    const graph::Interval known = known_range(x[1]).ends;
    require(known.least > 0 || known.most < 0 || read_integer(all(x[1], {})) != 0);
    return x[1];
}

NDArray divide_and_round(X x, std::string_view mode) {
    if (mode == "floor") return floor_divide(x[0], divisor(x));
    require(mode == "trunc");
    if (graph::is_floating(x.dtype)) return of("trunc", x[0] / x[1]);
    return floor_divide(x[0] - apply("fmod", {x[0], divisor(x)}), x[1]);
}

/// An operand that the dtype must be able to hold, if it is a number.
NDArray in_range(X x, std::size_t place) {
    return x.more[place].number() && graph::is_integer(x.dtype) ? x.more.value_for(place, x.dtype)
                                                                : x[place];
}

NDArray subtracted(X x, std::size_t first, std::size_t second) {
    require(dtype_of(x.more[0]) != DType::bool_ && dtype_of(x.more[1]) != DType::bool_);
    return x[first] - scaled(x[second], x.more.number(2, 1));
}

NDArray power(X x) {
    const Number* exponent = x.more[1].number();
    if (graph::is_inexact(x.dtype)) {
        if (exponent && exponent->real() == -0.5 && exponent->imaginary() == 0)
            return 1 / of("sqrt", x[0]);
        return apply("power",
                     {x[0], exponent ? Input(exponent->with_dtype(x[0].dtype())) : Input(x[1])});
    }
    if (exponent) return apply("power", {x[0], in_range(x, 1)});
    const NDArray powers = apply("power", {x[0], where(x[1] < 0, x[1] & 1, x[1])});
    return where((x[1] >= 0) | equal(absolute(x[0]), 1), powers, 0);
}

NDArray clamped(X x) {
    require(x.arrays[1] || x.arrays[2]);
    const NDArray raised = x.arrays[1] ? apply("maximum", {x[0], in_range(x, 1)}) : x[0];
    return x.arrays[2] ? apply("minimum", {raised, in_range(x, 2)}) : raised;
}

// Starting from the nearer end makes both ends exact.
NDArray interpolated(X x) {
    const NDArray step = x[1] - x[0];
    const Number* weight = x.more[2].number();
    if (weight && std::abs(weight->real()) < 0.5) return x[0] + x[2] * step;
    return where(absolute(x[2]) < 0.5, x[0] + x[2] * step, x[1] - step * (1 - x[2]));
}

NDArray sign_of(X x) {
    if (x.dtype == DType::bool_) return x[0];
    if (!graph::is_complex(x.dtype)) return where(is_nan(x[0]), 0, of("sign", x[0]));
    return where(equal(x[0], 0), 0, x[0] / absolute(x[0]));
}

NDArray without_nan(X x) {
    if (!graph::is_floating(x.dtype)) return x[0];
    const double largest = x.dtype == DType::float64   ? std::numeric_limits<double>::max()
                           : x.dtype == DType::float32 ? std::numeric_limits<float>::max()
                           : x.dtype == DType::float16 ? 65504
                                                       : 0x1.fep127;
    const NDArray ends = where(x[0] > 0, x.more.tensor(x.more.has(2) ? 2 : 0, x[0].dtype()),
                               x.more.tensor(x.more.has(3) ? 3 : 0, x[0].dtype()));
    const NDArray is_given = where(x[0] > 0, x.more.has(2), x.more.has(3));
    const NDArray finite = where(is_given, ends, clamp(ends, -largest, largest));
    return where(is_nan(x[0]), x.more.real(1), where(of("isinf", x[0]), finite, x[0]));
}

Results choose(const Arguments& a) {
    const NDArray condition = a.tensor(0);
    require(condition.dtype() == DType::bool_);
    const DType dtype = result_type(a.first(3).subspan(1));
    return lying_like(a.first(3), where(condition, a.tensor(1, dtype), a.tensor(2, dtype)), dtype);
}

void add_formulas(Operators& all) {
    const auto add = [&](const char* overloads, int count, Domain domain, Formula formula) {
        all.push_back(pointwise(overloads, count, domain, std::move(formula)));
    };
    add("add.Tensor add.Scalar", 2, Domain::anything,
        [](X x) { return x[0] + scaled(x[1], x.more.number(2, 1)); });
    add("sub.Tensor sub.Scalar", 2, numbers, [](X x) { return subtracted(x, 0, 1); });
    add("rsub.Tensor rsub.Scalar", 2, numbers, [](X x) { return subtracted(x, 1, 0); });
    add("clamp_min clamp_min.Tensor", 2, ordered, clamped);
    add("clamp_max clamp_max.Tensor", 2, ordered,
        [](X x) { return apply("minimum", {x[0], in_range(x, 1)}); });
    add("polar", 2, floats, [](X x) {
        require(dtype_of(x.more[0]) == dtype_of(x.more[1]) && !graph::is_half(x.dtype));
        return complex_of(x[0] * of("cos", x[1]), x[0] * of("sin", x[1]),
                          promote_types(x.dtype, DType::complex64));
    });
    add("floor_divide", 2, real_numbers, [](X x) { return divide_and_round(x, "floor"); });
    add("remainder.Tensor remainder.Scalar remainder.Scalar_Tensor", 2, real_numbers,
        [](X x) { return x[0] % divisor(x); });
    add("fmod.Tensor fmod.Scalar", 2, real_numbers,
        [](X x) { return apply("fmod", {x[0], divisor(x)}); });
    add("pow.Tensor_Tensor pow.Tensor_Scalar pow.Scalar", 2, numbers, power);
    add("rsqrt", 1, to_float, [](X x) { return 1 / of("sqrt", x[0]); });
    add("lgamma", 1, to_float, [](X x) { return of("gammaln", x[0]); });
    add("frac", 1, floats, [](X x) { return x[0] - of("trunc", x[0]); });
    add("round", 1, real_numbers,
        [](X x) { return graph::is_floating(x.dtype) ? of("rint", x[0]) : x[0]; });
    add("round.decimals", 1, floats, [](X x) { return round(x[0], x.more.integer(1)); });
    add("logit", 1, to_float, [](X x) {
        const double margin = x.more.real(1, -1);
        const NDArray p =
            margin < 0 ? x[0]
                       : where(x[0] < margin, margin, where(x[0] > 1 - margin, 1 - margin, x[0]));
        return of("log", p / (1 - p));
    });
    add("sign", 1, reals, sign_of);
    add("sgn", 1, Domain::anything, sign_of);
    add("isposinf", 1, ordered, [](X x) { return of("isinf", x[0]) & (x[0] > 0); });
    add("isneginf", 1, ordered, [](X x) { return of("isinf", x[0]) & (x[0] < 0); });
    add("clamp clamp.Tensor", 3, ordered, clamped);
    add("lerp.Scalar lerp.Tensor", 3, floats, interpolated);
    add("addcmul", 3, numbers, [](X x) { return x[0] + scaled(x[1], x.more.number(3, 1)) * x[2]; });
    add("addcdiv", 3, floats, [](X x) { return x[0] + scaled(x[1], x.more.number(3, 1)) / x[2]; });
    add("nan_to_num", 1, reals, without_nan);
    add("xlogy.Tensor", 2, to_float,
        [](X x) { return special_function("xlogy", std::array<Input, 2>{x[0], x[1]}); });
    add("complex", 2, floats, [](X x) {
        require(dtype_of(x.more[0]) == dtype_of(x.more[1]) && !graph::is_half(x.dtype));
        return complex_of(x[0], x[1], promote_types(x.dtype, DType::complex64));
    });
}

}  // namespace

void add_arithmetic(Operators& all) {
    for (const Plain& each : plain_operators) {
        const Op op = *Op::find(each.operation);
        all.push_back(pointwise(each.overloads, op->arity, each.domain, [op](X x) {
            return op->arity == 1 ? apply(op, {x[0]}) : apply(op, {x[0], x[1]});
        }));
    }
    for (const auto& [overloads, name] : special_operators) {
        all.push_back(pointwise(overloads, 1, to_float, [function = name](X x) {
            return special_function(function, std::array<Input, 1>{x[0]});
        }));
    }
    add_formulas(all);
    const Operator exactly = pointwise("", 2, Domain::to_inexact, [](X x) { return x[0] / x[1]; });
    const Operator rounding =
        pointwise("", 2, real_numbers, [](X x) { return divide_and_round(x, x.more.name(2)); });
    all.push_back({"div.Tensor_mode div.Scalar_mode",
                   [=](const Arguments& a) { return (a.has(2) ? rounding : exactly).kernel(a); }});
    all.push_back({"where.self", choose});
    all.push_back({"masked_fill.Scalar masked_fill.Tensor",
                   [](const Arguments& a) {
                       const NDArray x = a.tensor(0);
                       require(a.tensor(1).dtype() == DType::bool_);
                       return Results(where(a.tensor(1), a.value_for(2, x.dtype()), x));
                   },
                   Operator::changes_some});
    all.push_back({"fill_.Scalar fill_.Tensor zero_",
                   [](const Arguments& a) {
                       const NDArray x = a.tensor(0);
                       const NDArray value = a.has(1) ? a.value_for(1, x.dtype())
                                                      : full(x.engine(), {}, 0, x.dtype());
                       return Results::as_it_lies(broadcast_to(value, x.shape()));
                   },
                   Operator::is_elementwise});
}

}  // namespace frit::aten
