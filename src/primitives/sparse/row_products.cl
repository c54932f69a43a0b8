// A CSR matrix times a dense one of `width` columns. One work-item sums each result. So that a long
// row does not hold up a GPU, the entries are also cut into blocks of BLOCK, and those into large
// blocks of BLOCK blocks. Earlier launches sum each block that lies within one row.

#define MATRIX \
    global const T *values, global const int *columns, global const int *starts, long rows, long count
#define DENSE global const T *dense, long height, long width

// The indices are the user's, who may have overwritten them.
T sum_of_entries(global const T *values, global const int *columns, DENSE, int first, int end) {
    T total = 0;
    for (int at = first; at < end; ++at)
        total += values[at] * dense[min((uint)columns[at], (uint)(height - 1)) * width];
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
    for (int at = first; at < end; ++at) total += sums[at * width];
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
        const int first = (WIDE ? unit / width : unit) * BLOCK;
        sums[unit] = lies_in_one_row(starts, rows, first, first + BLOCK)
                         ? sum_of_entries(values, columns, dense + (WIDE ? unit % width : 0), height,
                                          width, first, first + BLOCK)
                         : 0;
    }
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
