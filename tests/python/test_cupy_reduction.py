import numpy
import pytest
from numpy.testing import assert_allclose

import frit.cupy as cp
from support import assert_same, counting, uniform

inner = cp.ReductionKernel("T a, T b", "T y", "a * b", "a + b", "y = a", "0", "inner")
norm = cp.ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0", "norm")


def whole(*shape):
    return numpy.random.default_rng(sum(shape)).integers(-9, 10, shape)


@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [None, 0, 1, -1, (0, 2), (2, 1), ()])
def test_axes_of_broadcast_views(kernel_style, axis, keepdims):
    x, y = whole(70, 6, 40), whole(6, 1)
    got = inner(cp.asarray(x)[::-1, :, 3:], cp.asarray(y), axis=axis, keepdims=keepdims)
    assert_same(got, numpy.asarray((x[::-1, :, 3:] * y).sum(axis, keepdims=keepdims)))


@pytest.mark.parametrize(
    "shape", [(1, 300_001), (300_001, 2), (3000, 100), (100, 3000), (1, 1), (0, 3), (3, 0)]
)
def test_long_short_and_empty_lines(kernel_style, shape):
    x = whole(*shape)
    for axis in (0, 1):
        assert_same(inner(cp.asarray(x), 3, axis=axis), 3 * x.sum(axis))


@pytest.mark.parametrize(("dtype", "rtol"), [("float16", 1e-3), ("float32", 1e-6)])
def test_floats_are_summed_accurately(kernel_style, dtype, rtol):
    x = uniform(1 << 20).astype(dtype)
    got = norm(cp.asarray(x))
    assert (got.dtype, got.shape) == (x.dtype, ())
    assert_allclose(got.get(), numpy.linalg.norm(x.astype(float)), rtol)


def test_outputs_may_be_given_and_be_the_input(kernel_style):
    host = whole(40, 40)
    array = cp.asarray(host)
    row = array[3]
    assert inner(array, row, axis=1, out=row) is row
    host[3] = host @ host[3]
    assert_same(array, host)
    inner(array, 1, array[:, :1], axis=1, keepdims=True)
    assert_same(array[:, 0], host.sum(1))


def test_several_outputs_the_sizes_and_a_wider_type(kernel_style):
    kernel = cp.ReductionKernel(
        "int8 x, float64 scale",
        "int64 total, float64 mean",
        "x",
        "a + b",
        "total = a; mean = scale * a / (_in_ind.size() / _out_ind.size())",
        0,
        reduce_type="long long",
    )
    host = (whole(3, 512) + 100).astype("int8")
    total, mean = kernel(cp.asarray(host), 2, axis=1)
    assert_same(total, host.sum(1))
    assert_same(mean, 2 * host.mean(1))


def test_bools_and_raw_arguments(kernel_style):
    kernel = cp.ReductionKernel(
        "int64 place, raw T table", "bool y", "table[place] > 8", "a || b", "y = a", "false"
    )
    places, table = abs(whole(30, 100)) * (numpy.arange(30)[:, None] % 2), numpy.arange(10.0)
    got = kernel(cp.asarray(places), cp.asarray(table), axis=1)
    assert_same(got, (table[places] > 8).any(1))


def test_a_struct_is_folded(kernel_style):
    kernel = cp.ReductionKernel(
        "T x",
        "T y",
        "range(x, x)",
        "range(min(a.low, b.low), max(a.high, b.high))",
        "y = a.high - a.low",
        "range(CUDART_INF, -CUDART_INF)",
        reduce_type="Range",
        preamble="""struct Range { T low, high; };
            __device__ Range range(T low, T high) { Range r = {low, high}; return r; }""",
    )
    host = uniform((3, 50_000))
    assert_same(kernel(cp.asarray(host), axis=1), numpy.ptp(host, axis=1))


def test_other_sizes_need_no_build():
    inner(cp.asarray(whole(5, 7)), 2, axis=1)
    other = cp.asarray(whole(9, 30))
    with counting() as used:
        inner(other, 3, axis=1)
    assert (used.kernels_launched, used.kernels_compiled) == (1, 0)


def test_errors_say_what_is_wrong():
    x = cp.ones((2, 3))
    with pytest.raises(numpy.exceptions.AxisError):
        norm(x, axis=2)
    with pytest.raises(ValueError, match=r"has the shape \(3,\) and needs \(2,\)"):
        norm(x, cp.ones(3), axis=1)
    with pytest.raises(TypeError, match="got 3"):
        norm(x, cp.ones(2), out=cp.ones(2), axis=1)
    with pytest.raises(cp.cuda.compiler.CompileException, match=r"reduce_expr:1:.*'c'"):
        cp.ReductionKernel("T x", "T y", "x", "a + c", "y = a", "0")(x)


@pytest.mark.parametrize("length", [3, 40_000])
def test_without_an_identity_a_fold_starts_with_an_element(kernel_style, length):
    largest = cp.ReductionKernel("T x", "T y", "x - _j", "max(a, b)", "y = a", None)
    assert largest(cp.full((length, 2), -5.0), axis=0).tolist() == [-5, -6]
    with pytest.raises(ValueError, match="no identity"):
        largest(cp.ones(0))
