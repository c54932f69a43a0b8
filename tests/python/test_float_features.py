"""Devices whose float32 lacks fused multiply-adds or subnormal numbers."""

import numpy
import pytest

import frit.cl as cl
import frit.numpy as np
import shim
import tour
from frit import _core
from support import assert_same, check
from test_elementwise import notable_values

LEAST = numpy.finfo("float32").smallest_subnormal
ROUND_NOTHING = """equal not_equal less less_equal greater greater_equal maximum minimum fmax fmin
    copysign heaviside nextafter logical_and sign negative absolute fabs signbit"""


def subnormals(count):
    return tour.RANDOM.integers(-50, 51, count).astype("float32") * LEAST


@shim.on_shim({"is_gpu": 1, "no_fma": 1})
def test_products_do_not_call_an_fma_in_software():
    source = "kernel void k(global float *x) { *x = fma(*x, *x, *x); }"
    with pytest.raises(cl.RuntimeError, match="this_device_has_no_fma"):
        cl.Program(cl.create_some_context(interactive=False), source).build()
    tour.products()
    check(lambda np, a: a @ a.T, tour.digits(40, 40).astype("float16"))


@pytest.mark.parametrize("style", ["cpu", "gpu"])
@shim.on_shim({"no_subnormals": 1})
def test_only_arithmetic_loses_subnormal_numbers(style):
    def exact(np, a, b):
        ufuncs = [getattr(np, name) for name in ROUND_NOTHING.split()]
        results = [ufunc(*(a, b)[: ufunc.nin]) for ufunc in ufuncs]
        return *results, np.where(a < b, a, b), a.astype(bool), a.astype(float), a[::-1].copy()

    def ordered(np, a, edges):
        extremes = a.max(), a.min(), a.argmax(), np.maximum.accumulate(a), a[a > 0]
        return *extremes, np.unique(a), np.searchsorted(np.sort(a), a), np.histogram(a, edges)[0]

    _core.configure(style=style, fusion="always")
    values = numpy.append(notable_values("float32"), numpy.array([2, -3], "float32") * LEAST)
    check(exact, *numpy.stack(numpy.meshgrid(values, values)).reshape(2, -1))
    edges = numpy.array([-20, 0, 1, 30], "float32") * LEAST
    check(ordered, subnormals(5003), edges)
    check(lambda np, a, edges: np.histogram(a, edges)[0], subnormals(5003), edges.astype(float))
    # This device does flush.
    assert_same(np.array(subnormals(99)) * 3, numpy.zeros(99, "float32"))
