// Jacobi's methods, which sweep over all pairs of columns with plane rotations. A lane that has
// converged gets rotations that change nothing, so its results do not depend on its neighbours.

#define MOST_SWEEPS 30

typedef struct {
    R cosine;
    T sine;
    R shift;  // what the first diagonal element loses, and the second gains
} Rotation;

// The rotation that makes the Hermitian matrix [[first, off], [offᴴ, second]] diagonal.
Rotation rotation_for(R first, R second, T off, Mask is_wanted) {
    const R gap = 0.5 * (second - first);
    const R root = sqrt(gap * gap + squared(off));
    const R ratio = is_wanted ? 1 / (gap < 0 ? gap - root : gap + root) : (R)0;
    const T tangent = scaled(off, ratio);
    Rotation made;
    made.cosine = 1 / sqrt(1 + squared(tangent));
    made.sine = scaled(tangent, made.cosine);
    made.shift = squared(off) * ratio;
    return made;
}

void turn(Rotation by, T *a, T *b) {
    const T first = *a;
    *a = minus(scaled(first, by.cosine), times(conjugate(by.sine), *b));
    *b = plus(scaled(*b, by.cosine), times(by.sine, first));
}

void swap_reals_where(Mask mask, R *a, R *b) {
    const R first = *a;
    *a = mask ? *b : first;
    *b = mask ? first : *b;
}

#ifndef COLUMNS
// The rising eigenvalues of a Hermitian matrix of order `N`, of which only the lower triangle is read.
kernel void eigh(UNITS, long count, global const M *matrices, global M *values, global M *vectors,
                 global uchar *doubtful) {
    FOR_EACH_UNIT {
        T a[N][N], v[N][N];
        R diagonal[N], size = 0;
        EACH(i, 0, N) {
            diagonal[i] = real_part(read_number(HERE, matrices, N * N, i * N + i));
            size += fabs(diagonal[i]);
            EACH(j, 0, N) v[i][j] = IDENTITY(i, j);
            EACH(j, 0, i) {
                a[i][j] = read_number(HERE, matrices, N * N, i * N + j);
                a[j][i] = conjugate(a[i][j]);
                size += size_of(a[i][j]);
            }
        }
        const R negligible = 0x1p-116 * size * size;
        Mask is_open = 0;
        for (int sweep = 0; sweep <= MOST_SWEEPS; ++sweep) {
            is_open = 0;
            EACH(p, 0, N) EACH(q, p + 1, N) is_open |= squared(a[p][q]) > negligible;
            if (!ANY(is_open)) break;
            EACH(p, 0, N) EACH(q, p + 1, N) {
                const Rotation by = rotation_for(diagonal[p], diagonal[q], a[p][q], squared(a[p][q]) > negligible);
                diagonal[p] -= by.shift;
                diagonal[q] += by.shift;
                a[p][q] = a[q][p] = ZERO;
                EACH(i, 0, N) {
                    if (WITH_VECTORS) turn(by, &v[i][p], &v[i][q]);
                    if (i == p || i == q) continue;
                    turn(by, &a[i][p], &a[i][q]);
                    a[p][i] = conjugate(a[i][p]);
                    a[q][i] = conjugate(a[i][q]);
                }
            }
        }
        EACH(p, 0, N) {
            EACH(q, p + 1, N) {
                const Mask is_less = diagonal[q] < diagonal[p];
                swap_reals_where(is_less, &diagonal[p], &diagonal[q]);
                if (WITH_VECTORS) EACH(i, 0, N) swap_where(is_less, &v[i][p], &v[i][q]);
            }
            write_real(HERE, values, N, p, diagonal[p]);
            if (WITH_VECTORS) EACH(i, 0, N) write_number(HERE, vectors, N * N, i * N + p, v[i][p]);
        }
        write_mask(HERE, doubtful, is_open | is_extreme(size));
    }
}
#else
// The falling singular values of a matrix of `N` × `COLUMNS`, with no more columns than rows. Its
// columns are rotated until they are orthogonal, and their lengths are then those values.
kernel void svd(UNITS, long count, global const M *matrices, global M *left, global M *values,
                global M *right, global uchar *doubtful) {
    FOR_EACH_UNIT {
        T a[N][COLUMNS], v[COLUMNS][COLUMNS];
        R total = 0;
        Mask doubt = 0;
        EACH(j, 0, COLUMNS) {
            EACH(i, 0, COLUMNS) v[i][j] = IDENTITY(i, j);
            EACH(i, 0, N) {
                a[i][j] = read_number(HERE, matrices, N * COLUMNS, i * COLUMNS + j);
                doubt |= is_extreme(size_of(a[i][j]));
                total += squared(a[i][j]);
            }
        }
        const R negligible = 0x1p-120 * total;
        Mask is_open = 0;
        for (int sweep = 0; sweep <= MOST_SWEEPS; ++sweep) {
            is_open = 0;
            EACH(p, 0, COLUMNS) EACH(q, p + 1, COLUMNS) {
                R first = 0, second = 0;
                T off = ZERO;
                EACH(i, 0, N) {
                    first += squared(a[i][p]);
                    second += squared(a[i][q]);
                    off = plus(off, times(conjugate(a[i][p]), a[i][q]));
                }
                const Mask is_skew = (squared(off) > N * 0x1p-104 * first * second) &
                                     (first > negligible) & (second > negligible);
                if (!ANY(is_skew)) continue;
                is_open |= is_skew;
                const Rotation by = rotation_for(first, second, off, is_skew);
                EACH(i, 0, N) turn(by, &a[i][p], &a[i][q]);
                if (WITH_VECTORS) EACH(i, 0, COLUMNS) turn(by, &v[i][p], &v[i][q]);
            }
            if (!ANY(is_open)) break;
        }
        R lengths[COLUMNS];
        EACH(j, 0, COLUMNS) {
            lengths[j] = 0;
            EACH(i, 0, N) lengths[j] += squared(a[i][j]);
            lengths[j] = sqrt(lengths[j]);
        }
        EACH(p, 0, COLUMNS) {
            EACH(q, p + 1, COLUMNS) {
                const Mask is_longer = lengths[q] > lengths[p];
                swap_reals_where(is_longer, &lengths[p], &lengths[q]);
                if (!WITH_VECTORS) continue;
                EACH(i, 0, N) swap_where(is_longer, &a[i][p], &a[i][q]);
                EACH(i, 0, COLUMNS) swap_where(is_longer, &v[i][p], &v[i][q]);
            }
            write_real(HERE, values, COLUMNS, p, lengths[p]);
            if (!WITH_VECTORS) continue;
            const R divisor = lengths[p] > 0 ? lengths[p] : (R)1;
            EACH(i, 0, N) write_number(HERE, left, N * COLUMNS, i * COLUMNS + p, shrunk(a[i][p], divisor));
            EACH(i, 0, COLUMNS) {
                write_number(HERE, right, COLUMNS * COLUMNS, p * COLUMNS + i, conjugate(v[i][p]));
            }
        }
        write_mask(HERE, doubtful, doubt | is_open);
    }
}
#endif
