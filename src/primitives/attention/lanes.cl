// A unit holds `LANES` rows of its own side, one in each lane of the vectors `R`, and streams the rows
// of the other side past them, `BLOCK` at a time. So nothing is summed across lanes or work-items, and
// all lanes read the same streamed element. This suits a CPU, and needs no local memory.

#define BLOCK 8
#define EACH_FEATURE(d, size) _Pragma("unroll 2") for (int d = 0; d < size; ++d)

// Rows past the end repeat the last one.
#define OWN(lane) min(own + (lane), own_count - 1)
#define OTHER(j) min(other + (j), other_count - 1)
#define STREAMED(rows, size, j, d) ((R)(rows[OTHER(j) * size + d]))

R own_elements(long own, long own_count, global const F *rows, long stride) {
    F lanes[LANES];
    for (int lane = 0; lane < LANES; ++lane) lanes[lane] = rows[OWN(lane) * stride];
    return FROM_LANES(lanes);
}

void put_own(long own, long own_count, global F *rows, long stride, R x) {
    F lanes[LANES];
    TO_LANES(x, lanes);
    for (int lane = 0; lane < LANES; ++lane) rows[OWN(lane) * stride] = lanes[lane];
}

#define READ_OWN(to, rows, size) EACH_FEATURE(d, size) to[d] = own_elements(own, own_count, rows + d, size)
#define WRITE_OWN(rows, size, from, factor) EACH_FEATURE(d, size) put_own(own, own_count, rows + d, size, from[d] * (factor))

#define DOTS(to, mine, rows, size) \
    EACH(j, BLOCK) to[j] = 0;      \
    EACH_FEATURE(d, size) EACH(j, BLOCK) to[j] = MULTIPLY_ADD(mine[d], STREAMED(rows, size, j, d), to[j]);

#define ADD_ROWS(sums, kept, weights, rows, size)                                          \
    EACH_FEATURE(d, size) {                                                                \
        R part = sums[d] * (kept);                                                         \
        EACH(j, BLOCK) part = MULTIPLY_ADD(weights[j], STREAMED(rows, size, j, d), part);  \
        sums[d] = part;                                                                    \
    }

