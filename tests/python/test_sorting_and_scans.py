import numpy
import pytest

import frit.numpy
from support import DTYPES, agree, cases, check, uniform


def mixed(shape, dtype):
    values = (uniform(shape) * 200 - 100).astype(int if dtype[0] in "biu" else float)
    if dtype[0] == "f":
        for step, special in [
            (7, numpy.nan),
            (11, -0.0),
            (13, 0.0),
            (17, -numpy.inf),
            (19, -numpy.nan),
        ]:
            values.flat[::step] = special
    else:
        values.flat[::3] *= 0x0123456789ABCDE
    return values.astype(dtype)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint32", "int64", "float16", "float64"])
def test_sorts_are_stable(kernel_style, dtype):
    def program(np, rows):
        order = np.argsort(rows, kind="stable")
        return order, np.take_along_axis(rows, order, 1), np.argsort(rows[:, :70], 0, kind="stable")

    check(program, mixed((3, 9001), dtype))


def test_a_long_sort_of_values_alone(kernel_style):
    check(lambda np, x: np.sort(x), mixed(200_003, "float32"))


@pytest.mark.parametrize("dtype", [name for name in DTYPES if name[-2:] in ("t8", "16", "64")])
def test_search(dtype):
    values = mixed(300, dtype)
    check(
        lambda np, a, b: [np.searchsorted(a, b, side) for side in ("left", "right")],
        numpy.sort(values[:101]),
        values,
    )


@pytest.mark.parametrize("shape", [(30_011,), (3, 3001, 2), (70, 2500)])
def test_running_folds_on_every_axis(kernel_style, shape):
    def program(np, x):
        halves = x / 2  # whose sums are exact in any order
        axes = range(x.ndim)
        return [(x.cumsum(i), halves.cumsum(i), np.maximum.accumulate(x, i)) for i in axes]

    check(program, (uniform(shape) * 200 - 100).astype("int32"))


@cases("""
    np.sort(v), np.sort(c, 1), np.sort(m, None), np.argsort(k, stable=True), np.sort(e, 0),
        np.sort(z)
    m[::2].sort(0); v[::-1].sort(); np.lexsort((k, k % 2)), np.sort(n),
        np.sort(n + 1j * n.T.T[::-1])
    np.sort(v, 1)
    np.partition(v, 3)[3], v[np.argpartition(v, -2)[-2]]
    np.partition(v, 9)
    np.unique(k, True, True, True), np.unique(c, return_inverse=True), np.unique(n), np.unique(e)
    np.unique_counts(n), np.unique_all(k), np.unique(np.round(z)), np.union1d(k, i),
        np.setdiff1d(k, i)
    np.searchsorted(np.sort(v), [3.5, 0]), np.searchsorted(v, 2, sorter=np.argsort(v)),
        np.digitize(v, [5, 0])
    np.isin(k, i), np.isin(c, np.arange(-20, 20, 2)), np.isin(k, [], invert=True),
        np.intersect1d(k, v)
    np.bincount(k), np.bincount(k, k / 2, 12), np.bincount(k > 2), np.bincount(k[:0])
    np.bincount(i)
    np.histogram(m), np.histogram(k, [1, 3, 9]), np.histogram(v, 4, (0, 4), weights=v),
        np.histogram(f, 3)
    np.histogram(n)
    c.cumsum(), np.cumsum(c > 0, 1), k.cumprod(dtype="int8"), np.nancumsum(n, 1), e.cumsum(0),
        np.cumsum(v[0])
    np.cumsum(v.astype("float16") * 100.3), np.cumulative_sum(c, axis=1, include_initial=True),
        z.cumsum(1)
    np.subtract.accumulate(c, 2), np.logical_or.accumulate(k > 4), np.bitwise_xor.accumulate(k)
    np.add.reduce(c), np.subtract.reduce(c, 1), np.bitwise_or.reduce(c, None), np.gcd.reduce(k * 6)
    np.maximum.reduce(e, 0, initial=2), np.logical_xor.reduce(c, (0, 2)), np.multiply.outer(i, c[0])
    np.subtract.reduce(c, None)
    c.sum(1, where=c > 0, initial=5), c.max(where=c < 0, initial=-99), (c > 0).all(0, where=c > -5)
    c.max(where=c < 0)
    c.sum(0, out=m); np.cumsum(k, out=k); np.clip(v, 0, 4, v); np.concatenate([i[:2], i[:2]], out=i)
    c.sum(1, out=m)
    np.nansum(n, 1), np.nanprod(n), np.nanmax(n, 1), np.nanmin(n), np.nanargmax(n[::2], 1),
        np.ptp(c, 0)
    np.nanargmin(n, 1)
    np.median(v), np.median(c, (0, 2)), np.median(n, 1), np.nanmedian(n, 1, keepdims=True),
        np.median(f, 0)
    [np.quantile(k, [0, 0.3, 0.5, 1], method=way) for way in ("lower", "higher", "nearest",
        "midpoint")]
    np.percentile(v, 101)
""")
def test_exactly_numpys(source):
    agree(source)


@cases("""
    np.percentile(m, [[10, 55]], 1), np.quantile(f, 0.3), np.nanpercentile(n, 40, 1),
        np.percentile(n, 5, 0)
    np.nanmean(n, 1), np.nanvar(n, 0, ddof=1), np.nanstd(n), m.mean(0, where=m > -1),
        m.var(where=m > 0)
    np.average(m, 1, v[:5] ** 2, True), np.average(k), np.histogram(m, 3, density=True),
        np.std(m, correction=1)
    np.logaddexp.reduce(m, 1), np.hypot.accumulate(v), np.divide.reduce(k)
""")
def test_nearly_numpys(source):
    agree(source, rtol=1e-6)


def test_a_descending_sort_is_stable_too():
    x = frit.numpy.array([1, 3, 1, 3, 2])
    assert frit.numpy.argsort(x, descending=True).tolist() == [1, 3, 4, 0, 2]
    assert frit.numpy.sort(x, descending=True).tolist() == [3, 3, 2, 1, 1]


@pytest.mark.parametrize("places", [[5000, 299_000], [299_999], [0]])
def test_the_first_extreme_of_a_long_array(places):
    x = uniform(300_000)
    x[places] = 2
    with_nan = numpy.where(x == 2, numpy.nan, x).reshape(1, -1)
    check(lambda np, x, y: (x.argmax(), y.argmin(1), y.argmax(keepdims=True)), x, with_nan)
