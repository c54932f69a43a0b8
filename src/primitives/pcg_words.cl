// Each output is cut into words of BITS bits, the lowest first, and each word gives one number.
// With REJECTS some give none. A chunk is `span` outputs. DIGITS is the precision of a float, and 0
// for integers.

#define WORDS (64 / BITS)
#define WORD_OF(bits, k) (((bits) >> ((k) * BITS)) & (ULONG_MAX >> (64 - BITS)))

#if DIGITS
#define RULE M start, M scale
#define THE_RULE start, scale

INLINE IN_LANES(M) number_of(V word, RULE) {
    // Signed integers convert faster.
    const IN_LANES(M) whole = TO_M(TO_SIGNED(word >> (BITS - DIGITS)));
    return start + scale * (whole * ((M)1 / (M)(1L << DIGITS)));
}
#else
// Lemire's method. The high part of `word * range` is the number, unless the low part is below the
// threshold. A range of 0 stands for 2^64.
#define RULE ulong start, ulong range
#define THE_RULE start, range

INLINE IN_LANES(M) number_of(V word, RULE) {
#if BITS == 64
    return start + (range == 0 ? word : whole_product(word, (V)range).high);
#else
    // The range may be 2^32, and a product of two halves is quicker than one of whole numbers.
    return TO_M(start + ((word * (ulong)(uint)(range - 1) + word) >> BITS));
#endif
}
#endif

#if !REJECTS
#define IS_KEPT(word) true
#elif BITS == 64
#define IS_KEPT(word) ((word) * range >= threshold)
#else
#define IS_KEPT(word) (WORD_OF((word) * (ulong)(uint)range, 0) >= threshold)
#endif

#define COUNT_PARAMETERS global int *counts, long span, STREAM, RULE, ulong threshold

// The first `lead` numbers come from the words of `spare`. With REJECTS, `starts` says where the
// numbers of each chunk go.
#define FILL_PARAMETERS                                                                            \
    global M *out, long n, global const long *starts, long span, STREAM, RULE, ulong threshold, \
        ulong spare, long lead
#define START_OF(chunk) (REJECTS ? starts[chunk] : lead + (chunk) * span * WORDS)
#define FILL_LEAD                                            \
    for (int k = 0; get_global_id(0) == 0 && k < lead; ++k) \
        out[k] = FIRST_LANE(number_of((V)WORD_OF(spare, k), THE_RULE))

#if LANES > 1 && defined(COUNTS)

kernel void pcg_count(UNITS, COUNT_PARAMETERS) {
    Cursor cursor = cursor_at(THE_STREAM, get_global_id(0) * share * span, LANES);
    FOR_EACH_UNIT {
        V kept = 0;
        for (long i = 0; i < span; i += LANES) {
            const V bits = next_output(&cursor);
            for (int k = 0; k < WORDS; ++k) kept += IS_KEPT(WORD_OF(bits, k)) ? (V)1 : (V)0;
        }
        const ulong4 folded = kept.lo + kept.hi;
        counts[unit] = folded.s0 + folded.s1 + folded.s2 + folded.s3;
    }
}

#elif LANES > 1

#define BLOCK 64

kernel void pcg_fill(UNITS, FILL_PARAMETERS) {
    FILL_LEAD;
    Cursor cursor = cursor_at(THE_STREAM, get_global_id(0) * share * span, LANES);
    union { V outputs[BLOCK / LANES]; IN_LANES(WORD) words[BLOCK * WORDS / LANES]; } block;
    FOR_EACH_UNIT {
        long to = START_OF(unit);
        // Nothing may be written where the next chunk's numbers go.
        const long end = REJECTS ? starts[unit + 1] : n;
        for (long i = 0; i < span; i += BLOCK) {
            for (int k = 0; k < BLOCK / LANES; ++k) block.outputs[k] = next_output(&cursor);
            for (int k = 0; k < BLOCK * WORDS / LANES; ++k) {
                const V word = convert_ulong8(block.words[k]);
                const IN_LANES(M) numbers = number_of(word, THE_RULE);
                const V kept = IS_KEPT(word) ? (V)1 : (V)0;
                if (to + LANES <= end && as_ulong(convert_uchar8(kept)) == 0x0101010101010101UL) {
                    vstore8(numbers, 0, out + to);
                    to += LANES;
                    continue;
                }
                // The next number overwrites one that is rejected, which needs no branch.
#define KEEP(lane) if (to < end) out[to] = numbers.lane; to += kept.lane;
                KEEP(s0) KEEP(s1) KEEP(s2) KEEP(s3) KEEP(s4) KEEP(s5) KEEP(s6) KEEP(s7)
            }
        }
    }
}

#else

// A work-group takes a chunk, with neighbouring work-items on neighbouring outputs.
#define PLUS(a, b) ((a) + (b))

#ifdef COUNTS

kernel void pcg_count(COUNT_PARAMETERS) {
    local int sums[GROUP];
    Cursor cursor = cursor_at(THE_STREAM, get_group_id(0) * span + get_local_id(0), GROUP);
    int kept = 0;
    for (int i = 0; i < (int)span; i += GROUP) {
        const ulong bits = next_output(&cursor);
        for (int k = 0; k < WORDS; ++k) kept += IS_KEPT(WORD_OF(bits, k));
    }
    SCAN_GROUP(int, sums, kept, PLUS, 0)
    if (get_local_id(0) == GROUP - 1) counts[get_group_id(0)] = sums[GROUP - 1];
}

#else

kernel void pcg_fill(FILL_PARAMETERS) {
#if REJECTS
    local int sums[GROUP];
#endif
    FILL_LEAD;
    const int me = get_local_id(0);
    Cursor cursor = cursor_at(THE_STREAM, get_group_id(0) * span + me, GROUP);
    long row = START_OF((long)get_group_id(0));
    for (int i = 0; i < (int)span; i += GROUP) {
        const ulong bits = next_output(&cursor);
#if REJECTS
        int kept = 0;
        for (int k = 0; k < WORDS; ++k) kept += IS_KEPT(WORD_OF(bits, k));
        SCAN_GROUP(int, sums, kept, PLUS, 0)
        long to = row + sums[me] - kept;
        row += sums[GROUP - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
#else
        long to = row + me * WORDS;
        row += GROUP * WORDS;
#endif
        for (int k = 0; k < WORDS; ++k) {
            const ulong word = WORD_OF(bits, k);
            if (IS_KEPT(word) && to < n) out[to++] = number_of(word, THE_RULE);
        }
    }
}

#endif
#endif
