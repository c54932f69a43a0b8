// What translated CUDA C needs. CUDA converts mixed arguments as C++ does, where OpenCL C finds the
// call ambiguous.

#define FRIT_OVERLOAD static inline __attribute__((overloadable))
// `a`, in the type that arithmetic with `b` gives. `b` is not evaluated.
#define FRIT_LIKE(a, b) (1 ? (a) : (b))

#define FRIT_STRUCTS(type) \
    typedef struct { type x; } frit_##type##1; typedef struct { type x, y, z; } frit_##type##3;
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
FRIT_STRUCTS(double)
#else
typedef float frit_widest;
#endif
FRIT_REAL(float)
FRIT_WHOLE(int) FRIT_WHOLE(uint) FRIT_WHOLE(long) FRIT_WHOLE(ulong)
FRIT_STRUCTS(char) FRIT_STRUCTS(uchar) FRIT_STRUCTS(short) FRIT_STRUCTS(ushort)
FRIT_STRUCTS(int) FRIT_STRUCTS(uint) FRIT_STRUCTS(long) FRIT_STRUCTS(ulong) FRIT_STRUCTS(float)

static inline int frit_first_set(ulong a) { return 64 - clz(a & -a); }

// For kernels whose threads may diverge before a barrier. `frit_idle` is 0 in an active thread, and
// otherwise the number of the place where the thread resumes.
#define FRIT_IDLE int frit_idle = 0;
#define FRIT_VOTE local int frit_vote;
#define FRIT_WAKE(place) frit_idle = frit_idle == place ? 0 : frit_idle
#define FRIT_SWAP(place) frit_idle = frit_idle == place ? 0 : frit_idle == 0 ? place : frit_idle
#define FRIT_GOES_ON(place, condition) \
    frit_any(&frit_vote, !(frit_idle = frit_idle ? frit_idle : !condition * place))

static inline bool frit_any(volatile local int *vote, bool own) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if ((get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0) *vote = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own) *vote = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    return *vote;
}
