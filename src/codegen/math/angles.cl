// Trigonometric functions and their inverses.

// The driver's functions take the angles that are too large for `without_quarter_turns`.
$S is_huge_angle($T x) {
    return magnitude(x) >= BY_SIZE$W(0x1p17f, 0x1p40) && magnitude(x) < INFINITY;
}

// x - k pi / 2, with pi / 2 in three parts.
$T without_quarter_turns($T x, $S* k, $T* tail) {
    const $T whole = nearest_whole(x, ($T)0.63661977236758134$f, k);
    const $T first = residual(-whole, ($T)1.5707963267948966$f, -x);
    $T second_tail, lost;
    const $T second = exact_product(
        whole, ($T)BY_SIZE$W(-4.37113883e-08f, 6.123233995736766e-17), &second_tail);
    const $T head = exact_sum(first, -second, &lost);
    *tail = lost - (whole * BY_SIZE$W(-1.71512451e-15f, -1.4973849048591698e-33) + second_tail);
    return head;
}

$T sin_near_zero($T r, $T r_tail, $T* tail) {
    const $T z = r * r;
    const $T series = BY_SIZE$W(
        TERMS4(z, -0.166666672f, 0.00833333191f, -0.000198399968f, 2.72384545e-06f),
        TERMS7(z, -0.16666666666666666, 0.008333333333333331, -0.000198412698412641,
               2.7557319218602575e-06, -2.5052105981350752e-08, 1.6058492556729892e-10,
               -7.584436884170301e-13));
    *tail = z * (r * series - 0.5$f * r_tail) + r_tail;
    return r;
}

$T cos_near_zero($T r, $T r_tail, $T* tail) {
    const $T z = r * r;
    const $T series = BY_SIZE$W(
        TERMS3(z, 0.0416666642f, -0.00138882583f, 2.45384745e-05f),
        TERMS6(z, 0.041666666666666664, -0.0013888888888887096, 2.4801587298318395e-05,
               -2.755731704403567e-07, 2.0876099692314926e-09, -1.1379338585298136e-11));
    $T lost;
    const $T head = ordered_sum(($T)1, -0.5$f * z, &lost);
    *tail = z * z * series + (lost - r * r_tail);
    return head;
}

// sin(x + quarters * pi / 2).
$T turned_sin($T x, int quarters) {
    $S k;
    $T r_tail, sine_tail, cosine_tail;
    const $T r = without_quarter_turns(x, &k, &r_tail);
    const $T sine = sin_near_zero(r, r_tail, &sine_tail);
    const $T cosine = cos_near_zero(r, r_tail, &cosine_tail);
    const $U turns = as_$U(k) + quarters;
    return times_sign_of((turns & 1) != 0 ? cosine + cosine_tail : sine + sine_tail,
                         as_$T(turns << ($W - 2)));
}

$T own_sin($T x) {
    return x == 0 ? x : turned_sin(x, 0);
}

$T own_cos($T x) {
    return turned_sin(x, 1);
}

$T own_tan($T x) {
    $S k;
    $T r_tail, sine_tail, cosine_tail, tail;
    const $T r = without_quarter_turns(x, &k, &r_tail);
    $T sine = sin_near_zero(r, r_tail, &sine_tail), cosine = cos_near_zero(r, r_tail, &cosine_tail);
    sine = ordered_sum(sine, sine_tail, &sine_tail);
    cosine = ordered_sum(cosine, cosine_tail, &cosine_tail);
    const $S is_odd = (k & 1) != 0;
    const $T head = long_quotient(is_odd ? -cosine : sine, is_odd ? -cosine_tail : sine_tail,
                                  is_odd ? sine : cosine, is_odd ? sine_tail : cosine_tail, &tail);
    return x == 0 ? x : head + tail;
}

// eighths * pi / 4 + factor * (head + tail), for up to four eighths. Both products are exact.
$T after_eighth_turns($T eighths, $T factor, $T head, $T tail) {
    const $T eighth = BY_SIZE$W(0x1.921fbp-1f, 0x1.921fb54442d18p-1);
    const $T eighth_tail = BY_SIZE$W(1.56958237e-07f, 3.061616997868383e-17);
    $T lost;
    const $T sum = ordered_sum(eighths * eighth, factor * head, &lost);
    return sum + (factor * tail + (eighths * eighth_tail + lost));
}

