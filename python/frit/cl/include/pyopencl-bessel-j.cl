// Bessel functions of the first kind, of real order and real argument. The helpers take x > 0, and
// an order in two parts: a fraction within [-1/2, 1/2], and a whole number n >= 0.

#ifndef FRIT_BESSEL_J_CL
#define FRIT_BESSEL_J_CL

#include "frit-bessel.h"

// The first term of the series. Halving x first would lose the smallest numbers.
static inline double frit_bessel_j_front(double fraction, double x) {
    return fraction == 0 ? 1 : pow(x, fraction) / (exp2(fraction) * tgamma(1 + fraction));
}

static inline double frit_bessel_j_near(double fraction, int n, double x) {
    double front = frit_bessel_j_front(fraction, x);
    for (int k = 1; k <= n && front != 0; ++k) front = front * x / (2 * (fraction + k));
    double term = 1, sum = 1;
    for (int k = 1; fabs(term) > 1e-18; ++k) {
        term *= -x * x / (4 * k * (fraction + n + k));
        sum += term;
    }
    return front * sum;
}

static inline double frit_bessel_j_far(double v, double x) {
    cdouble_t first, unused;
    frit_hankel_far(v, cdouble_fromreal(x), &first, &unused);
    return first.real * cos(x) - first.imag * sin(x);
}

// Miller's recurrence, normalised by Neumann's expansion of the first term of the series in
// every other J, which is summed by Horner's rule.
static inline double frit_bessel_j_miller(double fraction, int n, double x) {
    double here = 1, above = 0, sum = 0, kept = 0;
    int bits = 0;
    for (int k = frit_miller_start(n, x); k > 0; --k) {
        if (k % 2 == 0) sum = (fraction + k) * here + sum * ((2 * fraction + k) / (k + 2));
        const double below = 2 * (fraction + k) / x * here - above;
        above = here;
        here = below;
        if (fabs(here) > 1 / FRIT_BESSEL_SHED) {
            here *= FRIT_BESSEL_SHED;
            above *= FRIT_BESSEL_SHED;
            sum *= FRIT_BESSEL_SHED;
            bits -= FRIT_BESSEL_SHED_BITS;
        }
        if (k - 1 == n) {
            kept = here;
            bits = 0;
        }
    }
    return ldexp(kept / (here + sum) * frit_bessel_j_front(fraction, x), bits);
}

static inline double frit_bessel_j(double fraction, int n, double x) {
    if (x <= FRIT_BESSEL_NEAR) return frit_bessel_j_near(fraction, n, x);
    if (x < FRIT_BESSEL_FAR || x < n) return frit_bessel_j_miller(fraction, n, x);
    // The upward recurrence is stable while the order is below x.
    double here = frit_bessel_j_far(fraction, x), above = frit_bessel_j_far(fraction + 1, x);
    for (int k = 1; k <= n; ++k) {
        const double next = 2 * (fraction + k) / x * above - here;
        here = above;
        above = next;
    }
    return here;
}

// The order fraction - n. Unless it is whole, J grows downwards, so the recurrence is stable.
static inline double frit_bessel_j_negative(double fraction, int n, double x) {
    double here = frit_bessel_j(fraction, 0, x), above = frit_bessel_j(fraction, 1, x);
    for (int k = 0; k < n; ++k) {
        const double below = 2 * (fraction - k) * here / x - above;
        if (isinf(below)) return sinpi(n - fraction) * INFINITY;
        above = here;
        here = below;
    }
    return here;
}

static inline double bessel_jv(double n, double x) {
    if (!isfinite(n) || isnan(x)) return NAN;
    double parity = 1;
    if (n == rint(n)) {
        if ((n < 0) != (x < 0) && n / 2 != rint(n / 2)) parity = -1;
        n = fabs(n);
        x = fabs(x);
    }
    if (x < 0) return NAN;
    if (x == 0) return n < 0 ? sinpi(-n) * INFINITY : n == 0;
    if (isinf(x) || frit_bessel_underflows(n, x, 0)) return 0;
    if (frit_bessel_is_far(n, x)) return parity * frit_bessel_j_far(n, x);
    if (fabs(n) > FRIT_BESSEL_MAX_STEPS) return NAN;
    const int whole = (int)rint(n);
    if (whole < 0) return frit_bessel_j_negative(n - whole, -whole, x);
    return parity * frit_bessel_j(n - whole, whole, x);
}

static inline double bessel_j0(double x) { return bessel_jv(0, x); }

static inline double bessel_j1(double x) { return bessel_jv(1, x); }

#endif
