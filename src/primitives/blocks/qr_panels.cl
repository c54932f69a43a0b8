// A panel is factorised column by column, and each work-group has a strip of its rows. Step `s`
// finishes column `s - 1`, and leaves each strip's part of what column `s` needs to know of all rows.
// A step copies the panel from one buffer to another, so nothing that it reads changes meanwhile.
// Work-groups cannot wait for each other, so only a panel of one strip takes its steps in one launch.

// `SIDE` work-items lie along a row, and `LANES` of those rows take turns down the strip.
#define LANES (GROUP / SIDE)
#define LANE (ME / SIDE)

typedef struct {
    long rows, columns, strips, strip, top, bottom;
} Strip;

// The last step writes to `out`.
#define WRITTEN_IN(s) ((columns - (s)) % 2 == 0 ? out : spare)
#define FROM_AND_TO(s) (s == 0 ? panels : WRITTEN_IN(s - 1)) + start, WRITTEN_IN(s) + start
#define PARTS_OF(s) (parts + (2 * matrix + ((s) & 1)) * strips * columns)

// `dots` has the products of column `j` with the others, over the rows below `j`. Returns this lane's
// part of those of column `j + 1` with column `c`.
T reflect_in_column(Strip own, long c, long j, local const T *dots, global const T *restrict from,
                    global T *restrict to, global T *tau) {
    const long head = max(j, 0L), next = min(j + 1, own.columns - 1);
    Reflection h = {ZERO, ZERO, 0};
    T shift = ZERO, next_shift = ZERO, sum = ZERO;
    if (j >= 0) {
        h = reflection_of(from[j * own.columns + j], real_part(dots[j]));
#define SHIFT(c) times(conjugate(h.tau), from[j * own.columns + c] + times(conjugate(h.scale), dots[c]))
        shift = SHIFT(c);
        next_shift = SHIFT(next);
        if (c == j && own.strip == 0 && LANE == 0) tau[j] = h.tau;
    }
    _Pragma("unroll 4") for (long r = own.top + LANE; r < own.bottom; r += LANES) {
        const long row = r * own.columns;
        const T v = r == j ? ONE : times(from[row + head], h.scale), old = from[row + c];
        const T finished = r == j ? of_real(h.beta) : v;
        const T x = r < j || c < j ? old : c == j ? finished : old - times(v, shift);
        to[row + c] = x;
        if (r > j + 1) sum += times(conjugate(from[row + next] - times(v, next_shift)), x);
    }
    return sum;
}

T sum_of_lanes(local T *all, T mine) {
    MEET;
    all[ME] = mine;
    MEET;
    T sum = ZERO;
    for (int lane = 0; lane < (LANE == 0 ? LANES : 0); ++lane) sum += all[lane * SIDE + ME];
    return sum;
}

kernel void reflect_panel(long rows, long columns, long strips, long first, long last, global const T *panels,
                          global T *out, global T *spare, global T *parts, global T *taus) {
    local T all[GROUP], dots[COLUMNS];
    const long matrix = THIS_GROUP / strips, height = (rows + strips - 1) / strips;
    const long top = THIS_GROUP % strips * height, start = matrix * rows * columns;
    const Strip own = {rows, columns, strips, THIS_GROUP % strips, top, min(top + height, rows)};
    for (long s = first; s < last; ++s) {
        for (int left = 0; left < COLUMNS; left += SIDE) {
            const long c = left + ME % SIDE;
            T sum = ZERO;
            for (long k = LANE; k < (s > 0 && c < columns ? strips : 0); k += LANES)
                sum += PARTS_OF(s - 1)[k * columns + c];
            sum = sum_of_lanes(all, sum);
            if (LANE == 0) dots[c] = sum;
        }
        MEET;
        for (int left = 0; left < COLUMNS; left += SIDE) {
            const long c = left + ME % SIDE;
            T sum = ZERO;
            if (c < columns)
                sum = reflect_in_column(own, c, s - 1, dots, FROM_AND_TO(s), taus + matrix * columns);
            sum = sum_of_lanes(all, sum);
            if (LANE == 0 && c < columns) PARTS_OF(s)[own.strip * columns + c] = sum;
        }
        MEET;
    }
}
