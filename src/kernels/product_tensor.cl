// Each warp holds ITEM_ROWS by ITEM_COLUMNS of the tile, as fragments of 16 by 8.
//
// A float is split into a high and a low TF32. Of the four products, that of the low parts is left
// out. Splitting fails for infinities, and loses bits of the tiniest numbers; the sums that this can
// have spoiled are made again from plain floats.

#define WARPS_ACROSS (TILE_COLUMNS / ITEM_COLUMNS)
#define ITEMS (TILE_ROWS / ITEM_ROWS * WARPS_ACROSS * 32)
#define FRAGMENTS_DOWN (ITEM_ROWS / 16)
#define FRAGMENTS_ACROSS (ITEM_COLUMNS / 8)
#if EMULATED
#define MULTIPLY MULTIPLY_PLAINLY
#else
#define MULTIPLY MULTIPLY_ON_CORES
#endif

#if FACTOR_BITS == 16
#define ELEMENT ushort
#define FOUR ushort4
#define STEPS (TILE_DEPTH / 16)
#define READ(SIDE, at)                                                   \
    (SIDE##_RUN == 1 ? (FOUR)(*(global const ushort *)(SIDE##_BUFFER + (at))) \
                     : *(global const FOUR *)(SIDE##_BUFFER + (at)))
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

// A factor lies in local memory as it does in global. The padding spreads a fragment over the banks.
#define DEEP_LINE (TILE_DEPTH + (FACTOR_BITS == 16 ? 8 : 4))
#define WIDE_LINE(SIDE) (SIDE##_TILE + (FACTOR_BITS == 64 ? 4 : 8))
#define LOCAL_AT(SIDE, across, k) \
    (SIDE##_ALONG_DEPTH ? (across) * DEEP_LINE + (k) : (k) * WIDE_LINE(SIDE) + (across))
#define SPACE(SIDE) (SIDE##_ALONG_DEPTH ? SIDE##_TILE * DEEP_LINE : TILE_DEPTH * WIDE_LINE(SIDE))
#define STAGE (SPACE(LEFT) + SPACE(RIGHT))
#define SUMS_LINE (TILE_COLUMNS + 8)

#if FACTOR_BITS == 32
#define HIGH(word) (((word) + 0x1000u) & 0xffffe000u)
#define LOW(word) as_uint(as_float(word) - as_float(HIGH(word)))
// Twice the bits of a size, which order as it does. Less one, zero is the largest.
#define NOTE_SIZE(x) smallest = min(smallest, 2 * as_uint(x) - 1), largest = max(largest, 2 * as_uint(x))
#define NOTE_SIZES(SIDE, four) \
    NOTE_SIZE(four.s0);        \
    if (SIDE##_RUN > 1) NOTE_SIZE(four.s1), NOTE_SIZE(four.s2), NOTE_SIZE(four.s3)
#else
#define NOTE_SIZES(SIDE, four)
#endif

kernel void NAME(PARAMETERS) {
    local VECTOR space[2 * STAGE * sizeof(ELEMENT) / sizeof(VECTOR)];
#if EMULATED
    local WORD exchange[ITEMS / 32 * 24 * 8];
#endif
    FIND_TILE;
    const uint lane = me % 32, warp_row = me / 32 / WARPS_ACROSS;
    const uint top = warp_row * ITEM_ROWS, side = me / 32 % WARPS_ACROSS * ITEM_COLUMNS;
#if FACTOR_BITS == 32
    local uint sizes[2];
    uint smallest = ~0u, largest = 0;
    if (me < 2) sizes[me] = me == 0 ? smallest : largest;
#endif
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
    T sums[FRAGMENTS_DOWN][FRAGMENTS_ACROSS][4] = {{{0}}};

    int stage = 0;
    INDEX k0 = begin;
    do {
        local ELEMENT *const left = (local ELEMENT *)space + stage;
        local ELEMENT *const right = left + SPACE(LEFT);
#pragma unroll
        for (int n = 0; n < RUNS(LEFT); ++n) {
            PLACE(LEFT, n, left, left_fetched)
            NOTE_SIZES(LEFT, left_fetched[n]);
        }
#pragma unroll
        for (int n = 0; n < RUNS(RIGHT); ++n) {
            PLACE(RIGHT, n, right, right_fetched)
            NOTE_SIZES(RIGHT, right_fetched[n]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        k0 += TILE_DEPTH;
#pragma unroll
        for (int n = 0; n < RUNS(LEFT); ++n) FETCH(LEFT, n, k0, left_starts, left_fetched)
#pragma unroll
        for (int n = 0; n < RUNS(RIGHT); ++n) FETCH(RIGHT, n, k0, right_starts, right_fetched)

        WORD b[FRAGMENTS_ACROSS][STEPS][2];
#pragma unroll
        for (int n = 0; n < FRAGMENTS_ACROSS * STEPS * 2; ++n) {
            const int j = n / (STEPS * 2), step = n / 2 % STEPS;
            b[j][step][n % 2] =
                WORD_AT(RIGHT, right, side + j * 8 + B_COLUMN(lane), step * 8 + B_WORD(lane, n % 2));
        }
#pragma unroll
        for (int i = 0; i < FRAGMENTS_DOWN; ++i) {
            WORD a[STEPS][4];
#pragma unroll
            for (int n = 0; n < STEPS * 4; ++n) {
                a[n / 4][n % 4] = WORD_AT(LEFT, left, top + i * 16 + A_ROW(lane, n % 4),
                                          n / 4 * 8 + A_WORD(lane, n % 4));
            }
#pragma unroll
            for (int j = 0; j < FRAGMENTS_ACROSS; ++j) {
#if FACTOR_BITS == 32
                // The cores truncate as they add. So each block starts from zero, small terms first.
                T block[4] = {0};
#pragma unroll
                for (int term = 0; term < 3 * STEPS; ++term) {
                    const int step = term % STEPS;
                    WORD x[4], y[2];
#pragma unroll
                    for (int n = 0; n < 4; ++n) {
                        x[n] = term / STEPS == 0 ? LOW(a[step][n]) : HIGH(a[step][n]);
                        y[n % 2] = term / STEPS == 1 ? LOW(b[j][step][n % 2]) : HIGH(b[j][step][n % 2]);
                    }
                    MULTIPLY(block, x, y);
                }
#pragma unroll
                for (int n = 0; n < 4; ++n) sums[i][j][n] += block[n];
#else
#pragma unroll
                for (int step = 0; step < STEPS; ++step) MULTIPLY(sums[i][j], a[step], b[j][step]);
#endif
            }
        }
        stage = STAGE - stage;
    } while (k0 < end);

#if FACTOR_BITS == 32
    atomic_min(&sizes[0], smallest);
    atomic_max(&sizes[1], largest);
    barrier(CLK_LOCAL_MEM_FENCE);
    // A subnormal low part is off by up to 2^-136, and a subnormal product by 2^-149.
    // Products that overflow as floats may cancel inside the cores, so with such no sum is trusted.
    const float least_trusted = sizes[1] >= 2 * as_uint(0x1p63f)    ? INFINITY
                                : sizes[0] >= 2 * as_uint(0x1p-50f) ? 0
                                    : (end - begin) * 0x1p-110f * fmax(as_float(sizes[1] / 2), 1);
#endif
    // As in the portable kernel, the sums pass through local memory: eight rows of each warp at a time.
    local T *const staged = (local T *)space;
#pragma unroll
    for (int i = 0; i < 2 * FRAGMENTS_DOWN; ++i) {
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int n = 0; n < 2 * FRAGMENTS_ACROSS; ++n) {
            staged[(warp_row * 8 + SUM_ROW(lane, 0)) * SUMS_LINE + side + n / 2 * 8 +
                   SUM_COLUMN(lane, n)] = sums[i / 2][n / 2][i % 2 * 2 + n % 2];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
        for (int n = 0; n < ITEM_COLUMNS / 4; ++n) {
            const uint at = me + n * ITEMS, line = at / TILE_COLUMNS;
            const INDEX row = first_row + (INDEX)(line / 8 * ITEM_ROWS + i * 8 + line % 8);
            const INDEX column = first_column + (INDEX)(at % TILE_COLUMNS);
            T sum = staged[line * SUMS_LINE + at % TILE_COLUMNS];
            if ((row < ROWS) & (column < COLUMNS)) {
#if FACTOR_BITS == 32
                if (!((fabs(sum) >= least_trusted) & (fabs(sum) < INFINITY))) {
                    sum = 0;
#pragma unroll 1
                    for (INDEX k = begin; k < end; ++k) {
                        sum = fma(LEFT_ONE(LEFT_START + LEFT_ACROSS(row) + LEFT_DEPTH(k)),
                                  RIGHT_ONE(RIGHT_START + RIGHT_ACROSS(column) + RIGHT_DEPTH(k)), sum);
                    }
                }
#endif
                EPILOGUE;
            }
        }
    }
}
