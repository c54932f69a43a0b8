// Small whole numbers, whose products are exact in any order.
WORD word_for(uint seed) {
    const uint mixed = seed * 2654435761u;
    const float2 numbers = (float2)((mixed >> 28) - 8.0f, (mixed >> 24 & 15) - 8.0f);
#if IS_BFLOAT
    return as_uint(numbers.x) >> 16 | as_uint(numbers.y);
#elif FACTOR_BITS == 16
    uint word;
    vstore_half2(numbers, 0, (half *)&word);
    return word;
#elif FACTOR_BITS == 32
    return as_uint(numbers.x);
#else
    return numbers.x;
#endif
}

// This runs on one warp. Hopper's tiles of doubles take more local memory than the driver reports, so the
// probe takes that much too.
kernel void probe_tensor_cores(global uchar *agrees) {
    local WORD exchange[FACTOR_BITS == 64 && !BEFORE_HOPPER ? 10240 : 24 * 8];
    const uint lane = get_local_id(0);
    WORD a[4], b[2];
    for (int n = 0; n < 4; ++n) a[n] = word_for(lane * 6 + n);
    for (int n = 0; n < 2; ++n) b[n] = word_for(lane * 6 + 4 + n);
    T got[4] = {1, 2, 3, 4}, expected[4] = {1, 2, 3, 4};
    MULTIPLY_ON_CORES(got, a, b);
    MULTIPLY_PLAINLY(expected, a, b)
    agrees[lane] = all(convert_int4(vload4(0, got) == vload4(0, expected)));
}
