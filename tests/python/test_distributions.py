import numpy
import pytest

import frit.numpy as np
from frit import _core
from frit.numpy._distributions import DISTRIBUTIONS
from support import threefry

PARAMETERS = {
    "beta": [(0.01, 0.02), (2, 5)],
    "binomial": [(10, 0.3), (10**6, 0.99)],
    "f": [(3, 7)],
    "gamma": [(0.3, 2), (50, 1)],
    "geometric": [(0.2,)],
    "gumbel": [(1, 2)],
    "laplace": [(1, 2)],
    "logistic": [(1, 2)],
    "lognormal": [(1, 0.5)],
    "negative_binomial": [(4, 0.3)],
    "poisson": [(0.5,), (20,), (10**7,)],
    "standard_cauchy": [()],
    "standard_exponential": [()],
    "triangular": [(0, 1, 4)],
}


def distance(first, second):
    """Kolmogorov and Smirnov's, in units that exceed 2.2 once in ten thousand times."""
    first, second = numpy.sort(first), numpy.sort(second)
    both = numpy.concatenate([first, second])
    gap = first.searchsorted(both, "right") - second.searchsorted(both, "right")
    return abs(gap).max() / (2 * len(first)) ** 0.5


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_it_is_distributed_as_numpys(name):
    for parameters in PARAMETERS.get(name, [(3,)]):
        got = numpy.array(getattr(threefry(1), name)(*parameters, size=4096))
        expected = getattr(numpy.random.default_rng(2), name)(*parameters, size=4096)
        assert got.dtype == expected.dtype
        assert distance(got, expected) < 2.2, parameters


def test_parameters_broadcast_and_are_checked():
    random = threefry(0)
    counts = random.poisson(np.array([0, 1e6]), (3, 2))
    assert (counts[:, 0] == 0).all()
    assert (abs(counts[:, 1] - 1e6) < 1e4).all()
    for bad in (lambda: random.poisson(np.nan, 2), lambda: random.gamma([1, -1])):
        with pytest.raises(ValueError, match="is not from"):
            bad()


def test_a_seed_gives_one_stream_in_each_kernel_style():
    def draws(style):
        _core.configure(style=style)
        random = threefry(5)
        return random.permutation(3000).tolist(), random.poisson(30, 100).tolist()

    assert draws("auto") == draws("gpu")


def test_shuffles_and_choices():
    random, rows = threefry(0), np.arange(200).reshape(100, 2)
    random.shuffle(rows)
    assert sorted(rows.tolist()) == numpy.arange(200).reshape(100, 2).tolist() != rows.tolist()
    assert sorted(random.choice(9, 9, replace=False).tolist()) == list(range(9))
    counts = np.bincount(random.choice(3, 4000, p=[0.25, 0, 0.75]))
    assert counts.tolist() == pytest.approx([1000, 0, 3000], rel=0.1)
    assert sorted(random.choice(np.array([5, 6, 7]), 2, False, [0.5, 0, 0.5]).tolist()) == [5, 7]
    with pytest.raises(ValueError, match="sum to 1"):
        random.choice(2, 1, p=[0.5, 0.6])
