// What translated CUDA C needs. CUDA converts mixed arguments as C++ does, where OpenCL C finds the
// call ambiguous.

#define FRIT_OVERLOAD static inline __attribute__((overloadable))
// `a`, in the type that arithmetic with `b` gives. `b` is not evaluated.
#define FRIT_LIKE(a, b) (1 ? (a) : (b))

#define FRIT_TRIPLE(type) typedef struct { type x, y, z; } frit_##type##3;
#define FRIT_WHOLE(type)                                                   \
    FRIT_OVERLOAD frit_widest frit_real(type a) { return a; }              \
    FRIT_OVERLOAD type frit_least(type a, type b) { return a < b ? a : b; } \
    FRIT_OVERLOAD type frit_most(type a, type b) { return a > b ? a : b; } \
    FRIT_OVERLOAD type frit_magnitude(type a) { return a < 0 ? -a : a; }
#define FRIT_REAL(type)                                                  \
    FRIT_OVERLOAD type frit_real(type a) { return a; }                   \
    FRIT_OVERLOAD type frit_least(type a, type b) { return fmin(a, b); } \
    FRIT_OVERLOAD type frit_most(type a, type b) { return fmax(a, b); }  \
    FRIT_OVERLOAD type frit_magnitude(type a) { return fabs(a); }        \
    FRIT_OVERLOAD type frit_normal_share(type a) { return erfc(-a * sqrt((type)0.5f)) / 2; }

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double frit_widest;
FRIT_REAL(double)
FRIT_TRIPLE(double)
#else
typedef float frit_widest;
#endif
FRIT_REAL(float)
FRIT_WHOLE(int) FRIT_WHOLE(uint) FRIT_WHOLE(long) FRIT_WHOLE(ulong)
FRIT_TRIPLE(char) FRIT_TRIPLE(uchar) FRIT_TRIPLE(short) FRIT_TRIPLE(ushort)
FRIT_TRIPLE(int) FRIT_TRIPLE(uint) FRIT_TRIPLE(float)

static inline int frit_first_set(ulong a) { return 64 - clz(a & -a); }
