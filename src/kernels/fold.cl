// Folds, and running folds, of lines of `n` elements, each split into `tiles` tiles of `span`.
// Frit's own operations and users' snippets both run here. The text before this file defines:
//
//   T, combine(a, b), IDENTITY   the operation
//   OPERANDS                     the further parameters
//   ENTER                        declarations for the next three, which see `line`
//   FETCH(i)                     an element
//   TOTAL(x)                     takes the fold of tile `part`; or else
//   EMIT(i, item, before)        takes a running fold, with and without element `i`. `totals` then
//                                holds the running folds of each line's tiles.
//
// That text also names the kernels that it wants. The FOLD kernels need an operation that commutes.

#define SHAPE global T *totals, long n, long tiles, long span
#define TILE (GROUP * ITEMS)  // ITEMS is odd, which avoids bank conflicts in local memory
#define TILE_OF_GROUP                                                          \
    const long line = get_group_id(0) / tiles, part = get_group_id(0) % tiles; \
    const long first = part * span;                                            \
    ENTER
// Neighbouring units take neighbouring lines.
#define TILE_OF_UNIT                                                    \
    const long line = unit % (units / tiles), part = unit / (units / tiles); \
    const long first = part * span, end = min(first + span, n);         \
    ENTER

#ifdef FOLD_TILES
kernel void FOLD_TILES(SHAPE, OPERANDS) {
    local T all[GROUP];
    TILE_OF_GROUP
    const long end = min(first + span, n);
    long i = first + get_local_id(0);
    T mine = IDENTITY;
    for (; i + TILE - GROUP < end; i += TILE) {
        UNROLLED for (int k = 0; k < ITEMS; ++k) mine = combine(mine, FETCH(i + k * GROUP));
    }
    for (; i < end; i += GROUP) mine = combine(mine, FETCH(i));
    SCAN_GROUP(T, all, mine, combine, IDENTITY)
    if (get_local_id(0) == 0) TOTAL(all[GROUP - 1]);
}
#endif

#ifdef SCAN_TILES
#define RUNNING(at) \
    combine(carried, combine(EITHER(T, (at) < ITEMS, IDENTITY, all[max((at) / ITEMS - 1, 0)]), tile[at]))

// `span` is TILE.
kernel void SCAN_TILES(SHAPE, OPERANDS) {
    local T tile[TILE], all[GROUP];
    TILE_OF_GROUP
    const int me = get_local_id(0);
    for (int k = 0; k < ITEMS; ++k) {
        const long i = first + k * GROUP + me;
        tile[k * GROUP + me] = EITHER(T, i < n, FETCH(i), IDENTITY);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    T mine = tile[me * ITEMS];
    for (int k = 1; k < ITEMS; ++k) {
        mine = combine(mine, tile[me * ITEMS + k]);
        tile[me * ITEMS + k] = mine;
    }
    SCAN_GROUP(T, all, mine, combine, IDENTITY)
#ifdef EMIT
    const T carried = EITHER(T, part > 0, totals[get_group_id(0) - 1], IDENTITY);
    for (int k = 0; k < ITEMS; ++k) {
        const int at = k * GROUP + me;
        if (first + at < n) EMIT(first + at, RUNNING(at), EITHER(T, at > 0, RUNNING(at - 1), carried));
    }
#else
    // Not every operation has an identity on its right, so the padding stays out.
    const T carried = IDENTITY;
    if (me == 0) TOTAL(RUNNING((int)min(span, n - first) - 1));
#endif
}
#endif

#ifdef FOLD_RUNS
kernel void FOLD_RUNS(UNITS, SHAPE, OPERANDS) {
    FOR_EACH_UNIT {
        TILE_OF_UNIT
        // Independent folds fill a CPU's vectors, and keep a sum's error small.
        T lanes[LANES];
        for (int k = 0; k < LANES; ++k) lanes[k] = IDENTITY;
        long i = first;
        for (; i + LANES <= end; i += LANES) {
            for (int k = 0; k < LANES; ++k) lanes[k] = combine(lanes[k], FETCH(i + k));
        }
        for (int k = 0; i + k < end; ++k) lanes[k] = combine(lanes[k], FETCH(i + k));
        for (int k = LANES - 1; k > 0; --k) lanes[(k - 1) / 2] = combine(lanes[(k - 1) / 2], lanes[k]);
        TOTAL(lanes[0]);
    }
}
#endif

#ifdef SCAN_RUNS
kernel void SCAN_RUNS(UNITS, SHAPE, OPERANDS) {
    FOR_EACH_UNIT {
        TILE_OF_UNIT
#ifdef EMIT
        T so_far = EITHER(T, part > 0, totals[line * tiles + part - 1], IDENTITY);
        for (long i = first; i < end; ++i) {
            const T before = so_far;
            so_far = combine(before, FETCH(i));
            EMIT(i, so_far, before);
        }
#else
        T so_far = IDENTITY;
        for (long i = first; i < end; ++i) so_far = combine(so_far, FETCH(i));
        TOTAL(so_far);
#endif
    }
}
#endif
