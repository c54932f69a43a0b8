// Logarithms and inverse hyperbolic functions. With x = 2^k m and u = 2 (m - 1) / (m + 1),
// log x = k ln 2 + 2 atanh(u / 2) = k ln 2 + u + u^3 / 12 + u^5 / 80 + ...
// PoCL's log and log10 are fast enough.

$T log_ratio($T x, $T* k, $T* tail) {
    const $T m = near_one(x, k), f = m - 1, inverse = 1 / (0.5$f * m + 0.5$f), u = f * inverse;
    *tail = residual(-0.5$f * f, u, u - f) * inverse;
    return u;
}

// For a positive, finite x, with about four bits to spare. The tail may be 1% of the result.
$T long_log($T x, $T* tail) {
    $T k, u_tail, lost;
    const $T u = log_ratio(x, &k, &u_tail), z = u * u;
    const $T series = BY_SIZE$W(
        TERMS3(z, 0.0833333582f, 0.0124964919f, 0.00231095916f),
        TERMS7(z, 0.08333333333333337, 0.012499999999968535, 0.0022321428614112014,
               0.00043402756094627535, 8.878364340973618e-05, 1.8715438072068393e-05,
               4.460717443551581e-06));
    const $T head = ordered_sum(k * ln2_head(x), u, &lost);
    *tail = u * z * series + (k * ln2_tail(x) + u_tail + lost);
    return head;
}

// Gives `usual` for a positive, finite x, and otherwise the logarithm of x.
$T or_special_log($T usual, $T x) {
    const $T special = x == 0 ? ($T)-INFINITY : x < 0 ? ($T)NAN : x;
    return x > 0 && x < INFINITY ? usual : special;
}

$T own_log2($T x) {
    const $T factor = 1.4426950408889634$f;
    const $T factor_tail = BY_SIZE$W(1.92596303e-08f, 2.0355273740931033e-17);
    $T tail, lost;
    const $T head = long_log(x, &tail), product = exact_product(head, factor, &lost);
    return or_special_log(product + (tail * factor + (head * factor_tail + lost)), x);
}

// log(x) + extra, which is log(x * (1 + extra)) if `extra` is a rounding error.
$T log_plus($T x, $T extra) {
    $T tail;
    const $T head = long_log(x, &tail);
    return or_special_log(head + (tail + extra), x);
}

$T own_log1p($T x) {
    $T lost;
    const $T sum = ordered_sum(($T)1, x, &lost);
    return magnitude(x) < 0x1p-$M$f / 4 ? x : log_plus(sum, lost / sum);
}

// log(x + sqrt(x^2 + side)), for x >= 0 and a side of 1 or -1. For a huge x that is log x + ln 2.
$T inverse_hyperbolic($T x, $T side) {
    $T square_tail, shift_tail, root_tail, sum_tail;
    const $T square = exact_product(x, x, &square_tail);
    const $T shifted = exact_sum(square, side, &shift_tail);
    const $T root = long_root(shifted, square_tail + shift_tail, &root_tail);
    const $T sum = exact_sum(x, root, &sum_tail);
    const $S is_huge = x > BY_SIZE$W(0x1p13f, 0x1p28);
    return log_plus(is_huge ? x : sum,
                    is_huge ? ($T)0.69314718055994531$f : (root_tail + sum_tail) / sum);
}

$T own_asinh($T x) {
    const $T size = magnitude(x);
    return is_tiny(size) ? x : times_sign_of(inverse_hyperbolic(size, ($T)1), x);
}

$T own_acosh($T x) {
    return x < 1 ? ($T)NAN : inverse_hyperbolic(x, ($T)-1);
}

// atanh x = log((1 + x) / (1 - x)) / 2.
$T own_atanh($T x) {
    const $T size = magnitude(x);
    $T above_tail, below_tail;
    const $T above = ordered_sum(($T)1, size, &above_tail);
    const $T below = ordered_sum(($T)1, -size, &below_tail), ratio = above / below;
    const $T error = (above_tail - residual(ratio, below, above) - ratio * below_tail) / above;
    return is_tiny(size) ? x : times_sign_of(0.5$f * log_plus(ratio, error), x);
}
