// Each work-item holds some of the tile's rows and columns, both in groups of four.

#define ITEMS_DOWN (TILE_ROWS / ITEM_ROWS)
#define ITEMS_ACROSS (TILE_COLUMNS / ITEM_COLUMNS)
#define ITEMS (ITEMS_DOWN * ITEMS_ACROSS)
#define ELEMENT T
#define FOUR VECTOR
#define READ(SIDE, at) SIDE##_LOAD(at)
#define STACK(SIDE) 1
// A line for each depth. The padding spreads transposing stores over the banks.
#define LOCAL_AT(SIDE, across, k) ((k) * (SIDE##_TILE + 4) + (across))
#define LEFT_SPACE LOCAL_AT(LEFT, 0, TILE_DEPTH)
#define STAGE (LEFT_SPACE + LOCAL_AT(RIGHT, 0, TILE_DEPTH))
// Row `i` of each work-item is staged at a time.
#define SUMS_LINE TILE_COLUMNS
#define ROW_OF(line) ((i / 4 * ITEMS_DOWN + (line)) * 4 + i % 4)
#if defined(EMULATES_FMA)
#define MULTIPLY_ADD(a, b, c) c = mad((VECTOR)(a), b, c)
#elif IS_FLOAT
#define MULTIPLY_ADD(a, b, c) c = fma((VECTOR)(a), b, c)
#else
#define MULTIPLY_ADD(a, b, c) c += (a) * (b)
#endif

#define PLACE(SIDE, stage)                                           \
    if (SIDE##_ALONG_DEPTH && SIDE##_RUN > 1) {                      \
        FOR_RUNS(SIDE) {                                             \
            local T *const to = RUN_AT(SIDE, stage, n);              \
            const int apart = LOCAL_AT(SIDE, 0, 1);                  \
            const FOUR run = SIDE##_runs[n];                         \
            to[0] = run.s0, to[apart] = run.s1;                      \
            to[2 * apart] = run.s2, to[3 * apart] = run.s3;          \
        }                                                            \
    } else {                                                         \
        PLACE_RUNS(SIDE, stage)                                      \
    }

// The error of a float sum grows with its length, so after each BLOCK of the depth the sums are set
// aside in `earlier`, and start again from zero. The compiler cannot know that the second id is 0,
// so it keeps `earlier` in memory and spends no registers on it.
#define BLOCK 1024
#define EARLIER earlier[i + get_global_id(1)][j]
#define FOR_SUMS                                   \
    UNROLLED for (int i = 0; i < ITEM_ROWS; ++i) \
    UNROLLED for (int j = 0; j < ITEM_COLUMNS / 4; ++j)

// Small tiles serve small products, of which a network has many. Less unrolling halves their builds,
// but would cost a large product a twentieth of its speed.
#if ITEM_ROWS > 4
#define OVER_DEPTH UNROLLED
#define OVER_ROWS UNROLLED
#else
#define OVER_DEPTH _Pragma("unroll 4")
#define OVER_ROWS _Pragma("unroll 1")
#endif

kernel void NAME(PARAMETERS) {
    local VECTOR space[2 * STAGE / 4];
    FIND_TILE;
    START_FETCHING
#if ITEMS_ACROSS > 1 && ITEMS_DOWN > 1
    // Pairs of work-items read the same of either factor, which NVIDIA's local memory serves at once.
    const uint pair = me / 4 * 2 + me % 2;
    const uint my_row = pair / ITEMS_ACROSS * 2 + me / 2 % 2, my_column = pair % ITEMS_ACROSS;
#else
    const uint my_row = me / ITEMS_ACROSS, my_column = me % ITEMS_ACROSS;
#endif
    VECTOR sums[ITEM_ROWS][ITEM_COLUMNS / 4] = {{0}};
    VECTOR earlier[ITEM_ROWS][ITEM_COLUMNS / 4];

    // With two stages one barrier a step is enough. Every part has at least one step.
    int stage = 0;
    INDEX k0 = begin;
    do {
        const INDEX stop = IS_FLOAT && end - k0 > BLOCK ? k0 + BLOCK : end;
        do {
            local T *const left = (local T *)space + stage;
            local T *const right = left + LEFT_SPACE;
            PLACE(LEFT, left)
            PLACE(RIGHT, right)
            barrier(CLK_LOCAL_MEM_FENCE);
            k0 += TILE_DEPTH;
            FETCH(k0)
            OVER_DEPTH for (int k = 0; k < TILE_DEPTH; ++k) {
                local const FOUR *left_line = (local FOUR *)(left + LOCAL_AT(LEFT, 0, k));
                local const FOUR *right_line = (local FOUR *)(right + LOCAL_AT(RIGHT, 0, k));
                UNROLLED for (int i = 0; i < ITEM_ROWS; i += 4) {
                    const FOUR a = left_line[i / 4 * ITEMS_DOWN + my_row];
                    UNROLLED for (int j = 0; j < ITEM_COLUMNS / 4; ++j) {
                        const FOUR b = right_line[j * ITEMS_ACROSS + my_column];
                        MULTIPLY_ADD(a.s0, b, sums[i][j]);
                        MULTIPLY_ADD(a.s1, b, sums[i + 1][j]);
                        MULTIPLY_ADD(a.s2, b, sums[i + 2][j]);
                        MULTIPLY_ADD(a.s3, b, sums[i + 3][j]);
                    }
                }
            }
            stage = STAGE - stage;
        } while (k0 < stop);
        if (IS_FLOAT && k0 - begin > BLOCK) FOR_SUMS sums[i][j] += EARLIER;
        if (IS_FLOAT && k0 < end) FOR_SUMS EARLIER = sums[i][j], sums[i][j] = 0;
    } while (k0 < end);

    local T *const staged = (local T *)space;
    // The sums move up a row in each turn, since an index that varies would take them out of the
    // registers where the loop is rolled.
    OVER_ROWS for (int i = 0; i < ITEM_ROWS; ++i) {
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED for (int j = 0; j < ITEM_COLUMNS / 4; ++j) {
            space[my_row * (TILE_COLUMNS / 4) + j * ITEMS_ACROSS + my_column] = sums[0][j];
            UNROLLED for (int later = 1; later < ITEM_ROWS; ++later) sums[later - 1][j] = sums[later][j];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        LEAVE_OUT_PADDING(ITEM_COLUMNS)
#pragma unroll 1
        for (int turn = 0; turn < ITEM_COLUMNS; turn += BATCH) {
            EPILOGUE;
        }
    }
}
