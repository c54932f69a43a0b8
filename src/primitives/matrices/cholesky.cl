// The lower Cholesky factor of a matrix of order `N`, of which only the lower triangle is read.

kernel void cholesky(UNITS, long count, global const M *matrices, global M *out, global uchar *doubtful) {
    FOR_EACH_UNIT {
        T l[N][N];
        Mask doubt = 0;
        R volume = 1;
        EACH(i, 0, N) {
            const R diagonal = real_part(read_number(HERE, matrices, N * N, i * N + i));
            R rest = diagonal;
            EACH(j, 0, i) {
                T sum = read_number(HERE, matrices, N * N, i * N + j);
                EACH(k, 0, j) sum = minus(sum, times(l[i][k], conjugate(l[j][k])));
                l[i][j] = shrunk(sum, real_part(l[j][j]));
                rest -= squared(l[i][j]);
            }
            volume *= rest / diagonal;
            doubt |= is_extreme(diagonal) | !((rest > LOST * fabs(diagonal)) & (volume > LEAST_VOLUME));
            l[i][i] = of_real(sqrt(rest));
            EACH(j, i + 1, N) l[i][j] = ZERO;
            EACH(j, 0, N) write_number(HERE, out, N * N, i * N + j, l[i][j]);
        }
        write_mask(HERE, doubtful, doubt);
    }
}
