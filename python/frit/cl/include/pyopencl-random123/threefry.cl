// `threefry4x32(counter, key)` and `threefry4x32_R(rounds, counter, key)`, and the same for 2x32,
// 2x64 and 4x64.

#ifndef FRIT_THREEFRY_CL
#define FRIT_THREEFRY_CL

#include "../frit-counters.h"

// `rotations` is a vector with those of eight rounds, with one for each pair of words. With four
// words, the second and the fourth change partners in every round.
#define FRIT_THREEFRY(n, bits, word, parity, count, rotations)                             \
    FRIT_GENERATOR(threefry##n##x##bits, n##x##bits, n##x##bits, 20) {                     \
        uchar turns[count];                                                                \
        vstore##count(rotations, 0, turns);                                                \
        word keys[n + 1];                                                                  \
        keys[n] = parity;                                                                  \
        for (int i = 0; i < n; ++i) {                                                      \
            keys[n] ^= keys[i] = key.v[i];                                                 \
            x.v[i] += key.v[i];                                                            \
        }                                                                                  \
        _Pragma("unroll 20") for (uint done = 0; done < rounds; ++done) {                  \
            for (int i = 0; i < n; i += 2) {                                               \
                const int other = (i + 1 + 2 * done) % n;                                  \
                x.v[i] += x.v[other];                                                      \
                x.v[other] = rotate(x.v[other], (word)turns[(done % 8 * n + i) / 2]) ^ x.v[i]; \
            }                                                                              \
            if (done % 4 != 3) continue;                                                   \
            for (int i = 0; i < n; ++i) x.v[i] += keys[(done / 4 + 1 + i) % (n + 1)];      \
            x.v[n - 1] += done / 4 + 1;                                                    \
        }                                                                                  \
        return x;                                                                          \
    }

FRIT_THREEFRY(2, 32, uint, 0x1BD11BDAu, 8, (uchar8)(13, 15, 26, 6, 17, 29, 16, 24))
FRIT_THREEFRY(2, 64, ulong, 0x1BD11BDAA9FC1A22ul, 8, (uchar8)(16, 42, 12, 31, 16, 32, 24, 21))
FRIT_THREEFRY(4, 32, uint, 0x1BD11BDAu, 16,
              (uchar16)(10, 26, 11, 21, 13, 27, 23, 5, 6, 20, 17, 11, 25, 10, 18, 20))
FRIT_THREEFRY(4, 64, ulong, 0x1BD11BDAA9FC1A22ul, 16,
              (uchar16)(14, 16, 52, 57, 23, 40, 5, 37, 25, 33, 46, 12, 58, 22, 32, 32))

#endif
