// Attention for a GPU without tensor cores. A work-group has `HEIGHT` own rows, and meets
// `TILE` rows of the other side at a time. Both products pass their factors through local memory in
// slices, so that any size of head fits. A work-item has `ROWS` of the own rows, and four neighbouring
// columns of each product.

#define TILE 64
#define DOWN (GROUP / 16)
#define HEIGHT (DOWN * ROWS)
// Lines are counted in fours. Their padding spreads a column over the banks.
#define SLICE_LINE (SLICE / 4 + 1)
#define TILE_LINE (TILE / 4 + 1)
#define BLOCKS(size) ((size + TILE - 1) / TILE)
#define MEET barrier(CLK_LOCAL_MEM_FENCE)

typedef union {
    F4 all;
    F at[4];
} Four;

// Elements past the end of a row are zeros, and so are rows past the last.
F4 read_four(global const F *rows, int row, int count, int column, int size) {
    Four four = {0};
    global const F *const from = rows + (long)row * size + column;
    if (size % 4 == 0) {
        if (row < count && column < size) four.all = *(global const F4 *)from;
    } else {
        EACH(e, 4) if (row < count && column + e < size) four.at[e] = from[e];
    }
    return four.all;
}

void write_four(global F *row, int column, int size, F4 x) {
    const Four four = {x};
    if (size % 4 == 0) {
        if (column < size) *(global F4 *)(row + column) = x;
    } else {
        EACH(e, 4) if (column + e < size) row[column + e] = four.at[e];
    }
}

// The work-items share out `lines` of `width` elements, from that row and column on.
#define FETCH(to, place, lines, width, rows, top, count, left, size)                      \
    EACH(n, lines * width / 4 / GROUP) {                                                  \
        const int line = me / (width / 4) + n * GROUP / (width / 4), four = me % (width / 4); \
        to[(place) + four] = read_four(rows, top + line, count, left + 4 * four, size);   \
    }

#define MY_ROW(i) (i * DOWN + y)
#define EACH_WEIGHT EACH(i, ROWS) EACH(j, 4)

// Neighbouring work-items read neighbouring lines of `others`, so its rows are dealt out.
#define DOTS(to, own_rows, other_rows, size)                                                             \
    EACH(i, ROWS) to[i].all = 0;                                                                         \
    _Pragma("unroll 1") for (int left = 0; left < size; left += SLICE) {                                 \
        MEET;                                                                                            \
        FETCH(owns, line * SLICE_LINE, HEIGHT, SLICE, own_rows, top, own_count, left, size)              \
        FETCH(others, (line % 4 * 16 + line / 4) * SLICE_LINE, TILE, SLICE, other_rows, tile, other_count, left, size) \
        MEET;                                                                                            \
        _Pragma("unroll 2") for (int d = 0; d < SLICE / 4; ++d) {                                        \
            Four b[4];                                                                                   \
            EACH(j, 4) b[j].all = others[(j * 16 + x) * SLICE_LINE + d];                                 \
            EACH(i, ROWS) {                                                                              \
                const Four a = {owns[MY_ROW(i) * SLICE_LINE + d]};                                       \
                EACH(e, 4) EACH(j, 4) to[i].at[j] = MULTIPLY_ADD(a.at[e], b[j].at[e], to[i].at[j]);      \
            }                                                                                            \
        }                                                                                                \
    }

#define ADD_ROWS(sums, weights, other_rows, size)                                                        \
    MEET;                                                                                                \
    EACH(i, ROWS) owns[MY_ROW(i) * TILE_LINE + x] = weights[i].all;                                      \
    EACH(block, BLOCKS(size)) _Pragma("unroll 1") for (int first = 0; first < TILE; first += SLICE) {    \
        MEET;                                                                                            \
        FETCH(others, line * (TILE / 4), SLICE, TILE, other_rows, tile + first, other_count, block * TILE, size) \
        MEET;                                                                                            \
        _Pragma("unroll 2") for (int d = 0; d < SLICE / 4; ++d) {                                        \
            F4 b[4];                                                                                     \
            EACH(e, 4) b[e] = others[(4 * d + e) * (TILE / 4) + x];                                      \
            EACH(i, ROWS) {                                                                              \
                const Four a = {owns[MY_ROW(i) * TILE_LINE + first / 4 + d]};                            \
                EACH(e, 4) sums[block][i] = MULTIPLY_ADD((F4)a.at[e], b[e], sums[block][i]);             \
            }                                                                                            \
        }                                                                                                \
    }

// Each of the 16 work-items of a row gets the fold of all their `values`.
#define ACROSS_ROWS(values, FOLD)                                                     \
    EACH(i, ROWS) ((local F *)exchange)[MY_ROW(i) * 16 + x] = values[i];              \
    MEET;                                                                             \
    EACH(i, ROWS) {                                                                   \
        local const F4 *const line = exchange + MY_ROW(i) * 4;                        \
        const F4 four = FOLD(FOLD(line[0], line[1]), FOLD(line[2], line[3]));         \
        values[i] = FOLD(FOLD(four.x, four.y), FOLD(four.z, four.w));                 \
    }
#define PLUS(a, b) (a + b)

