// What the Bessel and Hankel headers share.

#ifndef FRIT_BESSEL_H
#define FRIT_BESSEL_H

#ifdef PYOPENCL_DEFINE_CDOUBLE
#include "pyopencl-complex.h"
#else
// Undefined again, since the program may go on to define it in its own way.
#define PYOPENCL_DEFINE_CDOUBLE
#include "pyopencl-complex.h"
#undef PYOPENCL_DEFINE_CDOUBLE
#endif

// Up to this |z|, the power series cancel by no more than a digit.
#define FRIT_BESSEL_NEAR 2
// From this |z| on, the smallest term of Hankel's expansion, about e^-2|z|, is negligible.
#define FRIT_BESSEL_FAR 20
// A longer recurrence gives NaN, where it would otherwise seem to hang the device.
#define FRIT_BESSEL_MAX_STEPS (1 << 24)
// Miller's recurrence grows without bound, so it sheds this many bits at a time.
#define FRIT_BESSEL_SHED_BITS 512
#define FRIT_BESSEL_SHED 0x1p-512

static inline int frit_bessel_is_far(double v, double size) {
    return size >= FRIT_BESSEL_FAR && size >= v * v / 2;
}

// By |J_v(z)| <= |z / 2|^v e^|Im z| / v!, for v >= 0.
static inline int frit_bessel_underflows(double v, double size, double imag) {
    return v > size && v * (1 + log(size / v / 2)) + fabs(imag) < -750;
}

// An order whose J is negligible. The turning region is as wide as the cube root of its place.
static inline int frit_miller_start(double v, double size) {
    const double turn = fmax(v, size);
    return (int)(turn + 12 * cbrt(turn)) + 5;
}

// z e^w 2^bits, of which the last two factors may each be out of range.
static inline cdouble_t frit_bessel_unscale(cdouble_t z, cdouble_t w, int bits) {
    const double rest_of_ln2 = 2.3190468138462996e-17;
    const double x = clamp(w.real, -1e9, 1e9);
    const double twos = rint(x * M_LOG2E);
    w.real = fma(-twos, M_LN2, x) - twos * rest_of_ln2;
    z = cdouble_mul(z, cdouble_exp(w));
    bits = clamp(bits + (int)twos, -2200, 2200);
    return cdouble_new(ldexp(z.real, bits), ldexp(z.imag, bits));
}

// Hankel's expansion: H1_v(z) e^-iz, for Im z >= 0 or Re z >= 0, and H2_v(z) e^iz, for Re z >= 0.
// The phase z stays apart from that of the order, because their sum would be rounded.
static inline void frit_hankel_far(double v, cdouble_t z, cdouble_t *first, cdouble_t *second) {
    const cdouble_t step = cdouble_rdivide(0.125, z);
    cdouble_t term = cdouble_new(1, 0), even = cdouble_new(0, 0), odd = even;
    for (int k = 1; k < 2 * FRIT_BESSEL_FAR && cdouble_abs_squared(term) > 1e-35; k += 2) {
        const double a = 2 * k - 1, b = 2 * k + 1;
        term = cdouble_mul(term, cdouble_mulr(step, (2 * v - a) * (2 * v + a) / k));
        odd = cdouble_add(odd, term);
        term = cdouble_mul(term, cdouble_mulr(step, (b - 2 * v) * (b + 2 * v) / (k + 1)));
        even = cdouble_add(even, term);
    }
    even = cdouble_addr(even, 1);
    odd = frit_cdouble_times_i(odd);
    const double cosine = cospi(v / 2), sine = sinpi(v / 2);
    const cdouble_t phase = cdouble_new(cosine - sine, -cosine - sine);
    const cdouble_t size = cdouble_rdivide(M_2_SQRTPI / 2, cdouble_sqrt(z));
    *first = cdouble_mul(cdouble_mul(size, phase), cdouble_add(even, odd));
    *second = cdouble_mul(cdouble_mul(size, cdouble_conj(phase)), cdouble_sub(even, odd));
}

// H1_0 and H1_1 by the power series of J and Y, for z other than 0.
static inline void frit_hankel_near(cdouble_t z, cdouble_t *h0, cdouble_t *h1) {
    const double euler_less_ln2 = -0.11593151565841245;
    const cdouble_t step = cdouble_mulr(cdouble_mul(z, z), -0.25);
    cdouble_t term = cdouble_new(1, 0);
    cdouble_t j0 = term, j1 = term, y0 = cdouble_new(0, 0), y1 = cdouble_new(0.5, 0);
    double harmonic = 0;
    for (int k = 1; cdouble_abs_squared(term) > 1e-35; ++k) {
        const double next = 1.0 / (k + 1);
        harmonic += 1.0 / k;
        term = cdouble_mul(term, cdouble_divider(step, k * k));
        j0 = cdouble_add(j0, term);
        y0 = cdouble_add(y0, cdouble_mulr(term, harmonic));
        j1 = cdouble_add(j1, cdouble_mulr(term, next));
        y1 = cdouble_add(y1, cdouble_mulr(term, (harmonic + next / 2) * next));
    }
    const cdouble_t logarithm = cdouble_addr(cdouble_log(z), euler_less_ln2);
    const cdouble_t half_z = cdouble_mulr(z, 0.5);
    y0 = cdouble_mulr(cdouble_sub(cdouble_mul(logarithm, j0), y0), M_2_PI);
    y1 = cdouble_mulr(cdouble_sub(cdouble_mul(logarithm, j1), y1), M_2_PI);
    y1 = cdouble_sub(cdouble_mul(half_z, y1), cdouble_rdivide(M_2_PI, z));
    *h0 = cdouble_add(j0, frit_cdouble_times_i(y0));
    *h1 = cdouble_add(cdouble_mul(half_z, j1), frit_cdouble_times_i(y1));
}

