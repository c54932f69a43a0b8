// A work-group makes one tile of the result, and each work-item holds some fours of its rows by
// some fours of its columns. A step of the depth is fetched into registers while the step before
// it is multiplied from local memory. Rows and columns past the edge repeat the last, and their
// sums are never used; the depth past the end is zeros in both factors.

#define ITEMS_DOWN (TILE_ROWS / ITEM_ROWS)
#define ITEMS_ACROSS (TILE_COLUMNS / ITEM_COLUMNS)
#define ITEMS (ITEMS_DOWN * ITEMS_ACROSS)
#define LEFT_TILE TILE_ROWS
#define RIGHT_TILE TILE_COLUMNS
// In local memory a factor has a line for each depth. The padding spreads transposing stores over the banks.
#define LINE(SIDE) (SIDE##_TILE + 4)
#define STAGE (TILE_DEPTH * (LINE(LEFT) + LINE(RIGHT)))
#if IS_FLOAT
#define MULTIPLY_ADD(a, b, c) fma(a, b, c)
#else
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif

// A work-item fetches some runs of adjacent elements. These are the positions of run `n` in the tile.
#define RUNS(SIDE) (SIDE##_TILE * TILE_DEPTH / SIDE##_RUN / ITEMS)
#define FIRST_OF(SIDE, n) ((me + (n) * ITEMS) * SIDE##_RUN)
#define ACROSS_OF(SIDE, n) \
    (SIDE##_ALONG_DEPTH ? FIRST_OF(SIDE, n) / TILE_DEPTH : FIRST_OF(SIDE, n) % SIDE##_TILE)
#define DEPTH_OF(SIDE, n) \
    (SIDE##_ALONG_DEPTH ? FIRST_OF(SIDE, n) % TILE_DEPTH : FIRST_OF(SIDE, n) / SIDE##_TILE)

#define START_OF(SIDE, n, first, count) \
    (SIDE##_START + SIDE##_ACROSS(min((first) + (INDEX)ACROSS_OF(SIDE, n), (count) - (SIDE##_ALONG_DEPTH ? 1 : SIDE##_RUN))))

#define FETCH(SIDE, n, k0, starts, fetched)                                           \
    {                                                                                 \
        const INDEX k = (k0) + (INDEX)DEPTH_OF(SIDE, n);                              \
        fetched[n] = (SIDE##_FETCHED)0;                                               \
        if (k < end) fetched[n] = SIDE##_LOAD(starts[n] + SIDE##_DEPTH(k));           \
    }

#define PLACE(SIDE, n, to, fetched)                                                   \
    SIDE##_PLACE((to) + DEPTH_OF(SIDE, n) * LINE(SIDE) + ACROSS_OF(SIDE, n), LINE(SIDE), fetched[n])
#define PLACE_ONE(at, line, x) *(at) = x
#define PLACE_ACROSS(at, line, x) *(local VECTOR *)(at) = x
#define PLACE_DOWN(at, line, x) (at)[0] = x.s0, (at)[line] = x.s1, (at)[2 * line] = x.s2, (at)[3 * line] = x.s3

#if LEFT_RUN == 1
#define LEFT_FETCHED T
#define LEFT_PLACE PLACE_ONE
#elif LEFT_ALONG_DEPTH
#define LEFT_FETCHED VECTOR
#define LEFT_PLACE PLACE_DOWN
#else
#define LEFT_FETCHED VECTOR
#define LEFT_PLACE PLACE_ACROSS
#endif
#if RIGHT_RUN == 1
#define RIGHT_FETCHED T
#define RIGHT_PLACE PLACE_ONE
#elif RIGHT_ALONG_DEPTH
#define RIGHT_FETCHED VECTOR
#define RIGHT_PLACE PLACE_DOWN
#else
#define RIGHT_FETCHED VECTOR
#define RIGHT_PLACE PLACE_ACROSS
#endif

// Tiles are taken in bands of this many rows, so that those that run together share their factors in the cache.
#define BAND 8

kernel void NAME(PARAMETERS) {
    local VECTOR space[2 * STAGE / 4];
    local T *const stages = (local T *)space;
    const uint me = get_local_id(0);
    const INDEX down = (ROWS + TILE_ROWS - 1) / TILE_ROWS;
    const INDEX across = (COLUMNS + TILE_COLUMNS - 1) / TILE_COLUMNS;
    const INDEX unit = get_group_id(0), part = unit / rows, batch = unit % rows / (down * across);
    const INDEX band = unit % (down * across) / (BAND * across) * BAND;
    const INDEX in_band = unit % (down * across) - band * across;
    const INDEX band_height = min((INDEX)BAND, down - band);
    const INDEX first_row = (band + in_band % band_height) * TILE_ROWS;
    const INDEX first_column = in_band / band_height * TILE_COLUMNS;
    const INDEX begin = part * span, end = min(begin + span, DEPTH);

    INDEX left_starts[RUNS(LEFT)], right_starts[RUNS(RIGHT)];
    LEFT_FETCHED left_fetched[RUNS(LEFT)];
    RIGHT_FETCHED right_fetched[RUNS(RIGHT)];
#pragma unroll
    for (int n = 0; n < RUNS(LEFT); ++n) {
        left_starts[n] = START_OF(LEFT, n, first_row, ROWS);
        FETCH(LEFT, n, begin, left_starts, left_fetched)
    }
#pragma unroll
    for (int n = 0; n < RUNS(RIGHT); ++n) {
        right_starts[n] = START_OF(RIGHT, n, first_column, COLUMNS);
        FETCH(RIGHT, n, begin, right_starts, right_fetched)
    }
    VECTOR sums[ITEM_ROWS][ITEM_COLUMNS / 4];
#pragma unroll
    for (int i = 0; i < ITEM_ROWS; ++i) {
#pragma unroll
        for (int j = 0; j < ITEM_COLUMNS / 4; ++j) sums[i][j] = 0;
    }

    // With two stages one barrier a step is enough. Every part has at least one step.
    int stage = 0;
    INDEX k0 = begin;
    do {
        local T *const left = stages + stage;
        local T *const right = left + TILE_DEPTH * LINE(LEFT);
#pragma unroll
        for (int n = 0; n < RUNS(LEFT); ++n) PLACE(LEFT, n, left, left_fetched);
#pragma unroll
        for (int n = 0; n < RUNS(RIGHT); ++n) PLACE(RIGHT, n, right, right_fetched);
        barrier(CLK_LOCAL_MEM_FENCE);
        k0 += TILE_DEPTH;
#pragma unroll
        for (int n = 0; n < RUNS(LEFT); ++n) FETCH(LEFT, n, k0, left_starts, left_fetched)
#pragma unroll
        for (int n = 0; n < RUNS(RIGHT); ++n) FETCH(RIGHT, n, k0, right_starts, right_fetched)
#pragma unroll
        for (int k = 0; k < TILE_DEPTH; ++k) {
            local const VECTOR *const own_rows = (local const VECTOR *)(left + k * LINE(LEFT)) + me / ITEMS_ACROSS;
            local const VECTOR *const own_columns = (local const VECTOR *)(right + k * LINE(RIGHT)) + me % ITEMS_ACROSS;
#pragma unroll
            for (int i = 0; i < ITEM_ROWS; i += 4) {
                const VECTOR a = own_rows[i / 4 * ITEMS_DOWN];
#pragma unroll
                for (int j = 0; j < ITEM_COLUMNS / 4; ++j) {
                    const VECTOR b = own_columns[j * ITEMS_ACROSS];
                    sums[i][j] = MULTIPLY_ADD((VECTOR)a.s0, b, sums[i][j]);
                    sums[i + 1][j] = MULTIPLY_ADD((VECTOR)a.s1, b, sums[i + 1][j]);
                    sums[i + 2][j] = MULTIPLY_ADD((VECTOR)a.s2, b, sums[i + 2][j]);
                    sums[i + 3][j] = MULTIPLY_ADD((VECTOR)a.s3, b, sums[i + 3][j]);
                }
            }
        }
        stage = STAGE - stage;
    } while (k0 < end);

    // The sums pass through local memory, a row of each work-item at a time. So the epilogue is not
    // repeated for each of them, and its accesses coalesce.
#pragma unroll
    for (int i = 0; i < ITEM_ROWS; ++i) {
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int j = 0; j < ITEM_COLUMNS / 4; ++j) {
            space[me / ITEMS_ACROSS * (TILE_COLUMNS / 4) + j * ITEMS_ACROSS + me % ITEMS_ACROSS] = sums[i][j];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
        for (int n = 0; n < ITEM_COLUMNS; ++n) {
            const uint at = me + n * ITEMS;
            const INDEX row = first_row + (INDEX)((i / 4 * ITEMS_DOWN + at / TILE_COLUMNS) * 4 + i % 4);
            const INDEX column = first_column + (INDEX)(at % TILE_COLUMNS);
            const T sum = stages[at];
            if ((row < ROWS) & (column < COLUMNS)) {
                EPILOGUE;
            }
        }
    }
}
