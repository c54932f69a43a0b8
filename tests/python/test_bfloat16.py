"""bfloat16, which arrays that stay on the device can have."""

import numpy
import pytest
from ml_dtypes import bfloat16
from numpy.testing import assert_allclose, assert_array_equal

import frit
import frit.cupy as cp
import frit.numpy as np
from frit import _core
from support import counting, elements, uniform

EVERY = numpy.arange(2**16, dtype="uint16").view(bfloat16)


def placed(host):
    return np.array(host, device=frit.default_device())


def assert_bits(got, expected):
    assert got.dtype == expected.dtype
    assert_array_equal(elements(got).astype("f8"), expected.astype("f8"))


@pytest.fixture(autouse=True)
def quiet():
    with numpy.errstate(all="ignore"):
        yield


def test_floats_round_to_the_nearest_even(kernel_style):
    bits = numpy.arange(2**16, dtype="uint32")[:, None] << 16 | [0, 0x7FFF, 0x8000, 0x8001, 0xFFFF]
    floats = bits.astype("uint32").view("f4")
    assert_bits(placed(floats).astype(bfloat16), floats.astype(bfloat16))
    assert_bits(placed(EVERY).astype("f4"), EVERY.astype("f4"))


@pytest.mark.parametrize("view", [numpy.s_[:], numpy.s_[1:-2], numpy.s_[::-3]])
def test_each_operation_rounds_as_ml_dtypes_does(kernel_style, view):
    def program(np, x, y, number):
        y[view] += x[view]
        return x[view] * y[view] + number, np.maximum(x, y), x < y, x[np.arange(99) ** 2], -x / 3

    hosts = EVERY, (uniform(2**16) * 9).astype(bfloat16)
    with counting() as used:
        got = program(np, *map(placed, hosts), 1.1)
        frit.compute(*got)
    assert used.kernels_launched > 0
    # With older versions of ml_dtypes, a Python float would make the result float32.
    expected = program(numpy, *(x.copy() for x in hosts), bfloat16(1.1))
    for one, other in zip(got, expected, strict=True):
        assert_bits(one, other)


@pytest.mark.parametrize("other", ["?", "i1", "u1", "i2", "i4", "f2", "f4", "f8", "c8"])
def test_promotion(other):
    one = numpy.ones(3, bfloat16)
    assert (placed(one) * placed(one.astype(other))).dtype == (one * one.astype(other)).dtype


def test_sums_sorts_and_scans(kernel_style):
    host = (uniform((3, 5000)) - 0.25).astype(bfloat16)
    x, wide = placed(host), host.astype("f4")
    assert_bits(x.sum(1), wide.sum(1).astype(bfloat16))
    assert_bits(x.mean(0), wide.mean(0).astype(bfloat16))
    assert_bits(np.sort(x), numpy.sort(wide).astype(bfloat16))
    assert_bits(x[:, :40].cumsum(1), host[:, :40].cumsum(1))
    assert_array_equal(elements(x.argmax(1)), wide.argmax(1))


@pytest.mark.parametrize("style", ["auto", "gpu", "warps", "warpgroups"])
def test_products_sum_in_float32(style):
    _core.configure(style=style, compute_units=1)
    random = numpy.random.default_rng(0)
    a, b = (random.integers(-3, 4, shape) * 2.0**20 for shape in [(132, 264), (264, 136)])
    for x, y in [(a, b), (a.copy("F"), b.copy("F")), (a[:, 1:], b[1:])]:
        product = placed(x.astype(bfloat16)) @ placed(y.astype(bfloat16))
        assert style not in ("warps", "warpgroups") or "tensor_product" in frit.explain(product)
        assert_bits(product, (x @ y).astype(bfloat16))


def test_an_array_goes_to_the_host_and_back():
    x = cp.arange(6).astype(bfloat16) * 1.5
    assert repr(x) == repr((numpy.arange(6) * 1.5).astype(bfloat16))
    y = placed(x.get())
    numpy.asarray(y)[0] = 7
    assert_bits(y + y, numpy.array([14, 3, 6, 9, 12, 15], bfloat16))
    assert float(y.sum()) == 29.5


def test_gradients_have_it_too():
    x = placed(numpy.array([1, 2, 3], bfloat16)).requires_grad_()
    (x * x).sum().backward()
    assert_bits(x.grad, numpy.array([2, 4, 6], bfloat16))


def test_ordinary_arrays_of_it_are_numpys_own(by_size):
    ones = np.ones(2**20, bfloat16)
    assert type(ones) is numpy.ndarray
    assert_allclose(float(ones.sum()), float(numpy.ones(2**20, bfloat16).sum()))
