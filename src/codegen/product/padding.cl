// In a padded product, -0 in one factor stands for a term that does not exist. The loops over tiles
// multiply it like any zero, which is wrong only beside an infinity or a NaN, and then gives NaN. So
// they stay as fast as they are, and only a sum that is NaN is computed again without those terms.

#if LEFT_PADDED || RIGHT_PADDED
#define PADDED 1
#define IS_PADDING(SIDE, x) (SIDE##_PADDED && (x) == 0 && signbit(x))
#define FACTOR_AT(SIDE, across, k) SIDE##_ONE(SIDE##_START + SIDE##_ACROSS(across) + SIDE##_DEPTH(k))
// It stops at the first true NaN, so that training that has diverged does not crawl.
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

