#define BY_SIZE32(for_float, for_double) (for_float)
#define BY_SIZE64(for_float, for_double) (for_double)
// PoCL reports CL_FP_FMA on every x86-64 processor, so only the compiler knows the truth.
#if defined(__FMA__) || defined(__FMA4__) || defined(__ARM_FEATURE_FMA)
#define HAS_FMA 1
#else
#define HAS_FMA 0
#endif
// A polynomial, from its constant term on. Horner's rule in x * x halves the chain of operations.
#define TERMS1(x, a) (a)
#define TERMS2(x, a, b) (x * (b) + (a))
#define TERMS3(x, a, b, ...) (x * x * TERMS1(x, __VA_ARGS__) + TERMS2(x, a, b))
#define TERMS4(x, a, b, ...) (x * x * TERMS2(x, __VA_ARGS__) + TERMS2(x, a, b))
#define TERMS5(x, a, b, ...) (x * x * TERMS3(x, __VA_ARGS__) + TERMS2(x, a, b))
#define TERMS6(x, a, b, ...) (x * x * TERMS4(x, __VA_ARGS__) + TERMS2(x, a, b))
#define TERMS7(x, a, b, ...) (x * x * TERMS5(x, __VA_ARGS__) + TERMS2(x, a, b))
#define TERMS8(x, a, b, ...) (x * x * TERMS6(x, __VA_ARGS__) + TERMS2(x, a, b))
#define TERMS9(x, a, b, ...) (x * x * TERMS7(x, __VA_ARGS__) + TERMS2(x, a, b))
#define TERMS10(x, a, b, ...) (x * x * TERMS8(x, __VA_ARGS__) + TERMS2(x, a, b))
#define TERMS11(x, a, b, ...) (x * x * TERMS9(x, __VA_ARGS__) + TERMS2(x, a, b))
#define TERMS12(x, a, b, ...) (x * x * TERMS10(x, __VA_ARGS__) + TERMS2(x, a, b))
#define TERMS13(x, a, b, ...) (x * x * TERMS11(x, __VA_ARGS__) + TERMS2(x, a, b))
#define TERMS14(x, a, b, ...) (x * x * TERMS12(x, __VA_ARGS__) + TERMS2(x, a, b))
