#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "graph/special_fits.hpp"

namespace frit::graph {

/// How an operation finds the dtype that it computes in, and that of its result.
enum class TypeRule : std::uint8_t {
    common,    ///< the operands' common dtype; bool only if it has an expression for it
    numeric,   ///< the common dtype, with int8 for bool
    floating,  ///< the smallest float that holds each operand
    quotient,  ///< the common dtype, with float64 for integers
    test,      ///< the common dtype, to bool
    logical,   ///< bool, to bool
    choice,    ///< a bool, then operands in their common dtype
};

/// OpenCL C that holds for scalars and for vectors: an expression, or a function's body.
///
///     $a $b $c   the operands        $T      the type computed in
///     $S $U      signed and unsigned integer types of the same size
///     $W         its bits            $N      the vector's width, or nothing
///     $f         the suffix of a floating literal
///
/// Empty where the operation does not exist; unsigned operands use `signed_` unless they differ.
struct OpCode {
    std::string_view floating;
    std::string_view signed_ = {};
    std::string_view boolean = {};
    std::string_view unsigned_ = {};
};

struct OpInfo {
    std::string_view name;  ///< NumPy's
    int arity;
    TypeRule rule;
    int cost;  ///< roughly, in additions
    OpCode code;
    bool is_ufunc = true;
};

namespace snippets {

// Signed overflow is undefined in OpenCL C, so integers wrap as unsigned ones.
inline constexpr std::string_view negate = "convert_$T(($U)0 - convert_$U($a))";

inline constexpr std::string_view float_floor_divide = R"(
const $T rest = fmod($a, $b);
const $T near = ($a - rest) / $b - (rest != 0 && ($b < 0) != (rest < 0) ? ($T)1 : ($T)0);
const $T whole = floor(near) + (near - floor(near) > 0.5$f ? ($T)1 : ($T)0);
return $b == 0 ? $a / $b : near == 0 ? copysign(($T)0, $a / $b) : whole;)";

inline constexpr std::string_view float_remainder = R"(
const $T rest = fmod($a, $b);
return rest == 0 ? copysign(($T)0, $b) : ($b < 0) != (rest < 0) ? rest + $b : rest;)";

// Dividing by 0, or the least integer by -1, would trap.
inline constexpr std::string_view signed_floor_divide = R"(
const $T divisor = $b == ($T)0 || $b == ($T)(-1) ? ($T)1 : $b;
const $T truncated = $a / divisor;
const $T whole = truncated * divisor != $a && ($a ^ divisor) < ($T)0 ? truncated - ($T)1 : truncated;
return $b == ($T)0 ? ($T)0 : $b == ($T)(-1) ? convert_$T(($U)0 - convert_$U($a)) : whole;)";

inline constexpr std::string_view signed_remainder = R"(
const $T rest = $a % ($b == ($T)0 || $b == ($T)(-1) ? ($T)1 : $b);
return rest != ($T)0 && (rest ^ $b) < ($T)0 ? rest + $b : rest;)";

inline constexpr std::string_view unsigned_remainder = "$a % ($b == ($T)0 ? ($T)1 : $b)";

inline constexpr std::string_view integer_power = R"(
$U result = ($U)1, base = convert_$U($a), exponent = convert_$U($b);
while (any(($S)(exponent != ($U)0 ? ($S)(-1) : ($S)0))) {
    result = (exponent & ($U)1) != ($U)0 ? result * base : result;
    base *= base;
    exponent >>= 1;
}
return convert_$T(result);)";

inline constexpr std::string_view logaddexp = R"(
const $T larger = $a > $b ? $a : $b;
return $a == $b ? $a + 0.693147180559945309$f : larger + log1p(exp(-fabs($a - $b)));)";

inline constexpr std::string_view logaddexp2 = R"(
const $T larger = $a > $b ? $a : $b;
return $a == $b ? $a + 1 : larger + 1.442695040888963407$f * log1p(exp2(-fabs($a - $b)));)";

inline constexpr std::string_view gcd = R"(
$U larger = abs($a), smaller = abs($b);
while (any(($S)(smaller != ($U)0 ? ($S)(-1) : ($S)0))) {
    const $U rest = larger % (smaller != ($U)0 ? smaller : ($U)1);
    larger = smaller != ($U)0 ? smaller : larger;
    smaller = rest;
}
return convert_$T(larger);)";

// Threefry-2x32 with 20 rounds (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3").
inline constexpr std::string_view threefry = R"(
const uint$N k0 = convert_uint$N($a), k1 = convert_uint$N($a >> 32), k2 = k0 ^ k1 ^ 0x1BD11BDAu;
uint$N x = convert_uint$N($b) + k0, y = convert_uint$N($b >> 32) + k1;
#define MIX(r) x += y; y = (y << r | y >> (32 - r)) ^ x;
MIX(13) MIX(15) MIX(26) MIX(6) x += k1; y += k2 + 1u;
MIX(17) MIX(29) MIX(16) MIX(24) x += k2; y += k0 + 2u;
MIX(13) MIX(15) MIX(26) MIX(6) x += k0; y += k1 + 3u;
MIX(17) MIX(29) MIX(16) MIX(24) x += k1; y += k2 + 4u;
MIX(13) MIX(15) MIX(26) MIX(6) x += k2; y += k0 + 5u;
#undef MIX
return convert_$T(y) << 32 | convert_$T(x);)";

}  // namespace snippets

