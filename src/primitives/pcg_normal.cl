// Marsaglia and Tsang's ziggurat; `ziggurat.hpp` says how it reads an output. A unit is a chunk of
// `span` outputs, and has the attempts that start in it.

#define BLOCK 64

typedef struct {
    Cursor cursor;
    int place;  // of the next output, from the start of the chunk
#if LANES > 1
    int used;
#endif
} Reader;

#if LANES > 1
typedef union { V vectors[BLOCK / LANES]; ulong outputs[BLOCK]; } Block;
#else
typedef int Block;
#endif

INLINE Reader reader_at(STREAM, long chunk_start, int place) {
    Reader reader;
    reader.cursor = cursor_at(THE_STREAM, chunk_start + place, LANES);
    reader.place = place;
#if LANES > 1
    reader.used = BLOCK;
#endif
    return reader;
}

INLINE ulong next_bits(Reader *reader, Block *block) {
    ++reader->place;
#if LANES > 1
    if (reader->used == BLOCK) {
        for (int k = 0; k < BLOCK / LANES; ++k) block->vectors[k] = next_output(&reader->cursor);
        reader->used = 0;
    }
    return block->outputs[reader->used++];
#else
    return next_output(&reader->cursor);
#endif
}

INLINE double next_share(Reader *reader, Block *block) {
    return (double)(long)(next_bits(reader, block) >> 11) * 0x1p-53;
}

// An attempt is DOUBTFUL if the host's `exp` or `log1p` might decide it otherwise.
enum { KEPT, REJECTED, IN_TAIL, DOUBTFUL };

INLINE int attempt(Reader *reader, Block *block, global const double *tables, double *number) {
    global const double *widths = tables, *limits = tables + 256, *heights = tables + 512;
    const ulong bits = next_bits(reader, block);
    const int layer = bits & 255;
    const double magnitude = (double)(long)((bits >> 9) & 0xfffffffffffffUL);
    const double x = magnitude * widths[layer];
    *number = as_double(as_ulong(x) | (bits >> 8 << 63));
    if (magnitude < limits[layer]) return KEPT;
    if (layer > 0) {
        const double rise = (heights[layer - 1] - heights[layer]) * next_share(reader, block);
        const double above = rise + heights[layer] - exp(-0.5 * x * x);
        return fabs(above) < MARGIN ? DOUBTFUL : above < 0 ? KEPT : REJECTED;
    }
    for (int tries = 0; tries < MOST_TAIL_TRIES; ++tries) {
        const double beyond = log1p(-next_share(reader, block)) / (widths[255] * 0x1p52);
        const double above = beyond * beyond + 2 * log1p(-next_share(reader, block));
        if (fabs(above) < MARGIN * (1 + beyond * beyond)) break;
        if (above < 0) return IN_TAIL;
    }
    return DOUBTFUL;
}

#ifdef COUNTS

// A chunk's first outputs may belong to an earlier attempt. Attempts that start a little earlier
// almost surely fall into step with the true ones, and the host checks that they did.
#define RUN_UP 16

// A report has the fields of the host's `Report`.
kernel void pcg_count_normal(UNITS, global ushort *reports, long span, global const double *tables,
                             STREAM) {
    FOR_EACH_UNIT {
        global ushort *report = reports + unit * (4 + MOST_TAILS);
        Reader reader = reader_at(THE_STREAM, unit * span, unit > 0 ? -RUN_UP : 0);
        Block block;
        double number;
        while (reader.place < 0) attempt(&reader, &block, tables, &number);
        report[0] = reader.place;
        int count = 0, tails = 0;
        while (reader.place < (int)span) {
            const int place = reader.place;
            const int outcome = attempt(&reader, &block, tables, &number);
            count += outcome != REJECTED;
            if (outcome < IN_TAIL) continue;
            if (tails < MOST_TAILS) report[4 + tails] = place;
            tails = outcome == DOUBTFUL ? MOST_TAILS + 1 : tails + 1;
        }
        report[1] = reader.place - span;
        report[2] = count;
        report[3] = tails;
    }
}

#else

// `starts` has the fields of the host's `Start` for each chunk, and `tails` the host's numbers.
kernel void pcg_fill_normal(UNITS, global double *out, long n, long span, global const long *starts,
                            global const double *tails, global const double *tables, STREAM,
                            double centre, double scale) {
    FOR_EACH_UNIT {
        Reader reader = reader_at(THE_STREAM, unit * span, starts[3 * unit]);
        Block block;
        long to = starts[3 * unit + 1], tail = starts[3 * unit + 2];
        while (reader.place < (int)span && to < n) {
            double number;
            const int outcome = attempt(&reader, &block, tables, &number);
            if (outcome == IN_TAIL) number = tails[tail++];
            if (outcome != REJECTED) out[to++] = centre + scale * number;
        }
    }
}

#endif
