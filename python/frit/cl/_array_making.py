"""Functions that make eager arrays, or move their elements."""

import math
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

import frit.numpy as lazy
from frit import _core
from frit._types import ArrayLike, DTypeLike, Shape
from frit.cl import _cl
from frit.cl._array import Array, to_device
from frit.cl._array_views import SAME, moved
from frit.cl._cl import CommandQueue, _apply
from frit.cl._types import Allocator, Waits


def asarray(queue: CommandQueue, ary: Array | ArrayLike) -> Array:
    """An `Array` on `queue`. It shares the memory of an `Array` or of an array of `frit.numpy`."""
    if isinstance(ary, Array):
        return ary.with_queue(queue)
    if isinstance(ary, _core.ArrayBase):
        return _cl._share(queue, ary)
    return to_device(queue, ary)


def zeros(
    queue: CommandQueue,
    shape: Shape,
    dtype: DTypeLike,
    order: str = "C",
    allocator: Allocator = None,
) -> Array:
    """A new array of zeros."""
    return _cleared(Array(queue, shape, dtype, order, allocator))


def _cleared(array: Array) -> Array:
    (array if array._is_numeric else array.ravel("K").view(np.uint8)).fill(0)
    return array


def empty_like(ary: Array, queue: CommandQueue | None = SAME, allocator: Allocator = None) -> Array:
    """A new array with the shape, dtype and order of axes of `ary`, and undefined elements."""
    return ary._new_with_changes(
        None, 0, None, None, ary._dense_strides(ary.dtype), queue, allocator
    )


def zeros_like(ary: Array) -> Array:
    """A new array of zeros with the shape, dtype and order of axes of `ary`."""
    return _cleared(empty_like(ary))


def arange(
    queue: CommandQueue, *args: float | DTypeLike, allocator: Allocator = None, **named: Any
) -> Array:
    """`arange(queue, [start,] stop[, step], dtype)`: `start + i * step`, up to `stop`."""
    if args and isinstance(args[-1], np.dtype | type):
        named, args = dict(dtype=args[-1], **named), args[:-1]
    places = ("stop",) if len(args) == 1 and "stop" not in named else ("start", "stop", "step")
    given: dict[str, Any] = dict(zip(places[: len(args)], args, strict=True))
    return _arange(queue, allocator, **given, **named)


def _arange(
    queue: CommandQueue,
    allocator: Allocator,
    *,
    stop: float,
    dtype: DTypeLike,
    start: Any = 0,
    step: Any = 1,
    wait_for: Waits = None,
) -> Array:
    dtype = np.dtype(dtype)
    counted_in = np.empty(0, dtype).real.dtype if dtype.kind in "fc" else np.dtype(np.int64)
    if dtype.kind in "fc":
        size = math.ceil((stop - start) / step)
        start, step = float(start), float(step)
    else:
        size = math.ceil((stop - int(start)) / int(step))
        start, step = (np.uint64(int(each) % 2**64).astype(np.int64) for each in (start, step))

    def ramp() -> object:
        return (lazy.arange(max(size, 0)).astype(counted_in) * step + start).astype(dtype)

    return _apply(ramp, (), queue, allocator, None, wait_for)  # type: ignore[no-any-return]


def as_strided(
    ary: Array, shape: Sequence[int] | None = None, strides: Sequence[int] | None = None
) -> Array:
    """A view of the same memory with another shape, and other strides in bytes."""
    return ary._new_with_changes(ary.base_data, None, shape, None, strides)


def transpose(a: Array, axes: Sequence[int] | None = None) -> Array:
    """A view with the axes in the order `axes`, by default reversed."""
    return a.transpose(axes)


def reshape(a: Array, shape: Shape) -> Array:
    """The elements in another shape: a view where strides allow one, and otherwise a copy."""
    return a.reshape(shape)


def _flat(a: Array, queue: CommandQueue | None) -> Array:
    return a if a.ndim == 1 else a.with_queue(queue or a.queue).ravel()


def take(
    a: Array,
    indices: Array,
    out: Array | None = None,
    queue: CommandQueue | None = None,
    wait_for: Waits = None,
) -> Array:
    """The elements of the flattened array `a` at `indices`."""
    if out is not None:
        _cl._check_assignable(out, a)
    how = {"out": out, "queue": queue, "wait_for": wait_for}
    return moved(lambda source, places: source[places], _flat(a, queue), indices, **how)


def multi_take(
    arrays: Sequence[Array],
    indices: Array,
    out: Sequence[Array] | None = None,
    queue: CommandQueue | None = None,
) -> list[Array]:
    """`take` for each of several arrays, with the same indices."""
    targets = [None] * len(arrays) if out is None else out
    return [take(a, indices, target, queue) for a, target in zip(arrays, targets, strict=True)]


def multi_put(
    arrays: Sequence[Array],
    dest_indices: Array,
    dest_shape: Shape | None = None,
    out: Sequence[Array] | None = None,
    queue: CommandQueue | None = None,
    wait_for: Waits = None,
) -> list[Array]:
    """`out[k][dest_indices] = arrays[k]`, with places in the flattened targets."""
    if out is None:
        shape = cast(Shape, dest_shape)
        out = [Array(a._queue_or(queue), shape, a.dtype, "C", a.allocator) for a in arrays]
    waits = list(wait_for or ())
    for source, target in zip(arrays, out, strict=True):
        flat = _flat(target, queue)
        flat.setitem(dest_indices, source, queue, waits)
        if flat.base_data is not target.base_data:
            target.fill(flat.reshape(target.shape), queue)
    return list(out)


def multi_take_put(
    arrays: Sequence[Array],
    dest_indices: Array,
    src_indices: Array,
    dest_shape: Shape | None = None,
    out: Sequence[Array] | None = None,
    queue: CommandQueue | None = None,
    src_offsets: Sequence[int] | None = None,
) -> list[Array]:
    """`out[k][dest_indices] = arrays[k][src_offsets[k] + src_indices]`."""
    offsets = [0] * len(arrays) if src_offsets is None else src_offsets
    taken = [
        take(_flat(a, queue)[offset:], src_indices, queue=queue)
        for a, offset in zip(arrays, offsets, strict=True)
    ]
    return multi_put(taken, dest_indices, dest_shape, out, queue)


def _check_joinable(name: str, arrays: Sequence[Array]) -> None:
    if not len(arrays):
        raise ValueError(f"{name}: need at least one array")
    for array in arrays:
        _cl._check_assignable(arrays[0], array)


def concatenate(
    arrays: Sequence[Array],
    axis: int = 0,
    queue: CommandQueue | None = None,
    allocator: Allocator = None,
) -> Array:
    """Joins arrays along an axis that they have."""
    _check_joinable("concatenate", arrays)
    along = normalize_axis_index(axis, arrays[0].ndim)
    return moved(
        lambda *parts: lazy.concatenate(parts, along), *arrays, queue=queue, allocator=allocator
    )


def stack(arrays: Sequence[Array], axis: int = 0, queue: CommandQueue | None = None) -> Array:
    """Joins arrays of one shape along a new axis."""
    _check_joinable("stack", arrays)
    along = normalize_axis_index(axis, arrays[0].ndim + 1)
    return moved(lambda *parts: lazy.stack(parts, along), *arrays, queue=queue)


def hstack(arrays: Sequence[Array], queue: CommandQueue | None = None) -> Array:
    """Joins arrays along their last axis."""
    return concatenate(arrays, -1, queue)