#define WRITE_OWN(rows, sums, factor, size)                                  \
    EACH(i, ROWS) EACH(block, BLOCKS(size)) if (OWN_PLACE < own_count)       \
        write_four(rows + (own_head * own_count + OWN_PLACE) * size, block * TILE + 4 * x, size, sums[block][i] * (factor))

#define OWN_PLACE (top + MY_ROW(i))
#define OTHER_PLACE (tile + 4 * x + j)

kernel void tiled_attention(OPERANDS) {
    local F4 owns[HEIGHT * TILE_LINE], others[TILE * SLICE_LINE], exchange[IS_FORWARD ? HEIGHT * 4 : 1];
    // Pairs of work-items read the same of either factor, which NVIDIA's local memory serves at once.
    const int me = get_local_id(0) % GROUP, x = me % 2 + me % 32 / 4 * 2, y = me / 2 % 2 + me / 32 * 2;
    const int own_count = OWNS_KEYS ? keys : queries, other_count = OWNS_KEYS ? queries : keys;
    const long group = get_global_id(0) / GROUP, blocks = (own_count + HEIGHT - 1) / HEIGHT;
    const long own_head = group / blocks;
    const int top = LONGEST_FIRST(group % blocks, blocks) * HEIGHT;
    global const F *const mine = (OWNS_KEYS ? k : q) + own_head * own_count * SIZE;

    F4 sums[BLOCKS(SIZE)][ROWS], value_sums[BLOCKS(VALUE_SIZE)][ROWS];
    F largest[ROWS], total[ROWS];
    EACH(i, ROWS) {
        largest[i] = -INFINITY, total[i] = 0;
        EACH(block, BLOCKS(SIZE)) sums[block][i] = 0;
        EACH(block, BLOCKS(VALUE_SIZE)) value_sums[block][i] = 0;
    }
    for (long turn = 0; turn < (OWNS_KEYS ? sharing : 1); ++turn) {
        const long head = OWNS_KEYS ? own_head * sharing + turn : own_head;
        const long other_head = OWNS_KEYS ? head : head / sharing;
        const long bias_start = head / heads * bias_batch + head % heads * bias_head;
        global const F *const theirs = (OWNS_KEYS ? q : k) + other_head * other_count * SIZE;
        global const F *const theirs_too = (OWNS_KEYS ? g : v) + other_head * other_count * VALUE_SIZE;
        const int end = !OWNS_KEYS && is_causal ? min(top + HEIGHT, other_count) : other_count;
        for (int tile = OWNS_KEYS && is_causal ? top : 0; tile < end; tile += TILE) {
            Four weights[ROWS];
            DOTS(weights, mine, theirs, SIZE)
            EACH_WEIGHT weights[i].at[j] = SCORE(weights[i].at[j]);
            if (MAY_HIDE(top, HEIGHT, tile, TILE)) EACH_WEIGHT weights[i].at[j] = IS_HIDDEN ? -INFINITY : weights[i].at[j];
#if IS_FORWARD
            F most[ROWS];
            EACH(i, ROWS) most[i] = largest[i];
            EACH_WEIGHT most[i] = fmax(most[i], weights[i].at[j]);
            ACROSS_ROWS(most, fmax)
            EACH(i, ROWS) {
                const F shift = most[i] == -INFINITY ? 0 : most[i], kept = exponential(largest[i] - shift);
                largest[i] = most[i];
                total[i] *= kept;
                EACH(block, BLOCKS(VALUE_SIZE)) value_sums[block][i] *= kept;
                EACH(j, 4) total[i] += weights[i].at[j] = exponential(weights[i].at[j] - shift);
            }
#else
            EACH_WEIGHT {
                global const F *const pair = normalisers + 2 * head * queries + 2 * QUERY;
                weights[i].at[j] = exponential(weights[i].at[j] - pair[0]) * pair[1];
            }
#endif
#if WITH_SLOPES
            Four slopes[ROWS];
            DOTS(slopes, (OWNS_KEYS ? v : g) + own_head * own_count * VALUE_SIZE, theirs_too, VALUE_SIZE)
            EACH_WEIGHT slopes[i].at[j] = weights[i].at[j] * (slopes[i].at[j] * SURVIVAL - means[head * queries + QUERY]);
            ADD_ROWS(sums, slopes, theirs, SIZE)
#endif
#if WITH_VALUES
            EACH_WEIGHT weights[i].at[j] *= SURVIVAL;
            ADD_ROWS(value_sums, weights, theirs_too, VALUE_SIZE)
#endif
        }
    }
#if IS_FORWARD
    ACROSS_ROWS(total, PLUS)
    EACH(i, ROWS) {
        const F share = total[i] == 0 ? 0 : 1 / total[i];
        EACH(block, BLOCKS(VALUE_SIZE)) value_sums[block][i] *= share;
        global F *const pair = normalisers + 2 * (own_head * queries + OWN_PLACE);
        if (x == 0 && OWN_PLACE < own_count) pair[0] = total[i] == 0 ? 0 : largest[i], pair[1] = share;
    }
#endif
#if WITH_SLOPES
    WRITE_OWN(out, sums, scale, SIZE);
#endif
#if WITH_VALUES
    WRITE_OWN(second_out, value_sums, 1, VALUE_SIZE);
#endif
}
