"""Ranges, grids, diagonals and triangles."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy

from frit import _core
from frit.numpy import _shapes
from frit.numpy._dispatch import (
    ON_DEVICE,
    Unsupported,
    as_array,
    common_dtype,
    core,
    on_device,
    operand,
)

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import ArrayLike, DTypeLike


@on_device
def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
) -> Any:
    if num < 0:
        raise ValueError(f"linspace: the number of samples, {num}, must be non-negative")
    intervals = num - 1 if endpoint else num
    ends = (start, stop)
    if any(numpy.ndim(end) or numpy.iscomplexobj(end) or _core.is_recorded(end) for end in ends):
        low, high = operand(start), operand(stop)
        width = as_array(high * 1.0 - low)
        turns = core.arange(num, dtype=width.real.dtype).reshape(num, *[1] * width.ndim)
        values = turns * (width / max(intervals, 1)) + low
        if endpoint and num > 1:
            values[-1] = high
        values = _shapes.moveaxis(values, 0, axis)
        if dtype is not None:
            values = (core.floor(values) if numpy.dtype(dtype).kind in "iu" else values).astype(
                dtype
            )
    else:
        values, width = core._linspace(start, stop, num, endpoint, dtype), stop * 1.0 - start
    return (
        (values, core.divide(width, intervals) if intervals > 0 else math.nan)
        if retstep
        else values
    )


@on_device
def logspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    base: Any = 10.0,
    dtype: DTypeLike | None = None,
) -> ndarray:
    if numpy.ndim(base):
        raise Unsupported
    values: ndarray = base ** linspace(start, stop, num, endpoint)
    return values if dtype is None else values.astype(dtype)


def _along_own_axes(vectors: list[ndarray], sparse: bool) -> list[ndarray]:
    rank = len(vectors)
    grids = [
        v.reshape([v.size if i == axis else 1 for i in range(rank)])
        for axis, v in enumerate(vectors)
    ]
    return grids if sparse else list(_shapes.broadcast_arrays(*grids))


@on_device
def meshgrid(
    *xi: ArrayLike, copy: bool = True, sparse: bool = False, indexing: str = "xy"
) -> tuple[ndarray, ...]:
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing must be 'xy' or 'ij', not {indexing!r}")
    grids = _along_own_axes([as_array(each) for each in xi], sparse)
    if indexing == "xy" and len(grids) > 1:
        grids = [grid.swapaxes(0, 1) for grid in grids]
    return tuple(grid.copy() if copy else grid for grid in grids)


@on_device
def ix_(*args: ArrayLike) -> tuple[ndarray, ...]:
    vectors = [core.asarray(each, None if numpy.size(each) else int) for each in args]
    if any(vector.ndim != 1 for vector in vectors):
        raise ValueError("Cross index must be 1 dimensional")
    return tuple(_along_own_axes([v.nonzero()[0] if v.dtype == bool else v for v in vectors], True))


@on_device
def indices(
    dimensions: Sequence[int], dtype: DTypeLike = int, sparse: bool = False
) -> ndarray | tuple[ndarray, ...]:
    grids = _along_own_axes([core.arange(extent).astype(dtype) for extent in dimensions], sparse)
    if sparse:
        return tuple(grids)
    return _shapes.stack(grids) if grids else core.zeros(0, dtype)


@on_device
def fromfunction(
    function: Callable[..., object],
    shape: Sequence[int],
    *,
    dtype: DTypeLike = float,
    **kwargs: object,
) -> object:
    grids = _along_own_axes([core.arange(extent).astype(dtype) for extent in shape], False)
    return function(*(grid.copy() for grid in grids), **kwargs)


def _range_of(part: slice) -> ndarray:
    start, step = part.start or 0, 1 if part.step is None else part.step
    if isinstance(step, complex | numpy.complexfloating):
        count: Any = abs(step)
        return cast(
            "ndarray",
            linspace(start, part.stop, int(count), dtype=common_dtype(start, part.stop, count)),
        )
    return core.arange(start, part.stop, step)


def _grid(key: slice | tuple[slice, ...], sparse: bool) -> ndarray | tuple[ndarray, ...]:
    if isinstance(key, slice):
        return _range_of(key)
    vectors = [_range_of(part) for part in key]
    dtype = numpy.result_type(*(vector.dtype for vector in vectors))
    grids = _along_own_axes([vector.astype(dtype) for vector in vectors], sparse)
    return tuple(grids) if sparse else _shapes.stack(grids)


def _joined(key: object, join: Callable[[list[ndarray]], ndarray]) -> ndarray:
    parts = key if isinstance(key, tuple) else (key,)
    if any(isinstance(part, str) for part in parts):
        raise Unsupported
    parts = tuple(_range_of(part) if isinstance(part, slice) else part for part in parts)
    dtype = common_dtype(*parts)
    return join([core.asarray(part, dtype) for part in parts])


def _side_by_side(parts: list[ndarray]) -> ndarray:
    return core.concatenate([a if a.ndim > 1 else a.reshape(-1, 1) for a in parts], -1)


def _maker(name: str, make: Callable[[Any], object]) -> None:
    """One of NumPy's objects that make an array when they are indexed."""
    function = _core.make_function(name, getattr(numpy, name).__getitem__, make)
    ON_DEVICE[name] = indexed_with(function)


