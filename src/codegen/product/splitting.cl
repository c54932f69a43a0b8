// For tensor cores, a float is split into a high and a low TF32. The product of the two low parts is left
// out, and the other three are added. Splitting fails for infinities, and loses bits of the tiniest
// numbers. A kernel detects the tiles that may be affected, and recomputes them in ordinary float32.

#define HIGH(Type, Bits, x) as_##Type((as_##Bits(x) + 0x1000u) & 0xffffe000u)

// Doubling a float's bits drops its sign, so ranks sort like magnitudes. Subtracting one gives zero
// the largest rank, so that the least rank is that of the smallest number that is not zero.
#define RANK_OF(x) (2 * as_uint(x) - 1)
// Magnitudes between these two are safe, so most work-items need no atomic to report theirs.
#define USUAL_LEAST RANK_OF(0x1p-30f)
#define USUAL_MOST 0x1p30f

#define START_SIZES                                                       \
    local uint least[2], most[2], spoiled;                                \
    if (me < 2) least[me] = USUAL_LEAST, most[me] = as_uint(USUAL_MOST);  \
    if (me == 0) spoiled = 0;                                             \
    uint LEFT_least = USUAL_LEAST, RIGHT_least = USUAL_LEAST;             \
    float LEFT_most = 0, RIGHT_most = 0

#define NOTE_SIZE(SIDE, x) \
    SIDE##_least = min(SIDE##_least, RANK_OF(x)), SIDE##_most = fmax(SIDE##_most, fabs(x))
#define NOTE_SIZES(SIDE, run) \
    NOTE_SIZE(SIDE, run.s0);  \
    if (SIDE##_RUN > 1) NOTE_SIZE(SIDE, run.s1), NOTE_SIZE(SIDE, run.s2), NOTE_SIZE(SIDE, run.s3)

#define SHARE_SIZES(SIDE, number)                                              \
    if (SIDE##_least < USUAL_LEAST) atomic_min(&least[number], SIDE##_least);  \
    if (SIDE##_most > USUAL_MOST) atomic_max(&most[number], as_uint(SIDE##_most));

// Sets `spoiled`, from the work-item's sums for each `n` below `count`. A subnormal low part is off by up
// to 2^-136, and a subnormal product by 2^-149. Products that overflow as floats may cancel inside the cores.
#define FIND_SPOILED(count, sum)                                                                \
    SHARE_SIZES(LEFT, 0)                                                                        \
    SHARE_SIZES(RIGHT, 1)                                                                       \
    barrier(CLK_LOCAL_MEM_FENCE);                                                               \
    const float left_most = as_float(most[0]), right_most = as_float(most[1]);                  \
    bool doubtful = !(left_most * right_most < 0x1p120f);                                       \
    if (as_float(least[0] / 2) * as_float(least[1] / 2) < 0x1p-100f) {                          \
        const float least_trusted = (end - begin) * 0x1p-110f * fmax(left_most, right_most);    \
        UNROLLED for (int n = 0; n < (count); ++n) doubtful |= fabs(sum) < least_trusted;       \
    }                                                                                           \
    if (doubtful) atomic_or(&spoiled, 1);                                                       \
    barrier(CLK_LOCAL_MEM_FENCE);