// asin x for x up to 1/2. Beyond, it is asin(sqrt((1 - x) / 2)), which is acos(x) / 2.
$T folded_asin($T x, $T* tail) {
    const $S is_far = x > 0.5$f;
    const $T z = is_far ? 0.5$f - 0.5$f * x : x * x;
    $T root_tail;
    const $T root = long_root(z, -($T)0, &root_tail), t = is_far ? root : x;
    const $T series = BY_SIZE$W(
        TERMS6(z, 0.166666657f, 0.0750009418f, 0.0445994027f, 0.0311006624f, 0.0171492379f,
               0.0336908475f),
        TERMS13(z, 0.16666666666666669, 0.07499999999998433, 0.04464285714635543,
               0.030381944138531247, 0.02237217294214989, 0.017352392720869973,
               0.013971212973552933, 0.011479177415184906, 0.01032281435018578,
               0.005457506718640358, 0.01740087944269402, -0.014851887071247204,
               0.028757851367421566));
    *tail = t * z * series + (is_far ? root_tail : ($T)0);
    return t;
}

$T own_asin($T x) {
    const $S is_far = magnitude(x) > 0.5$f;
    $T tail;
    const $T head = folded_asin(magnitude(x), &tail);
    return times_sign_of(
        after_eighth_turns(is_far ? ($T)2 : ($T)0, is_far ? ($T)-2 : ($T)1, head, tail), x);
}

$T own_acos($T x) {
    $T tail;
    const $T head = folded_asin(magnitude(x), &tail);
    const $T factor = times_sign_of(magnitude(x) > 0.5$f ? ($T)2 : ($T)-1, x);
    return after_eighth_turns(x > 0.5$f ? ($T)0 : x < -0.5$f ? ($T)4 : ($T)2, factor, head, tail);
}

// atan(y / x) for 0 <= y <= x, less the eighth of a turn that it takes off if y / x is above 1/2.
$T folded_atan($T y, $T x, $T* eighths, $T* tail) {
    const $S is_far = y + y > x;
    $T lost, t_tail;
    const $T divisor = ordered_sum(x, is_far ? y : ($T)0, &lost);
    const $T t = long_quotient(is_far ? y - x : y, -($T)0, divisor, lost, &t_tail), z = t * t;
    const $T series = BY_SIZE$W(
        TERMS6(z, -0.333333343f, 0.199998751f, -0.142798007f, 0.110068806f, -0.0823550597f,
               0.0422568582f),
        TERMS13(z, -0.3333333333333333, 0.19999999999999488, -0.14285714285599188,
               0.11111111100917376, -0.09090908620322523, 0.07692294712540285, -0.06666435677235948,
               0.05879578429582425, -0.05240099507994713, 0.04628024868570153, -0.03806653672057366,
               0.025006503566489507, -0.009215792047089858));
    *eighths = is_far ? ($T)1 : ($T)0;
    *tail = z * (t * series - t_tail) + t_tail;
    return t;
}

$T own_atan($T x) {
    const $T size = at_most(magnitude(x), ($T)0x1p60$f);
    const $S is_steep = size > 1;
    $T eighths, tail;
    const $T head = folded_atan(at_most(size, ($T)1), at_least(size, ($T)1), &eighths, &tail);
    return times_sign_of(
        after_eighth_turns(is_steep ? 2 - eighths : eighths, is_steep ? ($T)-1 : ($T)1, head, tail),
        x);
}

$T own_atan2($T y, $T x) {
    const $S is_steep = magnitude(y) > magnitude(x);
    const $T large = magnitude(is_steep ? y : x), small = magnitude(is_steep ? x : y);
    const $T scale = normalising_factor(large);
    // The scale of an infinity is 0.
    const $T rise = small == INFINITY ? ($T)1 : small * scale;
    const $T run = large == INFINITY || large == 0 ? ($T)1 : large * scale;
    $T eighths, tail;
    const $T head = folded_atan(rise, run, &eighths, &tail);
    eighths = is_steep ? 2 - eighths : eighths;
    const $T factor = times_sign_of(is_steep ? ($T)-1 : ($T)1, x);
    return times_sign_of(
        after_eighth_turns(as_$S(x) < 0 ? 4 - eighths : eighths, factor, head, tail), y);
}
