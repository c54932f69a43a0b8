"""A seed gives NumPy's numbers, and without one large draws are fused."""

import copy
import inspect
import pickle

import numpy
import pytest

import frit.numpy as np
from frit import _core
from support import elements, output_of

LARGE = 600_000
ARGUMENTS = {
    "binomial": (9, 0.3), "choice": (LARGE * 2,), "dirichlet": ([1, 2],), "geometric": (0.3,),
    "hypergeometric": (5, 4, 3), "integers": (99,), "logseries": (0.5,), "triangular": (0, 1, 3),
    "multinomial": (5, [0.5, 0.5]), "multivariate_hypergeometric": ([3, 4], 2),
    "multivariate_normal": ([0, 1], [[1, 0], [0, 1]]), "negative_binomial": (3, 0.5),
    "noncentral_f": (2, 3, 1), "randint": (99,), "random_integers": (99,),
    **dict.fromkeys(["beta", "f", "noncentral_chisquare", "vonmises", "wald"], (2, 3)),
    **dict.fromkeys(["chisquare", "gamma", "pareto", "power", "standard_gamma"], (2,)),
    **dict.fromkeys(["standard_t", "weibull", "zipf"], (2,)),
}  # fmt: skip
WITHOUT_SIZE = {
    "bit_generator", "bytes", "get_state", "permutation", "permuted", "rand", "randn", "seed",
    "set_state", "shuffle", "spawn",
}  # fmt: skip


def seeded_globally(np):
    np.random.seed(3)
    return np.random


SOURCES = {
    "default_rng": lambda np: np.random.default_rng(3),
    "Generator": lambda np: np.random.Generator(np.random.Philox(3)),
    "spawned": lambda np: np.random.default_rng(np.random.SeedSequence(3)).spawn(2)[1],
    "RandomState": lambda np: np.random.RandomState(3),
    "global": seeded_globally,
}


def draws(np, source, size):
    random = source(np)
    kind = numpy.random.Generator if hasattr(random, "integers") else numpy.random.RandomState
    names = [n for n in dir(kind) if n[0] != "_" and n not in WITHOUT_SIZE and hasattr(random, n)]
    results = [getattr(random, name)(*ARGUMENTS.get(name, ()), size=size) for name in names]
    rows = np.arange(2 * (size or 3)).reshape(-1, 2) * 1
    random.shuffle(rows)
    state = random.bit_generator.state if hasattr(random, "integers") else random.get_state(False)
    return [*results, rows, random.permutation(rows), random.normal(rows)], str(state)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:This function is deprecated")
@pytest.mark.parametrize("size", [None, 5, LARGE])
@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_every_distribution_and_the_state_are_numpys(source, size, place):
    (got, state), (expected, expected_state) = (draws(each, source, size) for each in (np, numpy))
    assert len(got) > 35
    for one, other in zip(got, expected, strict=True):
        assert type(one) is (np.ndarray if type(other) is numpy.ndarray else type(other))
        numpy.testing.assert_array_equal(elements(one), other, strict=True)
    assert state == expected_state


def test_an_unseeded_generator_is_fused_until_its_state_is_seen(by_size):
    generator = np.random.default_rng()
    assert not _core.is_on_host(generator.random(LARGE))
    assert not _core.is_on_host(generator.spawn(1)[0].integers(9, size=LARGE))
    twin = numpy.random.Generator(copy.deepcopy(generator.bit_generator))
    assert generator.random(LARGE).tolist() == twin.random(LARGE).tolist()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("numpy.random.seed(1)", ""),
        ("", "numpy.random.seed(1)"),
        ("numpy.random.set_state(numpy.random.RandomState(1).get_state())", ""),
        ("", "numpy.random.set_state(numpy.random.RandomState(1).get_state())"),
        ("", "numpy.random.set_bit_generator(numpy.random.PCG64(1))"),
        ("", "assert not frit._core.is_on_host(np.random.rand(600_000)); numpy.random.get_state()"),
    ],
)
def test_what_a_library_does_to_the_global_generator_counts(before, after, by_size):
    program = f"""
        import copy, numpy
        {before}
        import frit, frit.numpy as np
        {after}
        twin = numpy.random.RandomState(copy.deepcopy(numpy.random.get_bit_generator()))
        print(np.random.rand(600_000).tolist() == twin.rand(600_000).tolist())
    """
    assert output_of(program) == "True"


def test_threefry_is_fused_at_any_size_and_survives_a_pickle(by_size):
    generator = np.random.default_rng(np.random.Threefry(1))
    twins = pickle.loads(pickle.dumps(generator)), copy.deepcopy(generator)
    drawn = generator.random(3)
    assert not _core.is_on_host(drawn)
    assert [twin.random(3).tolist() for twin in twins] == [drawn.tolist()] * 2


def test_generators_pass_for_numpys_and_their_pickles_need_no_frit():
    assert isinstance(numpy.random.default_rng(), np.random.Generator)
    assert isinstance(np.random.RandomState(), numpy.random.RandomState)
    assert not isinstance(np.random.default_rng(), np.random.RandomState)
    assert "size" in inspect.signature(np.random.default_rng().normal).parameters
    for generator in (np.random.default_rng(1), np.random.RandomState(1)):
        generator.normal()
        packed = pickle.dumps(generator)
        assert b"frit" not in packed
        assert pickle.loads(packed).normal(size=3).tolist() == generator.normal(size=3).tolist()


def test_numpys_own_shuffles_keep_every_row():
    for shuffle in (numpy.random.shuffle, numpy.random.default_rng(0).shuffle):
        rows = np.arange(40).reshape(20, 2)
        shuffle(rows)
        assert sorted(rows.tolist()) == numpy.arange(40).reshape(20, 2).tolist() != rows.tolist()
