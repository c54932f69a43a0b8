#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// A kernel's work is a number of independent units. A GPU's work-item takes one unit, and a CPU's
// takes a long run of them.
#define UNITS long units, long share
#define FOR_EACH_UNIT                                                                         \
    for (long unit = get_global_id(0) * share, after_units = min(unit + share, units); \
         unit < after_units; ++unit)

// `test ? a : b` for a type that may have one byte. See `Quirk::miscompiles_choice_of_bytes`.
#ifdef MISCOMPILES_CHOICE_OF_BYTES
#define EITHER(Type, test, a, b) ({ Type frit_either; if (test) frit_either = a; else frit_either = b; frit_either; })
#else
#define EITHER(Type, test, a, b) ((test) ? a : b)
#endif

// Leaves in `all[me]` the fold of the values of work-items 0 to `me`. `all` is local.
#define SCAN_GROUP(Type, all, mine, fold, identity)                   \
    all[get_local_id(0)] = mine;                                      \
    barrier(CLK_LOCAL_MEM_FENCE);                                     \
    for (int reach = 1; reach < GROUP; reach *= 2) {                  \
        const int partner = (int)get_local_id(0) - reach;             \
        const Type earlier = all[max(partner, 0)];                    \
        const Type own = all[get_local_id(0)];                        \
        barrier(CLK_LOCAL_MEM_FENCE);                                 \
        all[get_local_id(0)] = fold(EITHER(Type, partner < 0, (identity), earlier), own); \
        barrier(CLK_LOCAL_MEM_FENCE);                                 \
    }
