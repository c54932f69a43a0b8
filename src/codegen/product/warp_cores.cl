// NVIDIA's tensor cores: the 32 work-items of a warp add a product of 16 by 8 words and 8 by 8
// words to 16 by 8 sums. A word is a double, a TF32, or two halves that are neighbours in the depth;
// FACTOR_BITS says which. These macros give the places of a lane's part.
#define A_ROW(lane, n) ((lane) / 4 + (n) % 2 * 8)
#define A_WORD(lane, n) ((lane) % 4 + (n) / 2 * 4)
#define B_COLUMN(lane) ((lane) / 4)
#define B_WORD(lane, n) ((lane) % 4 + (n) * 4)
#define SUM_ROW(lane, n) ((lane) / 4 + (n) / 2 * 8)
#define SUM_COLUMN(lane, n) ((lane) % 4 * 2 + (n) % 2)

#if FACTOR_BITS == 64
#define WORD double
#define WORDS_DOT(a, b) ((a) * (b))
#define INSTRUCTION "m16n8k8.row.col.f64.f64.f64.f64"
#define WORD_REGISTER "d"
#define SUM_REGISTER "+d"
#elif FACTOR_BITS == 32
#define WORD uint
#define WORDS_DOT(a, b) (as_float((a) & 0xffffe000u) * as_float((b) & 0xffffe000u))
#define INSTRUCTION "m16n8k8.row.col.f32.tf32.tf32.f32"
#define WORD_REGISTER "r"
#define SUM_REGISTER "+f"
#else
#define WORD uint
#define WORD_REGISTER "r"
#define SUM_REGISTER "+f"
#define WORDS_DOT(a, b) (HALF_OF(a, 0) * HALF_OF(b, 0) + HALF_OF(a, 1) * HALF_OF(b, 1))
#if IS_BFLOAT
#define HALF_OF(word, n) as_float((word) >> 16 * (n) << 16)
#define INSTRUCTION "m16n8k16.row.col.f32.bf16.bf16.f32"
#else
#define HALF_OF(word, n) vload_half(n, (const half *)&(word))
#define INSTRUCTION "m16n8k16.row.col.f32.f16.f16.f32"
#endif
#endif

#if BEFORE_HOPPER
// Four products of 8 by 4 words and 4 by 8 have the same places.
#define MULTIPLY_ON_CORES(sums, a, b)                                                           \
    _Pragma("unroll") for (int quarter = 0; quarter < 4; ++quarter)                             \
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};" \
                 : "+d"(sums[quarter % 2 * 2]), "+d"(sums[quarter % 2 * 2 + 1])                 \
                 : "d"(a[quarter]), "d"(b[quarter / 2]))
#else
#define MULTIPLY_ON_CORES(sums, a, b)                                                           \
    asm volatile("mma.sync.aligned." INSTRUCTION                                                \
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"             \
                 : SUM_REGISTER(sums[0]), SUM_REGISTER(sums[1]), SUM_REGISTER(sums[2]),         \
                   SUM_REGISTER(sums[3])                                                        \
                 : WORD_REGISTER(a[0]), WORD_REGISTER(a[1]), WORD_REGISTER(a[2]),               \
                   WORD_REGISTER(a[3]), WORD_REGISTER(b[0]), WORD_REGISTER(b[1]))
#endif

// The same product in OpenCL C, through `exchange`, which has 24 by 8 local words for each warp.
// The probe checks the tensor cores against this, and the tests use it to run the kernel on any
// device.
#define MULTIPLY_PLAINLY(sums, a, b)                                                            \
    {                                                                                           \
        const uint own = get_local_id(0) % 32;                                                  \
        local WORD *const words = exchange + get_local_id(0) / 32 * 24 * 8;                     \
        barrier(CLK_LOCAL_MEM_FENCE);                                                           \
        for (int n = 0; n < 4; ++n) words[A_ROW(own, n) * 8 + A_WORD(own, n)] = a[n];           \
        for (int n = 0; n < 2; ++n) words[(16 + B_COLUMN(own)) * 8 + B_WORD(own, n)] = b[n];    \
        barrier(CLK_LOCAL_MEM_FENCE);                                                           \
        for (int n = 0; n < 4 * 8; ++n) {                                                       \
            const WORD x = words[SUM_ROW(own, n / 8) * 8 + n % 8];                              \
            const WORD y = words[(16 + SUM_COLUMN(own, n / 8)) * 8 + n % 8];                    \
            sums[n / 8] += WORDS_DOT(x, y);                                                     \
        }                                                                                       \
    }

