// CUDA's atomic functions. Each returns the old value.

// `a` as an element of `p`. The assignment is not evaluated, and refuses a pointer to const.
#define FRIT_FOR(p, a) ((__typeof__(+(*(p) = 0)))(a))

#define FRIT_NATIVE(space, type, name, function)                                 \
    FRIT_OVERLOAD type frit_at_once_##name(volatile space type *p, type a) { \
        return function(p, a);                                                   \
    }
// It compares bits, since a NaN does not equal itself.
#define FRIT_RETRIED(space, type, bits, swap_if, name, result)                           \
    FRIT_OVERLOAD type frit_at_once_##name(volatile space type *p, type a) {             \
        for (bits seen = as_##bits(*p);;) {                                              \
            const type old = as_##type(seen);                                            \
            const bits found = swap_if((volatile space bits *)p, seen, as_##bits(result)); \
            if (found == seen) return old;                                               \
            seen = found;                                                                \
        }                                                                                \
    }
#define FRIT_BASE(space, type, prefix)                                        \
    FRIT_NATIVE(space, type, Add, prefix##_add)                               \
    FRIT_NATIVE(space, type, Sub, prefix##_sub)                               \
    FRIT_NATIVE(space, type, Exch, prefix##_xchg)                             \
    FRIT_OVERLOAD type frit_swap_if(volatile space type *p, type a, type b) { \
        return prefix##_cmpxchg(p, a, b);                                     \
    }
#define FRIT_EXTENDED(space, type, prefix)      \
    FRIT_NATIVE(space, type, Min, prefix##_min) \
    FRIT_NATIVE(space, type, Max, prefix##_max) \
    FRIT_NATIVE(space, type, And, prefix##_and) \
    FRIT_NATIVE(space, type, Or, prefix##_or)   \
    FRIT_NATIVE(space, type, Xor, prefix##_xor)
#define FRIT_EACH(define, type, prefix)                            \
    define(global, type, prefix) define(local, type, prefix)       \
    define(global, u##type, prefix) define(local, u##type, prefix)

// Retrying is slow where many work-items add to one place, and NVIDIA has an instruction.
#ifdef __NV_CL_C_VERSION
#define FRIT_GLOBAL_SUM(type, bits, swap_if, instruction, result, operand)         \
    FRIT_OVERLOAD type frit_at_once_Add(volatile global type *p, type a) {         \
        type old;                                                                  \
        asm volatile(instruction : result(old) : "l"(p), operand(a) : "memory"); \
        return old;                                                                \
    }
#else
#define FRIT_GLOBAL_SUM(type, bits, swap_if, instruction, result, operand) \
    FRIT_RETRIED(global, type, bits, swap_if, Add, old + a)
#endif

FRIT_EACH(FRIT_BASE, int, atomic)
FRIT_EACH(FRIT_EXTENDED, int, atomic)
FRIT_RETRIED(global, uint, uint, atomic_cmpxchg, Inc, old >= a ? 0 : old + 1)
FRIT_RETRIED(local, uint, uint, atomic_cmpxchg, Inc, old >= a ? 0 : old + 1)
FRIT_RETRIED(global, uint, uint, atomic_cmpxchg, Dec, old == 0 || old > a ? a : old - 1)
FRIT_RETRIED(local, uint, uint, atomic_cmpxchg, Dec, old == 0 || old > a ? a : old - 1)
FRIT_NATIVE(global, float, Exch, atomic_xchg)
FRIT_NATIVE(local, float, Exch, atomic_xchg)
FRIT_GLOBAL_SUM(float, uint, atomic_cmpxchg, "atom.global.add.f32 %0, [%1], %2;", "=f", "f")
FRIT_RETRIED(local, float, uint, atomic_cmpxchg, Add, old + a)

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
FRIT_EACH(FRIT_BASE, long, atom)
#ifdef cl_khr_fp64
FRIT_GLOBAL_SUM(double, ulong, atom_cmpxchg, "atom.global.add.f64 %0, [%1], %2;", "=d", "d")
FRIT_RETRIED(local, double, ulong, atom_cmpxchg, Add, old + a)
#endif
#endif

#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
FRIT_EACH(FRIT_EXTENDED, long, atom)
#endif
