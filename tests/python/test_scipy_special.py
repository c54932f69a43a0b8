import numpy
import pytest
import scipy.special

import frit
import frit.cupy as cp
from frit.cupyx.scipy import special
from scipy_support import compare, noise
from support import counting

SPECIAL = [0.0, -0.0, 1, -1, 2, -2, 0.5, -0.5, 5, 8, numpy.nan]
UNIT = numpy.concatenate([numpy.linspace(0, 1, 500), numpy.logspace(-36, 0, 500)])
WIDE = numpy.concatenate([numpy.linspace(-30, 30, 1001), numpy.logspace(-20, 2.8, 500)])
INFINITE = [numpy.inf, -numpy.inf]
# Where a function has zeros or amplifies the rounding of its argument, the error is measured
# against `scale(x, value)` if that exceeds the value.
FUNCTIONS = {
    "erf": (WIDE, 4, None),
    "erfc": (WIDE, 16, lambda x, y: y * x * x),
    "erfcx": (WIDE, 8, lambda x, y: y * numpy.minimum(x, 0) ** 2),
    "erfinv": (numpy.concatenate([UNIT, 1 - UNIT, -UNIT]), 8, None),
    "erfcinv": (numpy.concatenate([UNIT, 2 - UNIT, UNIT**8]), 8, None),
    "ndtr": (WIDE, 16, lambda x, y: y * x * x),
    "log_ndtr": (WIDE, 16, lambda x, y: y * numpy.maximum(x, 0) ** 2),
    "ndtri": (numpy.concatenate([UNIT, 1 - UNIT, UNIT**8]), 8, None),
    "gamma": (WIDE, 32, None),
    "rgamma": (numpy.append(WIDE[abs(WIDE) < 31], [-200.5, -201.5]), 32, None),
    "gammaln": (WIDE, 16, lambda x, y: 1),
    "loggamma": (WIDE, 16, lambda x, y: 1),
    "gammasgn": (WIDE, 0, None),
    # SciPy's own error grows with the slope near the poles.
    "psi": (WIDE, 16, lambda x, y: numpy.where(x < 0, 1 + y * y, 1)),
    **dict.fromkeys(["j0", "y0", "y1"], (WIDE, 16, lambda x, y: 1)),
    "j1": (WIDE, 16, lambda x, y: numpy.minimum(abs(x), 1)),
    **dict.fromkeys(["i0", "i1"], (WIDE[WIDE < 80], 16, None)),
    **dict.fromkeys(["i0e", "i1e", "k0", "k1", "k0e", "k1e"], (WIDE, 32, None)),
    "expit": (WIDE, 4, None),
    "log_expit": (WIDE, 4, None),
    "logit": (numpy.concatenate([UNIT, 1 - UNIT]), 4, None),
    "entr": (WIDE, 4, None),
}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_has_scipys_values(name, dtype, kernel_style, capfd):
    points, ulps, scale = FUNCTIONS[name]
    ends = [] if name in ("i0", "i1") else INFINITE
    x = numpy.concatenate([points, SPECIAL, ends]).astype(dtype)
    got = getattr(special, name)(cp.asarray(x)).get()
    limits = numpy.finfo(dtype)
    with numpy.errstate(all="ignore"):
        expected = getattr(scipy.special, name)(x.astype(float)).astype(dtype)
        size = numpy.fmax(abs(expected), abs(scale(x, expected)) if scale else 0)
        is_close = abs(got - expected) <= ulps * limits.eps * size + limits.tiny
    is_close &= numpy.isfinite(expected)
    is_wrong = ~(is_close | (got == expected) | (numpy.isnan(got) & numpy.isnan(expected)))
    assert got.dtype == dtype
    assert capfd.readouterr().err == ""  # as from a build that had to be tried again
    assert [*zip(x[is_wrong], got[is_wrong], expected[is_wrong], strict=True)][:5] == []


@pytest.mark.parametrize("name", ["xlogy", "xlog1py", "rel_entr", "kl_div"])
def test_a_function_of_two(name):
    values = numpy.array([0, 1, -1, 0.3, 0.31, 7, numpy.nan])
    compare(
        lambda s, x: [getattr(s, name)(*pair) for pair in [(x[:, None], x), (2, x), (x, 0.5)]],
        special,
        scipy.special,
        values,
        tolerance=4,
    )


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64"])
def test_softmax_and_its_logarithms(dtype):
    def program(s, x):
        return [f(x, axis) for f in (s.softmax, s.log_softmax, s.logsumexp) for axis in (None, 1)]

    compare(program, special, scipy.special, noise((5, 40), dtype) * 300, tolerance=8)


def test_logsumexp_keeps_small_terms_and_infinities():
    x = numpy.array([[0, -50], [-numpy.inf] * 2, [numpy.inf, 1], [numpy.nan, 1], [3, 3]])
    got = special.logsumexp(cp.asarray(x), axis=1, keepdims=True).get()
    numpy.testing.assert_allclose(got, scipy.special.logsumexp(x, 1, keepdims=True), rtol=1e-15)


def test_they_fuse_with_arithmetic(kernel_style):
    x = cp.asarray(noise(5000))
    frit.compute(x)
    with counting() as used:
        frit.compute(special.j0(x * 3) + special.erfinv(special.expit(x)))
    assert used.kernels_launched == 1


def test_integers_give_float64_and_out_gets_the_result():
    out = cp.zeros(3)
    assert special.gamma(cp.arange(2, 5), out=out) is out
    numpy.testing.assert_allclose(out.get(), [1, 2, 6], rtol=1e-15)
    assert special.erf(cp.arange(3)).dtype == "float64"
    assert float(special.ndtr(0)) == 0.5


def test_out_may_be_a_tuple_and_have_a_mask(monkeypatch):
    monkeypatch.setenv("FRIT_FALLBACK", "allow")
    x, out = cp.array([0.0, 1, 2]), cp.full(3, 7.0)
    special.expit(x, out=out, where=x == 0)
    assert out.tolist() == [0.5, 7, 7]
    special.gamma(x + 1, out=(out,))
    assert out.get() == pytest.approx([1, 1, 2])
