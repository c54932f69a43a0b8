import numpy
import pytest

import frit.cupy as cp

THREAD = numpy.arange(96)
LANE = THREAD % 32
FIRST = THREAD - LANE


def run(body, x, ctype="int", results=1, block=(96,)):
    code = f"""#define ALL 0xffffffff
    __device__ {ctype} warp_sum({ctype} v) {{
        for (int step = warpSize / 2; step > 0; step /= 2) v += __shfl_down_sync(ALL, v, step);
        return v;
    }}
    extern "C" __global__ void k(const {ctype} *x, {ctype} *y) {{
        const int t = threadIdx.x + blockDim.x * threadIdx.y;
        {ctype} v = x[t];
        y += t * {results};
        {body}
    }}"""
    y = cp.zeros((x.size, results), x.dtype)
    cp.RawKernel(code, "k")((1,), block, (cp.asarray(x), y))
    return y.get().T.tolist()


@pytest.mark.parametrize(
    ("ctype", "dtype"),
    [("int", "i4"), ("float", "f4"), ("double", "f8"), ("unsigned long long", "u8")],
)
def test_shuffles(ctype, dtype):
    x = numpy.random.default_rng(0).integers(0, 2**60, 96).astype(dtype)
    body = """y[0] = __shfl_sync(ALL, v, 37); y[1] = __shfl_sync(ALL, v, 1, 8);
        y[2] = __shfl_up_sync(ALL, v, 3); y[3] = __shfl_down_sync(ALL, v, 3, 16);
        y[4] = __shfl_xor_sync(ALL, v, 5); y[5] = __shfl_xor_sync(ALL, v, 16, 16);"""
    sources = [
        FIRST + 5,
        THREAD - THREAD % 8 + 1,
        numpy.where(LANE >= 3, THREAD - 3, THREAD),
        numpy.where(THREAD % 16 < 13, THREAD + 3, THREAD),
        THREAD ^ 5,
        numpy.where(LANE >= 16, THREAD - 16, THREAD),
    ]
    assert run(body, x, ctype, 6, (12, 8)) == [x[each].tolist() for each in sources]


def test_a_sum_over_each_warp():
    x = numpy.arange(96, dtype="float32")
    (sums,) = run("v = warp_sum(v); if (t % warpSize == 0) *y = v;", x, "float")
    assert sums[::32] == x.reshape(3, 32).sum(axis=1).tolist()


def test_votes_of_a_block_that_ends_within_a_warp():
    x = numpy.array([1] * 32 + [0, 1, 1], "uint32")
    body = """y[0] = __ballot_sync(ALL, v); y[1] = __all_sync(ALL, v);
        y[2] = __any_sync(ALL, !v); y[3] = __ballot_sync(3, v);"""
    got = [each[31:33] for each in run(body, x, "unsigned", 4, (35,))]
    assert got == [[2**32 - 1, 6], [1, 0], [0, 1], [3, 2]]


def test_one_warp_alone_may_synchronise():
    body = """__shared__ int s[32];
        if (t < 32) { s[t] = v; __syncwarp(); *y = s[31 - t]; __syncwarp(ALL); }"""
    assert run(body, THREAD.astype("int32")) == [[*range(31, -1, -1), *[0] * 64]]


@pytest.mark.parametrize(
    "body",
    [
        "if (t < 32) *y = warp_sum(v);",
        "if (t > 40) return; *y = __shfl_sync(ALL, v, 0);",
        "*y = t < 32 ? __shfl_sync(ALL, v, 0) : 0;",
        "*y = v && __any_sync(ALL, v);",
    ],
)
def test_a_shuffle_that_only_some_threads_reach_is_refused(body):
    with pytest.raises(cp.cuda.compiler.CompileException, match=r"barrier|__syncthreads"):
        run(body, THREAD.astype("int32"))


def test_a_block_is_held_to_the_threads_that_can_exchange():
    code = "__global__ void k(float *x) { *x = __shfl_sync(~0u, *x * 0.5, 0); }"
    kernel = cp.RawKernel(code, "k")
    assert kernel.max_threads_per_block <= 1024
    with pytest.raises(ValueError, match="at most 1024 threads"):
        kernel((1,), (64, 32), (cp.zeros(1, "float32"),))
