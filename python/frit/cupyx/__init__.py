"""CuPy's extensions: its SciPy, scatters and a timer."""

import contextlib as _contextlib
import typing as _typing

import numpy as _numpy

import frit.cupy as _cupy
from frit import _core, _types
from frit.cupyx import profiler, scipy

__all__ = [
    "empty_like_pinned",
    "empty_pinned",
    "errstate",
    "profiler",
    "rsqrt",
    "scatter_add",
    "scatter_max",
    "scatter_min",
    "scipy",
    "zeros_like_pinned",
    "zeros_pinned",
]


def scatter_add(a: _core.ndarray, slices: _types.Key, value: _types.ArrayLike) -> None:
    """`a[slices] += value`, but an element that is chosen several times gets all its values."""
    _cupy.add.at(a, slices, value)


def scatter_max(a: _core.ndarray, slices: _types.Key, value: _types.ArrayLike) -> None:
    """Raises each chosen element to the largest of its values."""
    _cupy.maximum.at(a, slices, value)


def scatter_min(a: _core.ndarray, slices: _types.Key, value: _types.ArrayLike) -> None:
    """Lowers each chosen element to the least of its values."""
    _cupy.minimum.at(a, slices, value)


def errstate(*, linalg: str | None = None) -> _contextlib.nullcontext[None]:
    """Does nothing, since `linalg` always raises its errors at the call."""
    return _contextlib.nullcontext()


def rsqrt(x: _types.ArrayLike) -> _core.ndarray:
    """`1 / sqrt(x)`."""
    result: _core.ndarray = 1 / _cupy.sqrt(x)
    return result


# Transfers go through pinned buffers that the runtime keeps, so any host array serves.
empty_pinned = _numpy.empty
zeros_pinned = _numpy.zeros


def zeros_like_pinned(
    a: _core.ndarray | _types.HostArray,
    dtype: _types.DTypeLike | None = None,
    order: _typing.Literal["C", "F", "A", "K"] = "K",
    subok: None = None,
    shape: _types.Shape | None = None,
) -> _types.HostArray:
    """A NumPy array of zeros with the shape and dtype of `a`, which may be on the device."""
    is_fortran = order == "F" or (order != "C" and a.flags.fnc)
    return _numpy.zeros(
        a.shape if shape is None else shape,
        a.dtype if dtype is None else dtype,
        "F" if is_fortran else "C",
    )


empty_like_pinned = zeros_like_pinned
