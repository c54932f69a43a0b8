// A kernel holds some rows of its *own* side, and streams the rows of the other side past them. The
// own side is the queries, or the keys if `OWNS_KEYS`. It sums the gradient of its rows into `out` if
// `WITH_SLOPES`, and the weighted values, or their gradient, into `second_out` if `WITH_VALUES`.
// A gradient computes the weights again, from two `normalisers` for each query: its largest score, and
// the inverse of its sum. As one logarithm they would lose the sum beside a mask of -1e9.

// `M` is an element in memory, and `F` one in a register. The bias has a stride of zero along an axis
// on which it is broadcast.
#define OPERANDS                                                                                            \
    long heads, long sharing, long queries, long keys, long is_causal, long bias_batch, long bias_head,     \
        long bias_row, long bias_column, global const M *q, global const M *k, global const M *v, F scale, \
        F dropout, global const ulong *key, global const F *bias, global const M *g, global F *normalisers, \
        global const F *means, global M *out, global M *second_out

#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < count; ++i)

R exponential(R x) { return EXPONENTIAL_OF_X; }

#define MIX(x) x ^= x >> 16, x *= 0x7feb352du, x ^= x >> 15, x *= 0x846ca68bu, x ^= x >> 16

// What dropout multiplies a weight by. It depends only on the key and on the weight's row and column.
R survival(U row, U column, ulong key, F dropout) {
    row += (uint)key;
    column += (uint)(key >> 32);
    MIX(row);
    MIX(column);
    row ^= column;
    MIX(row);
    return AS_R(row >> 8) * (F)0x1p-24f >= dropout ? (R)(1 / (1 - dropout)) : (R)0;
}

// These are for kernels whose work-items share a tile. Each defines a weight's `OWN_PLACE` and
// `OTHER_PLACE`, which may lie past the end.
#define QUERY min(OWNS_KEYS ? OTHER_PLACE : OWN_PLACE, (int)queries - 1)
#define KEY min(OWNS_KEYS ? OWN_PLACE : OTHER_PLACE, (int)keys - 1)
#define SURVIVAL (HAS_DROPOUT ? survival(head * queries + QUERY, KEY, *key, dropout) : 1)
#define IS_HIDDEN \
    ((OTHER_PLACE >= other_count) | ((is_causal != 0) & (OWNS_KEYS ? OWN_PLACE > OTHER_PLACE : OTHER_PLACE > OWN_PLACE)))
#define MAY_HIDE(own, height, other, width) \
    (other + width > other_count || (is_causal && (OWNS_KEYS ? own + height > other : other + width > own)))
#if HAS_BIAS
#define SCORE(dot) ((dot) * scale + bias[bias_start + QUERY * bias_row + KEY * bias_column])
#else
#define SCORE(dot) ((dot) * scale)
#endif
// Under a causal mask the last queries have the most work, which should not be left for the end.
#define LONGEST_FIRST(block, blocks) (OWNS_KEYS ? (block) : (blocks) - 1 - (block))
