// Stable sorts of rows. Elements move as plain bits of type M. I counts places.

#ifdef RANK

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

// One pass of a radix sort counts the digits of each chunk into a table of [row][digit][chunk]. The
// table's running sums along each row say where each chunk's elements of each digit end.
#define DIGITS 256
#define DIGIT(bits) ((int)(key_of(bits) >> (int)shift) & (DIGITS - 1))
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

// A work-group takes a chunk.
#define PLUS(a, b) ((a) + (b))
#define OWN_DIGITS(digit) for (int digit = me * (DIGITS / GROUP); digit < (me + 1) * (DIGITS / GROUP); ++digit)

kernel void count_digits(global const M *in, global I *table, long n, long chunks, long span,
                         long shift) {
    local uint counts[DIGITS];
    const int me = get_local_id(0);
    const long row = get_group_id(0) / (uint)chunks, chunk = get_group_id(0) - row * chunks;
    const int count = min(span, n - chunk * span);
    in += row * n + chunk * span;
    M own[ITEMS];
    UNROLLED for (int k = 0; k < ITEMS; ++k) own[k] = in[min(k * GROUP + me, count - 1)];
    OWN_DIGITS(digit) counts[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (int k = 0; k < ITEMS; ++k) {
        if (k * GROUP + me < count) atomic_inc(&counts[DIGIT(own[k])]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    OWN_DIGITS(digit) table[TABLE_AT(digit)] = counts[digit];
}

// The chunk is sorted in local memory first, so that it is written out in runs. Each team of 16
// work-items takes a part of it, 16 elements at a time. A team's tally of a digit has the count so
// far in its high half. Its low half has a bit for each member whose current element has that
// digit.
#define TEAMS (GROUP / 16)
#define TALLY(team, digit) tallies[(team) * DIGITS + (digit)]
#if HAS_WARPS
#define TEAM_BARRIER asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#else
#define TEAM_BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#endif
#define TAKEN_AT(k) (me / 16 * 16 * ITEMS + (k) * 16 + me % 16)

kernel void move_by_digit(global const M *in, global M *out, global const I *order_in,
                          global I *order_out, global const I *ends, long n, long chunks, long span,
                          long shift) {
    local ulong space[TEAMS * DIGITS / 2];
    local uint *const tallies = (local uint *)space;
    local M *const tile = (local M *)space;
    local ushort source[WITH_ORDER ? GROUP * ITEMS : 1], sums[GROUP];
    local I moved_by[DIGITS];
    const int me = get_local_id(0), team = me / 16, member = me % 16;
    const long row = get_group_id(0) / (uint)chunks, chunk = get_group_id(0) - row * chunks;
    const long first = chunk * span;
    const int count = min(span, n - first);
    M own[ITEMS];
    UNROLLED for (int k = 0; k < ITEMS; ++k) own[k] = in[row * n + first + min(TAKEN_AT(k), count - 1)];
    OWN_DIGITS(digit) moved_by[digit] = START_OF(digit);
    for (int i = me; i < TEAMS * DIGITS; i += GROUP) tallies[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    uint places[ITEMS];  // with the digit in the high half. Places past the end come last.
    UNROLLED for (int k = 0; k < ITEMS; ++k) {
        const int digit = TAKEN_AT(k) < count ? DIGIT(own[k]) : DIGITS - 1;
        atomic_add(&TALLY(team, digit), 0x10000u + (1u << member));
        TEAM_BARRIER;
        const uint tally = TALLY(team, digit);
        TEAM_BARRIER;
        atomic_sub(&TALLY(team, digit), 1u << member);
        places[k] = (digit << 16) + (tally >> 16) - popcount((tally & 0xffff) >> member);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // The tallies become the places at which each team's elements of each digit start.
    ushort some = 0;
    OWN_DIGITS(digit) {
        for (int t = 0; t < TEAMS; ++t) some += TALLY(t, digit) >> 16;
    }
    SCAN_GROUP(ushort, sums, some, PLUS, 0)
    uint so_far = sums[me] - some;
    OWN_DIGITS(digit) {
        moved_by[digit] -= so_far;
        for (int t = 0; t < TEAMS; ++t) {
            const uint here = TALLY(t, digit) >> 16;
            TALLY(t, digit) = so_far;
            so_far += here;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (int k = 0; k < ITEMS; ++k) places[k] = (places[k] & 0xffff) + TALLY(team, places[k] >> 16);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (int k = 0; k < ITEMS; ++k) {
        tile[places[k]] = own[k];
        if (WITH_ORDER) source[places[k]] = TAKEN_AT(k);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int at = me; at < count; at += GROUP) {
        const long to = row * n + (I)(moved_by[DIGIT(tile[at])] + at);
        out[to] = tile[at];
        if (WITH_ORDER) order_out[to] = ORDER_OF(first + source[at]);
    }
}

#endif
#endif
