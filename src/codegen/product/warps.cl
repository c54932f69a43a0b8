// Each warp holds ITEM_ROWS by ITEM_COLUMNS of the tile, as fragments of 16 by 8.

#define WARPS_ACROSS (TILE_COLUMNS / ITEM_COLUMNS)
#define ITEMS (TILE_ROWS / ITEM_ROWS * WARPS_ACROSS * 32)
#define FRAGMENTS_DOWN (ITEM_ROWS / 16)
#define FRAGMENTS_ACROSS (ITEM_COLUMNS / 8)
#define FOR_FRAGMENTS UNROLLED for (int j = 0; j < FRAGMENTS_ACROSS; ++j)
#define STACK(SIDE) 1
#if EMULATED
#define MULTIPLY MULTIPLY_PLAINLY
#else
#define MULTIPLY MULTIPLY_ON_CORES
#endif

#if FACTOR_BITS == 16
#define ELEMENT ushort
#define FOUR uint2
#define STEPS (TILE_DEPTH / 16)
#define READ READ_HALVES
#define WORD_AT(SIDE, from, across, word)                                                  \
    (SIDE##_ALONG_DEPTH ? *(local const uint *)(from + LOCAL_AT(SIDE, across, 2 * (word))) \
                        : upsample(from[LOCAL_AT(SIDE, across, 2 * (word) + 1)],           \
                                   from[LOCAL_AT(SIDE, across, 2 * (word))]))
#else
#define ELEMENT T
#define FOUR VECTOR
#define STEPS (TILE_DEPTH / 8)
#define READ(SIDE, at) SIDE##_LOAD(at)
#define WORD_AT(SIDE, from, across, word) ((local const WORD *)from)[LOCAL_AT(SIDE, across, word)]
#endif

#if FACTOR_BITS == 32
#define SPLIT(high, low, words, count)                                          \
    UNROLLED for (int n = 0; n < count; ++n) {                                  \
        high[n] = HIGH(uint, uint, words[n]);                                   \
        low[n] = as_uint(as_float(words[n]) - as_float(high[n]));               \
    }
// The cores truncate as they add. So each step starts from zero, small terms first.
#define ADD_PRODUCTS(sums, a, b)                                                                \
    WORD high_a[4], low_a[4], high_b[FRAGMENTS_ACROSS][2], low_b[FRAGMENTS_ACROSS][2];          \
    SPLIT(high_a, low_a, a, 4)                                                                  \
    FOR_FRAGMENTS SPLIT(high_b[j], low_b[j], b[j], 2)                                           \
    float block[FRAGMENTS_ACROSS][4] = {{0}};                                                   \
    FOR_FRAGMENTS MULTIPLY(block[j], low_a, high_b[j]);                                         \
    FOR_FRAGMENTS MULTIPLY(block[j], high_a, low_b[j]);                                         \
    FOR_FRAGMENTS MULTIPLY(block[j], high_a, high_b[j]);                                        \
    FOR_FRAGMENTS UNROLLED for (int n = 0; n < 4; ++n) sums[j][n] += block[j][n]
#define SUM_AT(n) sums[(n) / 4 / FRAGMENTS_ACROSS][(n) / 4 % FRAGMENTS_ACROSS][(n) % 4]
#define SUM_COUNT (FRAGMENTS_DOWN * FRAGMENTS_ACROSS * 4)
#else
#define ADD_PRODUCTS(sums, a, b) FOR_FRAGMENTS MULTIPLY(sums[j], a, b[j])
#endif

