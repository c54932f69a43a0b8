import copy
import pickle

import numpy
import pytest

import frit
import frit.numpy as np
from frit import _core
from support import counting, threefry

SIZE = 200_000


def test_the_generator_is_threefry():
    """The known answer of Threefry-2x32-20 for a key and a counter of zero."""
    first = _core.RandomStream(0).integers(1, 0, 2**64 - 1, "uint64")
    assert first.tolist() == [0x99BA4EFE_6B200159]


def test_a_seed_gives_one_stream_in_every_kernel():
    streams = set()
    for style, fusion in [("auto", "always"), ("gpu", "always"), ("auto", "never")]:
        _core.configure(style, fusion)
        whole = threefry(7).random(5000).tolist()
        assert float(threefry(7).random(5000).max()) == max(whole)
        streams.add(tuple(whole))
    assert len(streams) == 1


def test_other_seeds_and_later_draws_differ():
    first, second = threefry(1), threefry(2)
    draws = [first.random(9), first.random(9), second.random(9), np.random.default_rng().random(9)]
    assert len({value for draw in draws for value in draw.tolist()}) == 36


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_uniform_and_normal_numbers_have_their_distributions(dtype):
    generator = threefry(0)
    flat = numpy.asarray(generator.random(SIZE, dtype))
    bell = numpy.asarray(generator.standard_normal(SIZE, dtype))
    noise = 4 / SIZE**0.5
    assert flat.dtype == bell.dtype == dtype
    assert 0 <= flat.min() <= flat.max() < 1
    assert abs(numpy.sort(flat) - numpy.linspace(0, 1, SIZE)).max() < noise / 2
    assert abs(numpy.corrcoef(flat[1:], flat[:-1])[0, 1]) < noise
    below = [(bell < z).mean() for z in (-2, -1, 0, 1, 2)]
    assert below == pytest.approx([0.02275, 0.15866, 0.5, 0.84134, 0.97725], abs=noise / 2)


def test_parameters_shift_scale_and_broadcast():
    generator = threefry(0)
    bell = generator.normal([0, 100], [1, 3], (SIZE, 2))
    flat = generator.uniform(-2, 4, SIZE)
    assert bell.mean(0).tolist() == pytest.approx([0, 100], abs=0.03)
    assert bell.std(0).tolist() == pytest.approx([1, 3], abs=0.03)
    assert (float(flat.min()), float(flat.max())) == pytest.approx((-2, 4), abs=0.001)
    assert [type(np.random.rand()), type(np.random.normal()), type(np.random.randint(3))] == [
        float,
        float,
        int,
    ]


def test_integers_cover_their_range_evenly():
    generator = threefry(0)
    values, counts = numpy.unique(generator.integers(-3, 3, SIZE, "int8", True), return_counts=True)
    assert values.tolist() == list(range(-3, 4))
    assert counts == pytest.approx(SIZE / 7, rel=0.03)
    # With 64 bits alone, a third of these would be twice as likely as the rest.
    huge = numpy.asarray(generator.integers(0, 3 * 2**62, SIZE, "uint64"))
    assert numpy.bincount((huge % 3).astype(int)) == pytest.approx(SIZE / 3, rel=0.03)
    with pytest.raises(ValueError, match="out of bounds for int8"):
        generator.integers(0, 200, 3, "int8")


def test_unnamed_numbers_are_never_stored_and_named_ones_are():
    generator = np.random.default_rng()
    with counting() as unnamed:
        float((generator.random(SIZE) ** 2).sum())
        float(np.max(generator.random(SIZE)[1:]))
    named = generator.random(SIZE)
    float((named**2).sum())
    assert unnamed.kernels_launched >= 2
    assert unnamed.peak_bytes < named.nbytes // 100
    assert "Nothing to compute" in frit.explain(named)


@pytest.mark.parametrize(
    "seed", [lambda: None, lambda: np.arange(3), lambda: np.random.Threefry(1)]
)
def test_a_saved_state_gives_the_same_numbers_again(seed):
    generator = np.random.default_rng(seed())
    shared_state, own_state = np.random.get_state(), generator.bit_generator.state
    twins = copy.deepcopy(generator), pickle.loads(pickle.dumps(generator))
    shared, own = np.random.rand(3).tolist(), generator.random(3).tolist()
    np.random.set_state(shared_state)
    generator.bit_generator.state = own_state
    assert np.random.rand(3).tolist() == shared
    assert [each.random(3).tolist() for each in (generator, *twins)] == [own] * 3


def test_bounds_are_floats_and_bad_parameters_raise():
    generator = threefry(0)
    assert generator.uniform(np.int16(-20000), np.int16(20000), 50).max() > 0
    with pytest.raises(OverflowError, match="not finite"):
        generator.uniform(0, np.inf, 2)
    with pytest.raises(ValueError, match="scale < 0"):
        generator.normal(0, [1, -1])
    with pytest.raises(TypeError):
        generator.random(2, complex)
