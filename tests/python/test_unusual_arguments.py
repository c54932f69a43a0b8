"""Rare forms of everyday calls, each compared with NumPy."""

import numpy
import pytest

import frit.numpy as np
from support import agree, cases


@cases("""
    np.sum(np.array([[1e8 + 1, -1e8]]), 1, out=np.zeros(1, "f4")),
        np.cumsum(np.array([0.6, 0.6]), out=np.zeros(2, int))
    np.maximum.reduce(np.array([[200, 300]]), 1, out=np.zeros(1, "u1")),
        np.add.accumulate(v, out=np.zeros(9, "i2")), np.nanmax(n, 1, np.zeros(3, "f4"))
    np.subtract.reduce(k, initial=10), np.divide.reduce(m, 1, initial=16),
        np.subtract.reduce(e, initial=3), np.max(e, 0, initial=3)
    np.hypot.reduce(v[1:2]), np.gcd.reduce(i[2:3])
    np.max(k.astype("u1"), initial=-1)
    np.min(k, initial=np.inf)
    np.power.accumulate(i)
    np.power(i, i, out=np.zeros(4, int), where=i >= 0)
    np.quantile(k, [0, 1]), np.quantile(k, 1), np.percentile(k, [0, 100])
    np.trapezoid(c, dx=np.arange(5.0), axis=0), np.trapezoid(c, dx=np.ones((3, 1)), axis=1),
        np.trapezoid(c, c, axis=1)
""")
def test_folds(source):
    agree(source)


@cases("""
    k.flat == 1, m.flat > 0, c.flat != c.flat
    each = m.T.flat; next(each), next(each), each.index, each.coords, len(list(each))
    m.flat = 7; c.T.flat = [1, 2]; 0
    np.put(k, [0, 1], []); k.flat[:] = []; np.fill_diagonal(m, []); np.putmask(k, k > 2, []); 0
    (v[:8].view(complex) * 2).tolist(); v[[8, 7]]
    b = np.array([2, 0, 3], "u1").view(bool); b.sum(), ~b, b == True, b[[0, 2]] * 1, k[:3][b]
    np.c_[c, c], np.c_[1, 2], np.mgrid[0.0 : 1 : numpy.complex64(3j)]
    np.take(k > 2, [0], out=np.zeros(1, bool)), np.nan_to_num(n, nan=np.arange(4.0))
""")
def test_elements(source):
    agree(source)


@cases("""
    np.select([f > 0, f < -1], [f, 0.0]), np.choose(f > 0, [f, 1.5]), np.concatenate([f, 1.5], None)
    np.float_power(k[:2], [2, 3])
""")
def test_python_numbers_adapt(source):
    agree(source)


@cases("""
    np.searchsorted(k, 3, sorter=[0, 1])
    np.bincount(k, k * 1j)
    np.linspace([0, 0], [1, 1], -1)
    np.unravel_index(1.7, (2, 2))
    np.putmask(k, k > 2, v)
    np.isposinf(z)
""")
def test_bad_input(source):
    agree(source)


@cases("""
    np.subtract.reduce(k, initial=10, where=k > 2)
    np.intersect1d(k, i, False, True), np.lcm.reduce(k), np.float_power.outer(k, k), np.divmod.nin
    np.convolve(k, i, 2)
""")
def test_what_the_device_lacks_falls_back(source, monkeypatch):
    monkeypatch.setenv("FRIT_FALLBACK", "allow")
    agree(source)


def test_ufuncs_pass_for_numpys():
    assert isinstance(np.add, numpy.ufunc)


def test_setting_the_dtype_reinterprets():
    ones = np.ones(2)
    ones.dtype = "int64"
    assert ones.tolist() == [0x3FF << 52] * 2


def test_a_negative_exponent_in_at_raises():
    np.power.at(np.arange(3), [0], 2)
    with pytest.raises(ValueError, match="negative integer powers"):
        np.power.at(np.arange(3), [0], -1)
