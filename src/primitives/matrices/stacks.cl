// What the kernels on stacks of small matrices share. A unit is `LANES` matrices, one in each lane of
// the vectors `R`, so the code has no branch that depends on one matrix. `T` is a real or a complex
// number in each lane. Like NumPy, the kernels compute in double precision for any dtype.

#if LANES == 1
typedef double R;
typedef int Mask;
#define FROM_LANES(lanes) lanes[0]
#define TO_LANES(x, lanes) (lanes[0] = (x))
#elif LANES == 2
typedef double2 R;
typedef long2 Mask;
#define FROM_LANES(lanes) vload2(0, lanes)
#define TO_LANES(x, lanes) vstore2(x, 0, lanes)
#elif LANES == 4
typedef double4 R;
typedef long4 Mask;
#define FROM_LANES(lanes) vload4(0, lanes)
#define TO_LANES(x, lanes) vstore4(x, 0, lanes)
#else
typedef double8 R;
typedef long8 Mask;
#define FROM_LANES(lanes) vload8(0, lanes)
#define TO_LANES(x, lanes) vstore8(x, 0, lanes)
#endif
#define ANY(mask) any(-((mask) & 1))  // a true scalar is 1, and `any` looks at the sign

#if IS_UNROLLED
#define EACH(i, from, to) _Pragma("unroll") for (int i = from; i < to; ++i)
#else
#define EACH(i, from, to) for (int i = from; i < to; ++i)
#endif

// A number that is this much smaller than those that it was made of has lost most of its digits.
#define LOST 0x1p-32
// One small pivot can magnify the rounding error that stands for a later zero. But the product of a
// singular matrix's pivots, each beside the size of its column, is always below this.
#define LEAST_VOLUME 0x1p-44

// The lanes past the end of a stack repeat its last matrix.
#define STACK long unit, long count
#define HERE unit, count
#define MATRIX(lane) min(unit * LANES + lane, count - 1)

R read_real(STACK, global const M *from, int size, int at) {
    double lanes[LANES];
    for (int lane = 0; lane < LANES; ++lane) lanes[lane] = from[MATRIX(lane) * size + at];
    return FROM_LANES(lanes);
}

void write_real(STACK, global M *to, int size, int at, R x) {
    double lanes[LANES];
    TO_LANES(x, lanes);
    for (int lane = 0; lane < LANES; ++lane) to[MATRIX(lane) * size + at] = lanes[lane];
}

void write_mask(STACK, global uchar *to, Mask mask) {
    double lanes[LANES];
    TO_LANES(mask ? (R)1 : (R)0, lanes);
    for (int lane = 0; lane < LANES; ++lane) to[MATRIX(lane)] = lanes[lane] != 0;
}

#if IS_COMPLEX
typedef struct { R re, im; } T;
T pair(R re, R im) { T z = {re, im}; return z; }
T of_real(R x) { return pair(x, (R)0); }
R real_part(T a) { return a.re; }
T conjugate(T a) { return pair(a.re, -a.im); }
T plus(T a, T b) { return pair(a.re + b.re, a.im + b.im); }
T minus(T a, T b) { return pair(a.re - b.re, a.im - b.im); }
T times(T a, T b) { return pair(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re); }
T scaled(T a, R factor) { return pair(a.re * factor, a.im * factor); }
T shrunk(T a, R divisor) { return pair(a.re / divisor, a.im / divisor); }
T choose(Mask mask, T a, T b) { return pair(mask ? a.re : b.re, mask ? a.im : b.im); }
R squared(T a) { return a.re * a.re + a.im * a.im; }
R size_of(T a) { return fabs(a.re) + fabs(a.im); }
R modulus(T a) { return size_of(a) * sqrt(squared(shrunk(a, size_of(a)))); }
T over(T a, T b) {
    const T near_one = shrunk(b, size_of(b));
    return shrunk(times(a, conjugate(near_one)), size_of(b) * squared(near_one));
}
T read_number(STACK, global const M *from, int size, int at) {
    return pair(read_real(HERE, from, 2 * size, 2 * at), read_real(HERE, from, 2 * size, 2 * at + 1));
}
void write_number(STACK, global M *to, int size, int at, T x) {
    write_real(HERE, to, 2 * size, 2 * at, x.re);
    write_real(HERE, to, 2 * size, 2 * at + 1, x.im);
}
#else
typedef R T;
T of_real(R x) { return x; }
R real_part(T a) { return a; }
T conjugate(T a) { return a; }
T plus(T a, T b) { return a + b; }
T minus(T a, T b) { return a - b; }
T times(T a, T b) { return a * b; }
T scaled(T a, R factor) { return a * factor; }
T shrunk(T a, R divisor) { return a / divisor; }
T choose(Mask mask, T a, T b) { return mask ? a : b; }
R squared(T a) { return a * a; }
R size_of(T a) { return fabs(a); }
R modulus(T a) { return fabs(a); }
T over(T a, T b) { return a / b; }
#define read_number read_real
#define write_number write_real
#endif

#define ZERO of_real((R)0)
#define IDENTITY(i, j) of_real((R)(i == j ? 1.0 : 0.0))

void swap_where(Mask mask, T *a, T *b) {
    const T first = *a;
    *a = choose(mask, *b, first);
    *b = choose(mask, first, *b);
}

// Whether it is NaN, or a result or a product of four such sizes could overflow or underflow.
Mask is_extreme(R size) {
    return (size != 0) & !((size > 0x1p-200) & (size < 0x1p200) & (size < LARGEST / 64));
}
