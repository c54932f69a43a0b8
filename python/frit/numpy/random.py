"""Random numbers on the device. A seed gives the same numbers on every device, but not NumPy's.

All state is in one of NumPy's generators, which gives each array its key. So seeding, saving,
restoring and pickling work as they do in NumPy. A single number comes straight from that generator.
"""

import functools as _functools
import math as _math
import operator as _operator
import typing as _typing

import numpy as _numpy
from numpy.lib.array_utils import normalize_axis_index as _normalize_axis_index

from frit import _core, _fallback
from frit.numpy import _distributions, _selection

_Any = _typing.Any

__all__ = list(_numpy.random.__all__)


def _is_array(value: _Any) -> bool:
    has_axes = isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0
    return has_axes or _core.is_recorded(value)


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


class Generator(_numpy.random.Generator):
    """NumPy's `Generator`. Its other methods run on the host, from the same state."""

    def __init__(self, bit_generator: _Any) -> None:
        super().__init__(bit_generator)
        self._host = _numpy.random.Generator(bit_generator)

    def __reduce__(self) -> _Any:
        return Generator, (self.bit_generator,)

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

    def _draw(self, name: str, /, *args: _Any, **kwargs: _Any) -> _Any:
        """One of `DISTRIBUTIONS`, with NumPy's parameters."""
        parameters, formula = _distributions.DISTRIBUTIONS[name]
        names = [*(parameter.name for parameter in parameters), "size"]
        given: dict[str, _Any] = {each.name: each.default for each in parameters}
        given |= dict(zip(names, args, strict=False)) | kwargs
        size = given.pop("size", None)
        missing = any(value is None for value in given.values())
        if missing or len(args) > len(names) or len(given) > len(parameters):
            return _fallback.call(f"random.{name}", getattr(self._host, name), args, kwargs)
        values = [_as_float(value) for value in given.values()]
        if _is_single(size, *values):
            return getattr(self._host, name)(*map(_on_host, given.values()))
        for each, value in zip(parameters, values, strict=True):
            if not _core.numpy.all((value >= each.least) & (value <= each.most)):
                raise ValueError(f"{name}: {each.name} is not from {each.least} to {each.most}")
        shape = _numpy.broadcast_shapes(*map(_numpy.shape, values))
        wanted = shape if size is None else _numpy.broadcast_shapes(size)
        if _numpy.broadcast_shapes(shape, wanted) != wanted:
            raise ValueError(f"{name}: parameters of shape {shape} for the size {size}")
        return _core.numpy.asarray(formula(_distributions.Draws(self._stream(), wanted), *values))

    def permutation(self, x: _Any, axis: int = 0) -> _Any:
        if not _is_array(x) and not isinstance(x, range):
            return self._stream().permutation(max(_operator.index(x), 0))
        items = _core.numpy.asarray(x)
        if not isinstance(items, _core.ndarray):
            return self._host.permutation(items, axis)
        order = self._stream().permutation(items.shape[_normalize_axis_index(axis, items.ndim)])
        return _selection.take(items, order, axis)

    def shuffle(self, x: _Any, axis: int = 0) -> None:
        if isinstance(x, _core.ndarray) and x.ndim > 0:
            x[...] = self.permutation(x, axis)
        else:
            self._host.shuffle(x, axis)

    def choice(
        self,
        a: _Any,
        size: _Any = None,
        replace: bool = True,
        p: _Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> _Any:
        on_device = any(isinstance(each, _core.ndarray) for each in (a, p))
        items = a if isinstance(a, _core.ndarray) else _numpy.asarray(a)
        if not on_device and (size is None or items.dtype.kind not in "biufc"):
            return self._host.choice(items, size, replace, p, axis, shuffle)
        count = items.shape[axis] if items.ndim else _operator.index(items)
        shape = _numpy.broadcast_shapes(() if size is None else size)
        chosen = self._positions(count, _math.prod(shape), replace, p).reshape(shape)[()]
        return _selection.take(items, chosen, axis) if items.ndim else chosen

    def _positions(self, count: int, wanted: int, replace: bool, p: _Any) -> _Any:
        if wanted > 0 and (count <= 0 or (wanted > count and not replace)):
            raise ValueError(f"choice: cannot take {wanted} of {count}")
        if p is None:
            return (
                self.integers(count, size=wanted) if replace else self.permutation(count)[:wanted]
            )
        shares = _core.numpy.asarray(p, float)
        slack = max(_numpy.finfo(_numpy.result_type(_core.numpy.asarray(p), 1.0)).eps, 2e-16) ** 0.5
        if shares.shape != (count,) or not ((shares >= 0).all() & (abs(shares.sum() - 1) < slack)):
            raise ValueError(f"choice: p must be {count} probabilities that sum to 1")
        if replace:
            ends = shares.cumsum()
            return (ends / ends[-1]).searchsorted(self.random(wanted), "right")
        if (shares > 0).sum() < wanted:
            raise ValueError(f"choice: fewer than {wanted} entries of p are not zero")
        # Of clocks that ring at these rates, those that ring first.
        times = _distributions.Draws(self._stream(), count).exponential() / shares
        return times.argsort()[:wanted].copy()

    def spawn(self, n_children: int) -> list[_Any]:
        return [Generator(child) for child in self._host.bit_generator.spawn(n_children)]

    @staticmethod
    def _into(out: _Any, draw: _Any, size: _Any, dtype: _Any) -> _Any:
        if out is None:
            return _core.numpy.asarray(draw(size, dtype))
        if out.dtype != dtype:
            raise TypeError(f"the output is of {out.dtype}, not of {_numpy.dtype(dtype)}")
        out[...] = draw(out.shape if size is None else size, dtype)
        return out


def _method(name: str) -> _Any:
    """It draws on the device that its arguments are on, or else falls back."""
    own = vars(Generator).get(name)

    def method(self: Generator, /, *args: _Any, **kwargs: _Any) -> _Any:
        if own is not None:
            return _core.call_beside(own, (self, *args), kwargs, None)
        if name in _distributions.DISTRIBUTIONS:
            return _core.call_beside(self._draw, (name, *args), kwargs, None)
        return _fallback.call(f"random.{name}", getattr(self._host, name), args, kwargs)

    return _functools.wraps(getattr(_numpy.random.Generator, name), updated=())(method)


_ON_DEVICE = {name for name in vars(Generator) if name[0] != "_"} | {*_distributions.DISTRIBUTIONS}
for _name in vars(_numpy.random.Generator):
    if not _name.startswith("_") and _name != "bit_generator":
        setattr(Generator, _name, _method(_name))


def default_rng(seed: _Any = None) -> Generator:
    if isinstance(seed, Generator):
        return seed
    return Generator(_numpy.random.default_rng(_on_host(seed)).bit_generator)


def _shared() -> Generator:
    return Generator(_numpy.random.get_bit_generator())  # type: ignore[attr-defined, unused-ignore]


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


def permutation(x: _Any) -> _Any:
    return _shared().permutation(x)


def shuffle(x: _Any) -> None:
    _shared().shuffle(x)


def choice(a: _Any, size: _Any = None, replace: bool = True, p: _Any = None) -> _Any:
    if _numpy.ndim(a) > 1:
        raise ValueError(f"choice: a must be 1-dimensional, and its shape is {_numpy.shape(a)}")
    return _shared().choice(a, size, replace, p)


def __getattr__(name: str) -> _Any:
    if name in _distributions.DISTRIBUTIONS:
        return lambda *args, **kwargs: getattr(_shared(), name)(*args, **kwargs)
    return _fallback.member("random", _numpy.random, name)
