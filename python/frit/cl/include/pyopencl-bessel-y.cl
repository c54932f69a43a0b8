// Bessel functions of the second kind, of whole order and real argument.

#ifndef FRIT_BESSEL_Y_CL
#define FRIT_BESSEL_Y_CL

#include "pyopencl-hankel-complex.cl"

static inline double bessel_yn(int n, double x) {
    if (!(x >= 0)) return NAN;
    if (isinf(x)) return 0;
    cdouble_t h0, h1;
    hankel_01_complex(cdouble_fromreal(x), &h0, &h1, 1);
    if (n == 0) return h0.imag;
    // Y grows with its order, so the upward recurrence is stable.
    double below = h0.imag, here = h1.imag;
    for (uint k = 1; k < abs(n) && isfinite(here); ++k) {
        if (k >= FRIT_BESSEL_MAX_STEPS) return NAN;
        const double above = 2 * k / x * here - below;
        below = here;
        here = above;
    }
    return n < 0 && n % 2 ? -here : here;
}

static inline double bessel_y0(double x) { return bessel_yn(0, x); }

static inline double bessel_y1(double x) { return bessel_yn(1, x); }

#endif
