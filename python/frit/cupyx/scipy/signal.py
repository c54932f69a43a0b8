"""Convolutions and correlations."""

from __future__ import annotations

import math as _math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from numpy.lib import array_utils as _array_utils

from frit import _core
from frit.cupyx.scipy._host import members_of
from frit.cupyx.scipy._routing import on_device
from frit.numpy._dispatch import ON_DEVICE, Unsupported, as_array, common_dtype, core

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import ArrayLike

__all__ = ["convolve", "convolve2d", "correlate", "correlate2d", "fftconvolve", "oaconvolve"]
__getattr__ = members_of(__name__)
__path__: list[str] = []  # so that `signal.windows` can be imported

_MOST_DIRECT_TERMS = 128  # for each result; beyond that, three transforms are less work
_PADDING = {"wrap": "wrap", "circular": "wrap", "symm": "symmetric", "symmetric": "symmetric"}


def _operands(in1: ArrayLike, in2: ArrayLike, mode: str) -> tuple[ndarray, ndarray]:
    first, second = as_array(in1), as_array(in2)
    if first.ndim != second.ndim:
        raise ValueError(f"the shapes {first.shape} and {second.shape} differ in their rank")
    if mode not in ("full", "same", "valid"):
        raise ValueError(f"the mode is {mode!r}; pass 'full', 'same' or 'valid'")
    if first.ndim == 0 or first.size == 0 or second.size == 0:
        raise Unsupported
    return first, second


def _larger_first(
    first: ndarray, second: ndarray, mode: str, axes: Sequence[int]
) -> tuple[ndarray, ndarray]:
    if mode != "valid" or all(first.shape[axis] >= second.shape[axis] for axis in axes):
        return first, second
    if all(first.shape[axis] <= second.shape[axis] for axis in axes):
        return second, first
    raise ValueError(f"mode 'valid': neither {first.shape} nor {second.shape} covers the other")


def _mirrored(array: ndarray) -> ndarray:
    flipped: ndarray = array[(slice(None, None, -1),) * array.ndim]
    return flipped.conj() if array.dtype.kind == "c" else flipped


@on_device
def fftconvolve(
    in1: ArrayLike, in2: ArrayLike, mode: str = "full", axes: int | Sequence[int] | None = None
) -> ndarray:
    """Convolves along `axes` by Fourier transforms. The other axes broadcast."""
    first, second = _operands(in1, in2, mode)
    every = range(first.ndim)
    chosen = _array_utils.normalize_axis_tuple(every if axes is None else axes, first.ndim)
    if not _core.has_fft or not chosen:
        raise Unsupported
    long = [axis for axis in sorted(chosen) if 1 not in (first.shape[axis], second.shape[axis])]
    return core._convolve_by_fft(*_larger_first(first, second, mode, long), mode, long)


@on_device
def oaconvolve(
    in1: ArrayLike, in2: ArrayLike, mode: str = "full", axes: int | Sequence[int] | None = None
) -> ndarray:
    """The same as `fftconvolve`."""
    return fftconvolve(in1, in2, mode, axes)


@on_device
def convolve(in1: ArrayLike, in2: ArrayLike, mode: str = "full", method: str = "auto") -> ndarray:
    """Convolves along all axes. With "auto", integers are always convolved directly."""
    first, second = _operands(in1, in2, mode)
    first, second = _larger_first(first, second, mode, range(first.ndim))
    dtype = common_dtype(first, second)
    if method == "auto":
        spans = zip(first.shape, second.shape, strict=True)
        results = _math.prod(a - b + 1 for a, b in spans) if mode == "valid" else _math.inf
        is_long = min(first.size, second.size, results) > _MOST_DIRECT_TERMS
        method = "fft" if is_long and dtype.kind in "fc" and _core.has_fft else "direct"
    if method == "direct":
        return core._convolve_directly(first, second, mode)
    if method != "fft":
        raise ValueError(f"the method is {method!r}; pass 'auto', 'direct' or 'fft'")
    result = fftconvolve(first, second, mode)
    return (result if dtype.kind in "fc" else core.rint(result)).astype(dtype, copy=False)


@on_device
def correlate(in1: ArrayLike, in2: ArrayLike, mode: str = "full", method: str = "auto") -> ndarray:
    """Convolves `in1` with the mirrored conjugate of `in2`."""
    return convolve(in1, _mirrored(as_array(in2)), mode, method)


def _convolve_planes(
    in1: ArrayLike, in2: ArrayLike, mode: str, boundary: str, fillvalue: complex, lag: int
) -> ndarray:
    """`lag` is 1 if the middle of an even extent is the later of its two elements."""
    first, second = _operands(in1, in2, mode)
    is_filled = boundary in ("fill", "pad")
    if first.ndim != 2 or not (is_filled or boundary in _PADDING):
        raise Unsupported
    if mode == "valid":
        return convolve(first, second, mode, "direct")
    after = [n - 1 if mode == "full" else (n - 1 + lag) // 2 for n in second.shape]
    before = [n - 1 if mode == "full" else (n - lag) // 2 for n in second.shape]
    image = first.astype(common_dtype(first, second), copy=False)
    how = {"constant_values": fillvalue} if is_filled else {"mode": _PADDING[boundary]}
    padded = ON_DEVICE["pad"](image, [*zip(before, after, strict=True)], **how)
    return core._convolve_directly(padded, second, "valid")


@on_device
def convolve2d(
    in1: ArrayLike,
    in2: ArrayLike,
    mode: str = "full",
    boundary: str = "fill",
    fillvalue: complex = 0,
) -> ndarray:
    """Convolves two matrices. `boundary` is "fill", "wrap" or "symm"."""
    return _convolve_planes(in1, in2, mode, boundary, fillvalue, lag=0)


@on_device
def correlate2d(
    in1: ArrayLike,
    in2: ArrayLike,
    mode: str = "full",
    boundary: str = "fill",
    fillvalue: complex = 0,
) -> ndarray:
    """Correlates two matrices. `boundary` is "fill", "wrap" or "symm"."""
    return _convolve_planes(in1, _mirrored(as_array(in2)), mode, boundary, fillvalue, lag=1)
