"""The CUDA C that kernels may be written in. Many cases share one build."""

import re

import numpy
import pytest

import frit.cupy as cp
from support import output_of

CompileException = cp.cuda.compiler.CompileException

THREADS = 64
T = numpy.arange(THREADS)
X = T + 1.0

PREAMBLE = """
#ifndef maximum
#define maximum(a, b) ((a) > (b) ? (a) : (b))
#endif
#if __CUDA_ARCH__ >= 800 || !defined(__CUDACC__)
template <class T> T dead(T a) { return __shfl_sync(~0u, a, 0); }
#elif (1 << 3) % 5 == 3 && -1 < 0 && !(-1 < 0u) && (0 && 1 / 0 || defined maximum)
#define LIVE 1
#endif
#define JOIN(a, b) a##b
#define FIRST(a, ...) a
#define AGAIN(...) FIRST(__VA_ARGS__)
#define QUAD(p) (reinterpret_cast<float4 *>(&(p))[0])
#define SET(v) set(&v)
#define TILE(name) __shared__ float name[64]
typedef float *floats;
typedef unsigned int ulong;
extern __shared__ float dynamic[];
__shared__ float fixed[64];
const float step = 2, length = 3, M_PI = 4;
__constant__ float outer = 2;
__device__ void set(float *p) { *p = 1; }
__device__ int min(int a, int b) { return a < b ? a - 100 : b; }
__device__ int abs(int a) { return a < 0 ? -a : a; }
__device__ float2 max(float2 a, float2 b) { return make_float2(max(a.x, b.x), max(a.y, b.y)); }
__device__ float2 make_float2(float a) { return make_float2(a, a); }
__device__ float atomicMax(float *p, float a) {
    return __int_as_float(atomicMax((int *)p, __float_as_int(a)));
}
__device__ float total(float *of) {
    for (int half = 32; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) of[threadIdx.x] += of[threadIdx.x + half];
    }
    __syncthreads();
    return of[0];
}
__device__ float mirrored(float a);
__device__ float first(void) { return dynamic[0] + mirrored(0); }
__device__ float mirrored(float a) {
    const int size = 64;
    static __shared__ float all[size];
    __syncthreads();
    all[threadIdx.x] = a;
    __syncthreads();
    return all[size - 1 - threadIdx.x];
}
"""
CONSTRUCTS = {
    "y[t] = LIVE + JOIN(1, 0) + AGAIN(maximum(1, 2.5f), 7, 8);": 13.5,
    "TYPE a = 1LL << 40; y[t] = ROOT(a >> 36) + TWO;": 6,
    "if (t < 16) QUAD(y[4 * t]) = QUAD(x[4 * t]);": X,
    "float own; SET(own); y[t] = own;": 1,
    "float own = 5; const floats p = y, q = &own; p[t] = *q;": 5,
    "ulong a = 0xffffffff; a += 1; y[t] = a + step * length + M_PI;": 10,
    "y[t] = min(x[t] + .5f, 99) + min(1, 2) + abs(-.25f);": X - 98.25,
    "y[t] = max(make_float2(1), make_float2(0, 3)).y + max(x[t], 0.5);": X + 3,
    "atomicMax(y, x[t]);": numpy.where(T == 0, 64, 0),
    "int m = 3, v[2] = {t & m, t}, u[2] = {t * m, m}; y[t] = v[0] + u[0];": (T & 3) + 3 * T,
    "for (int m = 1; t & m; m <<= 1) y[t] += 1;": numpy.log2(~T & (T + 1)),
    "y[t] = x[t] - 1 ? (t > 1 and not (t > 2) ? 1 : 2) : 3;": [3, 2, 1] + [2] * 61,
    "float4 v = {1}; int2 u = {}; assert(v.x); y[t] = v.x + v.w + u.y;": 1,
    "switch (n) { case 40: float q = 3; y[t] = q; }": 3,
    "{ TILE(outer); outer[t] = 9; } { TILE(outer); outer[t] = 1; y[t] = outer[t]; } "
    "y[t] += outer;": 3,
    "{ const int W = 32; __shared__ float s[2 * W]; s[t] = 1; y[t] = total(s) + sizeof s; }": 320,
    "dynamic[t] = x[t]; y[t] = mirrored(x[t]); y[t] += first();": 65 - T,
    "dynamic[t] = fixed[t] = x[t]; __syncthreads(); y[t] = dynamic[63 - t] + fixed[0];": 65 - T,
    "__shared__ unsigned c; if (!t) c = 0; __syncthreads(); atomicInc(&c, 9); __syncthreads(); "
    "y[t] = c;": 4,
}
# Only the first `n` threads are meant to work.
PARTINGS = {
    "if (t >= n) return; s[t] = x[t]; __syncthreads(); y[t] = s[n - 1 - t];": (40 - T) * (T < 40),
    """s[t] = 0; if (t >= n) { y[t] = -1; return; }
    s[t] = x[t];
    #pragma unroll
    for (int k = 32; k; k >>= 1) { __syncthreads(); if (t < k) s[t] += s[t + k]; }
    __syncthreads(); y[t] = s[0];""": numpy.where(T < 40, 820, -1),
    """if (t < n) { s[t] = x[t]; __syncthreads(); y[t] = s[n - 1 - t]; } else y[t] = 7;
    """: numpy.where(T < 40, 40 - T, 7),
    """int k = 0;
    while (true) { if (k == t) break; ++k; __syncthreads(); if (k % 2) continue;
        if (k > n) return; y[t] += 1; }
    do { y[t] += 100; __syncthreads(); } while (--k > 38);
    """: numpy.where(T < 42, T // 2 + 100 * numpy.maximum(T - 38, 1), 20),
    """for (int i = t; i < n; i += 16) for (int j = 0; ; ++j) {
        if (j == 3) break; else if (j == 1) { __syncthreads(); continue; }
        y[t] += 1; }""": 2 * numpy.maximum((55 - T) // 16, 0),
    "for (;;) { s[t] = 1; y[t] += total(s); __syncthreads(); if (total(s) > 0) break; }": 64,
    "int row = blockIdx.x; if (row >= n) return; s[t] = 1; y[t] = total(s);": 64,
}


def module_of(bodies):
    kernels = "".join(
        f"""extern "C" __global__ void k{number}(const float *x, float *y,
        #ifdef BIAS
            const float *bias,
        #endif
            int n) {{ int t = threadIdx.x; __shared__ float s[64]; {body}\n}}\n"""
        for number, body in enumerate(bodies)
    )
    options = ("-DTYPE=int64_t", "-D", "ROOT=sqrtf", "--define-macro=TWO=1 + 1")
    return cp.RawModule(code=PREAMBLE + kernels, options=options)


@pytest.mark.parametrize("cases", [CONSTRUCTS, PARTINGS], ids=["constructs", "partings"])
def test_kernels_compute_what_cuda_does(cases):
    module = module_of(cases)
    for number, (body, expected) in enumerate(cases.items()):
        y = cp.zeros(THREADS, "float32")
        arguments = (cp.asarray(X, "float32"), y, 40)
        module.get_function(f"k{number}")((1,), (THREADS,), arguments, shared_mem=256)
        assert y.tolist() == numpy.broadcast_to(expected, THREADS).tolist(), body


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("#error not here", "#error not here"),
        ("#if 1", "`#if` has no `#endif`"),
        ("#if INT_MAX > 5\n#endif", "`INT_MAX` in `#if`"),
        ("#pragma pack(1)", "`#pragma pack`"),
        ("JOIN(1)", "takes 2 arguments and got 1"),
        ("y[0) = 1;", "`)` has no partner"),
        ("int frit_idle;", "the name `frit_idle`"),
        ("{ typedef int U; __shared__ U u; }", "only an inner block knows"),
        ("if (t) return; total(s);", "a `return` of some threads before `__syncthreads`"),
        ("if (t < n) total(s);", "under a condition on `threadIdx`, with the call"),
        ("if (t) return; switch (n) { case 0: __syncthreads(); }", "with the `switch`"),
    ],
)
def test_refusals_have_their_line(line, message):
    with pytest.raises(CompileException, match=re.escape(message)) as caught:
        module_of(["\n" + line]).compile()
    assert f"line {PREAMBLE.count(chr(10)) + 6}:" in str(caught.value)


