"""Random numbers for eager arrays. They are those of `frit.numpy.random`, and not PyOpenCL's."""

import secrets
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from frit._core import RandomStream, ndarray
from frit._types import DType, DTypeLike, Shape
from frit.cl._array import Array, computed
from frit.cl._cl import CommandQueue, Context, Event
from frit.cl._memoize import first_arg_dependent_memoize
from frit.cl._vectors import lanes_of

__all__ = ["PhiloxGenerator", "ThreefryGenerator", "fill_rand", "rand"]


class _Generator:
    """The same `key`, `counter` and `seed` give the same numbers on any device."""

    _family: int

    def __init__(
        self,
        context: Context,
        key: Sequence[int] | None = None,
        counter: Sequence[int] | None = None,
        seed: int | None = None,
    ) -> None:
        self.context = context
        if key is None and seed is None:
            seed = secrets.randbits(64)
        given: list[Any] = [
            [] if each is None else np.ravel(each).tolist() for each in (key, counter, seed)
        ]
        words = [
            self._family,
            *(int(word) % 2**64 for each in given for word in [len(each), *each]),
        ]
        self._stream = RandomStream(int(np.random.SeedSequence(words).generate_state(1, "u8")[0]))

    def _fill(
        self,
        ary: Array,
        queue: CommandQueue | None,
        draw: Callable[[tuple[int, ...], DType], ndarray],
    ) -> Event:
        target = ary if ary._is_numeric else lanes_of(ary)
        computed(lambda: draw(target.shape, target.dtype), out=target, queue=queue)
        return target.events[-1]

    def fill_uniform(
        self, ary: Array, a: float = 0, b: float = 1, queue: CommandQueue | None = None
    ) -> Event:
        """Fills `ary` with uniform numbers from `a` up to `b`, which integers never reach."""

        def draw(shape: tuple[int, ...], dtype: DType) -> ndarray:
            if dtype.kind in "iu":
                if not np.iinfo(dtype).min <= int(a) < int(b) <= np.iinfo(dtype).max + 1:
                    raise ValueError(f"uniform: [{a}, {b}) is no range of {dtype}")
                return self._stream.integers(shape, int(a), int(b) - 1, dtype)
            return self._stream.uniform(shape, _real(dtype)) * (float(b) - float(a)) + float(a)

        return self._fill(ary, queue, draw)

    def fill_normal(
        self, ary: Array, mu: float = 0, sigma: float = 1, queue: CommandQueue | None = None
    ) -> Event:
        """Fills `ary` with normal numbers of the mean `mu` and the deviation `sigma`."""

        def draw(shape: tuple[int, ...], dtype: DType) -> ndarray:
            return self._stream.normal(shape, _real(dtype)) * float(sigma) + float(mu)

        return self._fill(ary, queue, draw)

    def uniform(self, *args: Any, a: float = 0, b: float = 1, **kwargs: Any) -> Array:
        """Makes an `Array` from the same arguments, and fills it as `fill_uniform` does."""
        result = Array(*args, **kwargs)
        self.fill_uniform(result, a, b)
        return result

    def normal(self, *args: Any, mu: float = 0, sigma: float = 1, **kwargs: Any) -> Array:
        """Makes an `Array` from the same arguments, and fills it as `fill_normal` does."""
        result = Array(*args, **kwargs)
        self.fill_normal(result, mu, sigma)
        return result


def _real(dtype: DType) -> DType:
    if dtype not in (np.float32, np.float64):
        raise TypeError(f"this distribution gives float32 or float64, and not {dtype}")
    return dtype


class PhiloxGenerator(_Generator):
    """A random generator. The same `key`, `counter` and `seed` give the same numbers anywhere."""

    _family = 0


class ThreefryGenerator(_Generator):
    """As `PhiloxGenerator`, with other numbers for the same seed."""

    _family = 1


@first_arg_dependent_memoize
def _generator_of(context: Context) -> PhiloxGenerator:
    return PhiloxGenerator(context)


def fill_rand(result: Array, queue: CommandQueue | None = None, a: float = 0, b: float = 1) -> None:
    """Fills `result` with unseeded uniform numbers from `a` up to `b`."""
    _generator_of(result.context).fill_uniform(result, a, b, queue)


def rand(
    queue: CommandQueue,
    shape: Shape,
    dtype: DTypeLike,
    luxury: None = None,
    a: float = 0,
    b: float = 1,
) -> Array:
    """A new array of unseeded uniform numbers from `a` up to `b`."""
    return _generator_of(queue.context).uniform(queue, shape, dtype, a=a, b=b)
