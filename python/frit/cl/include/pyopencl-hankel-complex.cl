// Hankel functions of the first kind, of orders 0 and 1.

#ifndef FRIT_HANKEL_COMPLEX_CL
#define FRIT_HANKEL_COMPLEX_CL

#include "frit-bessel.h"

// H_0(z) and H_1(z), times e^-iz if `ifexpon` is 0.
static inline void hankel_01_complex(cdouble_t z, cdouble_t *h0, cdouble_t *h1, int ifexpon) {
    if (!isfinite(z.real) || !isfinite(z.imag)) {
        *h0 = *h1 = cdouble_new(NAN, NAN);
        return;
    }
    if (z.real == 0 && z.imag == 0) {
        *h0 = cdouble_new(1, -INFINITY);
        *h1 = cdouble_new(0, -INFINITY);
        return;
    }
    // As in SciPy, the cut belongs to the upper half plane whatever the sign of the zero.
    if (z.imag == 0) z.imag = 0;
    const double size = cdouble_abs(z);
    if (size <= FRIT_BESSEL_NEAR) {
        frit_hankel_near(z, h0, h1);
        if (ifexpon) return;
        const cdouble_t wave = cdouble_exp(frit_cdouble_over_i(z));
        *h0 = cdouble_mul(*h0, wave);
        *h1 = cdouble_mul(*h1, wave);
        return;
    }
    const cdouble_t upper = cdouble_new(z.real, fabs(z.imag));
    frit_hankel_scaled(upper, size, h0, h1);
    if (z.imag < 0) {
        // H(z) is the conjugate of 2 J - H at the conjugate of z. These orders shed no bits.
        cdouble_t j0, j1;
        frit_bessel_scaled(0, upper, size, &j0, &j1);
        const cdouble_t wave = cdouble_exp(frit_cdouble_times_i(upper));
        const cdouble_t twice = cdouble_mul(wave, wave);
        *h0 = cdouble_conj(cdouble_sub(cdouble_mulr(j0, 2), cdouble_mul(*h0, twice)));
        *h1 = cdouble_conj(cdouble_sub(cdouble_mulr(j1, 2), cdouble_mul(*h1, twice)));
    }
    if (!ifexpon) return;
    *h0 = frit_bessel_unscale(*h0, frit_cdouble_times_i(z), 0);
    *h1 = frit_bessel_unscale(*h1, frit_cdouble_times_i(z), 0);
}

#endif
