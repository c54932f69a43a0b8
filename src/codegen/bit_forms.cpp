#include "codegen/bit_forms.hpp"

#include <utility>

namespace frit::codegen::bit_forms {

// A long division of the significands, with as many bits a step as the integers have to spare.
std::string_view fmod() {
    return R"(
const $U x = as_$U($a) << 1 >> 1, y = as_$U($b) << 1 >> 1, infinite = as_$U(($T)INFINITY);
const $U spare = ($U)($W - 1 - $M), zero = ($U)0, one = ($U)1;
const $S is_defined = x < infinite && y != zero && y <= infinite, divides = is_defined && x >= y;
const $U x_scale = max(x >> $M, one) - one, y_scale = max(y >> $M, one) - one;
const $U divisor = divides ? y - (y_scale << $M) : one;
$U rest = x - (x_scale << $M), gap = divides ? x_scale - y_scale : zero;
do {
    const $U step = min(gap, spare);
    rest = (rest << step) % divisor;
    gap -= step;
} while (any(($S)(gap != zero ? ($S)(-1) : ($S)0)));
const $U shift = min(clz(rest) - spare, y_scale);
const $U size = rest == zero ? zero : (rest << shift) + ((y_scale - shift) << $M);
return divides ? as_$T(size | (as_$U($a) ^ x)) : is_defined ? $a : ($T)NAN;)";
}

std::string_view order_of() {
    return R"(
const $S size = as_$S($a) & 0x7fffffff;
return as_$S($a) < 0 ? -size : size;)";
}

// Flushing can make two numbers equal, but cannot reverse them. So the floats' own comparison still
// rules out NaN, and the integers decide the rest.
std::string_view keeping_subnormals(Op op) {
    static constexpr std::pair<std::string_view, std::string_view> forms[] = {
        {"equal", "($a == $b && $A == $B)"},
        {"not_equal", "($a != $b || $A != $B)"},
        {"less", "($a <= $b && $A < $B)"},
        {"less_equal", "($a <= $b && $A <= $B)"},
        {"greater", "($a >= $b && $A > $B)"},
        {"greater_equal", "($a >= $b && $A >= $B)"},
        {"maximum", "($a >= $b && $A > $B) || $a != $a ? $a : $b"},
        {"minimum", "($a <= $b && $A < $B) || $a != $a ? $a : $b"},
        {"fmax", "($a >= $b && $A > $B) || $b != $b ? $a : $b"},
        {"fmin", "($a <= $b && $A < $B) || $b != $b ? $a : $b"},
        {"sign", "$a != $a ? $a : convert_$T(clamp($A, -1, 1))"},
        {"heaviside", "$a != $a ? $a : $A == 0 ? $b : as_$S($a) < 0 ? ($T)0 : ($T)1"},
        {"negative", "as_$T(as_$U($a) ^ 0x80000000u)"},
        {"absolute", "as_$T(as_$U($a) & 0x7fffffffu)"},
        {"fabs", "as_$T(as_$U($a) & 0x7fffffffu)"},
        {"copysign", "as_$T((as_$U($a) & 0x7fffffffu) | (as_$U($b) & 0x80000000u))"},
        {"nextafter", R"(
const $S from = $A, to = $B;
const $U step = as_$U($a) + ((from < to) == (from > 0) ? ($U)1 : ~($U)0);
const $U next = from == 0 ? (as_$U($b) & 0x80000000u) | 1u : step;
return $a != $a || $b != $b ? $a + $b : from == to ? $b : as_$T(next);)"},
    };
    for (const auto& [name, code] : forms) {
        if (op->name == name) return code;
    }
    return {};
}

std::string_view widening() {
    return R"(
const $S size = convert_$S(as_int$N($a) & 0x7fffffff);
const $T usual = convert_$T($a);
return size < 0x800000 ? copysign(convert_$T(size) * 0x1p-149, usual) : usual;)";
}

}  // namespace frit::codegen::bit_forms
