// What the GPU's products share. A work-group of ITEMS makes one tile of the result. A step of the
// depth is fetched into registers while the step before it is multiplied from local memory. Rows
// and columns past the edge repeat the last, and their sums are never used; the depth past the end
// is zeros in both factors.
//
// A kernel defines:
// - ELEMENT, the type in local memory, and LOCAL_AT(SIDE, across, k), its place there;
// - FOUR, the type of a run of elements, and READ(SIDE, at), which fetches one;
// - STACK(SIDE), how many of a work-item's runs across are neighbours in the depth;
// - SUMS_LINE and ROW_OF(line), which describe `staged`, the sums on their way to the epilogue.

#define LEFT_TILE TILE_ROWS
#define RIGHT_TILE TILE_COLUMNS

// Tiles are taken in bands of this many rows, so that those that run together share a cache.
#define BAND 8
#define FIND_TILE                                                                        \
    const uint me = get_local_id(0) % ITEMS;                                             \
    const INDEX down = (ROWS + TILE_ROWS - 1) / TILE_ROWS;                               \
    const INDEX across = (COLUMNS + TILE_COLUMNS - 1) / TILE_COLUMNS;                    \
    const INDEX unit = get_group_id(0), part = unit / rows;                              \
    const INDEX batch = unit % rows / (down * across), tile = unit % (down * across);    \
    const INDEX band = tile / (BAND * across) * BAND, in_band = tile - band * across;    \
    const INDEX band_height = min((INDEX)BAND, down - band);                             \
    const INDEX first_row = (band + in_band % band_height) * TILE_ROWS;                  \
    const INDEX first_column = in_band / band_height * TILE_COLUMNS;                     \
    const INDEX begin = part * span, end = min(begin + span, DEPTH)

// The work-items take pieces of `width` in turn, from lines of `length`; both are powers of two.
// These give the line of a work-item's piece `n` and its place in that line. They are written so
// that the compiler sees what the pieces have in common.
#define LINE_OF(n, width, length) (me * (width) / (length) + (uint)(n) * ITEMS * (width) / (length))
#define PLACE_OF(n, width, length) (me * (width) % (length) + (uint)(n) * ITEMS * (width) % (length))

