// This runs on one warpgroup, with as much local memory as any tile takes. The factors are small
// whole numbers, whose products are exact in any order.
kernel void probe_tensor_cores(global uchar *agrees) {
    local ELEMENT space[1536 * LINE] __attribute__((aligned(1024)));
    local ELEMENT *const a = space + (1536 - 64 - 128) * LINE, *const b = a + 64 * LINE;
    for (uint i = get_local_id(0); i < (64 + 128) * LINE; i += 128) {
        const float number = (i * 2654435761u >> 28) - 8.0f;
#if IS_BFLOAT
        a[i] = as_uint(number) >> 16;
#elif FACTOR_BITS == 16
        vstore_half(number, i, (local half *)a);
#else
        a[i] = number;
#endif
    }
    PUBLISH_ON_CORES;
    barrier(CLK_LOCAL_MEM_FENCE);
    float got[64] = {1}, expected[64] = {1};
    START_ON_CORES(got);
    MULTIPLY_ON_CORES(got, false, a, 0, b, 0, 1);
    MULTIPLY_ON_CORES(got, true, a, FACTOR_BITS == 16, b, FACTOR_BITS == 16, 3);
    COMMIT_ON_CORES;
    AWAIT_ON_CORES(got);
    MULTIPLY_PLAINLY(expected, false, a, 0, b, 0, 1)
    MULTIPLY_PLAINLY(expected, true, a, FACTOR_BITS == 16, b, FACTOR_BITS == 16, 3)
    bool same = true;
    UNROLLED for (int n = 0; n < 64; ++n) same &= got[n] == expected[n];
    agrees[get_local_id(0)] = same;
}
