// What the GPU's products share. A work-group of ITEMS makes one tile of the result. A step of the
// depth is fetched into registers while the step before it is multiplied from local memory. Rows and
// columns past the edge repeat the last, and their sums are never used; the depth past the end is
// zeros in both factors.
//
// A kernel defines ELEMENT and FOUR, the types in local memory; READ(SIDE, at), which gives a run of
// them; and LOCAL_AT(SIDE, across, k), their place in a side's part of a stage.

#define LEFT_TILE TILE_ROWS
#define RIGHT_TILE TILE_COLUMNS

// Tiles are taken in bands of this many rows, so that those that run together share a cache.
#define BAND 8
#define FIND_TILE                                                                        \
    const uint me = get_local_id(0);                                                     \
    const INDEX down = (ROWS + TILE_ROWS - 1) / TILE_ROWS;                               \
    const INDEX across = (COLUMNS + TILE_COLUMNS - 1) / TILE_COLUMNS;                    \
    const INDEX unit = get_group_id(0), part = unit / rows;                              \
    const INDEX batch = unit % rows / (down * across), tile = unit % (down * across);    \
    const INDEX band = tile / (BAND * across) * BAND, in_band = tile - band * across;    \
    const INDEX band_height = min((INDEX)BAND, down - band);                             \
    const INDEX first_row = (band + in_band % band_height) * TILE_ROWS;                  \
    const INDEX first_column = in_band / band_height * TILE_COLUMNS;                     \
    const INDEX begin = part * span, end = min(begin + span, DEPTH)

// A work-item fetches some runs of adjacent elements. These are where run `n` starts in the tile.
#define RUNS(SIDE) (SIDE##_TILE * TILE_DEPTH / SIDE##_RUN / ITEMS)
#define FIRST_OF(SIDE, n) ((me + (n) * ITEMS) * SIDE##_RUN)
#define ACROSS_OF(SIDE, n) \
    (SIDE##_ALONG_DEPTH ? FIRST_OF(SIDE, n) / TILE_DEPTH : FIRST_OF(SIDE, n) % SIDE##_TILE)
#define DEPTH_OF(SIDE, n) \
    (SIDE##_ALONG_DEPTH ? FIRST_OF(SIDE, n) % TILE_DEPTH : FIRST_OF(SIDE, n) / SIDE##_TILE)
#define START_OF(SIDE, n, first, count)                                \
    (SIDE##_START + SIDE##_ACROSS(min((first) + (INDEX)ACROSS_OF(SIDE, n), \
                                      (count) - (SIDE##_ALONG_DEPTH ? 1 : SIDE##_RUN))))

// A run of one element is the first of its four.
#define FETCH(SIDE, n, k0, starts, fetched)                        \
    {                                                              \
        const INDEX k = (k0) + (INDEX)DEPTH_OF(SIDE, n);           \
        fetched[n] = (FOUR)0;                                      \
        if (k < end) fetched[n] = (FOUR)(READ(SIDE, starts[n] + SIDE##_DEPTH(k))); \
    }

#define PLACE(SIDE, n, stage, fetched)                                                       \
    {                                                                                        \
        local ELEMENT *const to = (stage) + LOCAL_AT(SIDE, ACROSS_OF(SIDE, n), DEPTH_OF(SIDE, n)); \
        const int apart = SIDE##_ALONG_DEPTH ? LOCAL_AT(SIDE, 0, 1) : LOCAL_AT(SIDE, 1, 0);  \
        if (SIDE##_RUN == 1) {                                                               \
            to[0] = fetched[n].s0;                                                           \
        } else if (apart == 1) {                                                             \
            *(local FOUR *)to = fetched[n];                                                  \
        } else {                                                                             \
            to[0] = fetched[n].s0, to[apart] = fetched[n].s1;                                \
            to[2 * apart] = fetched[n].s2, to[3 * apart] = fetched[n].s3;                    \
        }                                                                                    \
    }

