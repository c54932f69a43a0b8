"""NumPy's many names for views, joins and splits."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from frit import _core
from frit.numpy._dispatch import Unsupported, as_array, core, on_device, viewable

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import ArrayLike, Axis, DTypeLike, Key, Shape


def along(axis: int, index: Key) -> tuple[Any, ...]:
    """The key that applies `index` to one axis."""
    return (*[slice(None)] * axis, index)


def fortran_or_c(array: ndarray) -> str:
    """The order in which NumPy makes a longer or shorter version of `array`."""
    return "F" if array.flags.f_contiguous and not array.flags.c_contiguous else "C"


def _one_or_all(arrays: list[ndarray]) -> Any:
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


@on_device
def atleast_1d(*arys: ArrayLike) -> Any:
    return _one_or_all([a if a.ndim else a[None] for a in map(viewable, arys)])


@on_device
def atleast_2d(*arys: ArrayLike) -> Any:
    return _one_or_all(
        [a if a.ndim > 1 else a[(None,) * (2 - a.ndim)] for a in map(viewable, arys)]
    )


@on_device
def atleast_3d(*arys: ArrayLike) -> Any:
    return _one_or_all([a if a.ndim > 2 else a[..., None] for a in map(atleast_2d, arys)])


@on_device
def moveaxis(
    a: ArrayLike, source: int | Sequence[int], destination: int | Sequence[int]
) -> ndarray:
    a = viewable(a)
    moved = normalize_axis_tuple(source, a.ndim, "source")
    places = normalize_axis_tuple(destination, a.ndim, "destination")
    if len(moved) != len(places):
        raise ValueError(f"moveaxis: the axes {source} do not match the places {destination}")
    taken = dict(zip(places, moved, strict=True))
    others = (axis for axis in range(a.ndim) if axis not in moved)
    return a.transpose([taken[i] if i in taken else next(others) for i in range(a.ndim)])


@on_device
def rollaxis(a: ArrayLike, axis: int, start: int = 0) -> ndarray:
    a = viewable(a)
    (moved,) = normalize_axis_tuple(axis, a.ndim)
    if not -a.ndim <= start <= a.ndim:
        raise Unsupported
    before = start + a.ndim if start < 0 else start
    return moveaxis(a, moved, before - (moved < before))


@on_device
def matrix_transpose(x: ArrayLike, /) -> ndarray:
    x = viewable(x)
    if x.ndim < 2:
        raise ValueError(f"matrix_transpose needs two axes, and the shape is {x.shape}")
    return x.swapaxes(-1, -2)


@on_device
def flip(m: ArrayLike, axis: Axis = None) -> ndarray:
    m = viewable(m)
    axes = range(m.ndim) if axis is None else normalize_axis_tuple(axis, m.ndim)
    return m[tuple(slice(None, None, -1 if i in axes else 1) for i in range(m.ndim))]


@on_device
def flipud(m: ArrayLike) -> ndarray:
    return flip(m, 0)


@on_device
def fliplr(m: ArrayLike) -> ndarray:
    return flip(m, 1)


@on_device
def rot90(m: ArrayLike, k: int = 1, axes: int | Sequence[int] = (0, 1)) -> ndarray:
    m = viewable(m)[...]
    first, second = normalize_axis_tuple(axes, m.ndim)
    for _ in range(k % 4):
        m = flip(m, second).swapaxes(first, second)
    return m


@on_device
def broadcast_arrays(*args: ArrayLike, subok: bool = False) -> tuple[ndarray, ...]:
    arrays = [viewable(each) for each in args]
    shape = numpy.broadcast_shapes(*(each.shape for each in arrays))
    return tuple(a if a.shape == shape else core.broadcast_to(as_array(a), shape) for a in arrays)


@on_device
def stack(
    arrays: Iterable[ArrayLike],
    axis: int = 0,
    out: ndarray | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> ndarray:
    arrays = [as_array(each) for each in arrays]
    shapes = {each.shape for each in arrays}
    if len(shapes) != 1:
        raise ValueError(f"stack: all input arrays must have the same shape, not {sorted(shapes)}")
    return core.concatenate([core.expand_dims(a, axis) for a in arrays], axis, out, dtype=dtype)


@on_device
def vstack(tup: Iterable[ArrayLike], *, dtype: DTypeLike | None = None) -> ndarray:
    return core.concatenate([atleast_2d(each) for each in tup], dtype=dtype)


@on_device
def hstack(tup: Iterable[ArrayLike], *, dtype: DTypeLike | None = None) -> ndarray:
    arrays = [atleast_1d(each) for each in tup]
    return core.concatenate(arrays, int(bool(arrays) and arrays[0].ndim > 1), dtype=dtype)


@on_device
def dstack(tup: Iterable[ArrayLike]) -> ndarray:
    return core.concatenate([atleast_3d(each) for each in tup], 2)


@on_device
def column_stack(tup: Iterable[ArrayLike]) -> ndarray:
    return core.concatenate([a if a.ndim > 1 else a.reshape(-1, 1) for a in map(viewable, tup)], 1)


@on_device
def block(arrays: Any) -> ndarray:
    def depth(part: Any) -> int:
        if isinstance(part, tuple) or (isinstance(part, list) and len({*map(depth, part)}) != 1):
            raise Unsupported  # NumPy says what is wrong
        return 1 + depth(part[0]) if isinstance(part, list) else 0

    def rank(part: Any) -> int:
        return max(map(rank, part)) if isinstance(part, list) else numpy.ndim(part)

    def join(part: Any, levels: int) -> ndarray:
        if levels == 0:
            return core.array(as_array(part), ndmin=axes)
        return core.concatenate([join(each, levels - 1) for each in part], -levels)

    axes = max(depth(arrays), rank(arrays))
    return join(arrays, depth(arrays))


@on_device
def append(arr: ArrayLike, values: ArrayLike, axis: int | None = None) -> ndarray:
    return core.concatenate([arr, values], axis)


@on_device
def resize(a: ArrayLike, new_shape: Shape) -> ndarray:
    flat, result = as_array(a).reshape(-1), core.zeros(new_shape, as_array(a).dtype)
    if flat.size == 0:
        return result
    return core.tile(flat, -(-result.size // flat.size))[: result.size].reshape(result.shape).copy()


@on_device
def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[ndarray, ...]:
    return tuple(moveaxis(x, axis, 0))


@on_device
def array_split(ary: ArrayLike, indices_or_sections: Any, axis: int = 0) -> list[ndarray]:
    ary = viewable(ary)
    axis = normalize_axis_index(axis, ary.ndim)
    if numpy.ndim(indices_or_sections):
        cuts = [0, *numpy.asarray(indices_or_sections).tolist(), None]
    elif (count := int(indices_or_sections)) > 0:
        each, extra = divmod(ary.shape[axis], count)
        cuts = [i * each + min(i, extra) for i in range(count + 1)]
    else:
        raise ValueError(f"number sections must be larger than 0, not {count}")
    return [ary[along(axis, slice(*ends))] for ends in itertools.pairwise(cuts)]


@on_device
def split(ary: ArrayLike, indices_or_sections: Any, axis: int = 0) -> list[ndarray]:
    parts = array_split(ary, indices_or_sections, axis)
    if not numpy.ndim(indices_or_sections) and parts[0].shape != parts[-1].shape:
        raise ValueError(f"{numpy.shape(ary)} does not split into {len(parts)} equal parts")
    return parts


@on_device
def vsplit(ary: ArrayLike, indices_or_sections: Any) -> list[ndarray]:
    if numpy.ndim(ary) < 2:
        raise ValueError("vsplit only works on arrays of 2 or more dimensions")
    return split(ary, indices_or_sections, 0)


@on_device
def hsplit(ary: ArrayLike, indices_or_sections: Any) -> list[ndarray]:
    return split(ary, indices_or_sections, int(numpy.ndim(ary) > 1))


@on_device
def dsplit(ary: ArrayLike, indices_or_sections: Any) -> list[ndarray]:
    return split(ary, indices_or_sections, 2)


@on_device
def pad(
    array: ArrayLike,
    pad_width: ArrayLike,
    mode: str = "constant",
    *,
    constant_values: ArrayLike = 0,
) -> ndarray:
    array = as_array(array)
    if isinstance(pad_width, dict) or numpy.asarray(pad_width).dtype.kind != "i":
        raise Unsupported
    widths = numpy.broadcast_to(numpy.asarray(pad_width), (array.ndim, 2)).tolist()
    if numpy.min(widths, initial=0) < 0:
        raise ValueError(f"pad: the widths {widths} can't contain negative values")
    if numpy.max(widths, initial=0) >= 2**61:
        raise ValueError(f"pad: the widths {widths} are too big")
    order = fortran_or_c(array)
    if mode in ("edge", "wrap", "reflect", "symmetric"):
        for axis, (before, after) in enumerate(widths):
            array = core._pad_from_itself(array, axis, before, after, mode)
        return array.copy(order)
    if mode not in ("constant", "empty"):
        raise Unsupported
    ends = list(zip(widths, array.shape, strict=True))
    shape = [before + extent + after for (before, after), extent in ends]
    result = core.zeros(shape, array.dtype, order)
    result[tuple(slice(before, before + extent) for (before, _), extent in ends)] = array
    if not isinstance(constant_values, int) or constant_values != 0:
        values = numpy.broadcast_to(numpy.asarray(constant_values), (array.ndim, 2))
        for axis, ((before, _), extent) in enumerate(ends):
            result[along(axis, slice(before))] = values[axis, 0]
            result[along(axis, slice(before + extent, None))] = values[axis, 1]
    return result


def as_strided(
    x: ArrayLike,
    shape: Sequence[int] | None = None,
    strides: Sequence[int] | None = None,
    subok: bool = False,
    writeable: bool = True,
) -> ndarray:
    x = viewable(x)
    if strides is None:
        strides = x.strides if shape is None else core.empty(shape, x.dtype).strides
    if not isinstance(x, _core.Array) or any(stride % x.itemsize for stride in strides):
        raise Unsupported
    shape = x.shape if shape is None else tuple(shape)
    if len(shape) != len(strides) or min(shape, default=0) < 0:
        raise ValueError(f"as_strided: the shape {shape} with the strides {strides}")
    steps = [stride // x.itemsize for stride in strides]
    view = _core.view_of_storage(x, x.dtype, shape, steps, _core.storage_of(x)[2] // x.itemsize)
    if not writeable:
        view.setflags(write=False)
    return view


def sliding_window_view(
    x: ArrayLike,
    window_shape: int | Sequence[int],
    axis: Axis = None,
    *,
    subok: bool = False,
    writeable: bool = False,
) -> ndarray:
    x = as_array(x)
    window = [operator.index(extent) for extent in numpy.atleast_1d(window_shape)]
    axes = range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim, None, True)
    if len(window) != len(axes):
        raise ValueError(f"a window of shape {window_shape} for {len(axes)} axes")
    shape = list(x.shape)
    for each, extent in zip(axes, window, strict=True):
        if not 0 <= extent <= shape[each]:
            raise ValueError(f"a window of shape {window_shape} in an array of shape {x.shape}")
        shape[each] -= extent - 1
    strides = [*x.strides, *(x.strides[each] for each in axes)]
    return as_strided(x, [*shape, *window], strides, writeable=writeable)


on_device(as_strided, "lib.stride_tricks.as_strided")
on_device(sliding_window_view, "lib.stride_tricks.sliding_window_view")
