// Attention of halves on tensor cores. A warp keeps 16 own rows in registers. The work-group streams
// `TILE` rows of the other side into one stage of local memory while it works on the other. The sums of
// the first product have the layout of the second's left factor, so the weights never leave the
// registers.

#define TILE (SIZE <= 64 ? 64 : 32)
#define CHUNK (IS_FORWARD ? TILE : 32)  // the other rows whose weights a warp has at a time
#define LINE (SIZE + 8)                 // the padding spreads a fragment over the banks
#define STEPS (SIZE / 16)
#define LOG2_E 1.4426950408889634f

#if EMULATED
#define MULTIPLY MULTIPLY_PLAINLY
#define NEIGHBOUR(to, x, distance)                     \
    barrier(CLK_LOCAL_MEM_FENCE);                      \
    exchange[me] = as_uint(x);                         \
    barrier(CLK_LOCAL_MEM_FENCE);                      \
    to = as_float(exchange[me ^ distance])
#define COPY_EIGHT(to, from) vstore8(vload8(0, from), 0, to)
#define AWAIT_COPIES
#define READ_SQUARES(words, first) \
    EACH(m, 4) words[m] = ((local const uint *)(first + (m / 2 * 8 + lane / 4) * LINE + m % 2 * 8))[lane % 4]
#define READ_TURNED_SQUARES(words, first)                                                      \
    EACH(m, 4) {                                                                               \
        local const M *const at = first + (m % 2 * 8 + lane % 4 * 2) * LINE + m / 2 * 8 + lane / 4; \
        words[m] = upsample(at[LINE], at[0]);                                                  \
    }
#else
#define MULTIPLY MULTIPLY_ON_CORES
#define NEIGHBOUR(to, x, distance)                                                                   \
    uint bits = as_uint(x);                                                                          \
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(bits) : "r"(lane ^ distance)); \
    to = as_float(bits)
#define COPY_EIGHT(to, from) \
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"((uint)(size_t)(to)), "l"(from) : "memory")
#define AWAIT_COPIES asm volatile("cp.async.wait_all;" ::: "memory")
// 16 by 16 elements, as the right factors of two products. A lane names one row of a square of 8 by 8.
#define LOAD_SQUARES(how, words, row)                                                  \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])      \
                 : "r"((uint)(size_t)(row)))
#define READ_SQUARES(words, first) LOAD_SQUARES("", words, first + (lane / 16 * 8 + lane % 8) * LINE + lane / 8 % 2 * 8)
#define READ_TURNED_SQUARES(words, first) LOAD_SQUARES(".trans", words, first + lane % 16 * LINE + lane / 16 * 8)
#endif

// Four neighbouring lanes share a row.
#define ACROSS_ROW(x, fold)                             \
    for (int distance = 1; distance < 4; distance *= 2) { \
        float theirs;                                   \
        NEIGHBOUR(theirs, x, distance);                 \
        x = fold;                                       \
    }

uint word_of(float low, float high) {
#if IS_BFLOAT && !EMULATED
    uint word;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
    return word;
#elif IS_BFLOAT
    const float2 both = (float2)(low, high);
    const uint2 bits = isnan(both) ? (uint2)0x7fc00000u : as_uint2(both) + 0x7fffu + (as_uint2(both) >> 16 & 1u);
    return bits.x >> 16 | (bits.y & 0xffff0000u);
#else
    uint word;
    vstore_half2((float2)(low, high), 0, (half *)&word);
    return word;
#endif
}

// Rows past the end repeat the last one.
#define OWN(row) min(own + (row), own_count - 1)

#define READ_OWN(to, rows)                 \
    EACH(step, STEPS) EACH(n, 4) to[step][n] = \
        ((global const uint *)(rows + (own_head * own_count + OWN(A_ROW(lane, n))) * SIZE))[step * 8 + A_WORD(lane, n)]

#define WRITE_OWN(rows, sums, factor)                                                                      \
    EACH(j, SIZE / 8) EACH(h, 2) if (own + SUM_ROW(lane, 2 * h) < own_count)                               \
        ((global uint *)(rows + (own_head * own_count + own + SUM_ROW(lane, 2 * h)) * SIZE))[j * 4 + lane % 4] = \
            word_of(sums[j][2 * h] * (factor), sums[j][2 * h + 1] * (factor))

#define FETCH(stage, first)                                                                          \
    for (uint piece = me; piece < TILE * SIZE / 8; piece += GROUP) {                                 \
        const int line = piece / (SIZE / 8), column = piece % (SIZE / 8) * 8;                        \
        const long at = (other_head * other_count + min(first + line, other_count - 1)) * SIZE + column; \
        COPY_EIGHT(stages[stage][0] + line * LINE + column, (OWNS_KEYS ? q : k) + at);               \
        COPY_EIGHT(stages[stage][1] + line * LINE + column, (OWNS_KEYS ? g : v) + at);               \
    }

#define DOTS(to, mine, rows)                                               \
    EACH_WEIGHT to[j][n] = 0;                                              \
    EACH(step, STEPS) EACH(j, CHUNK / 16) {                                \
        uint b[4];                                                         \
        READ_SQUARES(b, rows + (chunk + j * 16) * LINE + step * 16);       \
        EACH(h, 2) MULTIPLY(to[2 * j + h], mine[step], (b + 2 * h));       \
    }

