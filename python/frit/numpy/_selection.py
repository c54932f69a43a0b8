"""NumPy's functions that are other spellings of indexing and sorting."""

from __future__ import annotations

import collections
import functools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy
from numpy.lib.array_utils import normalize_axis_index

from frit import _core
from frit.numpy import _grids, _shapes
from frit.numpy._dispatch import (
    ON_DEVICE,
    Unsupported,
    as_array,
    common_dtype,
    core,
    on_device,
    routed,
)

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import ArrayLike, Axis, HostArray

UniqueAllResult = collections.namedtuple("UniqueAllResult", "values indices inverse_indices counts")
UniqueCountsResult = collections.namedtuple("UniqueCountsResult", "values counts")
UniqueInverseResult = collections.namedtuple("UniqueInverseResult", "values inverse_indices")


def _target(array: object) -> ndarray:
    """An array to write to. A host array's copy would lose the write."""
    if not isinstance(array, _core.Array):
        raise Unsupported
    return cast("ndarray", array)


def _into(out: ndarray | None, result: ndarray) -> ndarray:
    if out is None:
        return result
    if _target(out).shape != result.shape:
        raise ValueError(f"an output of shape {out.shape} for a result of shape {result.shape}")
    copyto(out, result)
    return out


def _integers(indices: Any) -> ndarray:
    """Host indices stay there, where their range is known."""
    if not isinstance(indices, _core.ArrayBase):
        indices = numpy.asarray(indices, None if numpy.size(indices) else int)
    if indices.dtype.kind in "fc":
        raise TypeError(f"indices are integers, not {indices.dtype}")
    return cast("ndarray", indices.astype(int) if indices.dtype == bool else indices)


def _by_mode(indices: ArrayLike, extent: int, mode: str) -> ndarray:
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"the mode must be 'clip', 'raise' or 'wrap', not {mode!r}")
    indices = _integers(indices)
    if mode == "raise" or extent == 0:
        return indices
    indices = indices.astype(int)
    return indices % extent if mode == "wrap" else indices.clip(0, extent - 1)


def _in_order(array: ndarray, order: str) -> ndarray:
    """CuPy's raw kernels expect C order where NumPy gives another."""
    return array.copy("C" if isinstance(array, _core.cupy_ndarray) else order)


def _along(array: ArrayLike, axis: int | None) -> tuple[ndarray, int]:
    array = as_array(array)
    if axis is None or array.ndim == 0:
        return array.reshape(-1), 0
    return array, normalize_axis_index(axis, array.ndim)


@on_device
def take(
    a: ArrayLike,
    indices: ArrayLike,
    axis: int | None = None,
    out: ndarray | None = None,
    mode: str = "raise",
) -> ndarray:
    a, axis = _along(a, axis)
    return _into(out, a[_shapes.along(axis, _by_mode(indices, a.shape[axis], mode))].copy())


@on_device
def put(a: ndarray, ind: ArrayLike, v: ArrayLike, mode: str = "raise") -> None:
    _target(a).flat[_by_mode(ind, a.size, mode).reshape(-1)] = v


def _key_along(array: ndarray, indices: ndarray, axis: int) -> tuple[ndarray, ...]:
    if indices.ndim != array.ndim:
        raise ValueError(f"indices of shape {indices.shape} for an array of shape {array.shape}")
    if indices.dtype.kind not in "iu":
        raise IndexError(f"`indices` must be an integer array, not of {indices.dtype}")
    key = list(_grids.indices(array.shape, sparse=True))
    key[axis] = indices
    return tuple(key)


@on_device
def take_along_axis(arr: ArrayLike, indices: ndarray, axis: int | None = -1) -> ndarray:
    arr, axis = _along(arr, axis)
    return arr[_key_along(arr, indices, axis)]


@on_device
def put_along_axis(arr: ndarray, indices: ndarray, values: ArrayLike, axis: int | None) -> None:
    if axis is None:
        raise Unsupported
    _target(arr)[_key_along(arr, indices, normalize_axis_index(axis, arr.ndim))] = values


