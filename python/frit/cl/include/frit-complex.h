// The body of pyopencl-complex.h, which includes it once for each precision, so it has no guard.
// Literals are integers or floats: a device need not have doubles.

// No vector member, which would align it more strictly than NumPy does within a record.
typedef union {
    struct {
        FRIT_REAL real, imag;
    };
    struct {
        FRIT_REAL x, y;
    };
} FRIT_COMPLEX;

static inline FRIT_COMPLEX FRIT_C(new)(FRIT_REAL real, FRIT_REAL imag) {
    FRIT_COMPLEX z;
    z.real = real;
    z.imag = imag;
    return z;
}

static inline FRIT_COMPLEX FRIT_C(fromreal)(FRIT_REAL a) { return FRIT_C(new)(a, 0); }

static inline FRIT_REAL FRIT_C(real)(FRIT_COMPLEX z) { return z.real; }

static inline FRIT_REAL FRIT_C(imag)(FRIT_COMPLEX z) { return z.imag; }

static inline FRIT_REAL FRIT_C(abs)(FRIT_COMPLEX z) { return hypot(z.real, z.imag); }

static inline FRIT_REAL FRIT_C(abs_squared)(FRIT_COMPLEX z) {
    return z.real * z.real + z.imag * z.imag;
}

static inline int FRIT_C(eq)(FRIT_COMPLEX a, FRIT_COMPLEX b) {
    return a.real == b.real && a.imag == b.imag;
}

static inline FRIT_COMPLEX FRIT_C(neg)(FRIT_COMPLEX z) { return FRIT_C(new)(-z.real, -z.imag); }

static inline FRIT_COMPLEX FRIT_C(conj)(FRIT_COMPLEX z) { return FRIT_C(new)(z.real, -z.imag); }

static inline FRIT_COMPLEX FRIT_C(add)(FRIT_COMPLEX a, FRIT_COMPLEX b) {
    return FRIT_C(new)(a.real + b.real, a.imag + b.imag);
}

static inline FRIT_COMPLEX FRIT_C(addr)(FRIT_COMPLEX a, FRIT_REAL b) {
    return FRIT_C(new)(a.real + b, a.imag);
}

static inline FRIT_COMPLEX FRIT_C(radd)(FRIT_REAL a, FRIT_COMPLEX b) { return FRIT_C(addr)(b, a); }

static inline FRIT_COMPLEX FRIT_C(sub)(FRIT_COMPLEX a, FRIT_COMPLEX b) {
    return FRIT_C(new)(a.real - b.real, a.imag - b.imag);
}

static inline FRIT_COMPLEX FRIT_C(mul)(FRIT_COMPLEX a, FRIT_COMPLEX b) {
    return FRIT_C(new)(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real);
}

static inline FRIT_COMPLEX FRIT_C(mulr)(FRIT_COMPLEX a, FRIT_REAL b) {
    return FRIT_C(new)(a.real * b, a.imag * b);
}

static inline FRIT_COMPLEX FRIT_C(rmul)(FRIT_REAL a, FRIT_COMPLEX b) { return FRIT_C(mulr)(b, a); }

// Contraction is left to the compiler: `fma` is very slow where the hardware lacks it.
static inline FRIT_COMPLEX FRIT_C(fma)(FRIT_COMPLEX a, FRIT_COMPLEX b, FRIT_COMPLEX c) {
    return FRIT_C(new)(c.real + a.real * b.real - a.imag * b.imag,
                       c.imag + a.real * b.imag + a.imag * b.real);
}

static inline FRIT_COMPLEX FRIT_OWN(times_i)(FRIT_COMPLEX z) {
    return FRIT_C(new)(-z.imag, z.real);
}

static inline FRIT_COMPLEX FRIT_OWN(over_i)(FRIT_COMPLEX z) { return FRIT_C(new)(z.imag, -z.real); }

// A power of four, so that it and its root are exact, which takes z away from overflow and from
// the subnormal numbers.
static inline FRIT_REAL FRIT_OWN(safe_scale)(FRIT_COMPLEX z) {
    const FRIT_REAL size = fmax(fabs(z.real), fabs(z.imag));
    const FRIT_REAL epsilon = FRIT_LIMIT(EPSILON);
    if (size > FRIT_LIMIT(MAX) / 4) return 0.25f;
    return size < FRIT_LIMIT(MIN) / epsilon ? 1 / (epsilon * epsilon) : 1;
}

static inline FRIT_COMPLEX FRIT_C(divider)(FRIT_COMPLEX a, FRIT_REAL b) {
    return FRIT_C(new)(a.real / b, a.imag / b);
}

