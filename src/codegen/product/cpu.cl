// A work-item computes tiles of the result, one after another. For each block of the depth it packs
// the right factor, which then stays in the L2 cache, and multiplies it by strips of the left one.
// Rows and columns past the edge repeat the last, and their sums are never used.

#define VECTORS (ITEM_COLUMNS / LANES)
#define PANELS (TILE_COLUMNS / ITEM_COLUMNS)
// Rows of the left factor that are packed at a time: whole strips, and whole vectors.
#define BLOCK (ITEM_ROWS * LANES / (LEFT_ALONG_DEPTH ? 2 : 1))
#if LEFT_ALONG_DEPTH
#define PACKED_LEFT(i, k) (((T *)left)[(i) * TILE_DEPTH + (k)])
#else
#define PACKED_LEFT(i, k) (((T *)left)[(k) * BLOCK + (i)])
#endif

// Unrolling the loops around the innermost gains nothing, and doubles the time of a build.
#define AS_WRITTEN _Pragma("clang loop unroll(disable) vectorize(disable)")

// Lists the places of `count` positions from `first` on, and notes for each vector of them whether
// they are adjacent.
#define LIST_PLACES(name, PLACE, first, count, room)                              \
    AS_WRITTEN for (int i = 0; i < (room); i += LANES) {                          \
        bool adjacent = true;                                                     \
        AS_WRITTEN for (int lane = 0; lane < LANES; ++lane) {                     \
            name[i + lane] = PLACE((first) + min(i + lane, (count) - 1));         \
            adjacent = adjacent && name[i + lane] == name[i] + lane;              \
        }                                                                         \
        name##_adjacent[i / LANES] = adjacent;                                    \
    }

// Packing reads short pieces of many lines, too short for the hardware to see what comes next.
// See `Quirk::ignores_prefetch` and `Quirk::lacks_prefetch_of_halves`.
#define AHEAD 4
#if defined(__x86_64__) || defined(__aarch64__)
#define PREFETCH(at) __builtin_prefetch((const void *)(ulong)(at), 0, 2)
#else
#define PREFETCH(at) prefetch((global const uchar *)(at), 1)
#endif

