import re

import numpy
import pytest

import frit.cupy as cp
from support import assert_same, counting

CompileException = cp.cuda.compiler.CompileException

SAXPY = """
extern "C" __global__ void saxpy(float a, const float* __restrict__ x, float* const y, size_t n) {
    for (size_t i = blockDim.x * blockIdx.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        y[i] += a * x[i];
}"""
OPENCL_SAXPY = """
kernel void saxpy(float a, global const float *x, global float *y, ulong n) {
    for (ulong i = get_global_id(0); i < n; i += get_global_size(0)) y[i] += a * x[i];
}"""


def whole(*shape, dtype="float32"):
    return numpy.random.default_rng(sum(shape)).integers(0, 9, shape).astype(dtype)


@pytest.mark.parametrize("code", [SAXPY, OPENCL_SAXPY], ids=["cuda", "opencl"])
def test_views_are_written_in_order_with_lazy_work(kernel_style, code):
    saxpy = cp.RawKernel(code, "saxpy")
    host = whole(3, 1000)
    array = cp.asarray(host) + 0
    before = array * 2
    saxpy((3,), (64,), (cp.float32(2), array[2], array[1], 1000))
    saxpy((1,), (8,), (array.max(), (before + 1)[1], array, cp.int32(5)))
    assert_same(before, 2 * host)
    added = 2 * host[1, :5] + 1
    host[1] += 2 * host[2]
    host[0, :5] += host.max() * added
    assert_same(array, host)


def test_a_warm_call_on_views_is_one_launch_and_no_copy():
    array = cp.asarray(whole(3, 1000))
    cp.RawKernel(SAXPY, "saxpy").compile()
    with counting() as used:
        cp.RawKernel(SAXPY, "saxpy")((3,), (64,), (2, array[2], array[1], 1000))
    assert (used.kernels_launched, used.kernels_compiled, used.peak_bytes) == (1, 0, 0)


