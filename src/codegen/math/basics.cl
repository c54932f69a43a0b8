// What the other files share. Their format is described in library.hpp.
//
// A number with more precision than its type is the unevaluated sum of a head, which a function
// returns, and a smaller tail, which it stores. The polynomials are Chebyshev fits from
// scripts/fit_polynomials.py. Each lane is computed from that lane's operands alone.
// A parameter named `like` only chooses among the overloads for each type.

$T magnitude($T x) {
    return as_$T(as_$U(x) << 1 >> 1);
}

// Negates x where the sign bit of `other` is set.
$T times_sign_of($T x, $T other) {
    return as_$T(as_$U(x) ^ (as_$U(other) & as_$U(-($T)0)));
}

// This and `at_least` keep an x that is NaN.
$T at_most($T x, $T limit) {
    return limit < x ? limit : x;
}

$T at_least($T x, $T limit) {
    return limit > x ? limit : x;
}

$T least_normal($T like) {
    return ($T)BY_SIZE$W(0x1p-126f, 0x1p-1022);
}

int in_any_lane($S mask) {
#if __has_builtin(__builtin_reduce_or)
    return __builtin_reduce_or(mask) != 0;
#else
    return any(mask);
#endif
}

// The integer nearest to x * factor. The addition leaves that integer in the low bits of the sum.
$T nearest_whole($T x, $T factor, $S* as_integer) {
    const $T shift = 0x1.8p$M$f, shifted = x * factor + shift;
    *as_integer = as_$S(as_$U(shifted) - as_$U(shift));
    return shifted - shift;
}

// For the exponent of a normal number.
$T two_to_the($S k) {
    return as_$T((as_$U(k) << $M) + as_$U(($T)1));
}

// x * 2^k, in two steps so that the result may be subnormal or infinite.
$T times_two_to_the($T x, $S k) {
    const $S first = k >> 1;
    return x * two_to_the(first) * two_to_the(k - first);
}

// Splits a positive, finite x into 2^k times a result between sqrt(1/2) and sqrt(2).
$T near_one($T x, $T* k) {
    const $S is_subnormal = x < least_normal(x);
    const $U root = as_$U(($T)0.70710678118654752$f);
    const $U bits = as_$U(is_subnormal ? x * 0x1p$M$f : x) + (as_$U(($T)1) - root);
    const $T offset = 0x1p$M$f + BY_SIZE$W(127, 1023);
    *k = as_$T(bits >> $M | as_$U(($T)0x1p$M$f)) - (is_subnormal ? offset + $M : offset);
    return as_$T((bits & (as_$U(least_normal(x)) - 1)) + root);
}

// The power of two that takes a finite, normal x to between 2 and 4. Subnormals get the largest.
$T normalising_factor($T x) {
    return as_$T(~as_$U(at_least(x, least_normal(x))) & as_$U(($T)INFINITY));
}

// a + b with its rounding error, if a is 0 or its exponent is not below b's (Dekker, 1971).
$T ordered_sum($T a, $T b, $T* tail) {
    const $T sum = a + b;
    *tail = (a - sum) + b;
    return sum;
}

// The same for any a and b (Knuth).
$T exact_sum($T a, $T b, $T* tail) {
    const $T sum = a + b, taken = sum - a;
    *tail = (a - (sum - taken)) + (b - taken);
    return sum;
}

// a * b - c, where c is close to the product, without the product's rounding. Without FMA the
// factors are split into halves, whose products are exact (Dekker, 1971).
$T residual($T a, $T b, $T c) {
#if HAS_FMA
    return a * b - c;
#else
    const int cut = BY_SIZE$W(12, 27);
    const $T a_high = as_$T(as_$U(a) >> cut << cut), a_low = a - a_high;
    const $T b_high = as_$T(as_$U(b) >> cut << cut), b_low = b - b_high;
    return a_high * b_high - c + a_high * b_low + a_low * b_high + a_low * b_low;
#endif
}

$T exact_product($T a, $T b, $T* tail) {
    const $T product = a * b;
    *tail = residual(a, b, product);
    return product;
}

// The quotient of two heads with their tails. The divisor's tail must be within a few ulp.
$T long_quotient($T a, $T a_tail, $T b, $T b_tail, $T* tail) {
    const $T inverse = 1 / b, quotient = a * inverse;
    *tail = (a_tail - residual(quotient, b, a) - quotient * b_tail) * inverse;
    return quotient;
}

// The square root of a head with its tail.
$T long_root($T x, $T x_tail, $T* tail) {
    const $T root = sqrt(x);
    *tail = (x_tail - residual(root, root, x)) / (2 * root + least_normal(x));
    return root;
}

// Below this, x^2 / 3 is lost beside 1, so an odd function that starts as x is x.
$S is_tiny($T size) {
    return size < BY_SIZE$W(0x1p-13f, 0x1p-28);
}
