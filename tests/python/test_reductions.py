import math

import numpy
import pytest

import frit
import frit.numpy as np
from frit import _core
from support import KERNEL_STYLES, assert_same, check, uniform


@pytest.mark.parametrize("axis", [None, 0, -1, (0, 2), ()])
def test_each_reduction(axis):
    def program(np, x, n):
        results = [getattr(x, name)(axis) for name in ("sum", "prod", "mean", "var", "std", "max")]
        return (
            results,
            n.sum(axis),
            n.min(axis, keepdims=True),
            n.any(axis),
            np.all(n, axis),
            n.mean(axis),
        )

    check(program, uniform((3, 4, 5)) + 0.5, (uniform((3, 4, 5)) * 9).astype("uint8"), ulps=16)


def test_identities_do_not_leak(kernel_style):
    def program(np, *arrays):
        return [(a.max(), a.min()) for a in arrays]

    extremes = [[-128] * 3, [127] * 3]
    arrays = [numpy.array(e, "int8") for e in extremes] + [numpy.full(3, 2**64 - 1, "uint64")]
    arrays += [numpy.full(3, v) for v in (-(2**63), 2**63 - 1, numpy.inf, -numpy.inf, True, False)]
    check(program, *arrays)


def test_nan_and_infinity(kernel_style):
    x = uniform((5, 3000))
    x[0, 17], x[1, 2999], x[2, 0], x[2, 5], x[3, :2] = (
        numpy.nan,
        numpy.inf,
        numpy.inf,
        -numpy.inf,
        1e308,
    )
    check(lambda np, x: [x.sum(1), x.max(1), x.min(1)], x, ulps=2)


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_the_first_extreme_is_found(axis):
    x = numpy.array([[2, 9, 9, -1], [2, numpy.nan, 9, numpy.nan], [-1, 0, 9, -1]])
    check(lambda np, x: [x.argmax(axis), x[::2].argmin(axis), x.T.argmax(axis, keepdims=True)], x)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("shape", "axis"), [((3_000_017,), 0), ((8, 300_007), 1), ((300_007, 8), 0)]
)
def test_sums_are_within_an_ulp_of_exact(kernel_style, dtype, shape, axis):
    host = uniform(shape, dtype) + 1
    lines = numpy.moveaxis(host, axis, -1).reshape(-1, shape[axis])
    exact = numpy.array([math.fsum(line.tolist()) for line in lines])
    got = numpy.asarray(np.array(host).sum(axis), float)
    assert (abs(got - exact) <= 1.5 * numpy.finfo(dtype).eps * exact).all()


@pytest.mark.parametrize("shape", [(1, 2**20 + 77), (19, 60_007), (43, 24_677), (1031, 1029)])
def test_long_rows_that_advance_together(shape):
    def program(np, x, vector):
        return (x * vector).sum(1), (x - x[:, :1]).max(1)

    random = numpy.random.default_rng(0)
    check(program, *(random.integers(-99, 99, each).astype(float) for each in (shape, shape[1])))


@pytest.mark.parametrize("style", [each for each in KERNEL_STYLES if each == "cpu"])
def test_a_rows_sum_does_not_depend_on_its_neighbours(style):
    _core.configure(style, "always", compute_units=2)
    x = np.array(uniform((512, 2077), "float32"))
    assert "lead" in frit.explain(x.sum(1), source=True)
    assert "lead" not in frit.explain(x[:100].sum(1), source=True)
    assert x.sum(1).tolist()[:100] == x[:100].sum(1).tolist()


def test_float32_counts_past_its_last_whole_number(kernel_style):
    assert float(np.ones(2**25 + 4, np.float32).sum()) == 2**25 + 4


def test_variance_is_stable():
    far_from_zero = np.array(numpy.tile(numpy.array([999990, 1000010], "float32"), 5000))
    assert float(far_from_zero.var()) == pytest.approx(100, abs=0.1)


def test_float16_is_summed_in_float32():
    check(lambda np, x: [x.sum(), x.mean(), (x * 100).mean()], numpy.ones(5000, "float16"))


@pytest.mark.parametrize("style", KERNEL_STYLES)
def test_a_small_sum_does_not_change_when_its_work_gets_fused(style):
    x = np.array(uniform((37, 101), "float32"))
    results = set()
    for fusion in ("never", "always"):
        _core.configure(style, fusion)
        centred = x * x - x.sum(1)[:, None]
        sums = centred.sum(), (x * x[0]).sum(), (x * x[0]).sum(0), centred.sum(1)
        del centred
        results.add(tuple(numpy.asarray(each).tobytes() for each in sums))
    assert len(results) == 1


def test_empty_axes():
    check(lambda np, z: [z.sum(0), z.prod(0), z.all(0), z.any(), z.max(1)], numpy.zeros((0, 3)))
    with pytest.raises(ValueError, match=r"\(0, 3\).*maximum"):
        np.zeros((0, 3)).max(0)


def test_bad_axes():
    with pytest.raises(numpy.exceptions.AxisError, match=r"axis 2 .* dimension 2"):
        np.ones((2, 2)).sum(2)
    with pytest.raises(ValueError, match="repeated"):
        np.ones((2, 2)).sum((0, -2))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("rows", [300, 20_000])
def test_three_channels_are_added_in_numpys_order(kernel_style, dtype, rows):
    host = uniform((rows, 3), dtype)
    assert_same((np.array(host) * 255).sum(axis=1), (host * 255).sum(axis=1))


def test_quotients_and_roots_over_all_pairs_have_numpys_bits():
    # Every kind of float occurs. In float64 these round to the correct float32.
    bits = numpy.random.default_rng(0).integers(2**32, size=(2, 8192), dtype="u4")
    first, second = bits.view("f4")
    first[:5] = second[5:10] = 0.0, -0.0, numpy.inf, -numpy.inf, 1e-45
    second[4096:] = numpy.linspace(0.5, 2, 4096)

    def mismatches(formula):
        a, b = np.array(first)[:, None], np.array(second)
        narrow, wide = formula(a, b, "f4"), formula(a, b, "f8").astype("f4")
        agree = (narrow == wide) & (np.signbit(narrow) == np.signbit(wide))
        return np.count_nonzero(~(agree | (np.isnan(narrow) & np.isnan(wide))), axis=1)

    assert not mismatches(lambda a, b, dtype: a.astype(dtype) / b.astype(dtype)).any()
    assert not mismatches(lambda a, b, dtype: np.sqrt((a * b).astype(dtype))).any()
