// A work-group holds the lower triangle of one block, of at most `WIDEST` rows, in local memory.

#define AT(i, j) ((i) * ((i) + 1) / 2 + (j))
#define SIDE (GROUP < 16 ? GROUP : 16)
// The work-items share out the part of the triangle that starts in that column.
#define EACH_ELEMENT(i, k, from)                                    \
    for (int i = (from) + ME / SIDE; i < width; i += GROUP / SIDE) \
        for (int k = (from) + ME % SIDE; k <= i; k += SIDE)

// The columns get their square roots at the end, so that a step needs only one barrier.
kernel void cholesky_of_block(long width, global const T *blocks, global T *out) {
    local T a[AT(WIDEST, 0)];
    blocks += THIS_GROUP * width * width;
    out += THIS_GROUP * width * width;
    EACH_ELEMENT(i, k, 0) a[AT(i, k)] = blocks[i * width + k];
    for (int j = 0; j < width; ++j) {
        MEET;
        const double inverse = 1 / real_part(a[AT(j, j)]);
        EACH_ELEMENT(i, k, j + 1) a[AT(i, k)] -= times(a[AT(i, j)] * inverse, conjugate(a[AT(k, j)]));
    }
    EACH_ELEMENT(i, k, 0) {
        const double root = sqrt(real_part(a[AT(k, k)]));
        out[k * width + i] = ZERO;
        out[i * width + k] = i == k ? of_real(root) : a[AT(i, k)] / root;
    }
}

// A work-group takes `TILE` right-hand sides. Each reader of a row divides it, which spares a barrier.
kernel void substitute(long width, long count, long has_unit_diagonal, global const T *blocks,
                       global const T *sides, global T *out) {
    local T l[AT(WIDEST, 0)], x[WIDEST * TILE];
    const long tiles = (count + TILE - 1) / TILE, matrix = THIS_GROUP / tiles;
    const long first = THIS_GROUP % tiles * TILE, start = matrix * width * count + first;
    blocks += matrix * width * width;
#define SOLVED(i, c) (has_unit_diagonal ? x[(i) * TILE + c] : over(x[(i) * TILE + c], l[AT(i, i)]))
#define EACH_SIDE(c) for (int c = ME % SIDE; c < min((long)TILE, count - first); c += SIDE)
#define EACH_ROW(i, from) for (int i = (from) + ME / SIDE; i < width; i += GROUP / SIDE)
    EACH_ELEMENT(i, k, 0) l[AT(i, k)] = blocks[i * width + k];
    EACH_SIDE(c) EACH_ROW(i, 0) x[i * TILE + c] = sides[start + i * count + c];
    for (int j = 0; j < width; ++j) {
        MEET;
        EACH_SIDE(c) {
            const T solved = SOLVED(j, c);
            EACH_ROW(i, j + 1) x[i * TILE + c] -= times(l[AT(i, j)], solved);
        }
    }
    EACH_SIDE(c) EACH_ROW(i, 0) out[start + i * count + c] = SOLVED(i, c);
}
