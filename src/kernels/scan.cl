// Running folds along the middle axis of [outer, n, inner].

// In NumPy's order. A unit takes `width` neighbouring lines together.
kernel void scan_lines(UNITS, global const M *in, global M *out, long n, long inner, long width) {
    const long bands = (inner + width - 1) / width;
    FOR_EACH_UNIT {
        const long column = unit % bands * width, columns = min(width, inner - column);
        long at = unit / bands * n * inner + column;
        if (columns == 1) {
            T so_far = LOAD(in, at);
            STORE(out, at, so_far);
            for (long i = 1; i < n; ++i) {
                at += inner;
                so_far = combine(so_far, LOAD(in, at));
                STORE(out, at, so_far);
            }
            continue;
        }
        for (long j = 0; j < columns; ++j) STORE(out, at + j, LOAD(in, at + j));
        for (long i = 1; i < n; ++i) {
            at += inner;
            for (long j = at; j < at + columns; ++j) {
                STORE(out, j, combine(LOAD(out, j - inner), LOAD(in, j)));
            }
        }
    }
}

#ifdef ITEMS
// A work-group takes one tile of a line. ITEMS is odd, so that runs of it meet in no bank.
#define TILE (GROUP * ITEMS)

kernel void fold_tiles(global const M *in, global M *totals, long n, long inner, long tiles) {
    local T all[GROUP];
    const long line = get_group_id(0) / tiles, first = get_group_id(0) % tiles * TILE;
    in += line / inner * n * inner + line % inner;
    T mine = IDENTITY;
    for (int k = 0; k < ITEMS; ++k) {
        const long i = first + k * GROUP + get_local_id(0);
        mine = combine(mine, i < n ? in[i * inner] : IDENTITY);
    }
    SCAN_GROUP(T, all, mine, combine, IDENTITY)
    if (get_local_id(0) == 0) totals[get_group_id(0)] = all[GROUP - 1];
}

// `totals` are the running folds of each line's tiles.
kernel void scan_tiles(global const M *in, global M *out, global const M *totals, long n,
                       long inner, long tiles) {
    local T tile[TILE], all[GROUP];
    const int me = get_local_id(0);
    const long line = get_group_id(0) / tiles, first = get_group_id(0) % tiles * TILE;
    const long start = line / inner * n * inner + line % inner;
    for (int k = 0; k < ITEMS; ++k) {
        const long i = first + k * GROUP + me;
        tile[k * GROUP + me] = i < n ? in[start + i * inner] : IDENTITY;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    T mine = IDENTITY;
    for (int k = 0; k < ITEMS; ++k) {
        mine = combine(mine, tile[me * ITEMS + k]);
        tile[me * ITEMS + k] = mine;
    }
    SCAN_GROUP(T, all, mine, combine, IDENTITY)
    const T carried = first > 0 ? totals[get_group_id(0) - 1] : IDENTITY;
    for (int k = 0; k < ITEMS; ++k) {
        const int at = k * GROUP + me, owner = at / ITEMS;
        const T within = combine(owner > 0 ? all[max(owner - 1, 0)] : IDENTITY, tile[at]);
        if (first + at < n) out[start + (first + at) * inner] = combine(carried, within);
    }
}
#endif