#define ADD_ROWS(sums, weights, rows)                                                                 \
    EACH(step, CHUNK / 16) {                                                                          \
        uint a[4], b[4];                                                                              \
        EACH(n, 4) a[n] = word_of(weights[2 * step + n / 2][n % 2 * 2], weights[2 * step + n / 2][n % 2 * 2 + 1]); \
        EACH(j, SIZE / 16) {                                                                          \
            READ_TURNED_SQUARES(b, rows + (chunk + step * 16) * LINE + j * 16);                       \
            EACH(h, 2) MULTIPLY(sums[2 * j + h], a, (b + 2 * h));                                     \
        }                                                                                             \
    }

#define EACH_WEIGHT EACH(j, CHUNK / 8) EACH(n, 4)
#define OWN_PLACE (own + SUM_ROW(lane, n))
#define OTHER_PLACE (tile + chunk + j * 8 + SUM_COLUMN(lane, n))

kernel void tensor_attention(OPERANDS) {
    local M stages[2][2][TILE * LINE] __attribute__((aligned(16)));
#if EMULATED
    local WORD exchange[GROUP / 32 * 24 * 8];
#endif
    const int me = get_local_id(0), lane = me % 32, height = GROUP / 32 * 16;
    const int own_count = OWNS_KEYS ? keys : queries, other_count = OWNS_KEYS ? queries : keys;
    const long group = get_global_id(0) / GROUP, blocks = (own_count + height - 1) / height;
    const long own_head = group / blocks;
    const int top = LONGEST_FIRST(group % blocks, blocks) * height, own = top + me / 32 * 16;

    uint mine[STEPS][4], mine_too[STEPS][4];
    float sums[SIZE / 8][4] = {{0}}, value_sums[SIZE / 8][4] = {{0}};
    float largest[2] = {-INFINITY, -INFINITY}, total[2] = {0, 0};
    READ_OWN(mine, (OWNS_KEYS ? k : q));
#if WITH_SLOPES
    READ_OWN(mine_too, (OWNS_KEYS ? v : g));
#endif
    for (long turn = 0; turn < (OWNS_KEYS ? sharing : 1); ++turn) {
        const long head = OWNS_KEYS ? own_head * sharing + turn : own_head;
        const long other_head = OWNS_KEYS ? head : head / sharing;
        const long bias_start = head / heads * bias_batch + head % heads * bias_head;
        const int end = !OWNS_KEYS && is_causal ? min(top + height, other_count) : other_count;
        const int begin = OWNS_KEYS && is_causal ? top : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (begin < end) FETCH(0, begin)
        for (int tile = begin, stage = 0; tile < end; tile += TILE, stage ^= 1) {
            AWAIT_COPIES;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (tile + TILE < end) FETCH(stage ^ 1, tile + TILE)
            local const M *const others = stages[stage][0], *const others_too = stages[stage][1];
            for (int chunk = 0; chunk < TILE; chunk += CHUNK) {
                float weights[CHUNK / 8][4];
                DOTS(weights, mine, others)
                EACH_WEIGHT weights[j][n] = SCORE(weights[j][n]);
                if (MAY_HIDE(own, 16, tile + chunk, CHUNK)) EACH_WEIGHT weights[j][n] = IS_HIDDEN ? -INFINITY : weights[j][n];
#if IS_FORWARD
                float shift[2];
                EACH(h, 2) {
                    float most = largest[h];
                    EACH(j, CHUNK / 8) most = fmax(most, fmax(weights[j][2 * h], weights[j][2 * h + 1]));
                    ACROSS_ROW(most, fmax(most, theirs))
                    shift[h] = most == -INFINITY ? 0 : most;
                    const float kept = native_exp2((largest[h] - shift[h]) * LOG2_E);
                    largest[h] = most;
                    total[h] *= kept;
                    EACH(j, SIZE / 8) value_sums[j][2 * h] *= kept, value_sums[j][2 * h + 1] *= kept;
                }
                EACH_WEIGHT total[n / 2] += weights[j][n] = native_exp2((weights[j][n] - shift[n / 2]) * LOG2_E);
#else
                EACH_WEIGHT {
                    const float2 pair = ((global const float2 *)normalisers)[head * queries + QUERY];
                    weights[j][n] = native_exp2((weights[j][n] - pair.x) * LOG2_E) * pair.y;
                }
#endif
#if WITH_SLOPES
                float slopes[CHUNK / 8][4];
                DOTS(slopes, mine_too, others_too)
                EACH_WEIGHT slopes[j][n] = weights[j][n] * (slopes[j][n] * SURVIVAL - means[head * queries + QUERY]);
                ADD_ROWS(sums, slopes, others)
#endif
#if WITH_VALUES
                EACH_WEIGHT weights[j][n] *= SURVIVAL;
                ADD_ROWS(value_sums, weights, others_too)
#endif
            }
        }
    }
    float share[2] = {1, 1};
#if IS_FORWARD
    EACH(h, 2) {
        float whole = total[h];
        ACROSS_ROW(whole, whole + theirs)
        share[h] = whole == 0 ? 0 : 1 / whole;
        const int row = own + SUM_ROW(lane, 2 * h);
        if (lane % 4 == 0 && row < own_count)
            ((global float2 *)normalisers)[own_head * queries + row] = (float2)(whole == 0 ? 0 : largest[h], share[h]);
    }
#endif
#if WITH_SLOPES
    WRITE_OWN(out, sums, scale);
#endif
#if WITH_VALUES
    WRITE_OWN(second_out, value_sums, share[h]);
#endif
}
