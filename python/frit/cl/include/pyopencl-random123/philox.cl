// `philox4x32(counter, key)` and `philox4x32_R(rounds, counter, key)`, and the same for 2x32, 2x64
// and 4x64.

#ifndef FRIT_PHILOX_CL
#define FRIT_PHILOX_CL

#include "../frit-counters.h"

#define FRIT_PHILOX2(bits, word, factor, step)                                     \
    FRIT_GENERATOR(philox2x##bits, 2x##bits, 1x##bits, 10) {                       \
        for (; rounds > 0; --rounds, key.v[0] += step) {                           \
            const word mixed = mul_hi((word)factor, x.v[0]) ^ x.v[1] ^ key.v[0];   \
            x.v[1] = factor * x.v[0];                                              \
            x.v[0] = mixed;                                                        \
        }                                                                          \
        return x;                                                                  \
    }

#define FRIT_PHILOX4(bits, word, factor0, factor1, step0, step1)                   \
    FRIT_GENERATOR(philox4x##bits, 4x##bits, 2x##bits, 10) {                       \
        for (; rounds > 0; --rounds, key.v[0] += step0, key.v[1] += step1) {       \
            const word first = x.v[0], third = x.v[2];                             \
            x.v[0] = mul_hi((word)factor1, third) ^ x.v[1] ^ key.v[0];             \
            x.v[1] = factor1 * third;                                              \
            x.v[2] = mul_hi((word)factor0, first) ^ x.v[3] ^ key.v[1];             \
            x.v[3] = factor0 * first;                                              \
        }                                                                          \
        return x;                                                                  \
    }

FRIT_PHILOX2(32, uint, 0xD256D193u, 0x9E3779B9u)
FRIT_PHILOX2(64, ulong, 0xD2B74407B1CE6E93ul, 0x9E3779B97F4A7C15ul)
FRIT_PHILOX4(32, uint, 0xD2511F53u, 0xCD9E8D57u, 0x9E3779B9u, 0xBB67AE85u)
FRIT_PHILOX4(64, ulong, 0xD2E7470EE14C6C93ul, 0xCA5A826395121157ul, 0x9E3779B97F4A7C15ul,
             0xBB67AE8584CAA73Bul)

#endif