// H1_0(z) e^-iz and H1_1(z) e^-iz, for Im z >= 0 beyond the reach of the series.
static inline void frit_hankel_scaled(cdouble_t z, double size, cdouble_t *h0, cdouble_t *h1) {
    if (frit_bessel_is_far(1, size)) {
        cdouble_t unused;
        frit_hankel_far(0, z, h0, &unused);
        frit_hankel_far(1, z, h1, &unused);
        return;
    }
    // What Hankel's expansion expands is the mean of (1 + i s^2 / 2z)^(v - 1/2) under the weight
    // s^2v e^-s^2. Its branch points are at least sqrt |z| off the real line, so the trapezoidal
    // rule with this spacing is exact to rounding.
    const double spacing = 0.2;
    const cdouble_t slope = cdouble_divide(cdouble_new(0, 0.5), z);
    cdouble_t sum0 = cdouble_new(0.5, 0), sum1 = cdouble_new(0, 0);
    double weight = 1, decay = exp(-spacing * spacing), weights0 = 0.5, weights1 = 0;
    const double decay_step = decay * decay;
    for (int k = 1; k <= 32; ++k) {
        weight *= decay;
        decay *= decay_step;
        const double square = k * k * (spacing * spacing);
        // Its real part is at least 1, so the root needs none of the care of `cdouble_sqrt`.
        const cdouble_t base = cdouble_addr(cdouble_mulr(slope, square), 1);
        const double length = sqrt(cdouble_abs_squared(base));
        const double real = sqrt((length + base.real) / 2);
        const cdouble_t root = cdouble_new(real, base.imag / (2 * real));
        sum0 = cdouble_add(sum0, cdouble_mulr(cdouble_conj(root), weight / length));
        sum1 = cdouble_add(sum1, cdouble_mulr(root, weight * square));
        weights0 += weight;
        weights1 += weight * square;
    }
    const cdouble_t front =
        cdouble_divide(cdouble_new(M_2_SQRTPI / 2, -M_2_SQRTPI / 2), cdouble_sqrt(z));
    *h0 = cdouble_mul(front, cdouble_divider(sum0, weights0));
    *h1 = cdouble_mul(frit_cdouble_over_i(front), cdouble_divider(sum1, weights1));
}

// J_v(z) e^iz / 2^bits and the same for v + 1, for Im z >= 0, by Miller's recurrence. Returns bits.
// It is normalised by e^-iz = J_0 + 2 sum (-i)^k J_k, which does not cancel in that half plane.
static inline int frit_bessel_miller(int v, cdouble_t z, double size, cdouble_t *j,
                                     cdouble_t *j_next) {
    const cdouble_t step = cdouble_rdivide(2, z);
    cdouble_t here = cdouble_new(1, 0), above = cdouble_new(0, 0), sum = above;
    cdouble_t kept = above, kept_next = above;
    int bits = 0;
    for (int k = frit_miller_start(v + 1, size); k > 0; --k) {
        sum = frit_cdouble_over_i(cdouble_add(sum, here));
        const cdouble_t below = cdouble_sub(cdouble_mul(cdouble_mulr(step, k), here), above);
        above = here;
        here = below;
        if (fabs(here.real) + fabs(here.imag) > 1 / FRIT_BESSEL_SHED) {
            here = cdouble_mulr(here, FRIT_BESSEL_SHED);
            above = cdouble_mulr(above, FRIT_BESSEL_SHED);
            sum = cdouble_mulr(sum, FRIT_BESSEL_SHED);
            bits -= FRIT_BESSEL_SHED_BITS;
        }
        if (k - 1 == v) {
            kept = here;
            kept_next = above;
            bits = 0;
        }
    }
    sum = cdouble_add(here, cdouble_mulr(sum, 2));
    *j = cdouble_divide(kept, sum);
    *j_next = cdouble_divide(kept_next, sum);
    return bits;
}

// J_v(z) e^iz, for Im z >= 0 within the reach of Hankel's expansion.
static inline cdouble_t frit_bessel_far(uint v, cdouble_t z) {
    const cdouble_t right = cdouble_new(fabs(z.real), z.imag);
    const cdouble_t wave = cdouble_exp(frit_cdouble_times_i(right));
    cdouble_t first, second;
    frit_hankel_far(v, right, &first, &second);
    const cdouble_t j = cdouble_mulr(cdouble_fma(first, cdouble_mul(wave, wave), second), 0.5);
    return z.real < 0 ? cdouble_mulr(cdouble_conj(j), v % 2 ? -1 : 1) : j;
}

// As `frit_bessel_miller`, for any v >= 0 and any such z beyond the reach of the series.
static inline int frit_bessel_scaled(int v, cdouble_t z, double size, cdouble_t *j,
                                     cdouble_t *j_next) {
    if (frit_bessel_is_far(v + 1.0, size)) {
        *j = frit_bessel_far((uint)v, z);
        *j_next = frit_bessel_far((uint)v + 1, z);
    } else if (frit_bessel_underflows(v, size, z.imag)) {
        *j = *j_next = cdouble_new(0, 0);
    } else if (v <= FRIT_BESSEL_MAX_STEPS && size <= FRIT_BESSEL_MAX_STEPS) {
        return frit_bessel_miller(v, z, size, j, j_next);
    } else {
        *j = *j_next = cdouble_new(NAN, NAN);
    }
    return 0;
}

#endif