@on_device
def compress(
    condition: ArrayLike, a: ArrayLike, axis: int | None = None, out: ndarray | None = None
) -> ndarray:
    if numpy.ndim(condition) != 1:
        raise ValueError("condition must be a 1-d array")
    return take(a, core.flatnonzero(condition), axis, out)


@on_device
def extract(condition: ArrayLike, arr: ArrayLike) -> ndarray:
    return take(arr, core.flatnonzero(condition))


@on_device
def choose(
    a: ArrayLike, choices: Sequence[ArrayLike], out: ndarray | None = None, mode: str = "raise"
) -> ndarray:
    dtype = common_dtype(*choices)
    given = (core.asarray(each, dtype) for each in choices)
    which, *options = _shapes.broadcast_arrays(as_array(a), *given)
    which = _by_mode(which, len(options), mode)
    if mode == "raise" and which.size and not 0 <= which.min() <= which.max() < len(options):
        raise ValueError(f"choose: an entry is not one of the {len(options)} choices")
    return _into(out, take_along_axis(_shapes.stack(options), which[None], 0)[0].copy())


@on_device
def select(
    condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0
) -> ndarray:
    if len(condlist) != len(choicelist) or not len(condlist):
        raise ValueError(f"select: {len(condlist)} conditions for {len(choicelist)} choices")
    result = core.asarray(default, common_dtype(default, *choicelist))
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        if as_array(condition).dtype != bool:
            raise TypeError("invalid entry in condlist: should be boolean ndarray")
        result = core.where(condition, choice, result)
    return result.copy()


@on_device
def copyto(
    dst: ndarray, src: ArrayLike, casting: Any = "same_kind", where: ArrayLike = True
) -> None:
    dtype = _target(dst).dtype
    own = (
        numpy.result_type(src, dtype) if type(src) in (int, float, complex) else as_array(src).dtype
    )
    if not numpy.can_cast(own, dtype, casting):
        raise TypeError(f"Cannot cast from {own} to {dtype} according to the rule {casting!r}")
    if where is True:
        dst[...] = src
    else:
        _core.assign_where(dst, where, core.asarray(src, dtype))


@on_device
def putmask(a: ndarray, /, mask: ArrayLike, values: Any) -> None:
    if numpy.size(mask) != _target(a).size:
        raise ValueError("putmask: mask and data must be the same size")
    if numpy.size(values) == 0:
        return
    if hasattr(values, "ndim") and values.ndim and not numpy.can_cast(values.dtype, a.dtype):
        raise TypeError(f"putmask: cannot cast {values.dtype} to {a.dtype} by the rule 'safe'")
    values = (
        _shapes.resize(values, a.shape)
        if numpy.size(values) != 1
        else core.ravel(as_array(values))[0]
    )
    copyto(a, values, "unsafe", core.asarray(mask, bool).reshape(a.shape))


@on_device
def delete(arr: ArrayLike, obj: Any, axis: int | None = None) -> ndarray:
    arr, axis = _along(arr, axis)
    if isinstance(obj, bool | numpy.bool):
        raise ValueError(f"delete: a mask must have the {arr.shape[axis]} elements of the axis")
    kept = core.ones(arr.shape[axis], bool)
    kept[obj if isinstance(obj, slice) else (obj,)] = False
    result = arr[_shapes.along(axis, kept)]
    # NumPy copies the parts around a slice or one index, and otherwise indexes with a mask too.
    is_one = isinstance(obj, slice) or (numpy.size(obj) == 1 and common_dtype(obj).kind in "iu")
    return _in_order(result, _shapes.fortran_or_c(arr)) if is_one else result


@on_device
def insert(arr: ArrayLike, obj: Any, values: ArrayLike, axis: int | None = None) -> ndarray:
    arr, axis = _along(arr, axis)
    if not isinstance(obj, int | numpy.integer) or abs(int(obj)) > arr.shape[axis]:
        raise Unsupported
    new = _shapes.moveaxis(core.array(values, arr.dtype, ndmin=arr.ndim), 0, axis)
    shape = [new.shape[axis] if i == axis else extent for i, extent in enumerate(arr.shape)]
    before, after = _shapes.array_split(arr, [int(obj)], axis)
    joined = core.concatenate([before, core.broadcast_to(new, shape), after], axis)
    return _in_order(joined, _shapes.fortran_or_c(arr))


