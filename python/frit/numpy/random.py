"""Random numbers on the device. A seed gives the same stream on every device, but not NumPy's."""

import operator as _operator
import typing as _typing

import numpy as _numpy

from frit import _core, _fallback

_Any = _typing.Any

__all__ = list(_numpy.random.__all__)


def _shape(size: _Any, *parameters: _Any) -> _Any:
    if size is not None:
        return size
    return _numpy.broadcast_shapes(*map(_numpy.shape, parameters))


def _scaled(draw: _Any, start: _Any, scale: _Any, size: _Any) -> _Any:
    result = _core.numpy.array(draw(_shape(size, start, scale), _numpy.float64))
    result *= scale
    result += start
    return _sized(result, size)


def _sized(result: _Any, size: _Any) -> _Any:
    """Without a size, NumPy gives a Python number."""
    return result.item() if size is None and result.ndim == 0 else result


def _is_array(value: _Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


class Generator:
    """NumPy's `Generator`. Its other methods run on the host, from the same seed."""

    def __init__(self, seed: _Any = None) -> None:
        self._host = _numpy.random.default_rng(seed)
        self._stream = _core.RandomStream(int(self._host.integers(2**63)))

    def random(self, size: _Any = None, dtype: _Any = _numpy.float64, out: _Any = None) -> _Any:
        return self._draw(self._stream.uniform, size, dtype, out)

    def standard_normal(
        self, size: _Any = None, dtype: _Any = _numpy.float64, out: _Any = None
    ) -> _Any:
        return self._draw(self._stream.normal, size, dtype, out)

    def uniform(self, low: _Any = 0.0, high: _Any = 1.0, size: _Any = None) -> _Any:
        subtract = _core.numpy.subtract if _is_array(low) or _is_array(high) else _operator.sub
        return _scaled(self._stream.uniform, low, subtract(high, low), size)

    def normal(self, loc: _Any = 0.0, scale: _Any = 1.0, size: _Any = None) -> _Any:
        if _core.numpy.less(scale, 0).any() if _is_array(scale) else scale < 0:
            raise ValueError("normal: scale < 0")
        return _scaled(self._stream.normal, loc, scale, size)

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
        if high is None:
            low, high = 0, low
        last = int(high) if endpoint else int(high) - 1
        result = self._stream.integers(_shape(size), int(low), last, dtype)
        return _core.to_numpy(result) if size is None else result

    @staticmethod
    def _draw(draw: _Any, size: _Any, dtype: _Any, out: _Any) -> _Any:
        if out is None:
            return _sized(draw(_shape(size), dtype), size)
        out[...] = draw(out.shape if size is None else size, dtype)
        return out

    def __getattr__(self, name: str) -> _Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _fallback.member("random", self._host, name)


def default_rng(seed: _Any = None) -> Generator:
    return seed if isinstance(seed, Generator) else Generator(seed)


_shared = Generator()


def seed(seed: _Any = None) -> None:
    global _shared
    _numpy.random.seed(seed)  # for the functions that fall back
    _shared = Generator(None if seed is None else _numpy.asarray(seed).tolist())


def random(size: _Any = None) -> _Any:
    return _shared.random(size)


random_sample = ranf = sample = random


def rand(*shape: int) -> _Any:
    return _shared.random(shape or None)


def standard_normal(size: _Any = None) -> _Any:
    return _shared.standard_normal(size)


def randn(*shape: int) -> _Any:
    return _shared.standard_normal(shape or None)


def uniform(low: _Any = 0.0, high: _Any = 1.0, size: _Any = None) -> _Any:
    return _shared.uniform(low, high, size)


def normal(loc: _Any = 0.0, scale: _Any = 1.0, size: _Any = None) -> _Any:
    return _shared.normal(loc, scale, size)


def randint(low: _Any, high: _Any = None, size: _Any = None, dtype: _Any = int) -> _Any:
    result = _shared.integers(low, high, size, dtype)
    return _sized(result, size) if dtype is int else result


def __getattr__(name: str) -> _Any:
    return _fallback.member("random", _numpy.random, name)