// The padding spreads a fragment over the banks.
#define LOCAL_AT(SIDE, across, k)                                 \
    (SIDE##_ALONG_DEPTH ? (across) * (TILE_DEPTH + (FACTOR_BITS == 16 ? 8 : 4)) + (k) \
                        : (k) * (SIDE##_TILE + (FACTOR_BITS == 64 ? 4 : 8)) + (across))
#define SPACE(SIDE) \
    (SIDE##_ALONG_DEPTH ? LOCAL_AT(SIDE, SIDE##_TILE, 0) : LOCAL_AT(SIDE, 0, TILE_DEPTH))
#define STAGE (SPACE(LEFT) + SPACE(RIGHT))
// Eight rows of each warp are staged at a time.
#define SUMS_LINE (TILE_COLUMNS + 8)
#define ROW_OF(line) ((line) / 8 * ITEM_ROWS + i * 8 + (line) % 8)

kernel void NAME(PARAMETERS) {
    local VECTOR space[2 * STAGE * sizeof(ELEMENT) / sizeof(VECTOR)];
#if EMULATED
    local WORD exchange[ITEMS / 32 * 24 * 8];
#endif
    FIND_TILE;
    START_FETCHING
    const uint lane = me % 32, warp_row = me / 32 / WARPS_ACROSS;
    const uint top = warp_row * ITEM_ROWS, side = me / 32 % WARPS_ACROSS * ITEM_COLUMNS;
    T sums[FRAGMENTS_DOWN][FRAGMENTS_ACROSS][4] = {{{0}}};
#if FACTOR_BITS == 32
    START_SIZES;
#endif

    int stage = 0;
    INDEX k0 = begin;
    do {
        local ELEMENT *const left = (local ELEMENT *)space + stage;
        local ELEMENT *const right = left + SPACE(LEFT);
        PLACE_RUNS(LEFT, left)
        PLACE_RUNS(RIGHT, right)
#if FACTOR_BITS == 32
        FOR_RUNS(LEFT) { NOTE_SIZES(LEFT, LEFT_runs[n]); }
        FOR_RUNS(RIGHT) { NOTE_SIZES(RIGHT, RIGHT_runs[n]); }
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
        k0 += TILE_DEPTH;
        FETCH(k0)
        UNROLLED for (int step = 0; step < STEPS; ++step) {
            WORD b[FRAGMENTS_ACROSS][2];
            UNROLLED for (int n = 0; n < FRAGMENTS_ACROSS * 2; ++n) {
                b[n / 2][n % 2] = WORD_AT(RIGHT, right, side + n / 2 * 8 + B_COLUMN(lane),
                                          step * 8 + B_WORD(lane, n % 2));
            }
            UNROLLED for (int i = 0; i < FRAGMENTS_DOWN; ++i) {
                WORD a[4];
                UNROLLED for (int n = 0; n < 4; ++n) {
                    a[n] = WORD_AT(LEFT, left, top + i * 16 + A_ROW(lane, n), step * 8 + A_WORD(lane, n));
                }
                ADD_PRODUCTS(sums[i], a, b);
            }
        }
        stage = STAGE - stage;
    } while (k0 < end);

#if FACTOR_BITS == 32
    FIND_SPOILED(SUM_COUNT, SUM_AT(n))
    if (spoiled) {
        UNROLLED for (int n = 0; n < SUM_COUNT; ++n) SUM_AT(n) = 0;
        LIST(begin)
    }
    for (k0 = spoiled ? begin : end; k0 < end; k0 += TILE_DEPTH) {
        local T *const left = (local T *)space, *const right = left + SPACE(LEFT);
        barrier(CLK_LOCAL_MEM_FENCE);
        FETCH(k0)
        PLACE_RUNS(LEFT, left)
        PLACE_RUNS(RIGHT, right)
        barrier(CLK_LOCAL_MEM_FENCE);
        _Pragma("unroll 1") for (int k = 0; k < TILE_DEPTH; ++k) UNROLLED for (int n = 0; n < SUM_COUNT; ++n) {
            const uint row = top + n / 4 / FRAGMENTS_ACROSS * 16 + SUM_ROW(lane, n % 4);
            const uint column = side + n / 4 % FRAGMENTS_ACROSS * 8 + SUM_COLUMN(lane, n % 4);
            SUM_AT(n) = fma(left[LOCAL_AT(LEFT, row, k)], right[LOCAL_AT(RIGHT, column, k)], SUM_AT(n));
        }
    }
#endif

    local T *const staged = (local T *)space;
    UNROLLED for (int i = 0; i < 2 * FRAGMENTS_DOWN; ++i) {
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED for (int n = 0; n < 2 * FRAGMENTS_ACROSS; ++n) {
            staged[(warp_row * 8 + SUM_ROW(lane, 0)) * SUMS_LINE + side + n / 2 * 8 +
                   SUM_COLUMN(lane, n)] = sums[i / 2][n / 2][i % 2 * 2 + n % 2];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        LEAVE_OUT_PADDING(ITEM_COLUMNS / 4)
#pragma unroll 1
        for (int turn = 0; turn < ITEM_COLUMNS / 4; turn += BATCH) {
            EPILOGUE;
        }
    }
}
