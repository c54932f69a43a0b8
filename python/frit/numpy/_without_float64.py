"""Threefry's float64 numbers on a device that has no float64."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING

import numpy

from frit import _core
from frit.numpy._dispatch import core
from frit.numpy._distributions import BINOMIAL, LOG_GAMMA

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import ArrayLike, DTypeLike, HostArray, Shape

_ends_as_float32 = ContextVar("ends_as_float32", default=False)


@contextlib.contextmanager
def to_be_cast(dtype: DTypeLike | None) -> Iterator[None]:
    """For draws that the caller will round to `dtype`. Those for float32 stay on such a device."""
    token = _ends_as_float32.set(dtype is not None and numpy.dtype(dtype) in ("f2", "f4"))
    try:
        yield
    finally:
        _ends_as_float32.reset(token)


class SplitStream(_core.RandomStream):
    """The device makes the bits, and the arithmetic on float64 finds its way to the host."""

    @staticmethod
    def _is_narrow(dtype: DTypeLike) -> bool:
        return numpy.dtype(dtype) != numpy.float64

    def uniform(self, shape: Shape, dtype: DTypeLike, /) -> ndarray:
        if self._is_narrow(dtype):
            return super().uniform(shape, dtype)
        if _ends_as_float32.get():
            return super().uniform(shape, numpy.float32)
        return core.asarray((self.integers(shape, 0, 2**64 - 1, numpy.uint64) >> 11) * 2.0**-53)

    def normal(self, shape: Shape, dtype: DTypeLike, /) -> ndarray:
        if self._is_narrow(dtype):
            return super().normal(shape, dtype)
        radius = core.sqrt(-2 * core.log(1 - self.uniform(shape, dtype)))
        return radius * core.cos(2 * math.pi * self.uniform(shape, dtype))

    def sample(self, distribution: int, first: ArrayLike, second: ArrayLike, /) -> ndarray:
        """By NumPy's methods of rejection, so the numbers are not those of other devices."""
        host = numpy.random.default_rng(int(self.integers((), 0, 2**64 - 1, numpy.uint64)))
        a, b = (numpy.array(each, numpy.float64) for each in (first, second))
        drawn: HostArray
        if distribution == LOG_GAMMA:
            # A gamma variate itself would underflow for a small shape.
            with numpy.errstate(divide="ignore"):
                drawn = numpy.log(host.gamma(a + 1)) + numpy.log(host.random(a.shape)) / a
        else:
            drawn = host.binomial(a.astype(int), b) if distribution == BINOMIAL else host.poisson(a)
        return core.asarray(drawn, numpy.float64)
