// The inverses of the error function, for the type $T. They are those of src/scipy/special.cpp, and
// `rest` is 1 - x * x.
FRIT_OVERLOAD $T frit_inverse_error($T x, $T rest) {
    const $T w = -log(rest);
    if (w < 6.25$f) return x * frit_fit_erfinv(w);
    if (w < 36) return x * frit_fit_far_erfinv(sqrt(w));
    return x * (rest == 0 ? w : sqrt(w) * frit_fit_farthest_erfinv(log(w)));
}
FRIT_OVERLOAD $T frit_inverse_erf($T x) { return frit_inverse_error(x, (1 - x) * (1 + x)); }
FRIT_OVERLOAD $T frit_inverse_erfc($T y) { return frit_inverse_error(1 - y, y * (2 - y)); }
FRIT_OVERLOAD $T frit_normal_quantile($T p) { return 0 - sqrt(($T)2) * frit_inverse_erfc(2 * p); }
