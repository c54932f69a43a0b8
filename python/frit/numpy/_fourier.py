"""`numpy.fft`."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy
from numpy.lib.array_utils import normalize_axis_index

from frit import _core
from frit.numpy._dispatch import Unsupported, as_array, core, on_device

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import ArrayLike

# The power of the length that divides the forward transform.
NORMS = {None: 0.0, "backward": 0.0, "ortho": 0.5, "forward": 1.0}


def over_axes(
    a: ArrayLike,
    s: Sequence[int | None] | None,
    axes: Sequence[int] | None,
    norm: str | None,
    inverse: bool,
    real: bool,
    out: ndarray | None = None,
) -> ndarray:
    if not _core.has_fft or not (out is None or isinstance(out, _core.Array)):
        raise Unsupported
    if norm not in NORMS:
        raise ValueError(f'Invalid norm value {norm}; should be "backward", "ortho" or "forward".')
    a, share = as_array(a), 1 - NORMS[norm] if inverse else NORMS[norm]
    if axes is None:
        axes = range(a.ndim) if s is None else range(-len(s), 0)
    if s is not None and len(s) != len(axes):
        raise ValueError(f"the shape {s} and the axes {axes} have different lengths")
    axes = [normalize_axis_index(axis, a.ndim) for axis in axes]
    if not axes or len(set(axes)) < len(axes):
        raise Unsupported
    given = [None] * len(axes) if s is None else s
    lengths = [
        a.shape[axis] if n is None or n == -1 else operator.index(n)
        for n, axis in zip(given, axes, strict=True)
    ]
    if inverse and real and given[-1] is None:
        lengths[-1] = 2 * (lengths[-1] - 1)
    return core._fft(a, axes, lengths, inverse, real, share, out)


def _transform(
    a: ArrayLike,
    n: int | None,
    axis: int,
    norm: str | None,
    inverse: bool,
    real: bool,
    out: ndarray | None = None,
) -> ndarray:
    if n is not None and n < 1:
        raise ValueError(f"Invalid number of FFT data points ({n}) specified.")
    return over_axes(a, [n], [axis], norm, inverse, real, out)


def _define(name: str, inverse: bool, real: bool) -> None:
    def one(
        a: ArrayLike,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        out: ndarray | None = None,
    ) -> ndarray:
        return _transform(a, n, axis, norm, inverse, real, out)

    def two(
        a: ArrayLike,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = (-2, -1),
        norm: str | None = None,
    ) -> ndarray:
        return over_axes(a, s, axes, norm, inverse, real)

    def many(
        a: ArrayLike,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: str | None = None,
    ) -> ndarray:
        return over_axes(a, s, axes, norm, inverse, real)

    on_device(one, f"fft.{name}")
    on_device(two, f"fft.{name}2")
    on_device(many, f"fft.{name}n")


def _opposite(norm: str | None) -> str | None:
    return {None: "forward", "backward": "forward", "forward": "backward"}.get(norm, norm)


def hfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> ndarray:
    return _transform(as_array(a).conj(), n, axis, _opposite(norm), inverse=True, real=True)


def ihfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> ndarray:
    return _transform(a, n, axis, _opposite(norm), inverse=False, real=True).conj()


def _count(n: object) -> int:
    if not isinstance(n, int | numpy.integer):
        raise ValueError(f"n should be an integer, not {n!r}")
    return operator.index(n)


def fftfreq(n: int, d: float = 1.0) -> ndarray:
    turns = core.arange(_count(n))
    return core.where(turns <= (n - 1) // 2, turns, turns - n) * (1.0 / (n * d))


def rfftfreq(n: int, d: float = 1.0) -> ndarray:
    return core.arange(_count(n) // 2 + 1) * (1.0 / (n * d))


def _shift(sign: int, x: ArrayLike, axes: int | Sequence[int] | None) -> ndarray:
    x = as_array(x)
    axes = range(x.ndim) if axes is None else numpy.atleast_1d(axes).tolist()
    return core.roll(x, [sign * (x.shape[axis] // 2) for axis in axes], tuple(axes))


_define("fft", inverse=False, real=False)
_define("ifft", inverse=True, real=False)
_define("rfft", inverse=False, real=True)
_define("irfft", inverse=True, real=True)
for _function in (hfft, ihfft, fftfreq, rfftfreq):
    on_device(_function, f"fft.{_function.__name__}")
on_device(lambda x, axes=None: _shift(1, x, axes), "fft.fftshift")
on_device(lambda x, axes=None: _shift(-1, x, axes), "fft.ifftshift")
