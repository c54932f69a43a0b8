// What the counter-based generators share. The algorithms are those of Salmon, Moraes, Dror and
// Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).

#ifndef FRIT_COUNTERS_H
#define FRIT_COUNTERS_H

typedef uint uint32_t;
typedef ulong uint64_t;

#define FRIT_WORDS(name, word, count) struct r123array##name { word v[count]; };
FRIT_WORDS(1x32, uint, 1) FRIT_WORDS(2x32, uint, 2) FRIT_WORDS(4x32, uint, 4)
FRIT_WORDS(1x64, ulong, 1) FRIT_WORDS(2x64, ulong, 2) FRIT_WORDS(4x64, ulong, 4)

// A generator's types, its function with the usual number of rounds, and the start of the
// definition of that with any number.
#define FRIT_GENERATOR(name, counter_words, key_words, usual_rounds)                        \
    typedef struct r123array##counter_words name##_ctr_t;                                   \
    typedef struct r123array##key_words name##_key_t;                                       \
    typedef name##_key_t name##_ukey_t;                                                     \
    enum { name##_rounds = usual_rounds };                                                  \
    static inline name##_ctr_t name##_R(uint rounds, name##_ctr_t x, name##_key_t key);     \
    static inline name##_key_t name##keyinit(name##_ukey_t key) { return key; }             \
    static inline name##_ctr_t name(name##_ctr_t counter, name##_key_t key) {               \
        return name##_R(usual_rounds, counter, key);                                        \
    }                                                                                       \
    static inline name##_ctr_t name##_R(uint rounds, name##_ctr_t x, name##_key_t key)

#endif
