// A panel is stored column by column, and a step eliminates `DEPTH` columns. A pivot depends on all
// rows, and work-groups cannot wait for each other. So every work-group finds all of the step's pivots
// itself, from rows that it computes anew for each one, and only then writes its own strip of rows.
// A step copies the panel from one buffer to another, so nothing that it reads changes meanwhile.

#define EACH(k) UNROLLED for (int k = 0; k < DEPTH; ++k)
#define MEET_LOCALLY barrier(CLK_LOCAL_MEM_FENCE)
#define LANES (GROUP < 64 ? GROUP : 64)

typedef struct {
    T upper[DEPTH][WIDEST], inverses[DEPTH];
    double lifts[DEPTH];  // without which the inverse of a subnormal pivot would overflow
    int rows[DEPTH];
} Pivots;

// `left` is the first column of the step.
typedef struct {
    global const T *from;
    long rows;
    int left;
} Step;

// The row that is at `place` after `count` of the step's exchanges and eliminations.
typedef struct {
    int source, count;
    T factors[DEPTH];
} Row;

#define SCALED(x, k) times((x) * pivots->lifts[k], pivots->inverses[k])

// The compiler must see the constant counts. PoCL 3.1 crashes on this function if it is `static inline`,
// and Oclgrind fails if it returns the row.
__attribute__((always_inline)) void find_row(Row *found, Step step, local const Pivots *pivots, int place,
                                             int exchanges, int count) {
    Row row = {place, count};
    EACH(back) {
        const int k = DEPTH - 1 - back, own = step.left + k;
        if (k >= exchanges) continue;
        row.source = row.source == own ? pivots->rows[k] : row.source == pivots->rows[k] ? own : row.source;
    }
    EACH(k) row.factors[k] = k < count ? step.from[(step.left + k) * step.rows + row.source] : ZERO;
    EACH(k) if (k < count) {
        EACH(i) if (i < k) row.factors[k] -= times(row.factors[i], pivots->upper[i][step.left + k]);
        row.factors[k] = SCALED(row.factors[k], k);
    }
    *found = row;
}

static inline T element_of(Step step, local const Pivots *pivots, const Row *row, int c) {
    const int place = c - step.left;
    T x = step.from[c * step.rows + row->source];
    EACH(k) if (k < row->count && k < place) x -= times(row->factors[k], pivots->upper[k][c]);
    return place >= 0 && place < row->count ? SCALED(x, place) : x;
}

// A candidate for a pivot is its size and its row. Of equal sizes the first row wins, as in LAPACK.
double2 better(double2 a, double2 b) { return (b.x > a.x) | ((b.x == a.x) & (b.y < a.y)) ? b : a; }

static inline int best_row(local double2 *offers, double2 mine) {
    offers[ME] = mine;
    UNROLLED for (int count = GROUP; count > 1; count /= 4) {
        const int apart = max(count / 4, 1);
        MEET_LOCALLY;
#define OFFER(k) offers[ME + min(k * apart, count - apart)]
        if (ME < apart) offers[ME] = better(better(OFFER(0), OFFER(1)), better(OFFER(2), OFFER(3)));
    }
    MEET_LOCALLY;
    return offers[0].y;
}

kernel void eliminate_panel(long rows, long columns, long strips, long first, long last, global const T *panels,
                            global T *out, global T *spare, global long *all_pivots) {
    local Pivots pivots[1];
    local double2 offers[GROUP];
    const long matrix = THIS_GROUP / strips, start = matrix * rows * columns;
    const int height = (rows + strips - 1) / strips, top = THIS_GROUP % strips * height;
    // The last step writes to `out`.
#define WRITTEN_IN(s) (((columns - 1) / DEPTH - (s)) % 2 == 0 ? out : spare)
    for (int s = first; s < last; ++s) {
        const Step step = {(s == 0 ? panels : WRITTEN_IN(s - 1)) + start, rows, s * DEPTH};
        const int depth = min(DEPTH, (int)columns - step.left);
        EACH(k) {
            const int j = step.left + k;
            double2 best = (double2)(-1, j);
            for (int next = j + ME; next < (k < depth ? (int)rows : 0); next += DEPTH * GROUP) EACH(turn) {
                const int r = min(next + turn * GROUP, (int)rows - 1);
                Row row;
                find_row(&row, step, pivots, r, k, k);
                const double size = size_of(element_of(step, pivots, &row, j));
                if (size > best.x) best = (double2)(size, r);
            }
            const int p = best_row(offers, best);
            for (int c = j + ME; c < columns; c += GROUP) {
                Row row;
                find_row(&row, step, pivots, p, k, k);
                const T x = pivots->upper[k][c] = element_of(step, pivots, &row, c);
                if (c > j) continue;
                pivots->rows[k] = p;
                pivots->lifts[k] = size_of(x) < DBL_MIN && size_of(x) != 0 ? 0x1p60 : 1;
                pivots->inverses[k] = size_of(x) == 0 ? ONE : over(ONE, x * pivots->lifts[k]);
                if (top == 0) all_pivots[matrix * columns + j] = p;
            }
            MEET_LOCALLY;
        }
        global T *const to = WRITTEN_IN(s) + start;
        for (int r = top + ME % LANES; r < min(top + height, (int)rows); r += LANES) {
            Row row;
            find_row(&row, step, pivots, r, depth, clamp(r - step.left, 0, depth));
            // The loads of a batch do not have to wait for its stores.
            for (int left = ME / LANES * DEPTH; left < columns; left += GROUP / LANES * DEPTH) {
                T batch[DEPTH];
                EACH(k) batch[k] = element_of(step, pivots, &row, min(left + k, (int)columns - 1));
                EACH(k) if (left + k < columns) to[(left + k) * rows + r] = batch[k];
            }
        }
        MEET;
    }
}
