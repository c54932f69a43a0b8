// Stable sorts of rows, and a search. Elements move as plain bits of type M. I counts places.

// An unsigned number that is in NumPy's order: zeros are equal, and all NaNs are equal and last.
M key_of(M bits) {
    const M sign = (M)1 << (8 * sizeof(M) - 1);
#if defined(INFINITE_BITS)
    const M size = bits & ~sign;
    const M ordered = (bits & sign) ? sign - size : sign + size;
    return size > INFINITE_BITS ? ~(M)0 : ordered;
#elif defined(SIGNED)
    return bits ^ sign;
#else
    return bits;
#endif
}

#if defined(SEARCH)

// How many of the sorted are below each needle, or with `right` not above it.
kernel void search(UNITS, global const M *sorted, long n, global const M *needles, global long *out,
                   long right) {
    FOR_EACH_UNIT {
        const M needle = key_of(needles[unit]);
        long low = 0;
        for (long left = n; left > 0;) {
            const long step = left / 2;
            const M key = key_of(sorted[low + step]);
            const bool passed = (key < needle) | ((key == needle) & (right != 0));
            low += passed ? left - step : 0;
            left = step;
        }
        out[unit] = low;
    }
}

#elif defined(RANK)

// For short rows: each element counts those that come before it.
kernel void rank_sort(UNITS, global const M *in, global M *out, global I *order, long n) {
    FOR_EACH_UNIT {
        const long own = unit % n, row = unit - own;
        const M key = key_of(in[unit]);
        int before = 0;
        for (int i = 0; i < n; ++i) {
            const M other = key_of(in[row + i]);
            before += (other < key) | ((other == key) & (i < own));
        }
        out[row + before] = in[unit];
        if (WITH_ORDER) order[row + before] = own;
    }
}

#else

// One pass of a radix sort counts the digits of each chunk into a table of [row][digit][chunk].
// Its running sums along each row say where each chunk's elements of each digit end.
#define DIGITS (1 << DIGIT_BITS)
#define DIGIT(bits) ((int)(key_of(bits) >> shift) & (DIGITS - 1))
#define TABLE_AT(digit) ((row * DIGITS + (digit)) * chunks + chunk)
#define START_OF(digit) ((digit) == 0 && chunk == 0 ? 0 : ends[max(TABLE_AT(digit) - 1, 0L)])
// Before the first pass an element is at its own place.
#define ORDER_OF(i) (shift == 0 ? (I)(i) : order_in[row * n + (i)])

#ifndef ITEMS

kernel void count_digits(UNITS, global const M *in, global I *table, long n, long chunks, long span,
                         long shift) {
    FOR_EACH_UNIT {
        const long row = unit / chunks, chunk = unit % chunks, end = min(n, (chunk + 1) * span);
        I counts[DIGITS] = {0};
        for (long i = chunk * span; i < end; ++i) ++counts[DIGIT(in[row * n + i])];
        for (int digit = 0; digit < DIGITS; ++digit) table[TABLE_AT(digit)] = counts[digit];
    }
}

kernel void move_by_digit(UNITS, global const M *in, global M *out, global const I *order_in,
                          global I *order_out, global const I *ends, long n, long chunks, long span,
                          long shift) {
    FOR_EACH_UNIT {
        const long row = unit / chunks, chunk = unit % chunks, end = min(n, (chunk + 1) * span);
        long next[DIGITS];
        for (int digit = 0; digit < DIGITS; ++digit) next[digit] = row * n + START_OF(digit);
        for (long i = chunk * span; i < end; ++i) {
            const M bits = in[row * n + i];
            const long to = next[DIGIT(bits)]++;
            out[to] = bits;
            if (WITH_ORDER) order_out[to] = ORDER_OF(i);
        }
    }
}

#else

// A work-group takes a chunk. A work-item counts its at most 15 digits in the 16 nibbles of a word.
#define NIBBLE(word, digit) ((int)((word) >> (4 * (digit))) & 15)
#define PLUS(a, b) ((a) + (b))

kernel void count_digits(global const M *in, global I *table, long n, long chunks, long span,
                         long shift) {
    local uchar counts[DIGITS * GROUP];
    local int totals[DIGITS];
    const int me = get_local_id(0);
    const long row = get_group_id(0) / chunks, chunk = get_group_id(0) % chunks;
    ulong mine = 0;
    for (int k = 0; k < ITEMS; ++k) {
        const long i = chunk * span + k * GROUP + me;
        mine += (ulong)(i < n) << (4 * DIGIT(in[row * n + min(i, n - 1)]));
    }
    for (int digit = 0; digit < DIGITS; ++digit) counts[digit * GROUP + me] = NIBBLE(mine, digit);
    totals[me % DIGITS] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int some = 0;
    for (int k = 0; k < DIGITS; ++k) some += counts[me * DIGITS + k];
    atomic_add(&totals[me * DIGITS / GROUP], some);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < DIGITS) table[TABLE_AT(me)] = totals[me];
}

// The chunk is sorted in local memory first, so that it is written in runs.
kernel void move_by_digit(global const M *in, global M *out, global const I *order_in,
                          global I *order_out, global const I *ends, long n, long chunks, long span,
                          long shift) {
    local M tile[GROUP * ITEMS];
    local ushort source[GROUP * ITEMS], before[DIGITS * GROUP], sums[GROUP];
    local long moved_by[DIGITS];
    const int me = get_local_id(0);
    const long row = get_group_id(0) / chunks, chunk = get_group_id(0) % chunks;
    const long first = chunk * span;
    const int count = min(span, n - first);
    for (int k = 0; k < ITEMS; ++k) {
        tile[k * GROUP + me] = in[row * n + first + min(k * GROUP + me, count - 1)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ulong mine = 0;
    for (int i = me * ITEMS; i < (me + 1) * ITEMS; ++i) {
        mine += (ulong)(i < count) << (4 * DIGIT(tile[i]));
    }
    for (int digit = 0; digit < DIGITS; ++digit) before[digit * GROUP + me] = NIBBLE(mine, digit);
    barrier(CLK_LOCAL_MEM_FENCE);
    ushort some = 0;
    for (int k = 0; k < DIGITS; ++k) some += before[me * DIGITS + k];
    SCAN_GROUP(ushort, sums, some, PLUS, 0)
    ushort so_far = sums[me] - some;
    for (int k = 0; k < DIGITS; ++k) {
        const ushort here = before[me * DIGITS + k];
        before[me * DIGITS + k] = so_far;
        so_far += here;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < DIGITS) moved_by[me] = row * n + START_OF(me) - before[me * GROUP];
    mine = 0;
    for (int i = me * ITEMS; i < min((me + 1) * ITEMS, count); ++i) {
        const int digit = DIGIT(tile[i]);
        source[before[digit * GROUP + me] + NIBBLE(mine, digit)] = i;
        mine += 1UL << (4 * digit);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int at = me; at < count; at += GROUP) {
        const int i = source[at];
        const long to = moved_by[DIGIT(tile[i])] + at;
        out[to] = tile[i];
        if (WITH_ORDER) order_out[to] = ORDER_OF(first + i);
    }
}

#endif
#endif
