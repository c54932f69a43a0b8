// Gaussian elimination with partial pivoting, on a matrix of order `N` beside `COLUMNS` right-hand
// sides.

#define WIDTH (N + COLUMNS)

// Leaves a triangle, and turns `sign` with each exchange of rows. Returns which lanes are doubtful.
Mask eliminate(T a[N][WIDTH], R *sign) {
    Mask doubt = 0;
    R sizes[N], volume = 1;
    EACH(j, 0, N) {
        sizes[j] = 0;
        EACH(i, 0, N) sizes[j] += size_of(a[i][j]);
        doubt |= is_extreme(sizes[j]);
    }
    EACH(k, 0, N) {
        EACH(i, k + 1, N) {
            const Mask is_larger = size_of(a[i][k]) > size_of(a[k][k]);
            EACH(j, k, WIDTH) swap_where(is_larger, &a[k][j], &a[i][j]);
            *sign = is_larger ? -*sign : *sign;
        }
        const R share = modulus(a[k][k]) / sizes[k];
        volume *= share;
        doubt |= !((share > LOST) & (volume > LEAST_VOLUME));
        EACH(i, k + 1, N) {
            const T factor = over(a[i][k], a[k][k]);
            EACH(j, k + 1, WIDTH) a[i][j] = minus(a[i][j], times(factor, a[k][j]));
        }
    }
    return doubt;
}

#if COLUMNS > 0
kernel void solve(UNITS, long count, global const M *matrices, global const M *sides, global M *out,
                  global uchar *doubtful) {
    FOR_EACH_UNIT {
        T a[N][WIDTH];
        EACH(i, 0, N) {
            EACH(j, 0, N) a[i][j] = read_number(HERE, matrices, N * N, i * N + j);
            EACH(j, 0, COLUMNS) {
                a[i][N + j] = INVERTS ? IDENTITY(i, j) : read_number(HERE, sides, N * COLUMNS, i * COLUMNS + j);
            }
        }
        R sign = 1;
        Mask doubt = eliminate(a, &sign);
        EACH(back, 0, N) {
            const int i = N - 1 - back;
            EACH(j, N, WIDTH) {
                EACH(k, i + 1, N) a[i][j] = minus(a[i][j], times(a[i][k], a[k][j]));
                a[i][j] = over(a[i][j], a[i][i]);
                doubt |= !(size_of(a[i][j]) <= LARGEST);
                write_number(HERE, out, N * COLUMNS, i * COLUMNS + j - N, a[i][j]);
            }
        }
        write_mask(HERE, doubtful, doubt);
    }
}
#else
kernel void determinant(UNITS, long count, global const M *matrices, global M *out,
                        global M *logarithms, global uchar *doubtful) {
    FOR_EACH_UNIT {
        T a[N][N];
        EACH(i, 0, N) EACH(j, 0, N) a[i][j] = read_number(HERE, matrices, N * N, i * N + j);
        R sign = 1;
        Mask doubt = eliminate(a, &sign);
        T product = of_real(sign);
        EACH(i, 0, N) {
            product = times(product, a[i][i]);
            doubt |= !((size_of(product) > 0x1p-960) & (size_of(product) <= DBL_MAX));
        }
#if AS_LOGARITHM
        write_real(HERE, logarithms, 1, 0, log(modulus(product)));
        product = shrunk(product, modulus(product));
#endif
        write_number(HERE, out, 1, 0, product);
        write_mask(HERE, doubtful, doubt | !(size_of(product) <= LARGEST));
    }
}
#endif
