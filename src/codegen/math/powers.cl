// Powers, roots and remainders.

// The series of logarithms.cl with about eleven bits to spare, since exp multiplies the error of
// its argument by up to 745. So the term u^3 / 12 has a tail too.
$T log_for_pow($T x, $T* tail) {
    $T k, u_tail, z_tail, cube_tail, factor_tail, term_tail, first_lost, second_lost;
    const $T u = log_ratio(x, &k, &u_tail);
    const $T z = exact_product(u, u, &z_tail), cube = exact_product(z, u, &cube_tail);
    const $T series = BY_SIZE$W(
        TERMS3(z, 0.0125000048f, 0.00223142444f, 0.000450164487f),
        TERMS8(z, 0.0125, 0.0022321428571429195, 0.0004340277777667019, 8.877840984161339e-05,
               1.8780023125484803e-05, 4.06945974099683e-06, 8.931129420128106e-07,
               2.2360714931052864e-07));
    const $T twelfth_tail = BY_SIZE$W(-2.48352694e-09f, 4.625929269271485e-18);
    const $T factor = ordered_sum(($T)(1.0$f / 12), z * series + twelfth_tail, &factor_tail);
    const $T term = exact_product(cube, factor, &term_tail);
    const $T start = ordered_sum(k * ln2_head(x), u, &first_lost);
    const $T head = ordered_sum(start, term, &second_lost);
    // The tail of u counts with the slope of the series.
    const $T early = u_tail * TERMS3(z, 1, 0.25$f, 0.0625$f) + (k * ln2_tail(x) + first_lost);
    *tail = cube * factor_tail + ((z_tail * u + cube_tail) * factor + early) +
            (term_tail + second_lost);
    return head;
}

// Completes pow(x, y). `usual` is |x|^y wherever that and the logarithm of |x| are in range.
$T or_special_power($T usual, $T logarithm, $T x, $T y) {
    const $T exponent = y * or_special_log(logarithm, magnitude(x)), y_size = magnitude(y);
    const $T extreme = exponent > 0 ? ($T)INFINITY : exponent < 0 ? ($T)0 : exponent;
    const $T power = magnitude(exponent) < exp_limit(x) ? usual : extreme;
    // From 2^$M on all numbers are whole. Below, the last bit of `shifted` is that of y.
    const $T shifted = y_size < 0x1p$M$f ? y_size + 0x1p$M$f : y_size;
    const $S is_whole = y_size >= 0x1p$M$f || shifted - 0x1p$M$f == y_size;
    const $U odd_bit = is_whole && y_size < 2 * 0x1p$M$f ? as_$U(shifted) << ($W - 1) : ($U)0;
    const $T with_sign = as_$T(as_$U(power) | (as_$U(x) & odd_bit));
    const $S is_one = y == 0 || x == 1 || (x == -1 && y_size == INFINITY);
    return is_one ? ($T)1 : x < 0 && x > -INFINITY && !is_whole ? ($T)NAN : with_sign;
}

// The error before the last rounding is below half an ulp, so a result that fits is exact.
$T own_pow($T x, $T y) {
    $S k;
    $T log_tail, product_tail, tail;
    const $T logarithm = log_for_pow(magnitude(x), &log_tail);
    const $T product = exact_product(y, logarithm, &product_tail);
    const $T r = without_doublings(product, &k, &tail);
    tail = y * log_tail + (product_tail + tail);
    const $T head = exp_near_zero(r, &tail), power = head + tail;
    const $S is_usual = x > 0 && x < INFINITY && magnitude(product) < BY_SIZE$W(87, 708);
    if (!in_any_lane(!is_usual)) return power * two_to_the(k);
    return or_special_power(times_two_to_the(power, k), logarithm, x, y);
}

// A polynomial estimates the inverse root, and one step of Newton's method doubles its digits.
$T own_cbrt($T x) {
    const $T size = magnitude(x);
    $T k, square_tail;
    $S third;
    const $T m = near_one(size, &k), f = m - 1;
    const $T left = k - 3 * nearest_whole(k, ($T)(1.0$f / 3), &third);
    const $T reduced = left > 0 ? 2 * m : left < 0 ? 0.5$f * m : m;
    const $T series = BY_SIZE$W(
        TERMS6(f, 1.00000286f, -0.333251178f, 0.221697703f, -0.176205546f, 0.159353182f,
               -0.104692392f),
        TERMS12(f, 1.00000000004526, -0.3333333361780189, 0.222222198823297, -0.17283892173747822,
               0.14403451879610288, -0.12486276759601148, 0.1109403036329555, -0.0995712942071459,
               0.09140016427756657, -0.0934493337933705, 0.09376054793302686,
               -0.05217520416710858));
    const $T inverse = left > 0   ? series * 0.79370052598409974$f
                       : left < 0 ? series * 1.2599210498948732$f
                                  : series;
    const $T slope = inverse * inverse, guess = reduced * slope;
    const $T square = exact_product(guess, guess, &square_tail);
    const $T excess = square_tail * guess + residual(square, guess, reduced);
    const $T root = (guess - excess * (slope * (1.0$f / 3))) * two_to_the(third);
    return size > 0 && size < INFINITY ? times_sign_of(root, x) : x;
}

// Each round takes a multiple of b * 2^j from the rest, with a quotient so short that the step is
// exact. One round is enough unless a / b is huge, and a lane that has finished stays as it is.
$T own_fmod($T a, $T b) {
    const $T divisor = magnitude(b), least = least_normal(a);
    const $T reach = HAS_FMA ? BY_SIZE$W(0x1p-21f, 0x1p-50) : BY_SIZE$W(0x1p-9f, 0x1p-23);
    const $U digits = as_$U(divisor < least ? divisor * 0x1p$M$f : divisor) & (as_$U(least) - 1);
    $T rest = magnitude(a) < INFINITY && divisor > 0 ? magnitude(a) : ($T)NAN;
    do {
        const $S is_subnormal = rest < least;
        const $U exponent = as_$U(is_subnormal ? rest * 0x1p$M$f : rest) & as_$U(($T)INFINITY);
        const $T aligned = as_$T(exponent | digits) * (is_subnormal ? reach * 0x1p-$M$f : reach);
        const $T unit = at_least(divisor, aligned), quotient = rest / unit;
        const $T nearest = quotient + 0x1p$M$f - 0x1p$M$f;
        const $T over = residual(nearest > quotient ? nearest - 1 : nearest, unit, rest);
        rest = rest >= divisor ? (over > 0 ? unit : ($T)0) - over : rest;
    } while (in_any_lane(rest >= divisor));
    return times_sign_of(rest, a);
}
