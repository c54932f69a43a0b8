"""Rare forms of everyday calls, each compared with NumPy."""

import pickle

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
    np.median(c, [0, 2]), np.quantile(c, 0.5, [1])
    np.trapezoid(c, dx=np.arange(5.0), axis=0), np.trapezoid(c, dx=np.ones((3, 1)), axis=1),
        np.trapezoid(c, c, axis=1)
    np.gradient(n[0], np.arange(4)), np.percentile(f, numpy.float32(50)).dtype.itemsize
    np.maximum.at(f[0], i, v[:4] / 3); 0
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
    np.isin(np.array([2**53 + 1, 2**53 + 2, 2**64 - 2], "u8"), np.arange(-20, 20, 2) + 2**53),
        np.isin(np.array([2**64 - 2], "u8"), np.arange(-20, 0))
    k[k > 5, ...] = [[1, 2]]; k.conj()[0] = 7; c.T.flat[-7] = 99; np.angle(k > 2)
    w = m.copy(); w.resize(3, 9); t = m.T.copy("F"); t.resize((2, 3)); w, t
    np.sign(np.array([complex(np.inf, 1), complex(-1, -np.inf), 0]))
    np.triu_indices_from(m, 1), np.tril_indices_from(m), np.diag_indices_from(m[:, 1:])
    np.iterable(m), np.iterable(m[0, 0]), np.iterable([])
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
    np.delete(k, True)
    np.interp(z, k, k)
    np.random.default_rng().random(out=k)
    np.random.choice(m)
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


@pytest.mark.parametrize(
    "overflow",
    [
        lambda: np.lib.stride_tricks.as_strided(np.arange(4.0), (17,), (2**63,)),
        lambda: np.repeat(np.arange(4), np.full(4, 2**62)),
        lambda: np.pad(np.arange(2), 2**63 - 1, "edge"),
    ],
)
def test_sizes_do_not_wrap(overflow):
    with pytest.raises(ValueError, match=r"too big|leaves its storage"):
        overflow()


@pytest.mark.parametrize(("dtype", "large"), [("complex64", 90), ("complex128", 711)])
def test_complex_exponentials_do_not_overflow_early(dtype, large):
    angles = numpy.array([large + 1.57j, -large + 1.57j], dtype)
    for name in ("exp", "cosh", "sinh"):
        with numpy.errstate(all="ignore"):
            expected = getattr(numpy, name)(angles).real
        numpy.testing.assert_allclose(
            getattr(np, name)(np.array(angles)).real, expected, 1e-5, 1e-40
        )


def test_running_folds_keep_zeros(kernel_style):
    factors = np.ones(50_000)
    factors[0], factors[40_000:] = 0, 1e10
    assert factors.cumprod()[-1] == 0
    assert np.signbit(np.full(50_000, -0.0).cumsum()).all()


def test_a_refused_write_changes_nothing():
    bases, gaps = np.array([2, 3]), np.array([np.nan, np.inf])
    with pytest.raises(ValueError, match="negative integer powers"):
        bases **= np.array([2, -1])
    with pytest.raises(ValueError, match="could not convert"):
        np.nan_to_num(gaps, copy=False, nan=3, posinf="x")
    assert bases.tolist() == [2, 3]
    assert np.isnan(gaps[0])


def test_one_bad_index_raises_once():
    values, indices = np.arange(3.0), np.array([0, 5])
    with pytest.raises(ValueError, match="could not be broadcast"):
        values[indices] = np.ones(7)
    with pytest.raises(IndexError, match="index 5"):
        values[indices] += 1
    assert values.tolist() == [0, 1, 2]


def test_functions_and_generators_pickle():
    generator = np.random.default_rng(1)
    function, twin = pickle.loads(pickle.dumps((np.sum, generator)))
    assert function is np.sum
    assert twin.random(5).tolist() == generator.random(5).tolist()


def test_numpy_takes_a_generator_as_its_own():
    generator = np.random.default_rng(1)
    assert numpy.random.default_rng(generator) is generator


@cases("""
    np.bincount(k[:0], v[:0], 3), (k > 2) ** 2, np.power(k > 2, 2), (k > 2) ** 3
    np.var(v, dtype=complex), np.std(z, 1, dtype="c8"), np.var(z, dtype=complex, where=z.real > 0)
    x = np.array([-0.0, 0.0] * 20); np.signbit(x.clip(0.0, 1.0)), np.signbit(x.clip(-1.0, -0.0))
""")
def test_rare_dtypes_and_signs_of_results(source):
    agree(source, rtol=1e-6)


def test_edges_with_nan_count_as_in_numpy(monkeypatch):
    monkeypatch.setenv("FRIT_FALLBACK", "allow")
    agree("np.histogram(n, np.array([0, 2, np.nan]))")
