// Attention of halves on tensor cores. A warp keeps 16 own rows in registers. The work-group brings
// `TILE` rows of the other side into local memory, as they lie and turned, since either product wants
// its depth in the words. The sums of the first product have the layout of the second's left factor,
// so the weights never leave the registers.

#define TILE (SIZE <= 64 ? 64 : 32)
#define CHUNK (IS_FORWARD ? TILE : 32)  // the other rows whose weights a warp has at a time
#define LINE (SIZE / 2 + 4)             // words; the padding spreads a fragment over the banks
#define TURNED_LINE (TILE / 2 + 4)
#define STEPS (SIZE / 16)
#define LOG2_E 1.4426950408889634f

#if EMULATED
#define MULTIPLY MULTIPLY_PLAINLY
#define NEIGHBOUR(to, x, distance)                     \
    barrier(CLK_LOCAL_MEM_FENCE);                      \
    exchange[me] = as_uint(x);                         \
    barrier(CLK_LOCAL_MEM_FENCE);                      \
    to = as_float(exchange[me ^ distance])
#else
#define MULTIPLY MULTIPLY_ON_CORES
#define NEIGHBOUR(to, x, distance)                                                                   \
    uint bits = as_uint(x);                                                                          \
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(bits) : "r"(lane ^ distance)); \
    to = as_float(bits)
#endif

// Four neighbouring lanes share a row.
#define ACROSS_ROW(x, fold)                             \
    for (int distance = 1; distance < 4; distance *= 2) { \
        float theirs;                                   \
        NEIGHBOUR(theirs, x, distance);                 \
        x = fold;                                       \
    }

uint word_of(float low, float high) {
#if IS_BFLOAT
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

// A work-item takes eight elements from each of two neighbouring rows.
#define FETCH(rows, keeps_plain, plain, keeps_turned, turned)                                       \
    for (int piece = me; piece < TILE / 2 * (SIZE / 8); piece += GROUP) {                           \
        const int pair = piece % (TILE / 2), part = piece / (TILE / 2);                             \
        uint words[2][4];                                                                           \
        EACH(h, 2) {                                                                                \
            const long row = other_head * other_count + min(tile + 2 * pair + h, other_count - 1);  \
            const uint4 four = ((global const uint4 *)(rows + row * SIZE))[part];                   \
            words[h][0] = four.x, words[h][1] = four.y, words[h][2] = four.z, words[h][3] = four.w; \
            if (keeps_plain) plain[(2 * pair + h) * (LINE / 4) + part] = four;                      \
        }                                                                                           \
        if (keeps_turned) EACH(w, 4) {                                                              \
            local uint *const to = turned + (part * 8 + 2 * w) * TURNED_LINE + pair;                \
            to[0] = (words[0][w] & 0xffffu) | words[1][w] << 16;                                    \
            to[TURNED_LINE] = words[0][w] >> 16 | (words[1][w] & 0xffff0000u);                      \
        }                                                                                           \
    }

#define DOTS(to, mine, plain)                                                                        \
    EACH(j, CHUNK / 8) {                                                                             \
        EACH(n, 4) to[j][n] = 0;                                                                     \
        local const uint *const line = (local const uint *)plain + (chunk + j * 8 + B_COLUMN(lane)) * LINE; \
        EACH(step, STEPS) {                                                                          \
            const uint b[2] = {line[step * 8 + B_WORD(lane, 0)], line[step * 8 + B_WORD(lane, 1)]};  \
            MULTIPLY(to[j], mine[step], b);                                                          \
        }                                                                                            \
    }

#define ADD_ROWS(sums, weights, turned)                                                               \
    EACH(step, CHUNK / 16) {                                                                          \
        uint a[4];                                                                                    \
        EACH(n, 4) a[n] = word_of(weights[2 * step + n / 2][n % 2 * 2], weights[2 * step + n / 2][n % 2 * 2 + 1]); \
        EACH(j, SIZE / 8) {                                                                           \
            local const uint *const line = turned + (j * 8 + B_COLUMN(lane)) * TURNED_LINE + chunk / 2 + step * 8; \
            const uint b[2] = {line[B_WORD(lane, 0)], line[B_WORD(lane, 1)]};                         \
            MULTIPLY(sums[j], a, b);                                                                  \
        }                                                                                             \
    }

#define EACH_WEIGHT EACH(j, CHUNK / 8) EACH(n, 4)
#define OWN_PLACE (own + SUM_ROW(lane, n))
#define OTHER_PLACE (tile + chunk + j * 8 + SUM_COLUMN(lane, n))
#define QUERY min(OWNS_KEYS ? OTHER_PLACE : OWN_PLACE, (int)queries - 1)
#define KEY min(OWNS_KEYS ? OWN_PLACE : OTHER_PLACE, (int)keys - 1)
#define SURVIVAL (HAS_DROPOUT ? survival(head * queries + QUERY, KEY, *key, dropout) : 1)

kernel void tensor_attention(OPERANDS) {
    local uint4 others[TILE * LINE / 4], others_too[WITH_SLOPES ? TILE * LINE / 4 : 1];
    local uint turned[WITH_SLOPES ? SIZE * TURNED_LINE : 1], turned_too[WITH_VALUES ? SIZE * TURNED_LINE : 1];
#if EMULATED
    local WORD exchange[GROUP / 32 * 24 * 8];
#endif
    const int me = get_local_id(0), lane = me % 32, height = GROUP / 32 * 16;
    const int own_count = OWNS_KEYS ? keys : queries, other_count = OWNS_KEYS ? queries : keys;
    const long group = get_global_id(0) / GROUP, blocks = (own_count + height - 1) / height;
    const long own_head = group / blocks;
    const int top = group % blocks * height, own = top + me / 32 * 16;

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
        for (int tile = OWNS_KEYS && is_causal ? top : 0; tile < end; tile += TILE) {
            barrier(CLK_LOCAL_MEM_FENCE);
            FETCH((OWNS_KEYS ? q : k), true, others, WITH_SLOPES, turned)
            FETCH((OWNS_KEYS ? g : v), WITH_SLOPES, others_too, WITH_VALUES, turned_too)
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int chunk = 0; chunk < TILE; chunk += CHUNK) {
                float weights[CHUNK / 8][4];
                DOTS(weights, mine, others)
                EACH_WEIGHT {
                    float score = weights[j][n] * scale;
#if HAS_BIAS
                    score += bias[bias_start + QUERY * bias_row + KEY * bias_column];
#endif
                    const bool is_later = OWNS_KEYS ? OWN_PLACE > OTHER_PLACE : OTHER_PLACE > OWN_PLACE;
                    weights[j][n] = OTHER_PLACE >= other_count || (is_causal && is_later) ? -INFINITY : score;
                }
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
                ADD_ROWS(sums, slopes, turned)
#endif
#if WITH_VALUES
                EACH_WEIGHT weights[j][n] *= SURVIVAL;
                ADD_ROWS(value_sums, weights, turned_too)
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
