"""`frit.cl.clmath` and `frit.cl.clrandom`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

import frit.cl.array as cla
from frit.cl import clmath, clrandom, cltypes

X = np.linspace(0.05, 0.95, 37)
REFERENCES = {
    "acos": np.arccos,
    "sqrt": np.sqrt,
    "log1p": np.log1p,
    "fabs": np.abs,
    "asinpi": lambda x: np.arcsin(x) / np.pi,
    "sinpi": lambda x: np.sin(np.pi * x),
    "erfc": special.erfc,
    "tgamma": special.gamma,
    "exp10": lambda x: 10**x,
    "logb": lambda x: np.floor(np.log2(x)),
}


@pytest.mark.parametrize("name", REFERENCES)
def test_a_function_of_a_strided_array(name, queue):
    result = getattr(clmath, name)(cla.to_device(queue, X)[::-2])
    assert_allclose(result.get(), REFERENCES[name](X[::-2]), rtol=1e-14, strict=True)


def test_integers_become_floats_and_float32_stays(queue):
    whole = cla.arange(queue, 4, dtype=np.int32)
    assert_allclose(clmath.erf(whole).get(), special.erf(np.arange(4.0)), strict=True)
    assert clmath.round(whole.astype(np.float32) + 0.5).get().tolist() == [1, 2, 3, 4]
    assert clmath.erf(whole.astype(np.float32)).dtype == np.float32


def test_functions_of_two_arrays_or_with_two_results(queue):
    x = cla.to_device(queue, 9 * X)
    assert_allclose(clmath.atan2pi(x, x[::-1]).get(), np.arctan2(X, X[::-1]) / np.pi)
    assert_array_equal(clmath.fmod(x, x[::-1]).get(), np.fmod(9 * X, 9 * X[::-1]))
    assert_array_equal(clmath.ldexp(*clmath.frexp(x)).get(), 9 * X)
    assert_array_equal([each.get() for each in clmath.modf(x)], np.modf(9 * X))


def test_bessel_functions(queue):
    x, z = 30 * X, 30 * X * np.exp(2j * X)
    on_x, on_z = cla.to_device(queue, x), cla.to_device(queue, z)
    assert_allclose(clmath.bessel_jn(3, on_x).get(), special.jv(3, x), atol=1e-13)
    assert_allclose(clmath.bessel_yn(2, on_x).get(), special.yv(2, x), atol=1e-13)
    assert_allclose(clmath.bessel_jn(3, on_z).get(), special.jv(3, z), rtol=1e-11)
    for order, got in enumerate(clmath.hankel_01(on_z)):
        assert_allclose(got.get(), special.hankel1(order, z), rtol=1e-11)


@pytest.mark.parametrize("family", [clrandom.PhiloxGenerator, clrandom.ThreefryGenerator])
def test_a_seed_gives_one_stream_of_the_distribution(family, context, queue):
    def draws(seed):
        generator = family(context, seed=seed)
        uniform = generator.uniform(queue, 20_000, np.float32, a=2, b=5)
        return uniform.get(), generator.normal(queue, 20_000, np.float64, mu=1, sigma=3).get()

    uniform, normal = draws(1)
    assert stats.kstest(uniform, stats.uniform(2, 3).cdf).pvalue > 0.001
    assert stats.kstest(normal, stats.norm(1, 3).cdf).pvalue > 0.001
    assert_array_equal(draws(1)[1], normal)
    assert not np.any(draws(2)[1] == normal)


def test_integers_vectors_and_views_are_filled(queue):
    assert set(clrandom.rand(queue, 1000, np.int32, a=-2, b=2).get()) == {-2, -1, 0, 1}
    lanes = clrandom.rand(queue, 50, cltypes.double2).get().view(np.float64)
    assert len(set(lanes)) == 100
    x = cla.zeros(queue, (4, 4), np.float32)
    clrandom.fill_rand(x[:, 1], a=1, b=2)
    assert (x.get() >= 1).tolist() == [[False, True, False, False]] * 4
    with pytest.raises(ValueError, match="no range of uint8"):
        clrandom.rand(queue, 3, np.uint8, a=0, b=300)
