"""Distributions as functions of uniform, normal and gamma variates."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from frit import _core
from frit.numpy._dispatch import core

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import Shape

LOG_GAMMA, BINOMIAL, POISSON = range(3)


class Draws(NamedTuple):
    """Each call gives new float64 variates of one shape."""

    stream: _core.RandomStream
    shape: Shape

    def uniform(self) -> ndarray:
        return self.stream.uniform(self.shape, float)

    def normal(self) -> ndarray:
        return self.stream.normal(self.shape, float)

    def exponential(self) -> ndarray:
        return -core.log1p(-self.uniform())

    def sample(
        self, distribution: int, first: ndarray | float, second: ndarray | float = 0.0
    ) -> ndarray:
        parameters = (core.broadcast_to(each, self.shape) for each in (first, second))
        return self.stream.sample(distribution, *parameters)

    def gamma(self, shape: ndarray | float) -> ndarray:
        return core.exp(self.sample(LOG_GAMMA, shape))

    def chisquare(self, df: ndarray | float) -> ndarray:
        return 2 * self.gamma(df / 2)


def _beta(draws: Draws, a: ndarray | float, b: ndarray | float) -> ndarray:
    return 1 / (1 + core.exp(draws.sample(LOG_GAMMA, b) - draws.sample(LOG_GAMMA, a)))


def _logistic(draws: Draws, loc: ndarray | float, scale: ndarray | float) -> ndarray:
    return loc + scale * core.log(draws.exponential() / draws.exponential())


def _triangular(
    draws: Draws, left: ndarray | float, mode: ndarray | float, right: ndarray | float
) -> ndarray:
    if not core.all((left <= mode) & (mode <= right) & (left < right)):
        raise ValueError("triangular: left, mode and right are not in order")
    share, width = draws.uniform(), right - left
    rising = left + core.sqrt(share * width * (mode - left))
    falling = right - core.sqrt((1 - share) * width * (right - mode))
    return core.where(share * width <= mode - left, rising, falling)


class Parameter(NamedTuple):
    name: str
    default: float | None = None
    least: float = -math.inf
    most: float = math.inf


TINY = math.ulp(0.0)
LOC, SCALE = Parameter("loc", 0.0), Parameter("scale", 1.0, 0.0)
SHAPE, A, DF = (
    Parameter("shape", None, 0.0),
    Parameter("a", None, TINY),
    Parameter("df", None, TINY),
)

DISTRIBUTIONS: dict[str, tuple[list[Parameter], Callable[..., Any]]] = {
    "beta": ([A, Parameter("b", None, TINY)], _beta),
    "binomial": (
        [Parameter("n", None, 0.0, 2.0**53), Parameter("p", None, 0.0, 1.0)],
        lambda d, n, p: d.sample(BINOMIAL, core.floor(n), p).astype(int),
    ),
    "chisquare": ([DF], Draws.chisquare),
    "exponential": ([SCALE], lambda d, scale: scale * d.exponential()),
    "f": (
        [Parameter("dfnum", None, TINY), Parameter("dfden", None, TINY)],
        lambda d, top, bottom: d.chisquare(top) * bottom / (d.chisquare(bottom) * top),
    ),
    "gamma": ([SHAPE, SCALE], lambda d, shape, scale: scale * d.gamma(shape)),
    "geometric": (
        [Parameter("p", None, TINY, 1.0)],
        lambda d, p: core.minimum(d.exponential() / -core.log1p(-p), 2.0**62).astype(int) + 1,
    ),
    "gumbel": ([LOC, SCALE], lambda d, loc, scale: loc - scale * core.log(d.exponential())),
    "laplace": (
        [LOC, SCALE],
        lambda d, loc, scale: loc + scale * (d.exponential() - d.exponential()),
    ),
    "logistic": ([LOC, SCALE], _logistic),
    "lognormal": (
        [Parameter("mean", 0.0), Parameter("sigma", 1.0, 0.0)],
        lambda d, mean, sigma: core.exp(mean + sigma * d.normal()),
    ),
    "negative_binomial": (
        [Parameter("n", None, TINY, 2.0**53), Parameter("p", None, 2.0**-30, 1.0)],
        lambda d, n, p: d.sample(POISSON, d.gamma(n) * (1 - p) / p).astype(int),
    ),
    "pareto": ([A], lambda d, a: core.expm1(d.exponential() / a)),
    "poisson": (
        [Parameter("lam", 1.0, 0.0, 2.0**53)],
        lambda d, lam: d.sample(POISSON, lam).astype(int),
    ),
    "power": ([A], lambda d, a: d.uniform() ** (1 / a)),
    "rayleigh": ([SCALE], lambda d, scale: scale * core.sqrt(2 * d.exponential())),
    "standard_cauchy": ([], lambda d: core.tan(math.pi * (d.uniform() - 0.5))),
    "standard_exponential": ([], Draws.exponential),
    "standard_gamma": ([SHAPE], Draws.gamma),
    "standard_t": ([DF], lambda d, df: d.normal() / core.sqrt(d.chisquare(df) / df)),
    "triangular": ([Parameter("left"), Parameter("mode"), Parameter("right")], _triangular),
    "weibull": (
        [Parameter("a", None, 0.0)],
        lambda d, a: core.where(a == 0, 0.0, d.exponential() ** core.reciprocal(core.asarray(a))),
    ),
}