def indexed_with(function: _core.Function) -> object:
    return type(function.__name__, (Maker,), {"__getitem__": function})()


class Maker:
    """The base of `mgrid` and its like, which add no Python frame that would hide their caller."""


_maker("mgrid", lambda key: _grid(key, sparse=False))
_maker("ogrid", lambda key: _grid(key, sparse=True))
_maker(
    "r_", lambda key: _joined(key, lambda all: core.concatenate([*map(_shapes.atleast_1d, all)]))
)
_maker("c_", lambda key: _joined(key, _side_by_side))


@on_device
def tri(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = float) -> ndarray:
    return (core.arange(N)[:, None] + k >= core.arange(N if M is None else M)).astype(dtype)


@on_device
def tril(m: ArrayLike, k: int = 0) -> ndarray:
    m = as_array(m)
    return core.where(tri(m.shape[-2:][0], m.shape[-1], k, bool), m, False)


@on_device
def triu(m: ArrayLike, k: int = 0) -> ndarray:
    m = as_array(m)
    return core.where(tri(m.shape[-2:][0], m.shape[-1], k - 1, bool), False, m)


@on_device
def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    return tri(n, m, k, bool).nonzero()


@on_device
def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    return (~tri(n, m, k - 1, bool)).nonzero()


@on_device
def diag_indices(n: int, ndim: int = 2) -> tuple[ndarray, ...]:
    return (core.arange(n),) * ndim


def _matrix_shape(arr: ndarray) -> tuple[int, ...]:
    if arr.ndim != 2:
        raise ValueError(f"input array must be 2-d, and its shape is {arr.shape}")
    return arr.shape


@on_device
def tril_indices_from(arr: ndarray, k: int = 0) -> tuple[ndarray, ...]:
    return tril_indices(_matrix_shape(arr)[0], k, arr.shape[1])


@on_device
def triu_indices_from(arr: ndarray, k: int = 0) -> tuple[ndarray, ...]:
    return triu_indices(_matrix_shape(arr)[0], k, arr.shape[1])


@on_device
def diag_indices_from(arr: ndarray) -> tuple[ndarray, ...]:
    if arr.ndim < 2 or len({*arr.shape}) > 1:
        raise ValueError(f"diag_indices_from: the shape {arr.shape} is not square")
    return diag_indices(arr.shape[0], arr.ndim)


@on_device
def diag(v: ArrayLike, k: int = 0) -> ndarray:
    v = as_array(v)
    if v.ndim not in (1, 2):
        raise ValueError(f"diag: the input must be 1- or 2-d, and its shape is {v.shape}")
    if v.ndim == 2:
        return v.diagonal(k)
    result = core.zeros([v.size + abs(k)] * 2, v.dtype)
    line = result.diagonal(k)
    line.setflags(write=True)
    line[...] = v
    return result


@on_device
def diagflat(v: ArrayLike, k: int = 0) -> ndarray:
    return diag(as_array(v).ravel(), k)


@on_device
def fill_diagonal(a: ArrayLike, val: ArrayLike) -> None:
    if not isinstance(a, _core.Array) or a.ndim != 2 or not a.flags.writeable:
        raise Unsupported
    if numpy.size(val) == 0:
        return
    line = a.diagonal()
    line.setflags(write=True)
    line[...] = _shapes.resize(val, line.shape) if numpy.ndim(val) else val


@on_device
def trace(
    a: ArrayLike,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    return as_array(a).diagonal(offset, axis1, axis2).sum(-1, dtype, out)
