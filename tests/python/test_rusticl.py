"""Mesa's rusticl on llvmpipe, whose compiler also serves the GPUs of AMD and Intel."""

import numpy
import pytest

import frit
import frit.cupy as cp
import frit.numpy as np
import rusticl
import test_cupy_warps
import test_elementwise
import tour
from frit import _core
from rusticl import on_rusticl
from support import assert_same, check

pytestmark = [pytest.mark.slow, rusticl.needed]


@on_rusticl()
def test_every_kind_of_kernel_runs_in_the_gpu_style():
    assert "barrier(" in frit.explain(np.array(tour.floats(9, 501)).sum(1), source=True)
    tour.main()


@pytest.mark.parametrize("method", ["sum", "cumsum"])
def test_sub_groups_shuffle(method):
    program = f"import frit.numpy as np; print(np.arange(9000, dtype='i').{method}())"
    assert "@shuffle" in rusticl.run(program, RUSTICL_DEBUG="nir")


@on_rusticl()
def test_a_product_of_halves_builds():
    halves = tour.digits(40, 40).astype("float16")
    _core.configure(style="cpu")
    check(lambda np, a: a @ a.T, halves)


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
@on_rusticl()
def test_a_byte_is_chosen_beside_a_constant(dtype):
    def program(np, a):
        scans = [np.maximum.accumulate(a), a.cumsum(dtype=a.dtype), np.logical_or.accumulate(a > 8)]
        return *scans, np.isnan(a).any(), np.where(np.isfinite(a), a, 3).min(), np.sort(a)

    _core.configure(style="gpu", fusion="always")
    test_elementwise.test_every_operation_on_notable_values("gpu", dtype)
    check(program, tour.digits(9001).astype(dtype))


@pytest.mark.parametrize("style", ["cpu", "gpu"])
@on_rusticl("fp64")
def test_remainders_are_exact(style):
    _core.configure(style=style, fusion="always")
    for dtype, bits in ("float32", "uint32"), ("float64", "uint64"):
        notable = numpy.append(test_elementwise.notable_values(dtype), numpy.array(0.1, dtype))
        pairs = numpy.stack(numpy.meshgrid(notable, notable)).reshape(2, -1)
        any_bits = tour.RANDOM.integers(0, numpy.iinfo(bits).max, (2, 20_000), bits)
        a, b = numpy.hstack([pairs, any_bits.view(dtype)])
        check(lambda np, a, b: (np.fmod(a, b), a % b, a // b), a, b)
    check(lambda np, a: np.signbit(np.fmod(a, 2)), numpy.array([-4.0, -0.0, 0.0, 4.0]))


@on_rusticl("fp64")
def test_doubles_are_rounded_to_halves():
    sizes = numpy.array([0, 1e-300, 6e-8, 1 + 2**-11 + 2**-40, 65519.9, 65520, 1e39, 1e300])
    doubles = numpy.array([*sizes, *-sizes, numpy.finfo(float).max, numpy.inf, numpy.nan])
    for style in "cpu", "gpu":
        _core.configure(style=style)
        check(lambda np, a: a.astype("float16"), doubles)


@on_rusticl("fp64")
def test_a_missing_atomic_function_is_named():
    def apply(call, dtype):
        kernel = cp.ElementwiseKernel("T x", "raw T y", call)
        return kernel(cp.ones(99, dtype), cp.zeros(1, dtype))

    assert_same(apply("atomicAdd(&y[0], x)", "float32"), numpy.full(1, 99, "float32"))
    for call, dtype, extension in [
        ("atomicAdd(&y[0], x)", "uint64", "base"),
        ("atomicAdd(&y[0], x)", "float64", "base"),
        ("atomicCAS(&y[0], 0, x)", "int64", "base"),
        ("atomicMax(&y[0], x)", "int64", "extended"),
    ]:
        message = rf"operation:1.* no atomic functions on 64 bits \(cl_khr_int64_{extension}_"
        with pytest.raises(cp.cuda.compiler.CompileException, match=message):
            apply(call, dtype)


@on_rusticl()
def test_a_function_that_reads_its_index_calls_one_with_barriers():
    test_cupy_warps.test_shuffles("float", "f4")
