// Householder's QR factorisation of a matrix of `N` × `COLUMNS`. Q has `KEPT` columns. The signs are
// LAPACK's: a reflection gives R a real diagonal element whose sign is opposite to the old one's, and
// a column that has its form already is left as it is.

#define REFLECTIONS (N < COLUMNS ? N : COLUMNS)

// Multiplies a column by 1 - tau v vᴴ. The vector v has 1 in row k, and then column k of `a`.
#define REFLECT(x, j, k, tau)                                                 \
    {                                                                         \
        T dot = x[k][j];                                                      \
        EACH(i, k + 1, N) dot = plus(dot, times(conjugate(a[i][k]), x[i][j])); \
        dot = times(tau, dot);                                                \
        x[k][j] = minus(x[k][j], dot);                                        \
        EACH(i, k + 1, N) x[i][j] = minus(x[i][j], times(a[i][k], dot));      \
    }

kernel void qr(UNITS, long count, global const M *matrices, global M *bases, global M *triangles,
               global uchar *doubtful) {
    FOR_EACH_UNIT {
        T a[N][COLUMNS], taus[REFLECTIONS];
        R sizes[COLUMNS];
        Mask doubt = 0;
        EACH(j, 0, COLUMNS) {
            sizes[j] = 0;
            EACH(i, 0, N) {
                a[i][j] = read_number(HERE, matrices, N * COLUMNS, i * COLUMNS + j);
                sizes[j] += size_of(a[i][j]);
            }
            doubt |= is_extreme(sizes[j]);
        }
        EACH(k, 0, REFLECTIONS) {
            const T top = a[k][k];
            R rest = squared(minus(top, of_real(real_part(top))));
            EACH(i, k + 1, N) rest += squared(a[i][k]);
            // Rounding decides the signs if either part is next to nothing.
            const R least = LOST * sizes[k];
            doubt |= !(fabs(real_part(top)) > least);
            if (IS_COMPLEX || k + 1 < N) doubt |= !(rest > least * least);
            const Mask reflects = rest > 0x1p-900;
            const R length = sqrt(real_part(top) * real_part(top) + rest);
            const R diagonal = real_part(top) < 0 ? length : -length;
            const T head = minus(top, of_real(diagonal));
            taus[k] = choose(reflects, shrunk(head, -diagonal), ZERO);
            a[k][k] = choose(reflects, of_real(diagonal), top);
            EACH(i, k + 1, N) a[i][k] = choose(reflects, over(a[i][k], head), ZERO);
            EACH(j, k + 1, COLUMNS) REFLECT(a, j, k, conjugate(taus[k]))
        }
        EACH(i, 0, KEPT) EACH(j, 0, COLUMNS) {
            write_number(HERE, triangles, KEPT * COLUMNS, i * COLUMNS + j, j < i ? ZERO : a[i][j]);
        }
#if WITH_VECTORS
        EACH(j, 0, KEPT) {
            T column[N][1];
            EACH(i, 0, N) column[i][0] = IDENTITY(i, j);
            EACH(back, 0, REFLECTIONS) {
                const int k = REFLECTIONS - 1 - back;
                if (k <= j) REFLECT(column, 0, k, taus[k])
            }
            EACH(i, 0, N) write_number(HERE, bases, N * KEPT, i * KEPT + j, column[i][0]);
        }
#endif
        write_mask(HERE, doubtful, doubt);
    }
}
