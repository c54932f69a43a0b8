// Each warpgroup holds 64 by 128 sums of the tile. The next step's factors are stored in local
// memory while the cores multiply this step's. Halves in runs of eight are streamed: they go there
// without passing through registers, two steps ahead, and the cores never stand still.

#define WARPGROUPS_ACROSS (TILE_COLUMNS / 128)
#define ITEMS (TILE_ROWS / 64 * WARPGROUPS_ACROSS * 128)
#define SPLIT (FACTOR_BITS == 32)
#define TRANSPOSED(SIDE) (!SPLIT && !SIDE##_ALONG_DEPTH)
#define STACK(SIDE) (SPLIT && !SIDE##_ALONG_DEPTH ? 4 : 1)
#define LOCAL_AT(SIDE, across, k) ELEMENT_AT(TRANSPOSED(SIDE), across, k)
// A stage is the left factor and the right one, and then their low parts.
#define LEFT_SPACE (TILE_ROWS * LINE)
#define LOW_PARTS ((TILE_ROWS + TILE_COLUMNS) * LINE)
#define STAGE (LOW_PARTS * (1 + SPLIT))
#define SUMS_LINE (TILE_COLUMNS + 8)
#define STREAMED (LEFT_RUN == 8)
#define SPACE (STAGE * (SPLIT ? 2 : STREAMED ? 4 : 3))  // halves need a third for the staged sums
#define ROW_OF(line) (line)

#if EMULATED
#define ON_CORES(...)
#define MULTIPLY MULTIPLY_PLAINLY
#else
#define ON_CORES(...) __VA_ARGS__
#define MULTIPLY MULTIPLY_ON_CORES
#endif
#define MULTIPLY_STEP(sums, adds, left, right)                                                    \
    UNROLLED for (int slice = 0; slice < 4; ++slice) {                                            \
        MULTIPLY(sums, (adds) || slice > 0, left, TRANSPOSED(LEFT), right, TRANSPOSED(RIGHT), slice); \
    }

#if SPLIT
#define FOUR float4
#define READ(SIDE, at) SIDE##_LOAD(at)
#define AS_IT_IS(at) (*(at))
#define STACKED(SIDE, n, e) SIDE##_runs[((n) + (e)) % RUNS(SIDE)].s0
#define PLACE(SIDE, stage)                                                                       \
    FOR_RUNS(SIDE) {                                                                             \
        local float *const to = RUN_AT(SIDE, stage, n);                                          \
        FOUR x = SIDE##_runs[n];                                                                 \
        if (STACK(SIDE) > 1) x.s123 = (float3)(STACKED(SIDE, n, 1), STACKED(SIDE, n, 2), STACKED(SIDE, n, 3)); \
        const FOUR high = HIGH(float4, uint4, x), low = x - high;                                \
        NOTE_SIZES(SIDE, x);                                                                     \
        if (SIDE##_RUN * STACK(SIDE) == 1) {                                                     \
            to[0] = high.s0, to[LOW_PARTS] = low.s0;                                             \
        } else if (n % STACK(SIDE) == 0) {                                                       \
            *(local FOUR *)to = high, *(local FOUR *)(to + LOW_PARTS) = low;                     \
        }                                                                                        \
    }
#else
#define FOUR uint2
#define READ READ_HALVES
#define PLACE PLACE_RUNS
#endif

