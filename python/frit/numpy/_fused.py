"""Random numbers on the device, as Threefry's expansion of one key for each array."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

import numpy
from numpy.lib.array_utils import normalize_axis_index

from frit import _core
from frit.numpy import _distributions, _selection, _without_float64
from frit.numpy._dispatch import Unsupported, as_array, core

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import ArrayLike, DTypeLike, Shape

FEW_IN = 64  # NumPy takes fewer than one item in this many without touching the others


def _is_array(value: object) -> bool:
    has_axes = isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0
    return has_axes or _core.is_recorded(value)


def _is_single(size: object, *parameters: object) -> bool:
    return size is None and not any(map(_is_array, parameters))


def _as_float(value: Any) -> Any:
    return core.asarray(value, float) if _is_array(value) else float(value)


def _scaled(
    draw: Callable[[Shape, DTypeLike], ndarray],
    start: ArrayLike,
    scale: ArrayLike,
    size: Shape | None,
) -> ndarray:
    if size is None:
        size = numpy.broadcast_shapes(numpy.shape(start), numpy.shape(scale))
    result = core.array(draw(size, numpy.float64))
    result *= scale
    result += start
    return result


def _on_host(seed: Any) -> Any:
    return _core.to_numpy(seed) if isinstance(seed, _core.ArrayBase) else seed


class Fused:
    """The methods of NumPy's `Generator`. `host` gives each array its key, and single numbers."""

    def __init__(self, host: numpy.random.Generator, is_unseeded: bool = False) -> None:
        self._host, self._is_unseeded = host, is_unseeded

    def stream(self) -> _core.RandomStream:
        kind = _core.RandomStream if _core.has_float64() else _without_float64.SplitStream
        return kind(int(self._host.integers(2**64, dtype=numpy.uint64)))

    def random(
        self, size: Shape | None = None, dtype: Any = numpy.float64, out: ndarray | None = None
    ) -> ndarray | float:
        if size is None and out is None:
            return float(self._host.random(dtype=dtype))
        return self._into(out, self.stream().uniform, size, dtype)

    def standard_normal(
        self, size: Shape | None = None, dtype: Any = numpy.float64, out: ndarray | None = None
    ) -> ndarray | float:
        if size is None and out is None:
            return float(self._host.standard_normal(dtype=dtype))
        return self._into(out, self.stream().normal, size, dtype)

    def uniform(
        self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Shape | None = None
    ) -> ndarray | float:
        start = _as_float(low)
        width = _as_float(high) - start
        if not (core.isfinite(width).all() if _is_array(width) else math.isfinite(width)):
            raise OverflowError("uniform: high - low is not finite")
        if not _is_array(width) and width < 0:
            raise Unsupported  # only the global generator allows it
        if _is_single(size, width):
            return cast("float", start + width * self._host.random())
        return _scaled(self.stream().uniform, start, width, size)

    def normal(
        self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Shape | None = None
    ) -> ndarray | float:
        loc, scale = _as_float(loc), _as_float(scale)
        if (scale < 0).any() if _is_array(scale) else scale < 0:
            raise ValueError("normal: scale < 0")
        if _is_single(size, loc, scale):
            return cast("float", self._host.normal(loc, scale))
        return _scaled(self.stream().normal, loc, scale, size)

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Shape | None = None,
        dtype: Any = numpy.int64,
        endpoint: bool = False,
    ) -> Any:
        if _is_array(low) or _is_array(high) or numpy.dtype(dtype).kind not in "iu":
            raise Unsupported
        low, high = (0, int(low)) if high is None else (int(low), int(high))
        if size is None:
            return self._host.integers(low, high, None, dtype, endpoint)
        return self.stream().integers(size, low, high if endpoint else high - 1, dtype)

    def draw(self, name: str, /, *args: object, **kwargs: object) -> Any:
        """One of `DISTRIBUTIONS`, with NumPy's parameters."""
        parameters, formula = _distributions.DISTRIBUTIONS[name]
        names = [*(parameter.name for parameter in parameters), "size"]
        given: dict[str, Any] = {each.name: each.default for each in parameters}
        given |= dict(zip(names, args, strict=False)) | kwargs
        size = given.pop("size", None)
        missing = any(value is None for value in given.values())
        if missing or len(args) > len(names) or len(given) > len(parameters):
            raise Unsupported
        values = [_as_float(value) for value in given.values()]
        if _is_single(size, *values):
            return getattr(self._host, name)(*map(_on_host, given.values()))
        for each, value in zip(parameters, values, strict=True):
            if not core.all((value >= each.least) & (value <= each.most)):
                raise ValueError(f"{name}: {each.name} is not from {each.least} to {each.most}")
        shape = numpy.broadcast_shapes(*map(numpy.shape, values))
        wanted = shape if size is None else numpy.broadcast_shapes(size)
        if numpy.broadcast_shapes(shape, wanted) != wanted:
            raise ValueError(f"{name}: parameters of shape {shape} for the size {size}")
        return core.asarray(formula(_distributions.Draws(self.stream(), wanted), *values))

    def permutation(self, x: Any, axis: int = 0) -> ndarray:
        if not _is_array(x) and not isinstance(x, range):
            return self.stream().permutation(max(operator.index(x), 0))
        items = as_array(x)
        order = self.stream().permutation(items.shape[normalize_axis_index(axis, items.ndim)])
        return _selection.take(items, order, axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        if isinstance(x, _core.Array) and x.ndim > 0:
            x[...] = self.permutation(x, axis)
        else:
            self._host.shuffle(x, axis)

    def choice(
        self,
        a: Any,
        size: Any = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        on_device = any(isinstance(each, _core.Array) for each in (a, p))
        items: Any = a if isinstance(a, _core.Array) else numpy.asarray(a)
        if not on_device and (size is None or items.dtype.kind not in "biufc"):
            return self._host.choice(items, size, replace, p, axis, shuffle)
        count = items.shape[axis] if items.ndim else operator.index(items)
        shape = numpy.broadcast_shapes(() if size is None else size)
        chosen = self._positions(count, math.prod(shape), replace, p).reshape(shape)[()]
        return _selection.take(items, chosen, axis) if items.ndim else chosen

    def _positions(self, count: int, wanted: int, replace: bool, p: ArrayLike | None) -> ndarray:
        if wanted > 0 and (count <= 0 or (wanted > count and not replace)):
            raise ValueError(f"choice: cannot take {wanted} of {count}")
        if p is None and not replace and self._is_unseeded and wanted < count // FEW_IN:
            return core.asarray(self._host.choice(count, wanted, replace=False))
        if p is None and not replace:
            return self.stream().first_of_permutation(max(count, 0), wanted)
        if p is None:
            return cast("ndarray", self.integers(count, size=wanted))
        shares = core.asarray(p, float)
        slack = max(numpy.finfo(numpy.result_type(core.asarray(p), 1.0)).eps, 2e-16) ** 0.5
        if shares.shape != (count,) or not ((shares >= 0).all() & (abs(shares.sum() - 1) < slack)):
            raise ValueError(f"choice: p must be {count} probabilities that sum to 1")
        if replace:
            ends = shares.cumsum()
            return (ends / ends[-1]).searchsorted(self.random(wanted), "right")
        if (shares > 0).sum() < wanted:
            raise ValueError(f"choice: fewer than {wanted} entries of p are not zero")
        # Each item gets an exponential time at the rate of its share, and the earliest are taken.
        times = _distributions.Draws(self.stream(), count).exponential() / shares
        return times.argsort()[:wanted].copy()

    @staticmethod
    def _into(
        out: ndarray | None,
        draw: Callable[..., ndarray],
        size: Shape | None,
        dtype: DTypeLike,
    ) -> ndarray:
        if out is None:
            return core.asarray(draw(size, dtype))
        if out.dtype != dtype:
            raise TypeError(f"the output is of {out.dtype}, not of {numpy.dtype(dtype)}")
        out[...] = draw(out.shape if size is None else size, dtype)
        return out


OWN_METHODS = (
    "choice",
    "integers",
    "normal",
    "permutation",
    "random",
    "shuffle",
    "standard_normal",
    "uniform",
)
NAMES = {*OWN_METHODS, *_distributions.DISTRIBUTIONS}


def draw(
    host: numpy.random.Generator, is_unseeded: bool, name: str, /, *args: object, **kwargs: object
) -> Any:
    fused = Fused(host, is_unseeded)
    if name in OWN_METHODS:
        return getattr(fused, name)(*args, **kwargs)
    return fused.draw(name, *args, **kwargs)


# Where `size` stands among the arguments.
SIZE_PLACES = {
    **{name: len(each[0]) for name, each in _distributions.DISTRIBUTIONS.items()},
    **{"choice": 1, "integers": 2, "normal": 2, "random": 0, "standard_normal": 0, "uniform": 2},
    **{"permutation": 0, "shuffle": 2},
}


def count_of(size: object) -> int:
    """How many numbers a `size` asks for; 0 for what is no size, which NumPy then refuses."""
    extents = size if isinstance(size, tuple | list) else (size,)
    return math.prod(int(n) if isinstance(n, int | numpy.integer) else 0 for n in extents[:64])


def size_of_draw(name: str, args: tuple[object, ...], kwargs: dict[str, object]) -> int:
    place = SIZE_PLACES[name]
    size = args[place] if place < len(args) else kwargs.get("size")
    if name == "permutation" and isinstance(size, tuple | list):
        return 0  # its items are on the host
    return 0 if size is None else min(count_of(size), 2**62)