// Dividing through by the larger part of b avoids its square.
static inline FRIT_COMPLEX FRIT_C(divide)(FRIT_COMPLEX a, FRIT_COMPLEX b) {
    if (b.real == 0 && b.imag == 0) return FRIT_C(divider)(a, 0);
    if (fabs(b.real) < fabs(b.imag)) {
        a = FRIT_OWN(over_i)(a);
        b = FRIT_OWN(over_i)(b);
    }
    const FRIT_REAL a_scale = FRIT_OWN(safe_scale)(a);
    const FRIT_REAL b_scale = FRIT_OWN(safe_scale)(b);
    a = FRIT_C(mulr)(a, a_scale);
    b = FRIT_C(mulr)(b, b_scale);
    const FRIT_REAL ratio = b.imag / b.real;
    const FRIT_COMPLEX above = FRIT_C(new)(a.real + a.imag * ratio, a.imag - a.real * ratio);
    const FRIT_REAL below = b.real + b.imag * ratio;
    return FRIT_C(mulr)(FRIT_C(divider)(above, below), b_scale / a_scale);
}

static inline FRIT_COMPLEX FRIT_C(rdivide)(FRIT_REAL a, FRIT_COMPLEX b) {
    return FRIT_C(divide)(FRIT_C(fromreal)(a), b);
}

static inline FRIT_COMPLEX FRIT_C(sqrt)(FRIT_COMPLEX z) {
    if (isinf(z.imag)) return FRIT_C(new)(INFINITY, z.imag);
    if (z.real == 0 && z.imag == 0) return FRIT_C(new)(0, z.imag);
    const FRIT_REAL scale = FRIT_OWN(safe_scale)(z);
    const FRIT_COMPLEX scaled = FRIT_C(mulr)(z, scale);
    const FRIT_REAL larger = sqrt((fabs(scaled.real) + FRIT_C(abs)(scaled)) / 2) / sqrt(scale);
    const FRIT_REAL smaller = z.imag / (2 * larger);
    if (z.real >= 0) return FRIT_C(new)(larger, smaller);
    return FRIT_C(new)(fabs(smaller), copysign(larger, z.imag));
}

static inline FRIT_COMPLEX FRIT_C(log)(FRIT_COMPLEX z) {
    const FRIT_REAL angle = atan2(z.imag, z.real);
    const FRIT_REAL square = FRIT_C(abs_squared)(z);
    if (square > 0.5f && square < 2) {
        // Rounding |z| would lose its distance from 1.
        const FRIT_REAL larger = fmax(fabs(z.real), fabs(z.imag));
        const FRIT_REAL smaller = fmin(fabs(z.real), fabs(z.imag));
        return FRIT_C(new)(log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2, angle);
    }
    const FRIT_REAL scale = FRIT_OWN(safe_scale)(z);
    return FRIT_C(new)(log(FRIT_C(abs)(FRIT_C(mulr)(z, scale))) - log(scale), angle);
}

// z e^x, which may be finite although e^x is not.
static inline FRIT_COMPLEX FRIT_OWN(times_exp)(FRIT_COMPLEX z, FRIT_REAL x) {
    const int in_halves = x > FRIT_LIMIT(MAX_EXP) * 0.69f;
    const FRIT_REAL factor = exp(in_halves ? x / 2 : x);
    return FRIT_C(mulr)(FRIT_C(mulr)(z, factor), in_halves ? factor : 1);
}

static inline FRIT_COMPLEX FRIT_C(exp)(FRIT_COMPLEX z) {
    if (z.imag == 0) return FRIT_C(new)(exp(z.real), z.imag);
    if (isinf(z.real) && !isfinite(z.imag))
        return z.real < 0 ? FRIT_C(new)(0, 0) : FRIT_C(new)(INFINITY, NAN);
    return FRIT_OWN(times_exp)(FRIT_C(new)(cos(z.imag), sin(z.imag)), z.real);
}

// (a cosh x, b sinh x). Beyond 20, e^-|x| is lost beside e^|x| in either precision.
static inline FRIT_COMPLEX FRIT_OWN(times_cosh_sinh)(FRIT_REAL a, FRIT_REAL b, FRIT_REAL x) {
    if (fabs(x) > 20) return FRIT_OWN(times_exp)(FRIT_C(new)(a / 2, (x < 0 ? -b : b) / 2), fabs(x));
    return FRIT_C(new)(a * cosh(x), x == 0 && isnan(b) ? x : b * sinh(x));
}

