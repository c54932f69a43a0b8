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

#define STEPS long rows, long columns, long strips, long first, long last
#define PANELS global const T *panels, global T *out, global T *spare
#define START_STEPS                                                              \
    const long matrix = THIS_GROUP / strips, height = (rows + strips - 1) / strips; \
    const long top = THIS_GROUP % strips * height, start = matrix * rows * columns; \
    const Strip own = {rows, columns, strips, THIS_GROUP % strips, top, min(top + height, rows)}
// The last step writes to `out`.
#define WRITTEN_IN(s) ((columns - (s)) % 2 == 0 ? out : spare)
#define FROM_AND_TO(s) (s == 0 ? panels : WRITTEN_IN(s - 1)) + start, WRITTEN_IN(s) + start
#define PARTS_OF(s, size) (parts + (2 * matrix + ((s) & 1)) * strips * (size))

// A candidate for a pivot is its size and its row. Of equal sizes the first row wins, as in LAPACK.
#define NO_CANDIDATE ((double2)(-1, 0))
double2 better(double2 a, double2 b) { return b.x > a.x || (b.x == a.x && b.y < a.y) ? b : a; }

double2 eliminate_in_column(Strip own, long c, long j, long p, global const T *restrict from,
                            global T *restrict to) {
    const T pivot = from[p * own.columns + max(j, 0L)], above = from[p * own.columns + c];
    const bool changes = j >= 0 && c >= j && size_of(pivot) != 0;
    // The inverse of a subnormal pivot would overflow.
    const double lift = size_of(pivot) < DBL_MIN ? 0x1p60 : 1;
    const T inverse = over(ONE, pivot * lift);
    double2 best = NO_CANDIDATE;
    _Pragma("unroll 4") for (long r = own.top + LANE; r < own.bottom; r += LANES) {
        const long row = (j < 0 ? r : r == j ? p : r == p ? j : r) * own.columns;
        const T factor = times(from[row + max(j, 0L)] * lift, inverse), old = from[row + c];
        const T x = !changes || r <= j ? old : c == j ? factor : old - times(factor, above);
        to[r * own.columns + c] = x;
        if (r > j) best = better(best, (double2)(size_of(x), r));
    }
    return best;
}

kernel void eliminate_panel(STEPS, PANELS, global double2 *parts, global long *pivots) {
    local double2 offers[LANES];
    START_STEPS;
    for (long s = first; s < last; ++s) {
        double2 best = (double2)(-1, max(s - 1, 0L));
        for (long k = 0; k < (s > 0 ? strips : 0); ++k) {
            const double2 offer = PARTS_OF(s - 1, 1)[k];
            if (offer.x >= 0) best = better(best, offer);
        }
        const long p = best.y;
        if (s > 0 && own.strip == 0 && ME == 0) pivots[matrix * columns + s - 1] = p;
        for (long c = ME % SIDE; c < columns; c += SIDE) {
            const double2 offer = eliminate_in_column(own, c, s - 1, p, FROM_AND_TO(s));
            if (c == s) offers[LANE] = offer;
        }
        MEET;
        if (ME == 0 && s < columns) {
            best = offers[0];
            for (int lane = 1; lane < LANES; ++lane) best = better(best, offers[lane]);
            PARTS_OF(s, 1)[own.strip] = best;
        }
        MEET;
    }
}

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

kernel void reflect_panel(STEPS, PANELS, global T *parts, global T *taus) {
    local T all[GROUP], dots[COLUMNS];
    START_STEPS;
    for (long s = first; s < last; ++s) {
        for (int left = 0; left < COLUMNS; left += SIDE) {
            const long c = left + ME % SIDE;
            T sum = ZERO;
            for (long k = LANE; k < (s > 0 && c < columns ? strips : 0); k += LANES)
                sum += PARTS_OF(s - 1, columns)[k * columns + c];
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
            if (LANE == 0 && c < columns) PARTS_OF(s, columns)[own.strip * columns + c] = sum;
        }
        MEET;
    }
}
