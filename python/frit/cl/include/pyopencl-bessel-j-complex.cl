// Bessel functions of the first kind, of whole order and complex argument.

#ifndef FRIT_BESSEL_J_COMPLEX_CL
#define FRIT_BESSEL_J_COMPLEX_CL

#include "frit-bessel.h"

// The power series of J_v and J_v+1, for v >= 0.
static inline void frit_bessel_j_complex_near(int v, cdouble_t z, cdouble_t *j, cdouble_t *j_next) {
    const cdouble_t half_z = cdouble_mulr(z, 0.5);
    const cdouble_t step = cdouble_neg(cdouble_mul(half_z, half_z));
    cdouble_t front = cdouble_new(1, 0);
    for (int k = 0; k < v && (front.real != 0 || front.imag != 0); ++k) {
        front = cdouble_divider(cdouble_mul(front, half_z), k + 1);
    }
    cdouble_t term = cdouble_new(1, 0), sum = term, sum_next = cdouble_new(1 / (v + 1.0), 0);
    for (double k = 1; cdouble_abs_squared(term) > 1e-35; ++k) {
        term = cdouble_mul(term, cdouble_divider(step, k * (v + k)));
        sum = cdouble_add(sum, term);
        sum_next = cdouble_add(sum_next, cdouble_divider(term, v + k + 1));
    }
    *j = cdouble_mul(front, sum);
    *j_next = cdouble_mul(cdouble_mul(front, half_z), sum_next);
}

// J_v(z) and J_v+1(z).
static inline void bessel_j_complex(int v, cdouble_t z, cdouble_t *j_v, cdouble_t *j_vp1) {
    if (!isfinite(z.real) || !isfinite(z.imag)) {
        *j_v = *j_vp1 = cdouble_new(NAN, NAN);
        return;
    }
    const int order = v < 0 ? -(v + 1) : v;
    const double size = cdouble_abs(z);
    const cdouble_t upper = cdouble_new(z.real, fabs(z.imag));
    cdouble_t j, j_next;
    if (size <= FRIT_BESSEL_NEAR) {
        frit_bessel_j_complex_near(order, upper, &j, &j_next);
    } else {
        const int bits = frit_bessel_scaled(order, upper, size, &j, &j_next);
        j = frit_bessel_unscale(j, frit_cdouble_over_i(upper), bits);
        j_next = frit_bessel_unscale(j_next, frit_cdouble_over_i(upper), bits);
    }
    // Rounding leaves an imaginary part on the real axis.
    if (z.imag == 0) j.imag = j_next.imag = 0;
    if (z.imag < 0) {
        j = cdouble_conj(j);
        j_next = cdouble_conj(j_next);
    }
    const double parity = order % 2 ? -1 : 1;
    *j_v = v < 0 ? cdouble_mulr(j_next, -parity) : j;
    *j_vp1 = v < 0 ? cdouble_mulr(j, parity) : j_next;
}

#endif
