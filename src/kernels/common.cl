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
#ifdef HAS_SUB_GROUPS
// Each sub-group scans by shuffles, and then takes in the totals of those before it. `Type` may be a
// struct, so it moves as words.
#define SCAN_GROUP(Type, all, mine, fold, identity)                                         \
    {                                                                                       \
        const int width = get_max_sub_group_size(), place = get_sub_group_local_id();       \
        union { Type value; uint words[(sizeof(Type) + 3) / 4]; } own = {mine}, earlier;    \
        for (int reach = 1; reach < width; reach *= 2) {                                    \
            for (int word = 0; word < (sizeof(Type) + 3) / 4; ++word) {                     \
                earlier.words[word] = sub_group_shuffle(own.words[word], max(place - reach, 0)); \
            }                                                                               \
            if (place >= reach) own.value = fold(earlier.value, own.value);                 \
        }                                                                                   \
        all[get_local_id(0)] = own.value;                                                   \
        barrier(CLK_LOCAL_MEM_FENCE);                                                       \
        for (int last = (int)get_local_id(0) - place - 1; last >= 0; last -= width) {       \
            own.value = fold(all[last], own.value);                                         \
        }                                                                                   \
        barrier(CLK_LOCAL_MEM_FENCE);                                                       \
        all[get_local_id(0)] = own.value;                                                   \
        barrier(CLK_LOCAL_MEM_FENCE);                                                       \
    }
#else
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
#endif
