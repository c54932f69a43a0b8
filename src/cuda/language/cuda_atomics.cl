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

// Without these declarations, the compiler would only list the overloads that do not match.
#define FRIT_LACKING(space, type, name, extension, ...)                                         \
    __attribute__((overloadable, unavailable("this device has no atomic functions on 64 bits (" \
                                             extension "); use int, unsigned or float")))       \
    type name(volatile space type *p, __VA_ARGS__);
#define FRIT_NO_BASE(space, type, extension)                     \
    FRIT_LACKING(space, type, frit_at_once_Add, extension, type)  \
    FRIT_LACKING(space, type, frit_at_once_Sub, extension, type)  \
    FRIT_LACKING(space, type, frit_at_once_Exch, extension, type) \
    FRIT_LACKING(space, type, frit_swap_if, extension, type, type)
#define FRIT_NO_EXTENDED(space, type, extension)                \
    FRIT_LACKING(space, type, frit_at_once_Min, extension, type) \
    FRIT_LACKING(space, type, frit_at_once_Max, extension, type) \
    FRIT_LACKING(space, type, frit_at_once_And, extension, type) \
    FRIT_LACKING(space, type, frit_at_once_Or, extension, type)  \
    FRIT_LACKING(space, type, frit_at_once_Xor, extension, type)

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
FRIT_EACH(FRIT_BASE, long, atom)
#ifdef cl_khr_fp64
FRIT_GLOBAL_SUM(double, ulong, atom_cmpxchg, "atom.global.add.f64 %0, [%1], %2;", "=d", "d")
FRIT_RETRIED(local, double, ulong, atom_cmpxchg, Add, old + a)
#endif
#else
FRIT_EACH(FRIT_NO_BASE, long, "cl_khr_int64_base_atomics")
#ifdef cl_khr_fp64
FRIT_LACKING(global, double, frit_at_once_Add, "cl_khr_int64_base_atomics", double)
FRIT_LACKING(local, double, frit_at_once_Add, "cl_khr_int64_base_atomics", double)
#endif
#endif

#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
FRIT_EACH(FRIT_EXTENDED, long, atom)
#else
FRIT_EACH(FRIT_NO_EXTENDED, long, "cl_khr_int64_extended_atomics")
#endif
