// Step `j` finds the reflection for row `j` and keeps its vector in that row. One pass over the rest of
// the matrix then applies the reflection before it, as A - w vᴴ - v wᴴ, and multiplies by the new vector.

typedef struct {
    long n;
    global T *a, *taus, *product, *w;
    global double *diagonal, *beside;
} Work;

#define BUFFERS \
    global T *a, global T *taus, global double *diagonal, global double *beside, global T *product, global T *w
#define WORK_ON(matrix)                                                                       \
    {n, a + (matrix) * n * n, taus + (matrix) * n, product + (matrix) * n, w + (matrix) * n, \
     diagonal + (matrix) * n, beside + (matrix) * n}

// Gives each work-item the sum over its run of `width` neighbours.
T sum_among(local T *all, T mine, int width) {
    MEET;
    all[ME] = mine;
    for (int reach = width / 2; reach > 0; reach /= 2) {
        MEET;
        if (ME % width < reach) all[ME] += all[ME + reach];
    }
    MEET;
    return all[ME - ME % width];
}

void find_reflection(Work work, long j, local T *all) {
    const long n = work.n, end = j > 0 ? n : 0;
    global T *row = work.a + j * n;
    global const T *v = work.a + max(j - 1, 0L) * n;
    T sum = ZERO;
    for (long c = j + ME; c < end; c += GROUP) sum += times(conjugate(v[c]), work.product[c]);
    sum = sum_among(all, sum, GROUP);
    const T tau = j > 0 ? work.taus[j - 1] : ZERO;
    const double along = 0.5 * squared(tau) * real_part(sum);
    const T first_w = j > 0 ? times(tau, work.product[j]) - of_real(along) : ZERO;
    double tail = 0;
    for (long c = j + ME; c < n; c += GROUP) {
        T x = conjugate(row[c]);
        if (j > 0) {
            work.w[c] = times(tau, work.product[c]) - v[c] * along;
            x -= work.w[c] + times(v[c], conjugate(first_w));
        }
        row[c] = x;
        if (c > j + 1) tail += squared(x);
    }
    tail = real_part(sum_among(all, of_real(tail), GROUP));
    const Reflection h = reflection_of(j + 1 < n ? row[j + 1] : ZERO, tail);
    MEET;
    for (long c = j + 1 + ME; c < n; c += GROUP) row[c] = c == j + 1 ? ONE : times(row[c], h.scale);
    if (ME == 0) {
        work.diagonal[j] = real_part(row[j]);
        work.beside[j] = h.beta;
        work.taus[j] = h.tau;
    }
}

T update_row(long n, long j, long r, global T *restrict row, global const T *restrict old_v,
             global const T *restrict w, global const T *restrict v) {
    T sum = ZERO;
    _Pragma("unroll 4") for (long c = j + 1 + ME % TEAM; c < n; c += TEAM) {
        T x = row[c];
        if (j > 0) row[c] = x -= times(w[r], conjugate(old_v[c])) + times(old_v[r], conjugate(w[c]));
        sum += times(x, v[c]);
    }
    return sum;
}

// Each `TEAM` of work-items takes one row.
void update_rows(Work work, long j, long top, local T *all) {
    const long n = work.n, r = top + ME / TEAM;
    T sum = ZERO;
    if (r < n) sum = update_row(n, j, r, work.a + r * n, work.a + max(j - 1, 0L) * n, work.w, work.a + j * n);
    sum = sum_among(all, sum, TEAM);
    if (r < n && ME % TEAM == 0) work.product[r] = sum;
}

kernel void tridiagonal_reflection(long n, long j, BUFFERS) {
    local T all[GROUP];
    const Work work = WORK_ON(THIS_GROUP);
    find_reflection(work, j, all);
}

kernel void tridiagonal_update(long n, long j, long groups, BUFFERS) {
    local T all[GROUP];
    const Work work = WORK_ON(THIS_GROUP / groups);
    update_rows(work, j, j + 1 + THIS_GROUP % groups * (GROUP / TEAM), all);
}

// One work-group takes all steps of a matrix.
kernel void tridiagonalise(long n, BUFFERS) {
    local T all[GROUP];
    const Work work = WORK_ON(THIS_GROUP);
    for (long j = 0; j < n; ++j) {
        find_reflection(work, j, all);
        long top = j + 1;
        do {
            MEET;
            update_rows(work, j, top, all);
            top += GROUP / TEAM;
        } while (top < n);
        MEET;
    }
}