static inline FRIT_COMPLEX FRIT_C(cosh)(FRIT_COMPLEX z) {
    if (isinf(z.real) && !isfinite(z.imag)) return FRIT_C(new)(INFINITY, NAN);
    const FRIT_COMPLEX parts = FRIT_OWN(times_cosh_sinh)(cos(z.imag), sin(z.imag), z.real);
    return FRIT_C(new)(parts.x, z.imag == 0 ? (signbit(z.real) ? -z.imag : z.imag) : parts.y);
}

static inline FRIT_COMPLEX FRIT_C(sinh)(FRIT_COMPLEX z) {
    if (isinf(z.real) && !isfinite(z.imag)) return FRIT_C(new)(INFINITY, NAN);
    const FRIT_COMPLEX parts = FRIT_OWN(times_cosh_sinh)(sin(z.imag), cos(z.imag), z.real);
    return FRIT_C(new)(parts.y, z.imag == 0 ? z.imag : parts.x);
}

// The divisor is a sum of squares, so nothing cancels near the poles.
static inline FRIT_COMPLEX FRIT_C(tanh)(FRIT_COMPLEX z) {
    if (z.imag == 0) return FRIT_C(new)(tanh(z.real), z.imag);
    const FRIT_REAL one = signbit(z.real) ? -1 : 1;
    if (!isfinite(z.imag))
        return isinf(z.real) ? FRIT_C(new)(one, 0) : FRIT_C(new)(z.real == 0 ? z.real : NAN, NAN);
    const FRIT_REAL sine = sin(z.imag), cosine = cos(z.imag);
    if (fabs(z.real) > 20) return FRIT_C(new)(one, 4 * sine * cosine * exp(-2 * fabs(z.real)));
    const FRIT_REAL odd = sinh(z.real);
    return FRIT_C(divider)(FRIT_C(new)(odd * cosh(z.real), sine * cosine),
                           odd * odd + cosine * cosine);
}

static inline FRIT_COMPLEX FRIT_C(cos)(FRIT_COMPLEX z) {
    return FRIT_C(cosh)(FRIT_OWN(times_i)(z));
}

static inline FRIT_COMPLEX FRIT_C(sin)(FRIT_COMPLEX z) {
    return FRIT_OWN(over_i)(FRIT_C(sinh)(FRIT_OWN(times_i)(z)));
}

static inline FRIT_COMPLEX FRIT_C(tan)(FRIT_COMPLEX z) {
    return FRIT_OWN(over_i)(FRIT_C(tanh)(FRIT_OWN(times_i)(z)));
}

static inline FRIT_COMPLEX FRIT_OWN(whole_power)(FRIT_COMPLEX z, int n) {
    for (; n % 2 == 0; n /= 2) z = FRIT_C(mul)(z, z);
    FRIT_COMPLEX power = z;
    for (n /= 2; n > 0; n /= 2) {
        z = FRIT_C(mul)(z, z);
        if (n % 2) power = FRIT_C(mul)(power, z);
    }
    return power;
}

static inline FRIT_COMPLEX FRIT_C(powr)(FRIT_COMPLEX a, FRIT_REAL b) {
    if (b == 0) return FRIT_C(new)(1, 0);
    if (a.real == 0 && a.imag == 0) return b > 0 ? FRIT_C(new)(0, 0) : FRIT_C(new)(NAN, NAN);
    // As in NumPy, small whole powers are products, so that i squared is exactly -1.
    if (fabs(b) < 100 && b == floor(b)) {
        const FRIT_COMPLEX power = FRIT_OWN(whole_power)(a, (int)fabs(b));
        const FRIT_REAL size = fabs(power.real) + fabs(power.imag);
        if (isnormal(size)) return b > 0 ? power : FRIT_C(rdivide)(1, power);
    }
    return FRIT_C(exp)(FRIT_C(mulr)(FRIT_C(log)(a), b));
}

static inline FRIT_COMPLEX FRIT_C(pow)(FRIT_COMPLEX a, FRIT_COMPLEX b) {
    if (b.imag == 0) return FRIT_C(powr)(a, b.real);
    if (a.real == 0 && a.imag == 0) return b.real > 0 ? FRIT_C(new)(0, 0) : FRIT_C(new)(NAN, NAN);
    return FRIT_C(exp)(FRIT_C(mul)(FRIT_C(log)(a), b));
}

static inline FRIT_COMPLEX FRIT_C(rpow)(FRIT_REAL a, FRIT_COMPLEX b) {
    return FRIT_C(pow)(FRIT_C(fromreal)(a), b);
}

#undef FRIT_REAL
#undef FRIT_COMPLEX
#undef FRIT_C
#undef FRIT_OWN
#undef FRIT_LIMIT
