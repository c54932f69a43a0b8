// `T` is a real or a complex number in double precision. Either kind has `+`, `-`, and `*` and `/` by
// a real number.

#if IS_COMPLEX
typedef double2 T;
T of_real(double x) { return (T)(x, 0); }
double real_part(T a) { return a.x; }
double imaginary_part(T a) { return a.y; }
T conjugate(T a) { return (T)(a.x, -a.y); }
T times(T a, T b) { return (T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
double size_of(T a) { return fabs(a.x) + fabs(a.y); }
T over(T a, T b) {
    const T near_one = b / size_of(b);
    return times(a, conjugate(near_one)) / (size_of(b) * times(near_one, conjugate(near_one)).x);
}
#else
typedef double T;
T of_real(double x) { return x; }
double real_part(T a) { return a; }
double imaginary_part(T a) { return 0; }
T conjugate(T a) { return a; }
T times(T a, T b) { return a * b; }
double size_of(T a) { return fabs(a); }
T over(T a, T b) { return a / b; }
#endif

double squared(T a) { return real_part(times(a, conjugate(a))); }

#define ZERO of_real(0)
#define ONE of_real(1)
#define ME ((int)get_local_id(0))
#define THIS_GROUP ((long)get_global_id(0) / GROUP)
#define MEET barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// The reflection that turns a vector (alpha, x) into (beta, 0) has the vector (1, scale * x).
typedef struct {
    T tau, scale;
    double beta;
} Reflection;

// `tail` is the squared norm of x. Squares below 2⁻⁹⁰⁰ may have underflowed, and the callers keep
// their matrices so far above that size that such an x counts as zero.
Reflection reflection_of(T alpha, double tail) {
    const double whole = squared(alpha) + tail;
    Reflection made = {ZERO, ZERO, real_part(alpha)};
    if ((tail == 0 && imaginary_part(alpha) == 0) || whole < 0x1p-900) return made;
    made.beta = -copysign(sqrt(whole), real_part(alpha));
    made.tau = (of_real(made.beta) - alpha) / made.beta;
    made.scale = over(ONE, alpha - of_real(made.beta));
    return made;
}