@on_device
def argwhere(a: ArrayLike) -> ndarray:
    a = as_array(a)
    return _in_order(_shapes.stack(_shapes.atleast_1d(a).nonzero()).T[:, : a.ndim], "F")


@on_device
def count_nonzero(a: ArrayLike, axis: Axis = None, *, keepdims: bool = False) -> ndarray:
    return as_array(a).astype(bool).sum(axis, keepdims=keepdims)


@on_device
def unravel_index(indices: ArrayLike, shape: int | Sequence[int], order: Any = "C") -> Any:
    if not isinstance(indices, _core.Array) and not numpy.ndim(indices):
        return numpy.unravel_index(numpy.asarray(indices)[()], shape, order)
    indices, extents = as_array(indices), numpy.atleast_1d(shape).tolist()
    if indices.dtype.kind not in "iu":
        raise TypeError(f"unravel_index: the indices are of {indices.dtype}")
    if indices.size and not 0 <= indices.min() <= indices.max() < math.prod(extents):
        raise ValueError(f"unravel_index: an index is out of bounds for the shape {shape}")
    step = -1 if order == "F" else 1
    return tuple(each.copy() for each in core._unravel(indices, extents[::step])[::step])


@on_device
def ravel_multi_index(
    multi_index: Sequence[Any], dims: Sequence[int], mode: Any = "raise", order: Any = "C"
) -> Any:
    if not any(map(numpy.ndim, multi_index)):
        return numpy.ravel_multi_index([int(each) for each in multi_index], dims, mode, order)
    if not isinstance(mode, str):
        raise Unsupported
    position: ndarray | int = 0
    for index, extent in list(zip(multi_index, dims, strict=True))[:: -1 if order == "F" else 1]:
        index = _by_mode(as_array(index), extent, mode).astype(int, casting="same_kind")
        if mode == "raise" and ((index < 0) | (index >= extent)).any():
            raise ValueError(f"invalid entry in coordinates array for the shape {dims}")
        position = position * extent + index
    return position


@on_device
def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> ndarray:
    bins = as_array(bins)
    side = "left" if right else "right"
    if (bins[1:] >= bins[:-1]).all():
        return core.searchsorted(bins, x, side)
    if not (bins[1:] <= bins[:-1]).all():
        raise ValueError("bins must be monotonically increasing or decreasing")
    return len(bins) - core.searchsorted(bins[::-1], x, side)


@on_device
def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    return UniqueAllResult(*core.unique(x, True, True, True, equal_nan=False))


@on_device
def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    return UniqueCountsResult(*core.unique(x, return_counts=True, equal_nan=False))


@on_device
def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    return UniqueInverseResult(*core.unique(x, return_inverse=True, equal_nan=False))


def unique_values(x: ArrayLike, /) -> ndarray:
    return core.unique(x, equal_nan=False)


@functools.wraps(numpy.unique_values)
def _sorted_values(x: ArrayLike, /) -> HostArray:
    """NumPy leaves their order open, and libraries expect any other namespace to sort them."""
    return numpy.unique(x, equal_nan=False)


ON_DEVICE["unique_values"] = routed("unique_values", unique_values, _sorted_values)


@on_device
def union1d(ar1: ArrayLike, ar2: ArrayLike) -> ndarray:
    return core.unique(core.concatenate([ar1, ar2], None))


@on_device
def intersect1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> ndarray:
    first, second = as_array(ar1), as_array(ar2)
    values = core.unique(first).astype(numpy.result_type(first.dtype, second.dtype))
    return values[core.isin(values, second)]


@on_device
def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> ndarray:
    values = as_array(ar1).ravel() if assume_unique else core.unique(ar1)
    return values[core.isin(values, ar2, invert=True)]
