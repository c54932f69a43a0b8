// Hopper's tensor cores: a warpgroup of 128 work-items starts a product of 64 by SLICE elements and
// SLICE by 128, which the cores read from local memory while the warpgroup goes on. An element is a
// half, or a float of which 10 bits of fraction count (TF32). Each work-item holds 64 of the sums.
#define SUM_ROW(member, n) ((member) / 32 * 16 + (member) % 32 / 4 + (n) % 4 / 2 * 8)
#define SUM_COLUMN(member, n) ((n) / 4 * 8 + (member) % 4 * 2 + (n) % 2)

#if FACTOR_BITS == 16
#define ELEMENT ushort
#if IS_BFLOAT
#define VALUE_OF(at) as_float((uint)*(at) << 16)
#define INSTRUCTION "m64n128k16.f32.bf16.bf16"
#else
#define VALUE_OF(at) vload_half(0, (local const half *)(at))
#define INSTRUCTION "m64n128k16.f32.f16.f16"
#endif
#define TRANSPOSES ", %67, %68"
#else
#define ELEMENT float
#define VALUE_OF(at) as_float(as_uint(*(at)) & 0xffffe000u)
#define INSTRUCTION "m64n128k8.f32.tf32.tf32"
#define TRANSPOSES ""
#endif

// A factor is stored in lines of 128 bytes, whose eight pieces are swizzled by the line's number.
// The lines run along the depth, and a tile's depth is one line. For halves they may instead run
// across, 64 elements at a time.
#define LINE (1024 / FACTOR_BITS)
#define SLICE (LINE / 4)
#define IN_LINES(line, at) ((line) * LINE + ((at) ^ (line) % 8 * (LINE / 8)))
#define ELEMENT_AT(transposed, across, k) \
    ((transposed) ? (across) / LINE * LINE * LINE + IN_LINES(k, (across) % LINE) : IN_LINES(across, k))

// A descriptor has the factor's address, the distances to its next 64 lines and to its next 8, and
// the swizzle mode.
#define DESCRIPTOR(factor, transposed, slice)                                                \
    upsample(0x40000040u, ((uint)(size_t)(factor) % 0x40000 + (slice) * ((transposed) ? 2048 : 32)) / 16 + \
                              0x2000000)

// These instructions exist only for `sm_90a`, so they are first compiled as PTX comments. See
// `src/cl/building/hopper.hpp`.
#define HOPPER(instruction) asm volatile("//sm_90a " instruction ::: "memory")
#define EIGHT(s, n) \
    "+f"(s[n]), "+f"(s[n + 1]), "+f"(s[n + 2]), "+f"(s[n + 3]), "+f"(s[n + 4]), "+f"(s[n + 5]), "+f"(s[n + 6]), "+f"(s[n + 7])
#define ALL(s) \
    EIGHT(s, 0), EIGHT(s, 8), EIGHT(s, 16), EIGHT(s, 24), EIGHT(s, 32), EIGHT(s, 40), EIGHT(s, 48), EIGHT(s, 56)

// This goes between a work-item's stores to a factor and the barrier after which the cores read it.
#define PUBLISH_ON_CORES HOPPER("fence.proxy.async.shared::cta;")
#define START_ON_CORES(sums) asm volatile("//sm_90a wgmma.fence.sync.aligned;" : ALL(sums) : : "memory")
#define MULTIPLY_ON_CORES(sums, adds, a, a_transposed, b, b_transposed, slice)                   \
    asm volatile("//sm_90a { .reg .pred adds; setp.ne.b32 adds, %66, 0; "                        \
                 "wgmma.mma_async.sync.aligned." INSTRUCTION " {"                                \
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, "   \
                 "%17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "   \
                 "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, "   \
                 "%47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, "   \
                 "%62, %63}, %64, %65, adds, 1, 1" TRANSPOSES "; }"                              \
                 : ALL(sums)                                                                     \
                 : "l"(DESCRIPTOR(a, a_transposed, slice)), "l"(DESCRIPTOR(b, b_transposed, slice)), \
                   "r"((int)(adds)), "n"(a_transposed), "n"(b_transposed))
#define COMMIT_ON_CORES HOPPER("wgmma.commit_group.sync.aligned;")
#define AWAIT_ON_CORES(sums) \
    asm volatile("//sm_90a wgmma.wait_group.sync.aligned 0;" : ALL(sums) : : "memory")
#define AWAIT_EARLIER_ON_CORES(sums) \
    asm volatile("//sm_90a wgmma.wait_group.sync.aligned 1;" : ALL(sums) : : "memory")

// Starts a copy of eight halves into local memory, or fills them with zeros. They start at a
// multiple of 16 bytes if `is_aligned`, and otherwise of 8.
#define COPY_BYTES(how, size, to, from, is_wanted)                               \
    asm volatile("cp.async." how ".shared.global [%0], [%1], " #size ", %2;" : : \
                 "r"((uint)(size_t)(to)), "l"(from), "r"((is_wanted) ? size : 0) : "memory")
#define COPY_ON_CORES(to, from, is_wanted, is_aligned)       \
    if (is_aligned) {                                        \
        COPY_BYTES("cg", 16, to, from, is_wanted);           \
    } else {                                                 \
        COPY_BYTES("ca", 8, to, from, is_wanted);            \
        COPY_BYTES("ca", 8, (to) + 4, (from) + 4, is_wanted); \
    }
#define COMMIT_COPIES asm volatile("cp.async.commit_group;" ::: "memory")
#define AWAIT_EARLIER_COPIES asm volatile("cp.async.wait_group 1;" ::: "memory")

// The same product in OpenCL C. The probe checks the tensor cores against this, and the tests use
// it to run the kernel on any device.
#define ADD_PRODUCTS(sums, value_of, a, a_transposed, b, b_transposed, first, count)          \
    _Pragma("unroll 1") for (uint k = (first); k < (first) + (count); ++k) {                  \
        const uint member = get_local_id(0) % 128;                                            \
        UNROLLED for (uint n = 0; n < 64; ++n) {                                              \
            sums[n] = fma(value_of((a) + ELEMENT_AT(a_transposed, SUM_ROW(member, n), k)),    \
                          value_of((b) + ELEMENT_AT(b_transposed, SUM_COLUMN(member, n), k)), sums[n]); \
        }                                                                                     \
    }
#define MULTIPLY_PLAINLY(sums, adds, a, a_transposed, b, b_transposed, slice)                 \
    {                                                                                         \
        UNROLLED for (int n = 0; n < 64; ++n) sums[n] = (adds) ? sums[n] : 0;                 \
        ADD_PRODUCTS(sums, VALUE_OF, a, a_transposed, b, b_transposed, (slice) * SLICE, SLICE) \
    }

