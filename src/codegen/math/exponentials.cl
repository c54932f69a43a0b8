// Exponential and hyperbolic functions. Each writes its argument as k ln 2 + r, with r at most
// ln 2 / 2 in size, and takes a polynomial in r. PoCL's exp and exp2 are fast enough.

// The head of ln 2 is so short that its product with any exponent is exact.
$T ln2_head($T like) {
    return ($T)BY_SIZE$W(0x1.62e4p-1f, 0x1.62e42fefa38p-1);
}

$T ln2_tail($T like) {
    return ($T)BY_SIZE$W(1.42860677e-06f, 5.497923018708371e-14);
}

$T without_doublings($T x, $S* k, $T* tail) {
    const $T whole = nearest_whole(x, ($T)1.4426950408889634$f, k);
    *tail = whole * -ln2_tail(x);
    return x - whole * ln2_head(x);
}

// exp(head + *tail). The new tail may be a tenth of the result.
$T exp_near_zero($T head, $T* tail) {
    const $T r = head + *tail;
    const $T series = BY_SIZE$W(
        TERMS6(r, 0.5f, 0.166666672f, 0.041666463f, 0.00833331048f, 0.00139336742f,
               0.000198910173f),
        TERMS11(r, 0.5, 0.1666666666666667, 0.04166666666666667, 0.00833333333332612,
               0.0013888888888883737, 0.00019841269874873975, 2.4801587325585863e-05,
               2.7557255332554032e-06, 2.755727359477522e-07, 2.5105245154058585e-08,
               2.091470707857083e-09));
    $T lost;
    const $T sum = ordered_sum(($T)1, head, &lost);
    *tail = r * r * series + (*tail + lost);
    return sum;
}

// Beyond this, exp is 0 or infinite.
$T exp_limit($T like) {
    return ($T)BY_SIZE$W(105, 746);
}

// This works with half of the result, since 2^k may overflow where the result does not.
$T own_expm1($T x) {
    $S k;
    $T small, lost;
    const $T within = at_least(at_most(x, ($T)BY_SIZE$W(89, 710)), ($T)-40);
    const $T r = without_doublings(within, &k, &small);
    const $T large = exp_near_zero(r, &small), scale = two_to_the(k - 1);
    const $T head = exact_sum(large * scale, ($T)-0.5$f, &lost);
    return magnitude(x) < 0x1p-$M$f / 4 ? x : 2 * (head + (small * scale + lost));
}

// A polynomial near 0, and 1 - 2 / (exp(2x) + 1) from where that difference loses no digits.
$T own_tanh($T x) {
    const $T size = at_most(magnitude(x), ($T)20), z = size * size;
    const $T series = BY_SIZE$W(
        TERMS7(z, -0.333333343f, 0.133332804f, -0.0539568625f, 0.0217772964f, -0.00849905796f,
               0.00281847315f, -0.000547585776f),
        TERMS14(z, -0.3333333333333333, 0.13333333333331973, -0.05396825396709378,
               0.02186948849707667, -0.008863234840500946, 0.0035921207191193043,
               -0.0014557837872543231, 0.0005897881519903077, -0.00023833203286687877,
               9.501451550817182e-05, -3.601324979211931e-05, 1.1887371992314781e-05,
               -2.8953225654596874e-06, 3.699253087562764e-07));
    $S k;
    $T tail;
    const $T r = without_doublings(2 * size, &k, &tail);
    const $T head = exp_near_zero(r, &tail), scale = two_to_the(k);
    const $T far = 1 - 2 / ((head + tail) * scale + 1);
    return times_sign_of(size < 0.875$f ? size * z * series + size : far, x);
}

// (exp(x) + side * exp(-x)) / 2 for x >= 0 and a side of 1 or -1. With m = side / 4^k, it is
// 2^(k - 1) ((1 + m) cosh r + (1 - m) sinh r), which needs no division.
$T hyperbolic($T x, $T side) {
    $S k;
    $T tail, lost;
    const $T head = without_doublings(at_most(x, exp_limit(x)), &k, &tail);
    const $T r = head + tail, z = r * r;
    const $T odd = BY_SIZE$W(
        TERMS3(z, 0.166666672f, 0.00833331048f, 0.000198910173f),
        TERMS5(z, 0.16666666666666669, 0.008333333333330055, 0.00019841269863088255,
               2.7557268406190795e-06, 2.51004110820149e-08));
    const $T even = BY_SIZE$W(
        TERMS3(z, 0.5f, 0.041666463f, 0.00139336742f),
        TERMS6(z, 0.5, 0.04166666666666668, 0.0013888888888879054, 2.480158733649766e-05,
               2.7557263219790347e-07, 2.09181596693241e-09));
    const $T m = side * two_to_the(-2 * (as_$U(k) < 40 ? k : ($S)40));
    const $T of_cosh = ordered_sum(($T)1, m, &lost), of_sinh = 1 - m;
    const $T rest = of_sinh * (r * z * odd + tail) + (of_cosh * z * even + lost);
    return times_two_to_the(of_cosh + (of_sinh * head + rest), k - 1);
}

$T own_sinh($T x) {
    return times_sign_of(hyperbolic(magnitude(x), ($T)-1), x);
}

$T own_cosh($T x) {
    return hyperbolic(magnitude(x), ($T)1);
}