/// Every elementwise operation. A row is all that the generator, the bindings and the tests need.
inline constexpr auto op_table = [] {
    using enum TypeRule;
    using namespace snippets;
    // clang-format off
    const auto listed = std::to_array<OpInfo>({
        // Converts to its result's dtype, for which the generator has code of its own.
        {"copy", 1, common, 0, {"$a", "$a", "$a"}, false},
        {"where", 3, choice, 1, {"convert_$S($a) != ($S)0 ? $b : $c", "convert_$S($a) != ($S)0 ? $b : $c", "$a != ($T)0 ? $b : $c"}, false},
        // The planner takes complex numbers apart, so no kernel sees these three.
        {"complex", 2, common, 0, {""}, false},
        {"real", 1, common, 0, {""}, false},
        {"imag", 1, common, 0, {""}, false},
        // The element at the place $b in the whole of $a. The place is clamped to at most $c.
        {"gather", 3, common, 8, {""}, false},
        // Only in the kernel of a matrix product: the sum of the products of both inputs.
        {"dot", 2, common, 1, {""}, false},
        // In these two -0 in $b is padding, which gives 0 even if $a is infinite or NaN.
        {"padded_dot", 2, common, 1, {""}, false},
        {"padded_multiply", 2, floating, 2, {"as_$S($b) == as_$S(-($T)0) ? ($T)0 : $a * $b"}, false},
        {"random_bits", 2, common, 32, {"", "", "", threefry}, false},
        {"erf", 1, floating, 16, {"erf($a)"}, false},
        {"erfc", 1, floating, 16, {"erfc($a)"}, false},
        {"gamma", 1, floating, 32, {"tgamma($a)"}, false},
        {"gammaln", 1, floating, 32, {"lgamma($a)"}, false},
        {"multiply_high", 2, common, 4, {"", "", "", "mul_hi($a, $b)"}, false},

        {"add", 2, common, 1, {"$a + $b", "convert_$T(convert_$U($a) + convert_$U($b))", "$a | $b", "$a + $b"}},
        {"subtract", 2, common, 1, {"$a - $b", "convert_$T(convert_$U($a) - convert_$U($b))", "", "$a - $b"}},
        {"multiply", 2, common, 1, {"$a * $b", "convert_$T(convert_$U($a) * convert_$U($b))", "$a & $b", "$a * $b"}},
        {"divide", 2, quotient, 4, {"$a / $b"}},
        {"floor_divide", 2, numeric, 16, {float_floor_divide, signed_floor_divide, "", "$b == ($T)0 ? ($T)0 : $a / ($b == ($T)0 ? ($T)1 : $b)"}},
        {"remainder", 2, numeric, 16, {float_remainder, signed_remainder, "", unsigned_remainder}},
        {"fmod", 2, numeric, 16, {"fmod($a, $b)", "$a % ($b == ($T)0 || $b == ($T)(-1) ? ($T)1 : $b)", "", unsigned_remainder}},
        {"power", 2, numeric, 32, {"pow($a, $b)", integer_power}},
        {"square", 1, numeric, 1, {"$a * $a", "convert_$T(convert_$U($a) * convert_$U($a))"}},
        {"reciprocal", 1, numeric, 4, {"($T)1 / $a", "$a == ($T)1 || $a == ($T)(-1) ? $a : ($T)0", "", "$a == ($T)1 ? $a : ($T)0"}},
        {"negative", 1, common, 1, {"-$a", negate}},
        {"positive", 1, common, 0, {"$a", "$a"}},
        {"conjugate", 1, numeric, 0, {"$a", "$a"}},
        {"absolute", 1, common, 1, {"fabs($a)", "$a < ($T)0 ? convert_$T(($U)0 - convert_$U($a)) : $a", "$a", "$a"}},
        {"fabs", 1, floating, 1, {"fabs($a)"}},
        {"sign", 1, common, 2, {"$a > 0 ? ($T)1 : $a < 0 ? ($T)(-1) : $a == 0 ? ($T)0 : $a", "$a > ($T)0 ? ($T)1 : $a < ($T)0 ? ($T)(-1) : $a"}},
        {"copysign", 2, floating, 1, {"copysign($a, $b)"}},
        {"nextafter", 2, floating, 4, {"nextafter($a, $b)"}},
        {"heaviside", 2, floating, 2, {"$a == 0 ? $b : $a < 0 ? ($T)0 : $a > 0 ? ($T)1 : $a"}},
        {"gcd", 2, common, 64, {"", gcd}},
        {"maximum", 2, common, 1, {"$a > $b || $a != $a ? $a : $b", "max($a, $b)", "$a | $b"}},
        {"minimum", 2, common, 1, {"$a < $b || $a != $a ? $a : $b", "min($a, $b)", "$a & $b"}},
        {"fmax", 2, common, 1, {"$a > $b || $b != $b ? $a : $b", "max($a, $b)", "$a | $b"}},
        {"fmin", 2, common, 1, {"$a < $b || $b != $b ? $a : $b", "min($a, $b)", "$a & $b"}},
        {"floor", 1, common, 1, {"floor($a)", "$a", "$a"}},
        {"ceil", 1, common, 1, {"ceil($a)", "$a", "$a"}},
        {"trunc", 1, common, 1, {"trunc($a)", "$a", "$a"}},
        {"rint", 1, floating, 1, {"rint($a)"}},

        {"sqrt", 1, floating, 4, {"sqrt($a)"}},
        {"cbrt", 1, floating, 16, {"cbrt($a)"}},
        {"hypot", 2, floating, 16, {"hypot($a, $b)"}},
        {"exp", 1, floating, 16, {"exp($a)"}},
        {"exp2", 1, floating, 16, {"exp2($a)"}},
        {"expm1", 1, floating, 16, {"expm1($a)"}},
        {"log", 1, floating, 16, {"log($a)"}},
        {"log2", 1, floating, 16, {"log2($a)"}},
        {"log10", 1, floating, 16, {"log10($a)"}},
        {"log1p", 1, floating, 16, {"log1p($a)"}},
        {"logaddexp", 2, floating, 32, {logaddexp}},
        {"logaddexp2", 2, floating, 32, {logaddexp2}},
        {"sin", 1, floating, 16, {"sin($a)"}},
        {"cos", 1, floating, 16, {"cos($a)"}},
        {"tan", 1, floating, 16, {"tan($a)"}},
        {"arcsin", 1, floating, 16, {"asin($a)"}},
        {"arccos", 1, floating, 16, {"acos($a)"}},
        {"arctan", 1, floating, 16, {"atan($a)"}},
        {"arctan2", 2, floating, 16, {"atan2($a, $b)"}},
        {"sinh", 1, floating, 16, {"sinh($a)"}},
        {"cosh", 1, floating, 16, {"cosh($a)"}},
        {"tanh", 1, floating, 16, {"tanh($a)"}},
        {"arcsinh", 1, floating, 16, {"asinh($a)"}},
        {"arccosh", 1, floating, 16, {"acosh($a)"}},
        {"arctanh", 1, floating, 16, {"atanh($a)"}},
        {"deg2rad", 1, floating, 1, {"$a * 0.017453292519943295$f"}},
        {"rad2deg", 1, floating, 1, {"$a * (180.0$f / 3.141592653589793$f)"}},

        {"equal", 2, test, 1, {"$a == $b", "$a == $b", "$a == $b"}},
        {"not_equal", 2, test, 1, {"$a != $b", "$a != $b", "$a != $b"}},
        {"less", 2, test, 1, {"$a < $b", "$a < $b", "$a < $b"}},
        {"less_equal", 2, test, 1, {"$a <= $b", "$a <= $b", "$a <= $b"}},
        {"greater", 2, test, 1, {"$a > $b", "$a > $b", "$a > $b"}},
        {"greater_equal", 2, test, 1, {"$a >= $b", "$a >= $b", "$a >= $b"}},
        {"isnan", 1, test, 1, {"$a != $a", "$a != $a", "$a != $a"}},
        {"isinf", 1, test, 1, {"fabs($a) == ($T)INFINITY", "$a != $a", "$a != $a"}},
        {"isfinite", 1, test, 1, {"fabs($a) < ($T)INFINITY", "$a == $a", "$a == $a"}},
        {"signbit", 1, test, 1, {"as_$S($a) < ($S)0", "$a < ($T)0", "$a != $a"}},

        {"logical_and", 2, logical, 1, {"", "", "$a & $b"}},
        {"logical_or", 2, logical, 1, {"", "", "$a | $b"}},
        {"logical_xor", 2, logical, 1, {"", "", "$a ^ $b"}},
        {"logical_not", 1, logical, 1, {"", "", "$a ^ ($T)1"}},
        {"bitwise_and", 2, common, 1, {"", "$a & $b", "$a & $b"}},
        {"bitwise_or", 2, common, 1, {"", "$a | $b", "$a | $b"}},
        {"bitwise_xor", 2, common, 1, {"", "$a ^ $b", "$a ^ $b"}},
        {"invert", 1, common, 1, {"", "~$a", "$a ^ ($T)1"}},
        // OpenCL takes a shift's count modulo the width; NumPy shifts all the way.
        {"left_shift", 2, numeric, 1, {"", "convert_$U($b) < ($U)$W ? convert_$T(convert_$U($a) << convert_$U($b)) : ($T)0"}},
        {"right_shift", 2, numeric, 1, {"", "$a >> convert_$T(min(convert_$U($b), ($U)($W - 1)))", "", "$b < ($T)$W ? $a >> $b : ($T)0"}},
    });
    // clang-format on
    std::array<OpInfo, listed.size() + special_fits.size()> all{};
    std::ranges::transform(
        special_fits, std::ranges::copy(listed, all.begin()).out,
        [](const SpecialFit& fit) { return OpInfo{fit.name, 1, floating, 16, {fit.code}, false}; });
    return all;
}();

}  // namespace frit::graph