#if EMULATED
#define COPY_RUN(to, from, is_wanted, is_aligned) vstore8((is_wanted) ? vload8(0, from) : (ushort8)0, 0, to)
#else
#define COPY_RUN COPY_ON_CORES
#endif
#define STREAM_RUNS(SIDE, stage, k0)                                                     \
    FOR_RUNS(SIDE) {                                                                     \
        const bool is_wanted = (INDEX)DEPTH_OF(SIDE, n) < end - (k0);                    \
        const INDEX at = SIDE##_starts[n] + (is_wanted ? SIDE##_DEPTH((k0) + (INDEX)DEPTH_OF(SIDE, n)) : 0); \
        COPY_RUN(RUN_AT(SIDE, stage, n), (global const ushort *)(SIDE##_BUFFER + at), is_wanted, is_aligned); \
    }
#define STREAM(stage, k0)                                  \
    if ((k0) < end) {                                      \
        STREAM_RUNS(LEFT, space + (stage), k0)             \
        STREAM_RUNS(RIGHT, space + (stage) + LEFT_SPACE, k0) \
    }                                                      \
    ON_CORES(COMMIT_COPIES;)

kernel void NAME(PARAMETERS) {
    local ELEMENT space[SPACE] __attribute__((aligned(1024)));
    FIND_TILE;
    const uint member = me % 128;
    const uint top = me / 128 / WARPGROUPS_ACROSS * 64, side = me / 128 % WARPGROUPS_ACROSS * 128;
    float sums[64] = {0};
#if SPLIT
    START_SIZES;
    float block[64] = {0};
#endif
#if STREAMED
    DECLARE_RUNS(LEFT, first_row, ROWS)
    DECLARE_RUNS(RIGHT, first_column, COLUMNS)
    const bool is_aligned = (LEFT_START | RIGHT_START) % 8 == 0;
    STREAM(0, begin)
    STREAM(STAGE, begin + TILE_DEPTH)
    uint turn = 0;
    INDEX k0 = begin;
    do {
        ON_CORES(AWAIT_EARLIER_COPIES; PUBLISH_ON_CORES;)
        barrier(CLK_LOCAL_MEM_FENCE);
        // Before the barrier, every warpgroup saw the end of the last product of this stage.
        STREAM((turn + 2) % 4 * STAGE, k0 + 2 * TILE_DEPTH)
        local const ELEMENT *const stage = space + turn % 4 * STAGE;
        ON_CORES(START_ON_CORES(sums);)
        MULTIPLY_STEP(sums, true, stage + top * LINE, stage + LEFT_SPACE + side * LINE)
        ON_CORES(COMMIT_ON_CORES;)
        ON_CORES(AWAIT_EARLIER_ON_CORES(sums);)
        ++turn;
        k0 += TILE_DEPTH;
    } while (k0 < end);
    ON_CORES(AWAIT_ON_CORES(sums);)
#else
    START_FETCHING
    PLACE(LEFT, space)
    PLACE(RIGHT, space + LEFT_SPACE)
    ON_CORES(PUBLISH_ON_CORES;)
    FETCH(begin + TILE_DEPTH)
    barrier(CLK_LOCAL_MEM_FENCE);

    int stage = 0;
    INDEX k0 = begin;
    do {
        local const ELEMENT *const left = space + stage + top * LINE;
        local const ELEMENT *const right = space + stage + LEFT_SPACE + side * LINE;
#if SPLIT
        // The cores truncate as they add. So each step starts from zero, small terms first.
        ON_CORES(START_ON_CORES(block);)
        MULTIPLY_STEP(block, false, left + LOW_PARTS, right)
        MULTIPLY_STEP(block, true, left, right + LOW_PARTS)
        MULTIPLY_STEP(block, true, left, right)
#else
        ON_CORES(START_ON_CORES(sums);)
        MULTIPLY_STEP(sums, true, left, right)
#endif
        ON_CORES(COMMIT_ON_CORES;)
        stage = STAGE - stage;
        k0 += TILE_DEPTH;
        PLACE(LEFT, space + stage)
        PLACE(RIGHT, space + stage + LEFT_SPACE)
        ON_CORES(PUBLISH_ON_CORES;)
        FETCH_QUICKLY(k0 + TILE_DEPTH)
#if SPLIT
        ON_CORES(AWAIT_ON_CORES(block);)
        UNROLLED for (int n = 0; n < 64; ++n) sums[n] += block[n];
#else
        ON_CORES(AWAIT_ON_CORES(sums);)
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (k0 < end);
#endif

#if SPLIT
    FIND_SPOILED(64, sums[n])
    if (spoiled) {
        UNROLLED for (int n = 0; n < 64; ++n) sums[n] = 0;
        LIST(begin)
    }
    for (k0 = spoiled ? begin : end; k0 < end; k0 += TILE_DEPTH) {
        barrier(CLK_LOCAL_MEM_FENCE);
        FETCH(k0)
        PLACE_RUNS(LEFT, space)
        PLACE_RUNS(RIGHT, space + LEFT_SPACE)
        barrier(CLK_LOCAL_MEM_FENCE);
        ADD_PRODUCTS(sums, AS_IT_IS, space + top * LINE, 0, space + LEFT_SPACE + side * LINE, 0, 0, LINE)
    }
#endif

    local float *const staged = (local float *)space;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (int n = 0; n < 64; n += 2) {
        *(local float2 *)(staged + (top + SUM_ROW(member, n)) * SUMS_LINE + side +
                          SUM_COLUMN(member, n)) = (float2)(sums[n], sums[n + 1]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    LEAVE_OUT_PADDING(64)
#pragma unroll 1
    for (int turn = 0; turn < 64; turn += BATCH) {
        EPILOGUE;
    }
}