def test_a_device_function_may_not_part_its_threads():
    code = """__device__ void f(int t) { if (t) return; __syncthreads(); }
    __global__ void k() { f(threadIdx.x); }"""
    with pytest.raises(CompileException, match="line 1: a `return` before `__syncthreads`"):
        cp.RawKernel(code, "k").compile()
    with pytest.raises(CompileException, match="`__syncthreads` outside a raw kernel"):
        cp.ElementwiseKernel("T x", "T y", "__syncthreads()")(cp.ones(1))


def test_what_a_kernel_does_decides_whether_it_writes():
    module = cp.RawModule(
        code="""typedef float real;
        __device__ void clear(const real *p) { *(real *)p = 0; }
        __global__ void scale(real *x, real *by, real add) { x[0] = x[0] / *by + by[0] + add; }
        __global__ void sly(const real *x) { clear(x + 1); }"""
    )
    x = cp.asarray(numpy.float32([2, 4]))
    before = x + 0
    module.get_function("scale")((1,), (1,), (x, x.max(), 0.25))
    between = x + 0
    module.get_function("sly")((1,), (1,), (x,))
    assert [each.tolist() for each in (before, between, x)] == [[2, 4], [4.75, 4], [4.75, 0]]
    with pytest.raises(TypeError, match="an array of float64"):
        module.get_function("sly")((1,), (1,), (cp.ones(2),))
    with pytest.raises(CompileException, match="a cast that drops `const`"):
        cp.ElementwiseKernel("raw T x", "T y", "*(T *)&x[0] = 1")(x, x + 1)


def test_printf_and_assert_print():
    script = r"""if True:
        import frit.cupy as cp
        code = r'''__global__ void k(long long n) {
            printf("%lld %zu %%lld\n", n, sizeof n); assert(n < 0); }'''
        cp.RawKernel(code, "k")((1,), (1,), (2**40,))
        cp.cuda.Device().synchronize()"""
    assert output_of(script).splitlines() == [
        f"{2**40} 8 %lld",
        "line 2: the assertion `n < 0` failed",
    ]