def test_a_kernel_sees_memory_as_it_lies():
    code = """extern "C" __global__ void walk(const int* x, int step, int* y) {
        y[threadIdx.x] = x[(int)threadIdx.x * step];
    }"""
    array, out = cp.arange(12, dtype="int32").reshape(3, 4), cp.zeros(3, "int32")
    for view in (array.T[1], array[::-1, 2]):
        cp.RawKernel(code, "walk")((1,), (3,), (view, view.strides[0] // 4, out))
        assert out.tolist() == view.tolist()


@pytest.mark.parametrize(
    ("array", "is_taken"),
    [
        ("a.T", True),
        ("a.T.astype('f4')", True),
        ("cp.asfortranarray(a * 1)", True),
        ("cp.ones((4, 3), 'f4', order='F')", True),
        ("cp.asarray(a.get().T)", True),
        ("(a.T * 2).copy(order='F')", True),
        ("cp.ascontiguousarray(a.T * 2)", True),
        ("a.T * 2", False),
        ("cp.exp(a.T)[0]", False),
        ("cp.zeros_like(a.T + 1)", False),
        ("(a.T > 0).astype('f4')", False),
        ("a.reshape(2, 2, 3).T.sum(0)", False),
        ("a.T.cumsum(0)", False),
        ("cp.concatenate([a.T, a.T])", False),
    ],
)
def test_an_order_that_cupy_may_not_have_is_refused(array, is_taken):
    x = eval(array, {"a": cp.asarray(whole(3, 4)), "cp": cp})
    y = cp.zeros(3, "float32")
    if is_taken:
        cp.RawKernel(SAXPY, "saxpy")((1,), (3,), (1, x, y, 3))
        assert (
            y.tolist() == x.get(order="C" if x.flags.c_contiguous else "F").ravel("K")[:3].tolist()
        )
    else:
        with pytest.raises(TypeError, match=r"argument 2 .* pass cupy.ascontiguousarray"):
            cp.RawKernel(SAXPY, "saxpy")((1,), (3,), (1, x, y, 3))


def test_tiles_in_shared_memory():
    code = """
    #include <cuda_runtime.h>
    typedef int int32_t;
    #define LARGER fmaxf
    #define ROW (blockIdx.y * TILE + threadIdx.y)
    constexpr int TILE = 8;
    extern "C" __global__ void __launch_bounds__(64)
    product(const float a[], const float *b, float *c, int n) {
        const int column = blockIdx.x * TILE + threadIdx.x;
        float sum = 0;
        if (n == 0) { sum = 1; } else
        for (int first = 0; first < n; first += TILE) {
            __shared__ float left[TILE][TILE], right[TILE][TILE];
            left[threadIdx.y][threadIdx.x] = a[ROW * n + first + threadIdx.x];
            right[threadIdx.y][threadIdx.x] = b[(first + threadIdx.y) * n + column];
            __syncthreads();
            const float *row = left[threadIdx.y];
            #pragma unroll
            for (int k = 0; k < TILE; ++k) sum += row[k] * right[k][threadIdx.x];
            __syncthreads();
        }
        c[ROW * n + column] = LARGER(sum, (int32_t)0);
    }"""
    a = whole(24, 24)
    c = cp.empty_like(a)
    cp.RawKernel(code, "product")((3, 3), (8, 8), (cp.asarray(a), cp.asarray(a.T.copy()), c, 24))
    assert_same(c, a @ a.T)


@pytest.mark.parametrize(("real", "dtype"), [("float", "f4"), ("double", "f8"), ("int", "i4")])
def test_dynamic_shared_memory_and_atomics(real, dtype):
    code = """
    #if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 600
    __device__ double atomicAdd(double* address, double value) { return 0; }
    #endif
    extern "C" __global__ void total(const REAL *x, REAL *sums, int *largest) {
        extern __shared__ REAL parts[];
        __shared__ REAL again;
        if (threadIdx.x == 0) again = 0;
        parts[threadIdx.x] = x[blockIdx.x * blockDim.x + threadIdx.x];
        __syncthreads();
        atomicAdd(&again, parts[threadIdx.x]);
        for (unsigned half = blockDim.x / 2; half > 0; half >>= 1) {
            __syncthreads();
            if (threadIdx.x < half) parts[threadIdx.x] += parts[threadIdx.x + half];
        }
        if (threadIdx.x == 0) {
            atomicAdd(sums, parts[0]);
            atomicAdd(sums + 1, again);
            atomicMax(largest, again);
            atomicCAS(&largest[1], 0, 7);
        }
    }"""
    x, sums, largest = whole(50, 64, dtype=dtype), cp.zeros(2, dtype), cp.zeros(2, "int32")
    kernel = cp.RawKernel(code, "total", ("-D", f"REAL={real}"))
    kernel((50,), (64,), (cp.asarray(x), sums, largest), shared_mem=64 * x.itemsize)
    assert sums.tolist() == [x.sum()] * 2
    assert largest.tolist() == [x.sum(1).max(), 7]


def test_pointers_reach_every_kind_of_memory():
    code = """
    __constant__ float table[2] = {100, 200};
    struct Pair { float items[2]; };
    __device__ float sum(const float *from, int count);
    __device__ __forceinline__ float both(const float *from) { return sum(from, 2); }
    __device__ float sum(const float *from, int count) {
        float total = 0;
        for (const float *at = from; at < from + count; ++at) total += *at;
        return total;
    }
    __device__ void swap(float *a, float *b) { float kept = *a; *a = *b; *b = kept; }
    __device__ float *second(float *of) { return of + 1; }
    __device__ int twice(int a) { return 2 * a; }
    __device__ float twice(const float &a) { return 2 * a; }
    #define FIRST(of) sum(of, 1)
    extern "C" {
    __global__ void spaces(float *x, const int *places, float *y) {
        extern __shared__ __align__(8) unsigned char bytes[];
        float own[2] = {10, 20}, *near = reinterpret_cast<float *>(&bytes[8]), *far, one = 1;
        far = places[0] + x;
        near[0] = 3, near[1] = 4;
        Pair pair = {{5, 6}};
        swap(&one, second(near));
        auto next = far + 1;
        auto value = x[0];
        value += 1;
        y[0] = both(far), y[1] = both(own), y[2] = both(near), y[3] = both(table);
        y[4] = both(pair.items), y[5] = one, y[6] = twice(0.25f) + twice(2), y[7] = FIRST(next);
        y[8] = ((const float2 *)x)[1].y + value;
    }
    }"""
    y = cp.zeros(9, "float32")
    arguments = (cp.arange(4, dtype="float32"), cp.ones(1, "int32"), y)
    cp.RawKernel(code, "spaces")((1,), (1,), arguments, shared_mem=16)
    assert y.tolist() == [3, 30, 4, 300, 11, 4, 4.5, 2, 4]


def test_a_module_with_structs_vectors_and_names_that_opencl_has():
    module = cp.RawModule(
        code="""
        typedef struct { int count; float scale; } Settings;
        __device__ float length(float3 a) { return a.x + a.y + a.z; }
        extern "C" __global__ void step(const float3 *points, Settings how, bool flip, float4 *y,
                                        const bool *kernel, const float *missing) {
            float local = length(points[1]) + length(make_float3(1, 2, how.count));
            *y = make_float4(local * how.scale, flip, kernel[1], missing == nullptr);
        }
        extern "C" __global__ void nothing(void) {}"""
    )
    how = numpy.array((3, 0.5), [("count", "i4"), ("scale", "f4")])
    y = cp.zeros(4, "float32")
    arguments = (cp.arange(6, dtype="float32"), how, True, y, cp.array([False, True]), None)
    module.get_function("step")((1,), (1,), arguments)
    module.get_function("nothing")((1,), (1,), ())
    assert y.tolist() == [9, 1, 1, 1]
    assert module.get_function("step").max_threads_per_block >= 1
    with pytest.raises(ValueError, match=r"no kernel `other`, only .*nothing"):
        module.get_function("other")


def test_a_local_pointer_of_opencl_gets_the_shared_memory():
    code = """kernel void flip(global int *x, local int *all) {
        all[get_local_id(0)] = x[get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        x[get_local_id(0)] = all[7 - get_local_id(0)];
    }"""
    x = cp.arange(8, dtype="int32")
    cp.RawKernel(code, "flip")((1,), (8,), (x,), shared_mem=32)
    assert x.tolist() == [7, 6, 5, 4, 3, 2, 1, 0]


@pytest.mark.parametrize(
    ("outside", "inside", "construct"),
    [
        ("template <class T> struct Pair { T a, b; };", "", "`template` that is no function"),
        ("template <> __device__ int f<int>(int a) { return a; }", "", "specialisation"),
        ("#include <cuda_fp16.h>", "", "`#include <cuda_fp16.h>`"),
        ("__device__ int counter;", "", "the variable `counter`"),
        ("__constant__ float table[4];", "", "the variable `table`"),
        ("struct S { __device__ int f() { return 1; } };", "", "a member function"),
        ("__device__ void f(float &a) {}", "f(*x);", "the reference `a`"),
        ("__shared__ int a; __device__ void f() { a = 1; }", "f();", "`a` of file scope"),
        ("", "*x = __shfl_down(*x, 1);", "`__shfl_down`"),
        ("", 'asm("exit;");', "inline PTX"),
        ("", "k<<<1, 1>>>(x);", "a launch from a kernel"),
        ("", "cub::Sum sum;", "`cub::Sum`"),
        ("", "float &a = *x;", "the reference `a`"),
        ("", "auto f = [](int a) { return a; };", "a lambda"),
    ],
)
def test_what_has_no_translation_is_named_with_its_line(outside, inside, construct):
    code = f"/* template\n */ // asm\n{outside}\n__global__ void k(float *x) {{\n{inside}\n}}"
    line = 3 if outside else 5
    with pytest.raises(CompileException, match=f"line {line}: .*{re.escape(construct)}"):
        cp.RawKernel(code, "k").compile()


def test_the_compilers_errors_have_the_users_lines():
    code = """#include <math.h>
    __device__ float first(const float *a) {
        return a[0] + unknown_one;
    }
    __device__ float unused(float *a) {
        return 0;
    }
    __global__ void k(float *x) {
        float own[1] = {0};
        if (threadIdx
            .x == 0) { __shared__ float s[1];
            x[0] = first(x) + first(own) + unknown_two; }
    }"""
    with pytest.raises(CompileException) as caught:
        cp.RawKernel(code, "k").compile()
    assert re.search(r"code:3:.*unknown_one", str(caught.value))
    assert re.search(r"code:12:.*unknown_two", str(caught.value))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("(1,), (1,), (1, a, a)", TypeError, "takes 4 arguments and got 3"),
        ("(1,), (1,), (1, a.astype(float), a, 1)", TypeError, "argument 2 .* an array of float64"),
        ("(1,), (1,), (1, a.get(), a, 1)", TypeError, "argument 2 .* a numpy.ndarray"),
        ("(1,), (1,), (a, a, a, 1)", TypeError, "argument 1 .* an array; pass a number"),
        ("(1,), (1,), (1, a, a.sum(), 1)", TypeError, "argument 3 .* declare the pointer const"),
        ("(1,), (1,), (1, a, a, -1)", OverflowError, "argument 4"),
        ("(1,), (1,), a", TypeError, "pass a tuple"),
        ("(1, 1, 1, 1), (1,), (1, a, a, 1)", ValueError, "the grid"),
        ("(1,), (1 << 20,), (1, a, a, 1)", RuntimeError, "at most"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(call, error, message):
    with pytest.raises(error, match=message):
        eval(f"k({call})", {"k": cp.RawKernel(SAXPY, "saxpy"), "a": cp.ones(3, "float32")})


def test_opencl_is_checked_behind_typedefs_and_casts():
    code = """typedef float real;
    kernel void sly(global const real *x, real a) { ((global real *)x)[0] = a; }"""
    x = cp.asarray(numpy.float32([1, 2]))
    before = x + 0
    cp.RawKernel(code, "sly")((1,), (1,), (x, 2.5))
    assert (before.tolist(), x.tolist()) == ([1, 2], [2.5, 2])
    with pytest.raises(TypeError, match="an array of float64"):
        cp.RawKernel(code, "sly")((1,), (1,), (cp.ones(2), 2.5))