kernel void attention(UNITS, OPERANDS) {
    const long own_count = OWNS_KEYS ? keys : queries, other_count = OWNS_KEYS ? queries : keys;
    const long blocks = (own_count + LANES - 1) / LANES;
    uint numbers[LANES];
    for (int lane = 0; lane < LANES; ++lane) numbers[lane] = lane;
    FOR_EACH_UNIT {
        const long own_head = unit / blocks, own = unit % blocks * LANES;
        const U own_numbers = min(FROM_LANES(numbers) + (uint)own, (uint)(own_count - 1));
        const R places = AS_R(own_numbers);
        R mine[SIZE], mine_too[WITH_SLOPES ? VALUE_SIZE : 1], sums[WITH_SLOPES ? SIZE : 1], value_sums[WITH_VALUES ? VALUE_SIZE : 1];
        READ_OWN(mine, (OWNS_KEYS ? k : q) + own_head * own_count * SIZE, SIZE);
#if WITH_SLOPES
        READ_OWN(mine_too, (OWNS_KEYS ? v : g) + own_head * own_count * VALUE_SIZE, VALUE_SIZE);
        EACH_FEATURE(d, SIZE) sums[d] = 0;
#endif
#if WITH_VALUES
        EACH_FEATURE(d, VALUE_SIZE) value_sums[d] = 0;
#endif
#if IS_FORWARD
        R largest = -INFINITY, total = 0;
#elif !OWNS_KEYS
        const R own_largest = own_elements(own, own_count, normalisers + 2 * own_head * queries, 2);
        const R own_share = own_elements(own, own_count, normalisers + 2 * own_head * queries + 1, 2);
        const R own_mean = own_elements(own, own_count, means + own_head * queries, 1);
#endif
        for (long turn = 0; turn < (OWNS_KEYS ? sharing : 1); ++turn) {
            const long head = OWNS_KEYS ? own_head * sharing + turn : own_head;
            const long other_head = OWNS_KEYS ? head : head / sharing;
            global const F *const others = (OWNS_KEYS ? q : k) + other_head * other_count * SIZE;
            global const F *const others_too = (OWNS_KEYS ? g : v) + other_head * other_count * VALUE_SIZE;
            const long end = !OWNS_KEYS && is_causal ? min(own + LANES, keys) : other_count;
            for (long other = OWNS_KEYS && is_causal ? own / BLOCK * BLOCK : 0; other < end; other += BLOCK) {
                R weights[BLOCK], factors[BLOCK], kept = 1;
                DOTS(weights, mine, others, SIZE)
                EACH(j, BLOCK) {
                    R score = weights[j] * scale;
#if HAS_BIAS
                    global const F *const line = bias + head / heads * bias_batch + head % heads * bias_head +
                                                 OTHER(j) * (OWNS_KEYS ? bias_row : bias_column);
                    const long step = OWNS_KEYS ? bias_column : bias_row;
                    score += step == 0 ? (R)line[0] : own_elements(own, own_count, line, step);
#endif
                    const F place = other + j;
                    if (is_causal) score = (OWNS_KEYS ? places > place : places < place) ? (R)(-INFINITY) : score;
                    weights[j] = other + j < other_count ? score : (R)(-INFINITY);
                    const U streamed = (U)(uint)(other + j);
                    const U rows = (OWNS_KEYS ? streamed : own_numbers) + (uint)(head * queries);
                    factors[j] = HAS_DROPOUT ? survival(rows, OWNS_KEYS ? own_numbers : streamed, *key, dropout) : (R)1;
                }
#if IS_FORWARD
                const R old = largest;
                EACH(j, BLOCK) largest = weights[j] > largest ? weights[j] : largest;
                const R shift = largest == -INFINITY ? (R)0 : largest;
                kept = exponential(old - shift);
                total *= kept;
                EACH(j, BLOCK) total += weights[j] = exponential(weights[j] - shift);
#elif OWNS_KEYS
                EACH(j, BLOCK) {
                    global const F *const pair = normalisers + 2 * (head * queries + OTHER(j));
                    weights[j] = exponential(weights[j] - pair[0]) * pair[1];
                }
#else
                EACH(j, BLOCK) weights[j] = exponential(weights[j] - own_largest) * own_share;
#endif
#if WITH_SLOPES
                R slopes[BLOCK];
                DOTS(slopes, mine_too, others_too, VALUE_SIZE)
#if OWNS_KEYS
                EACH(j, BLOCK) slopes[j] = weights[j] * (slopes[j] * factors[j] - means[head * queries + OTHER(j)]);
#else
                EACH(j, BLOCK) slopes[j] = weights[j] * (slopes[j] * factors[j] - own_mean);
#endif
                ADD_ROWS(sums, 1, slopes, others, SIZE)
#endif
#if WITH_VALUES
                EACH(j, BLOCK) weights[j] *= factors[j];
                ADD_ROWS(value_sums, IS_FORWARD ? kept : (R)1, weights, others_too, VALUE_SIZE)
#endif
            }
        }
#if IS_FORWARD
        const R share_of_total = total == 0 ? (R)0 : 1 / total;
        put_own(own, own_count, normalisers + 2 * own_head * queries, 2, total == 0 ? (R)0 : largest);
        put_own(own, own_count, normalisers + 2 * own_head * queries + 1, 2, share_of_total);
#else
        const R share_of_total = 1;
#endif
#if WITH_SLOPES
        WRITE_OWN(out + own_head * own_count * SIZE, SIZE, sums, scale);
#endif
#if WITH_VALUES
        WRITE_OWN(second_out + own_head * own_count * VALUE_SIZE, VALUE_SIZE, value_sums, share_of_total);
#endif
    }
}
