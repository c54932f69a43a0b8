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

#define SPAN (GROUP * ITEMS)
#define PLUS(a, b) ((a) + (b))
#define OWN_DIGITS(digit) for (int digit = me * (DIGITS / GROUP); digit < (me + 1) * (DIGITS / GROUP); ++digit)

// A work-group counts some neighbouring chunks, whose counts of a digit are neighbours in the table.
kernel void count_digits(global const M *in, global I *table, long n, long chunks, long together,
                         long shift) {
    local uint counts[MOST_TOGETHER][DIGITS + 1];
    const int me = get_local_id(0);
    const uint groups = (uint)(chunks + together - 1) / (uint)together;
    const long row = get_group_id(0) / groups, first = (get_group_id(0) - row * groups) * together;
    const int own_chunks = min(together, chunks - first);
    for (int each = 0; each < own_chunks; ++each) OWN_DIGITS(digit) counts[each][digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int each = 0; each < own_chunks; ++each) {
        const int count = min((long)SPAN, n - (first + each) * SPAN);
        global const M *const from = in + row * n + (first + each) * SPAN;
        M own[ITEMS];
        UNROLLED for (int k = 0; k < ITEMS; ++k) own[k] = from[min(k * GROUP + me, count - 1)];
        UNROLLED for (int k = 0; k < ITEMS; ++k) {
            if (k * GROUP + me < count) atomic_inc(&counts[each][DIGIT(own[k])]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const long chunk = first + me % MOST_TOGETHER;
    for (int digit = me / MOST_TOGETHER; digit < DIGITS; digit += GROUP / MOST_TOGETHER) {
        if (me % MOST_TOGETHER < own_chunks) table[TABLE_AT(digit)] = counts[me % MOST_TOGETHER][digit];
    }
}

// A work-group sorts a chunk in local memory, so that it is written out in runs. Each team of
// work-items takes a part of it, one element for each member at a time. The high half of a team's
// tally of a digit has the count so far. `rank_in_team` adds one element of each member to the
// tallies, and returns how many of the team's elements with its digit come before this member's.
#if HAS_PTX
#define TEAM 32
#define TEAM_BARRIER asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")

// The members vote on each bit of their digits, and so find those that have the same digit.
static inline uint rank_in_team(local uint *tally, int digit, int member) {
    uint peers = ~0u;
    UNROLLED for (int bit = 1; bit < DIGITS; bit *= 2) {
        uint agree;
        asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.b32 set, %0, 0; "
                     "vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
                     : "=r"(agree) : "r"(digit), "r"(bit));
        peers &= agree;
    }
    const uint rank = (*tally >> 16) + popcount(peers & ((1u << member) - 1));
    TEAM_BARRIER;
    if (peers >> member == 1) *tally = (rank + 1) << 16;
    TEAM_BARRIER;
    return rank;
}
#else
#define TEAM 16

// For a moment, the tally's low half has a bit for each member with that digit.
static inline uint rank_in_team(local uint *tally, int digit, int member) {
    atomic_add(tally, 0x10000u + (1u << member));
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint both = *tally;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_sub(tally, 1u << member);
    return (both >> 16) - popcount((both & 0xffff) >> member);
}
#endif

#define TEAMS (GROUP / TEAM)
#define TALLY(team, digit) tallies[(team) * DIGITS + (digit)]
#define TAKEN_AT(k) (team * TEAM * ITEMS + (k) * TEAM + member)

kernel void move_by_digit(global const M *in, global M *out, global const I *order_in,
                          global I *order_out, global const I *ends, long n, long chunks, long span,
                          long shift) {
    local ulong space[TEAMS * DIGITS * 4 > SPAN * sizeof(M) ? TEAMS * DIGITS / 2 : SPAN * sizeof(M) / 8];
    local uint *const tallies = (local uint *)space;
    local M *const tile = (local M *)space;
    local ushort source[WITH_ORDER ? SPAN : 1], sums[GROUP];
    local I moved_by[DIGITS];
    const int me = get_local_id(0), team = me / TEAM, member = me % TEAM;
    const long row = get_group_id(0) / (uint)chunks, chunk = get_group_id(0) - row * chunks;
    const long first = chunk * SPAN;
    const int count = min((long)SPAN, n - first);
    in += row * n + first;
    out += row * n;
    M own[ITEMS];
    UNROLLED for (int k = 0; k < ITEMS; ++k) own[k] = in[min(TAKEN_AT(k), count - 1)];
    OWN_DIGITS(digit) moved_by[digit] = START_OF(digit);
    UNROLLED for (int i = 0; i < DIGITS / TEAM; ++i) tallies[i * GROUP + me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    uint places[ITEMS];  // with the digit in the high half. Places past the end come last.
    UNROLLED for (int k = 0; k < ITEMS; ++k) {
        const int digit = TAKEN_AT(k) < count ? DIGIT(own[k]) : DIGITS - 1;
        places[k] = (digit << 16) + rank_in_team(&TALLY(team, digit), digit, member);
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
#pragma unroll 4
    for (int at = me; at < count; at += GROUP) {
        const I to = moved_by[DIGIT(tile[at])] + at;
        out[to] = tile[at];
        if (WITH_ORDER) order_out[row * n + to] = ORDER_OF(first + source[at]);
    }
}

#endif
#endif
