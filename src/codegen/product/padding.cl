// In a padded product, -0 in one factor stands for a term that does not exist. The loops over tiles
// multiply it like any zero, and so lose no speed. That is wrong only if the other factor is
// infinite or NaN, and it then gives NaN. So only a sum that is NaN is computed again, without
// those terms.

#if LEFT_PADDED || RIGHT_PADDED
#define PADDED 1
#define IS_PADDING(SIDE, x) (SIDE##_PADDED && (x) == 0 && signbit(x))
#define FACTOR_AT(SIDE, across, k) SIDE##_ONE(SIDE##_START + SIDE##_ACROSS(across) + SIDE##_DEPTH(k))
// The loop stops at the first true NaN, so that training does not crawl once it has diverged.
#define SUM_WITHOUT_PADDING(sum, row, column)                                                  \
    {                                                                                          \
        T again = 0;                                                                           \
        for (INDEX k = begin; k < end && !isnan(again); ++k) {                                 \
            const T one = FACTOR_AT(LEFT, row, k), other = FACTOR_AT(RIGHT, column, k);        \
            if (!IS_PADDING(LEFT, one) && !IS_PADDING(RIGHT, other)) again += one * other;     \
        }                                                                                      \
        sum = again;                                                                           \
    }
#else
#define PADDED 0
#endif