// `later` is a start that will be packed soon.
#define PACK_VECTOR(to, SIDE, start, later, places, i)                            \
    PREFETCH(SIDE##_BUFFER + ((later) + places[i]));                              \
    if (places##_adjacent[(i) / LANES]) {                                         \
        *(VECTOR *)(to) = SIDE##_LOAD((start) + places[i]);                       \
    } else {                                                                      \
        for (int lane = 0; lane < LANES; ++lane) {                                \
            ((T *)(to))[lane] = SIDE##_ONE((start) + places[(i) + lane]);         \
        }                                                                         \
    }

kernel void NAME(PARAMETERS) {
    // The spare vectors keep neighbouring lines out of the same cache set, and the epilogue in
    // bounds.
    VECTOR totals[TILE_ROWS][TILE_COLUMNS / LANES + 4];
    VECTOR right[PANELS][TILE_DEPTH + 1][VECTORS];
    VECTOR left[BLOCK * TILE_DEPTH / LANES];
    long rows_at[TILE_ROWS + BLOCK], columns_at[TILE_COLUMNS];
    long left_at[TILE_DEPTH], right_at[TILE_DEPTH];
    bool rows_at_adjacent[(TILE_ROWS + BLOCK) / LANES + 1], columns_at_adjacent[TILE_COLUMNS / LANES];
    bool left_at_adjacent[TILE_DEPTH / LANES], right_at_adjacent[TILE_DEPTH / LANES];

    const long down = (ROWS + tile_rows - 1) / tile_rows;
    const long across = (COLUMNS + tile_columns - 1) / tile_columns;
    const long first = item * share;
    AS_WRITTEN for (long unit = first; unit < min(first + share, rows * parts); ++unit) {
        const long part = unit / rows, batch = unit % rows / (down * across);
        const long first_row = unit % down * tile_rows;
        const long column = unit / down % across * tile_columns;
        const int height = min(tile_rows, ROWS - first_row);
        const int width = min(tile_columns, COLUMNS - column);
        const int panels = (width + ITEM_COLUMNS - 1) / ITEM_COLUMNS;
        const long left_start = LEFT_START, right_start = RIGHT_START;
        LIST_PLACES(rows_at, LEFT_ACROSS, first_row, height, (height + BLOCK - 1) / BLOCK * BLOCK)
        LIST_PLACES(columns_at, RIGHT_ACROSS, column, width, panels * ITEM_COLUMNS)

        const long begin = part * span, end = min(begin + span, DEPTH);
        AS_WRITTEN for (long k0 = begin; k0 < end; k0 += TILE_DEPTH) {
            const int depth = min((long)TILE_DEPTH, end - k0);
            LIST_PLACES(left_at, LEFT_DEPTH, k0, depth, depth)
            LIST_PLACES(right_at, RIGHT_DEPTH, k0, depth, depth)
#if RIGHT_ALONG_DEPTH
            AS_WRITTEN for (int j = 0; j < panels * ITEM_COLUMNS; j += LANES) {
                AS_WRITTEN for (int k = 0; k < depth; ++k) {
#else
            AS_WRITTEN for (int k = 0; k < depth; ++k) {
                AS_WRITTEN for (int j = 0; j < panels * ITEM_COLUMNS; j += LANES) {
#endif
                    PACK_VECTOR(&right[j / ITEM_COLUMNS][k][j / LANES % VECTORS], RIGHT,
                                right_start + right_at[k], right_start + right_at[min(k + AHEAD, depth - 1)],
                                columns_at, j)
                }
            }

            AS_WRITTEN for (int i0 = 0; i0 < height; i0 += BLOCK) {
                const int block = min(BLOCK, (height - i0 + ITEM_ROWS - 1) / ITEM_ROWS * ITEM_ROWS);
#if LEFT_ALONG_DEPTH
                AS_WRITTEN for (int i = 0; i < block; ++i) {
                    AS_WRITTEN for (int k = 0; k < depth; k += LANES) {
                        PACK_VECTOR(&PACKED_LEFT(i, k), LEFT, left_start + rows_at[i0 + i],
                                    left_start + rows_at[min(i0 + i + BLOCK, height - 1)], left_at, k)
                    }
                }
#else
                AS_WRITTEN for (int k = 0; k < depth; ++k) {
                    AS_WRITTEN for (int i = 0; i < block; i += LANES) {
                        PACK_VECTOR(&PACKED_LEFT(i, k), LEFT, left_start + left_at[k],
                                    left_start + left_at[min(k + 4 * AHEAD, depth - 1)], rows_at, i0 + i)
                    }
                }
#endif
                AS_WRITTEN for (int strip = 0; strip < block; strip += ITEM_ROWS) {
                    AS_WRITTEN for (int panel = 0; panel < panels; ++panel) {
#pragma OPENCL FP_CONTRACT ON
                        // Each block starts from zero, which also makes a long sum more accurate.
                        VECTOR own[ITEM_ROWS][VECTORS];
#pragma unroll
                        for (int i = 0; i < ITEM_ROWS * VECTORS; ++i) own[i / VECTORS][i % VECTORS] = 0;
#pragma unroll 4
                        for (long k = 0; k < depth; ++k) {
#pragma unroll
                            for (int i = 0; i < ITEM_ROWS; ++i) {
                                const VECTOR factor = (VECTOR)PACKED_LEFT(strip + i, k);
#pragma unroll
                                for (int j = 0; j < VECTORS; ++j) own[i][j] += factor * right[panel][k][j];
                            }
                        }
#pragma unroll
                        for (int i = 0; i < ITEM_ROWS * VECTORS; ++i) {
                            VECTOR *total = &totals[i0 + strip + i / VECTORS][panel * VECTORS + i % VECTORS];
                            *total = k0 == begin ? own[i / VECTORS][i % VECTORS] : *total + own[i / VECTORS][i % VECTORS];
                        }
                    }
                }
            }
        }

        AS_WRITTEN for (long row = first_row; row < first_row + height; ++row) {
            T *const sums = (T *)totals[row - first_row];
#if PADDED
            VECTOR probe = 0;
            AS_WRITTEN for (int j = 0; j < panels * VECTORS; ++j) probe += totals[row - first_row][j];
            AS_WRITTEN for (int j = any(isnan(probe)) ? 0 : width; j < width; ++j) {
                if (isnan(sums[j])) SUM_WITHOUT_PADDING(sums[j], row, column + j)
            }
#endif
            EPILOGUE;
        }
    }
}
