"""Random numbers on the device. A seed gives the same numbers on every device, but not NumPy's.

All state is in one of NumPy's generators, which gives each array its key. So seeding, saving,
restoring and pickling work as they do in NumPy. A single number comes straight from that generator.
"""

import math as _math
import typing as _typing

import numpy as _numpy

from frit import _core, _fallback

_Any = _typing.Any

__all__ = list(_numpy.random.__all__)


def _is_array(value: _Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _is_single(size: _Any, *parameters: _Any) -> bool:
    return size is None and not any(map(_is_array, parameters))


def _as_float(value: _Any) -> _Any:
    return _core.numpy.asarray(value, float) if _is_array(value) else float(value)


def _scaled(draw: _Any, start: _Any, scale: _Any, size: _Any) -> _Any:
    if size is None:
        size = _numpy.broadcast_shapes(_numpy.shape(start), _numpy.shape(scale))
    result = _core.numpy.array(draw(size, _numpy.float64))
    result *= scale
    result += start
    return result


def _on_host(seed: _Any) -> _Any:
    return _core.to_numpy(seed) if isinstance(seed, _core.ArrayBase) else seed


class Generator:
    """NumPy's `Generator`. Its other methods run on the host, from the same state."""

    def __init__(self, bit_generator: _Any) -> None:
        self._host = _numpy.random.Generator(bit_generator)

    def _stream(self) -> _core.RandomStream:
        return _core.RandomStream(int(self._host.integers(2**64, dtype=_numpy.uint64)))

    def random(self, size: _Any = None, dtype: _Any = _numpy.float64, out: _Any = None) -> _Any:
        if size is None and out is None:
            return self._host.random(dtype=dtype)
        return self._into(out, self._stream().uniform, size, dtype)

    def standard_normal(
        self, size: _Any = None, dtype: _Any = _numpy.float64, out: _Any = None
    ) -> _Any:
        if size is None and out is None:
            return self._host.standard_normal(dtype=dtype)
        return self._into(out, self._stream().normal, size, dtype)

    def uniform(self, low: _Any = 0.0, high: _Any = 1.0, size: _Any = None) -> _Any:
        start = _as_float(low)
        width = _as_float(high) - start
        if not (_core.numpy.isfinite(width).all() if _is_array(width) else _math.isfinite(width)):
            raise OverflowError("uniform: high - low is not finite")
        if _is_single(size, width):
            return start + width * self._host.random()
        return _scaled(self._stream().uniform, start, width, size)

    def normal(self, loc: _Any = 0.0, scale: _Any = 1.0, size: _Any = None) -> _Any:
        loc, scale = _as_float(loc), _as_float(scale)
        if (scale < 0).any() if _is_array(scale) else scale < 0:
            raise ValueError("normal: scale < 0")
        if _is_single(size, loc, scale):
            return self._host.normal(loc, scale)
        return _scaled(self._stream().normal, loc, scale, size)

    def integers(
        self,
        low: _Any,
        high: _Any = None,
        size: _Any = None,
        dtype: _Any = _numpy.int64,
        endpoint: bool = False,
    ) -> _Any:
        if _is_array(low) or _is_array(high) or _numpy.dtype(dtype).kind not in "iu":
            arguments = (low, high, size, dtype, endpoint)
            return _fallback.call("random.integers", self._host.integers, arguments)
        low, high = (0, int(low)) if high is None else (int(low), int(high))
        if size is None:
            return self._host.integers(low, high, None, dtype, endpoint)
        return self._stream().integers(size, low, high if endpoint else high - 1, dtype)

    def spawn(self, n_children: int) -> list["Generator"]:
        return [Generator(child) for child in self._host.bit_generator.spawn(n_children)]

    @staticmethod
    def _into(out: _Any, draw: _Any, size: _Any, dtype: _Any) -> _Any:
        if out is None:
            return _core.numpy.asarray(draw(size, dtype))
        out[...] = draw(out.shape if size is None else size, dtype)
        return out

    def __getattr__(self, name: str) -> _Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _fallback.member("random", self._host, name)


def default_rng(seed: _Any = None) -> Generator:
    if isinstance(seed, Generator):
        return seed
    return Generator(_numpy.random.default_rng(_on_host(seed)).bit_generator)


def _shared() -> Generator:
    return Generator(_numpy.random.get_bit_generator())  # type: ignore[attr-defined]


def seed(seed: _Any = None) -> None:
    _numpy.random.seed(_on_host(seed))


# The state belongs on the host.
get_state = _numpy.random.get_state
set_state = _numpy.random.set_state


def random(size: _Any = None) -> _Any:
    return _shared().random(size)


random_sample = ranf = sample = random


def rand(*shape: int) -> _Any:
    return _shared().random(shape or None)


def standard_normal(size: _Any = None) -> _Any:
    return _shared().standard_normal(size)


def randn(*shape: int) -> _Any:
    return _shared().standard_normal(shape or None)


def uniform(low: _Any = 0.0, high: _Any = 1.0, size: _Any = None) -> _Any:
    return _shared().uniform(low, high, size)


def normal(loc: _Any = 0.0, scale: _Any = 1.0, size: _Any = None) -> _Any:
    return _shared().normal(loc, scale, size)


def randint(low: _Any, high: _Any = None, size: _Any = None, dtype: _Any = int) -> _Any:
    result = _shared().integers(low, high, size, dtype)
    return int(result) if dtype is int and _is_single(size, low, high) else result


def __getattr__(name: str) -> _Any:
    return _fallback.member("random", _numpy.random, name)
