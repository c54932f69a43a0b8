// A CSR matrix times a dense one of `width` columns. One work-item sums each result. So that a long
// row does not hold up a GPU, the entries are also cut into blocks of BLOCK, and those into large
// blocks of BLOCK blocks. Earlier launches sum each block that lies within one row.

#define MATRIX \
    global const T *values, global const int *columns, global const int *starts, long rows, long count
#define DENSE global const T *dense, long height, long width

#if BATCH == 1
#define SUM_IN_BATCHES(term) for (int at = first; at < end; ++at) total += term;
#else
// No load of a batch waits for another's. Past the end, it repeats the last one.
#define SUM_IN_BATCHES(term)                                                            \
    for (uint start = first; start < max(first, end); start += BATCH) {                 \
        T terms[BATCH];                                                                 \
        UNROLLED for (uint k = 0; k < BATCH; ++k) {                                     \
            const uint at = min(start + k, (uint)end - 1);                              \
            terms[k] = term;                                                            \
        }                                                                               \
        UNROLLED for (uint k = 0; k < BATCH; ++k) if (start + k < end) total += terms[k]; \
    }
#endif

// The indices are the user's, who may have overwritten them.
#define TERM_AT(at, width) (values[at] * dense[min((uint)columns[at], (uint)(height - 1)) * width])

T sum_of_entries(global const T *values, global const int *columns, DENSE, int first, int end) {
    T total = 0;
    SUM_IN_BATCHES(TERM_AT(at, width))
    return total;
}

// Without blocks, a long row is still summed in parts, so that float32 keeps its precision.
T sum_in_parts(global const T *values, global const int *columns, DENSE, int first, int end) {
    T total = 0;
    for (; end - first > 1024; first += 1024)
        total += sum_of_entries(values, columns, dense, height, width, first, first + 1024);
    return total + sum_of_entries(values, columns, dense, height, width, first, end);
}

T sum_of_blocks(global const T *sums, long width, int first, int end) {
    T total = 0;
    SUM_IN_BATCHES(sums[at * width])
    return total;
}

bool lies_in_one_row(global const int *starts, long rows, long first, long end) {
    long row = 0;
    for (long left = rows; left > 1; left -= left / 2)
        row += starts[row + left / 2] <= first ? left / 2 : 0;
    return starts[row + 1] >= end;
}

kernel void sum_blocks(UNITS, MATRIX, DENSE, global T *sums) {
    FOR_EACH_UNIT {
        const int first = unit / width * BLOCK;
        sums[unit] = lies_in_one_row(starts, rows, first, first + BLOCK)
                         ? sum_of_entries(values, columns, dense + unit % width, height,
                                          width, first, first + BLOCK)
                         : 0;
    }
}

// With one column, the loads coalesce only if several work-items share a block.
#define SHARERS 8
kernel void sum_blocks_together(MATRIX, DENSE, global T *sums) {
    local T parts[GROUP * SHARERS];
    local bool is_wanted[GROUP];
    const int me = get_local_id(0);
    const long block = get_global_id(0);
    is_wanted[me] = block < count / BLOCK && lies_in_one_row(starts, rows, block * BLOCK, (block + 1) * BLOCK);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int part = me; part < GROUP * SHARERS; part += GROUP) {
        const long first = (block - me + part / SHARERS) * BLOCK + part % SHARERS;
        T total = 0;
        if (is_wanted[part / SHARERS]) {
            UNROLLED for (int k = 0; k < BLOCK; k += SHARERS) total += TERM_AT(first + k, 1);
        }
        parts[part] = total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    T total = 0;
    UNROLLED for (int k = 0; k < SHARERS; ++k) total += parts[me * SHARERS + (me / 2 + k) % SHARERS];
    if (block < count / BLOCK) sums[block] = total;
}

kernel void sum_large_blocks(UNITS, global const T *sums, long width, global T *large_sums) {
    FOR_EACH_UNIT {
        const int first = unit / width * BLOCK;
        large_sums[unit] = sum_of_blocks(sums + unit % width, width, first, first + BLOCK);
    }
}

// Where the whole blocks between `first` and `end` start and end. They may be none.
int2 whole_blocks(int first, int end) {
    const int low = first / BLOCK + (first % BLOCK != 0), high = end / BLOCK;
    return (int2)(low, high);
}

kernel void row_products(UNITS, MATRIX, DENSE, global const T *sums, global const T *large_sums,
                         global T *out) {
    FOR_EACH_UNIT {
        const long row = WIDE ? unit / width : unit, column = WIDE ? unit - row * width : 0;
        const long stride = WIDE ? width : 1;
        const int first = max(starts[row], 0), end = clamp(starts[row + 1], 0, (int)count);
        const int2 blocks = whole_blocks(first, end);
        if (!HAS_BLOCKS || blocks.x >= blocks.y) {
            out[unit] = sum_in_parts(values, columns, dense + column, height, stride, first, end);
            continue;
        }
        const int2 large = whole_blocks(blocks.x, blocks.y);
        T total =
            sum_of_entries(values, columns, dense + column, height, stride, first, blocks.x * BLOCK);
        if (large.x >= large.y) {
            total += sum_of_blocks(sums + column, stride, blocks.x, blocks.y);
        } else {
            total += sum_of_blocks(sums + column, stride, blocks.x, large.x * BLOCK);
            total += sum_of_blocks(large_sums + column, stride, large.x, large.y);
            total += sum_of_blocks(sums + column, stride, large.y * BLOCK, blocks.y);
        }
        out[unit] = total + sum_of_entries(values, columns, dense + column, height, stride,
                                           blocks.y * BLOCK, end);
    }
}