// A work-item fetches some runs of adjacent elements. These are where run `n` starts in the tile.
#define RUNS(SIDE) (SIDE##_TILE * TILE_DEPTH / SIDE##_RUN / ITEMS)
#define ACROSS_OF(SIDE, n)                                     \
    (SIDE##_ALONG_DEPTH ? LINE_OF(n, SIDE##_RUN, TILE_DEPTH) \
                        : PLACE_OF((n) / STACK(SIDE), SIDE##_RUN, SIDE##_TILE))
#define DEPTH_OF(SIDE, n)                                   \
    (SIDE##_ALONG_DEPTH                                     \
         ? PLACE_OF(n, SIDE##_RUN, TILE_DEPTH)              \
         : LINE_OF((n) / STACK(SIDE), SIDE##_RUN, SIDE##_TILE) * STACK(SIDE) + (n) % STACK(SIDE))

// A place in a depth of several axes, such as a convolution's, takes divisions to find. So the
// work-items list the places together, in one half of a ring while the other half is used.
#if DEPTH_AXES > 1
#define LISTED (ITEMS > TILE_DEPTH ? ITEMS : TILE_DEPTH)
#define IN_RING(k0) ((uint)((k0) - begin) % (2 * LISTED))
#define LIST(k0)                                                  \
    for (uint n = me; n < LISTED; n += ITEMS) {                   \
        const INDEX k = min((k0) + (INDEX)n, end - 1);            \
        LEFT_ring[IN_RING(k0) + n] = LEFT_DEPTH(k);               \
        RIGHT_ring[IN_RING(k0) + n] = RIGHT_DEPTH(k);             \
    }
#define DECLARE_RINGS local __attribute__((aligned(16))) INDEX LEFT_ring[2 * LISTED], RIGHT_ring[2 * LISTED]
#define START_RINGS \
    LIST(begin)     \
    barrier(CLK_LOCAL_MEM_FENCE)
#define TURN_RINGS(k0) \
    if (IN_RING(k0) % LISTED == 0) LIST((k0) + LISTED)
#define DEPTH_AT(SIDE, k0, k) SIDE##_ring[IN_RING(k0) / TILE_DEPTH * TILE_DEPTH + (k)]
#else
#define DECLARE_RINGS
#define LIST(k0)
#define START_RINGS
#define TURN_RINGS(k0)
#define DEPTH_AT(SIDE, k0, k) SIDE##_DEPTH((k0) + (INDEX)(k))
#endif

#define FOR_RUNS(SIDE) UNROLLED for (int n = 0; n < RUNS(SIDE); ++n)
#define DECLARE_RUNS(SIDE, first, count)                                                     \
    INDEX SIDE##_starts[RUNS(SIDE)];                                                         \
    FOUR SIDE##_runs[RUNS(SIDE)];                                                            \
    FOR_RUNS(SIDE) {                                                                         \
        const INDEX last = (count) - (SIDE##_ALONG_DEPTH ? 1 : SIDE##_RUN);                  \
        SIDE##_starts[n] = SIDE##_START + SIDE##_ACROSS(min((first) + (INDEX)ACROSS_OF(SIDE, n), last)); \
    }

// A run of one element is the first of its four.
#define FETCH_RUNS(SIDE, k0, whole)                                                \
    FOR_RUNS(SIDE) {                                                               \
        const INDEX at = SIDE##_starts[n] + DEPTH_AT(SIDE, k0, DEPTH_OF(SIDE, n)); \
        SIDE##_runs[n] = (FOUR)0;                                                  \
        if (whole || (INDEX)DEPTH_OF(SIDE, n) < end - (k0)) SIDE##_runs[n] = (FOUR)(READ(SIDE, at)); \
    }

// A barrier must come between a fetch that turns the rings and the fetch before it.
#define FETCH(k0)                \
    FETCH_RUNS(LEFT, k0, false)  \
    FETCH_RUNS(RIGHT, k0, false) \
    TURN_RINGS(k0)
// Like FETCH, but a whole step skips the tests for the end of the depth, at the price of more code.
#define FETCH_QUICKLY(k0)             \
    if (end - (k0) >= TILE_DEPTH) {   \
        FETCH_RUNS(LEFT, k0, true)    \
        FETCH_RUNS(RIGHT, k0, true)   \
    } else {                          \
        FETCH_RUNS(LEFT, k0, false)   \
        FETCH_RUNS(RIGHT, k0, false)  \
    }                                 \
    TURN_RINGS(k0)

#define START_FETCHING                             \
    DECLARE_RINGS;                                 \
    DECLARE_RUNS(LEFT, first_row, ROWS)            \
    DECLARE_RUNS(RIGHT, first_column, COLUMNS)     \
    START_RINGS;                                   \
    FETCH(begin)

#define RUN_AT(SIDE, stage, n) ((stage) + LOCAL_AT(SIDE, ACROSS_OF(SIDE, n), DEPTH_OF(SIDE, n)))

// This is for a factor that has the same orientation in local memory as in global memory.
#define PLACE_RUNS(SIDE, stage)                                           \
    FOR_RUNS(SIDE) {                                                      \
        if (SIDE##_RUN == 1) *RUN_AT(SIDE, stage, n) = SIDE##_runs[n].s0; \
        else *(local FOUR *)RUN_AT(SIDE, stage, n) = SIDE##_runs[n];      \
    }

// Halves for tensor cores move as plain bits.
#define READ_HALVES(SIDE, at)                                                 \
    (SIDE##_RUN == 1 ? (uint2)(*(global const ushort *)(SIDE##_BUFFER + (at))) \
                     : *(global const uint2 *)(SIDE##_BUFFER + (at)))

// The sums pass through local memory, so that the epilogue's code is not repeated for each of them,
// and its accesses coalesce. The epilogue takes BATCH of a work-item's sums at once, from `turn`
// on.
#define LOCATE(e)                                                                           \
    const uint line = LINE_OF(turn + (e), 1, TILE_COLUMNS);                                 \
    const uint place = PLACE_OF(turn + (e), 1, TILE_COLUMNS);                               \
    const INDEX any_row = first_row + (INDEX)ROW_OF(line), any_column = first_column + (INDEX)place; \
    const INDEX row = min(any_row, ROWS - 1), column = min(any_column, COLUMNS - 1);        \
    const bool inside = (any_row < ROWS) & (any_column < COLUMNS)
#define STAGED_SUM staged[line * SUMS_LINE + place]


// This runs before the epilogue, over the same sums. Testing their total for NaN once saves a
// branch for each sum.
#if PADDED
#define LEAVE_OUT_PADDING(turns)                                                  \
    T probe = 0;                                                                  \
    UNROLLED for (int turn = 0; turn < (turns); ++turn) {                         \
        LOCATE(0);                                                                \
        probe += STAGED_SUM;                                                      \
    }                                                                             \
    for (int turn = isnan(probe) ? 0 : (turns); turn < (turns); ++turn) {         \
        LOCATE(0);                                                                \
        if (inside && isnan(STAGED_SUM)) SUM_WITHOUT_PADDING(STAGED_SUM, row, column) \
    }
#else
#define LEAVE_OUT_PADDING(turns)
#endif
