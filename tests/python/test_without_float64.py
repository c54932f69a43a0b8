"""A GPU without float64, as in most laptops with Intel's graphics."""

import contextlib
import warnings

import numpy
import pytest
from numpy.testing import assert_allclose

import frit
import frit.cupy as cp
import frit.numpy as np
import shim
from frit import nn
from support import agree, assert_same, counting, threefry, uniform

LAPTOP = {"is_gpu": 1, "no_float64": 1}
LARGE = 1 << 20


@contextlib.contextmanager
def all_on_the_device():
    with warnings.catch_warnings(), counting() as used:
        warnings.simplefilter("error")
        yield
    assert used.kernels_launched > 0


@shim.on_shim(LAPTOP, FRIT_PLACE="auto")
def test_float64_runs_on_numpy_after_one_warning_and_float32_on_the_device():
    def program(np):
        x = np.random.default_rng(0).random((1024, 1024))
        shifted = np.exp(x - x.max(axis=1, keepdims=True))
        frit.compute(*[shifted] if np is not numpy else [])
        return shifted / shifted.sum(axis=1, keepdims=True) + np.zeros((1024, 1024))

    with warnings.catch_warnings(record=True) as told, counting() as used:
        warnings.simplefilter("always")
        assert (np.arange(5) / 2).sum() == 5
        assert told == []
        wide = program(np)
    assert_same(wide, program(numpy))
    assert [(each.category, "has no float64" in str(each.message)) for each in told] == [
        (RuntimeWarning, True)
    ]
    assert used.kernels_launched == used.host_fallbacks == 0

    narrow = wide.astype("float32")
    with all_on_the_device():
        assert_same(narrow * 2 + narrow, numpy.array(narrow) * 2 + numpy.array(narrow))
    assert_same(narrow * wide, numpy.array(narrow) * numpy.array(wide))


@shim.on_shim(LAPTOP, FRIT_PLACE="auto")
def test_a_call_that_has_needed_float64_moves_no_operand_again():
    np.arange(LARGE) / 2
    counts = np.asarray(numpy.arange(LARGE))
    frit.reset_stats()
    assert_same(counts / 3, numpy.arange(LARGE) / 3)
    assert frit.stats()["peak_bytes"] < LARGE
    with all_on_the_device():
        assert_same(counts // 3, numpy.arange(LARGE) // 3)


@shim.on_shim(LAPTOP)
def test_whatever_has_float64_gives_numpys_values_and_dtypes():
    statements = """
        np.zeros(3), np.ones((2, 2)), np.arange(0.5, 4), np.eye(2), np.array([1.5]), np.full(2, 0.1)
        np.linspace(0, 1, 7, dtype="float32"), np.linspace(0, 1, 7), np.array([0.1], "float32")
        k / 2, k * 0.5, k < 2.5, np.sqrt(k), k.mean(), k.std(), np.median(k), k.astype(float)
        f * np.float64(3), f.sum(dtype=float), f.astype(complex), np.cov(f), np.percentile(f, 30)
        f[0] = m[:2].sum(); f[1, :5] = m[0]; f += v[:6]; np.add(k, k, out=v[:1].repeat(10))
        v[k[:9] > 2] *= 2; v[i], v[v > 0].mean(), m @ m.T, np.sort(v), np.fft.fft(z), z.real
        np.add.at(v, i, 1); np.histogram(k, 3), np.bincount(k, k), np.interp(k, v[:2], v[:2])
        g = f + 1; wide = g.view(float); g *= 2; wide + 0, g
        np.concatenate([f[0], v]), np.where(k > 2, k, 0.5), np.unique(v), np.gradient(k)
    """
    for source in statements.strip().splitlines():
        agree(source.strip())


@shim.on_shim({"no_float64": 1})
def test_float32_functions_need_no_float64():
    statements = """
        f.mean(), f.std(1), np.nanvar(f, 1, ddof=1), np.median(f, 1), np.linalg.norm(f)
        np.isclose(f, 0.5), np.isclose(f, f), np.round(f, 2), np.clip(f, -0.5, 0.5), f[f > 0].var()
        np.gradient(f, 0.1), np.average(f, 1, f * f), np.sinc(f), np.trapezoid(f), abs(f) ** 1.4
    """
    f = np.array(uniform((4, 6), "float32"))
    for source in statements.strip().splitlines():
        with all_on_the_device():
            got = [numpy.hstack(numpy.array(each).ravel()) for each in eval(source.strip())]
        expected = eval(source.strip(), {"np": numpy, "f": numpy.array(f)})
        for one, other in zip(got, expected, strict=True):
            assert_allclose(one, numpy.ravel(other), rtol=1e-5, atol=1e-6, strict=True)
    with all_on_the_device():
        drawn = cp.random.normal(5, 2, 20_000, dtype="float32")
        assert (drawn.dtype, float(drawn.std())) == ("float32", pytest.approx(2, abs=0.05))
        assert 1 <= float(cp.random.uniform(1, 2, 99, "float32").min()) < 1.2


def threefrys_numbers():
    generator = threefry(3)
    draws = [generator.random(4), generator.normal(1, 2, 4), generator.exponential(3, 4)]
    return numpy.concatenate(
        [numpy.array(each) for each in [*draws, generator.integers(99, size=4)]]
    )


def test_threefry_gives_the_numbers_of_other_devices(shim_library):
    program = f"import {__name__} as tests; print(tests.threefrys_numbers().tolist())"
    got, expected = eval(shim.run(shim_library, program, LAPTOP)), threefrys_numbers()
    assert got[:4] == expected[:4].tolist()
    assert_allclose(got, expected, rtol=1e-13)


@shim.on_shim(LAPTOP)
def test_draws_by_rejection_have_their_distribution_and_follow_the_seed():
    for name, parameters, mean in [
        ("gamma", (0.3,), 0.3),
        ("poisson", (4,), 4),
        ("binomial", (10, 0.2), 2),
    ]:
        first, second = (getattr(threefry(1), name)(*parameters, size=40_000) for _ in range(2))
        assert_same(first, numpy.array(second))
        assert float(first.mean()) == pytest.approx(mean, rel=0.03)


@shim.on_shim(LAPTOP)
def test_cupys_arrays_keep_their_type():
    x = cp.linspace(0, 1, 5) + cp.arange(5, dtype="float32")
    assert (type(x), x.dtype, x.get()[-1]) == (cp.ndarray, "float64", 5)
    x[1:3] += 1
    assert (x[1:][0].item(), x.reshape(5, 1).T.shape) == (2.25, (1, 5))
    with all_on_the_device():
        assert (x.astype("float32") * 2).get()[-1] == 10


@shim.on_shim(LAPTOP)
def test_a_gradient_in_float64_is_a_clear_error():
    weights = nn.Parameter(np.ones(3, "float32"))
    with pytest.raises(TypeError, match="has no float64"):
        weights * np.ones(3)
    weights.detach()[...] = numpy.arange(3.0)
    assert (weights * 2).tolist() == [0, 2, 4]


@shim.on_shim(LAPTOP)
def test_a_layer_loads_weights_that_were_saved_in_float64():
    layer = nn.Linear(3, 3)
    layer.load_state_dict({"weight": numpy.eye(3), "bias": numpy.arange(3.0)})
    assert layer(np.ones((1, 3), "float32")).tolist() == [[1, 2, 3]]
