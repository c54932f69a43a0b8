// Each work-item holds some fours of the tile's rows by some fours of its columns.

#define ITEMS_DOWN (TILE_ROWS / ITEM_ROWS)
#define ITEMS_ACROSS (TILE_COLUMNS / ITEM_COLUMNS)
#define ITEMS (ITEMS_DOWN * ITEMS_ACROSS)
#define ELEMENT T
#define FOUR VECTOR
#define READ(SIDE, at) SIDE##_LOAD(at)
// A line for each depth. The padding spreads transposing stores over the banks.
#define LOCAL_AT(SIDE, across, k) ((k) * (SIDE##_TILE + 4) + (across))
#define LEFT_SPACE LOCAL_AT(LEFT, 0, TILE_DEPTH)
#define STAGE (LEFT_SPACE + LOCAL_AT(RIGHT, 0, TILE_DEPTH))
#if IS_FLOAT
#define MULTIPLY_ADD(a, b, c) c = fma((VECTOR)(a), b, c)
#else
#define MULTIPLY_ADD(a, b, c) c += (a) * (b)
#endif

kernel void NAME(PARAMETERS) {
    local VECTOR space[2 * STAGE / 4];
    local T *const stages = (local T *)space;
    FIND_TILE;
    const uint my_row = me / ITEMS_ACROSS, my_column = me % ITEMS_ACROSS;
    INDEX left_starts[RUNS(LEFT)], right_starts[RUNS(RIGHT)];
    FOUR left_fetched[RUNS(LEFT)], right_fetched[RUNS(RIGHT)];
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
    VECTOR sums[ITEM_ROWS][ITEM_COLUMNS / 4] = {{0}};

    // With two stages one barrier a step is enough. Every part has at least one step.
    int stage = 0;
    INDEX k0 = begin;
    do {
        local T *const left = stages + stage;
        local T *const right = left + LEFT_SPACE;
#pragma unroll
        for (int n = 0; n < RUNS(LEFT); ++n) PLACE(LEFT, n, left, left_fetched)
#pragma unroll
        for (int n = 0; n < RUNS(RIGHT); ++n) PLACE(RIGHT, n, right, right_fetched)
        barrier(CLK_LOCAL_MEM_FENCE);
        k0 += TILE_DEPTH;
#pragma unroll
        for (int n = 0; n < RUNS(LEFT); ++n) FETCH(LEFT, n, k0, left_starts, left_fetched)
#pragma unroll
        for (int n = 0; n < RUNS(RIGHT); ++n) FETCH(RIGHT, n, k0, right_starts, right_fetched)
#pragma unroll
        for (int k = 0; k < TILE_DEPTH; ++k) {
            local const FOUR *const left_line = (local const FOUR *)(left + LOCAL_AT(LEFT, 0, k));
            local const FOUR *const right_line = (local const FOUR *)(right + LOCAL_AT(RIGHT, 0, k));
#pragma unroll
            for (int i = 0; i < ITEM_ROWS; i += 4) {
                const FOUR a = left_line[i / 4 * ITEMS_DOWN + my_row];
#pragma unroll
                for (int j = 0; j < ITEM_COLUMNS / 4; ++j) {
                    const FOUR b = right_line[j * ITEMS_ACROSS + my_column];
                    MULTIPLY_ADD(a.s0, b, sums[i][j]);
                    MULTIPLY_ADD(a.s1, b, sums[i + 1][j]);
                    MULTIPLY_ADD(a.s2, b, sums[i + 2][j]);
                    MULTIPLY_ADD(a.s3, b, sums[i + 3][j]);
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
            space[my_row * (TILE_COLUMNS / 4) + j * ITEMS_ACROSS + my_column] = sums[i][j];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
        for (int n = 0; n < ITEM_COLUMNS; ++n) {
            const uint at = me + n * ITEMS, owner = at / TILE_COLUMNS;
            const INDEX row = first_row + (INDEX)((i / 4 * ITEMS_DOWN + owner) * 4 + i % 4);
            const INDEX column = first_column + (INDEX)(at % TILE_COLUMNS);
            const T sum = stages[at];
            if ((row < ROWS) & (column < COLUMNS)) {
                EPILOGUE;
            }
        }
    }
}
