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
