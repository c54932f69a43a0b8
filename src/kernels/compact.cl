// Keeps the elements that a mask chooses, or without WITH_VALUES their places. A unit is a chunk.

kernel void count_chosen(UNITS, global const uchar *mask, global long *counts, long n, long span) {
    FOR_EACH_UNIT {
        int count = 0;
        for (long i = unit * span; i < min(n, (unit + 1) * span); ++i) count += mask[i] != 0;
        counts[unit] = count;
    }
}

// `ends` are the running sums of the counts. Every element is written, and only a chosen one stays,
// which spares a branch that cannot be predicted.
kernel void keep_chosen(UNITS, global const uchar *mask, global const M *in, global M *out,
                        global const long *ends, long span) {
    FOR_EACH_UNIT {
        const long end = ends[unit];
        for (long i = unit * span, to = unit > 0 ? ends[unit - 1] : 0; to < end; ++i) {
#if WITH_VALUES
            out[to] = in[i];
#else
            out[to] = i;
#endif
            to += mask[i] != 0;
        }
    }
}
