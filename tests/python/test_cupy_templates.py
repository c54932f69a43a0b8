import pickle

import numpy
import pytest
import scipy.special

import frit.cupy as cp

CompileException = cp.cuda.compiler.CompileException

CODE = """
#define THREADS 32
struct Pair { float low, high; };
template <class T> __device__ T square(T x);
template <typename T, int N = 2> __device__ T power(T x) {
    T result = T(1);
    for (int i = 0; i < N; ++i) result *= x;
    return result;
}
template <class T> __device__ T square(T x) { return power<T>(x); }
template <class S> __device__ float width(const S *p) { return p->high - p->low; }

template <typename T, unsigned int BLOCK, bool SQUARES>
__global__ void __launch_bounds__(BLOCK) total(const T *x, T *sum) {
    __shared__ T parts[BLOCK];
    parts[threadIdx.x] = SQUARES ? square<T>(x[threadIdx.x]) : x[threadIdx.x];
    for (unsigned int half = BLOCK / 2; half > 0; half >>= 1) {
        __syncthreads();
        if (threadIdx.x < half) parts[threadIdx.x] += parts[threadIdx.x + half];
    }
    if (threadIdx.x == 0) *sum = parts[0];
}
template __global__ void total<float, 8, true>(const float *, float *);

extern "C" {
__global__ void plain(const Pair *pair, float *out) {
    out[0] = power<int, 1 + 2>(2.5f) + power<float,
                                             2>(width<Pair>(pair));
}
}
"""


@pytest.mark.parametrize(
    ("name", "dtype", "threads", "exponent"),
    [
        ("total<float, THREADS, true>", "float32", 32, 2),
        ("total<unsigned long long,8,false>", "uint64", 8, 1),
        ("total< short, 2 * 2, 1 >", "int16", 4, 2),
    ],
)
def test_an_instance_of_a_kernel(name, dtype, threads, exponent):
    module = cp.RawModule(code=CODE, name_expressions=[name])
    x, total = cp.arange(threads, dtype=dtype), cp.zeros(1, dtype)
    pickle.loads(pickle.dumps(module.get_function(name)))((1,), (threads,), (x, total))
    assert total.tolist() == [sum(each**exponent for each in range(threads))]


def test_a_plain_kernel_calls_instances():
    out = cp.zeros(1, "float32")
    cp.RawKernel(CODE, "plain")((1,), (1,), (cp.array([1, 1.5], "float32"), out))
    assert out.tolist() == [8.25]


SCOPES = """
const int N = 2, TILE = 8;
typedef double real;
typedef float U;
enum Kind { FIRST = 3, SECOND };
template <int M> __device__ int times(int n) { constexpr int TILE = 100; return M * n; }
template <int M, int K> __device__ int times(int n) { return M * K * n; }
template <Kind K> __device__ int kind() { return K; }
template <class T> __device__ int bytes() { typedef char real; return sizeof(T); }
template <class T> __device__ T halved(T a) { return a / 2; }
template <class T, int SIZE = 1> __device__ T kept(T v) {
    __shared__ T s[SIZE];
    if (v) s[0] = v;
    return s[0];
}
template <int SIZE> __device__ void keep(int v) { kept<unsigned int, SIZE>(v); }
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("*x = times<TILE>(1);", 8),
        ("constexpr int n = 4; *x = times<n>(5);", 20),
        ("const int N = 3; *x = times<N * TILE>(1);", 24),
        ("{ enum { N = 5 }; *x = times<N>(1); } *x += times<N, -1>(100);", -195),
        ("*x = kind<SECOND>() + times<16 / sizeof(real)>(10);", 24),
        ("*x = bytes<real>();", 8),
        ("typedef int U; *x = halved<U>(3) * 2;", 2),
        ("keep<2 - 1>(7); __syncthreads(); *x = kept<uint32_t>(0);", 7),
    ],
)
def test_an_argument_means_what_it_does_at_the_call(body, expected):
    x = cp.zeros(1, "int32")
    cp.RawKernel(f"{SCOPES} __global__ void k(int *x) {{ {body} }}", "k")((1,), (1,), (x,))
    assert x.tolist() == [expected]


@pytest.mark.parametrize(
    ("call", "name", "message"),
    [
        ("f(1)", "k", "line 2.*without exactly its template's arguments"),
        ("f<int, 2>(1)", "k", "without exactly"),
        ("int v = 1; g<sizeof(v)>()", "k", "line 2.*argument `sizeof"),
        ("struct S { int a; }; f<S>(1)", "k", "line 2.*argument `S`"),
        ("g<~0u>()", "k", "line 2.*argument"),
        ("g<1>()", "k", "this many instances"),
        ("", "k<int>", "names no template"),
        ("f<Missing>(1)", "k", "Missing"),
    ],
)
def test_errors(call, name, message):
    code = (
        "template <class T> __device__ T f(T a) { return a; }"
        "template <int N> __device__ int g() { return g<N + 1>(); }\n"
        f"__global__ void k() {{ {call}; }}"
    )
    with pytest.raises(CompileException, match=message):
        cp.RawModule(code=code).get_function(name)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_inverses_of_the_error_function(dtype):
    p = numpy.concatenate([numpy.linspace(0, 1, 101), numpy.logspace(-36, 0, 50)]).astype(dtype)
    code = "a = erfinv(p); b = erfcinv(p); c = normcdfinv(p)"
    results = cp.ElementwiseKernel("T p", "T a, T b, T c", code)(cp.asarray(p))
    functions = scipy.special.erfinv, scipy.special.erfcinv, scipy.special.ndtri
    for got, function in zip(results, functions, strict=True):
        rtol = 8 * numpy.finfo(dtype).eps
        numpy.testing.assert_allclose(got.get(), function(p.astype(float)), rtol)


def test_vectors_of_one():
    code = "short1 s = make_short1(x); y = s.x + sizeof(s) + sizeof(double1)"
    assert cp.ElementwiseKernel("int32 x", "int32 y", code)(cp.array([3], "i4")).tolist() == [13]
