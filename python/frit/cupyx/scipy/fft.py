"""Fourier, cosine and sine transforms. `overwrite_x`, `workers` and `plan` change nothing."""

from __future__ import annotations

import operator as _operator
import typing as _typing
from collections.abc import Sequence

from numpy.lib import array_utils as _array_utils

import frit.cupy as _cupy
from frit import _core, _types
from frit.cupyx.scipy import _host, _routing
from frit.numpy import _dispatch, _fourier

fftfreq, rfftfreq = _cupy.fft.fftfreq, _cupy.fft.rfftfreq
fftshift, ifftshift = _cupy.fft.fftshift, _cupy.fft.ifftshift

__all__ = ["fftfreq", "fftshift", "ifftshift", "next_fast_len", "rfftfreq"]
__getattr__ = _host.members_of(__name__)

_Lengths: _typing.TypeAlias = int | Sequence[int] | None


def next_fast_len(target: int, real: bool = False) -> int:
    """The least length from `target` on whose prime factors are at most 11, or 5 if `real`."""
    if not 0 <= _operator.index(target) < 2**56:
        raise ValueError(f"next_fast_len: the target {target} is not from 0 to 2**56 - 1")
    return int(_dispatch.core._next_fast_len(target, 5 if real else 11))


__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(
    method: _typing.Any, args: Sequence[object], kwargs: dict[str, object]
) -> object:
    """Makes this module a backend for `scipy.fft.set_backend`."""
    if method.__name__ not in __all__ or not (args and isinstance(args[0], _core.ArrayBase)):
        return NotImplemented
    return globals()[method.__name__](*args, **kwargs)


def _publish(name: str, body: _typing.Any) -> None:
    globals()[name] = _routing.named(body, name, f"`scipy.fft.{name}` on the device.")
    __all__.append(name)


def _signal(x: object) -> _core.ndarray:
    array = _dispatch.as_array(x)
    if not _core.has_fft or array.size == 0:
        raise _dispatch.Unsupported
    return array.astype("float32") if array.dtype == "float16" else array


def _listed(values: _typing.Any) -> list[int] | None:
    return None if values is None else [*map(_operator.index, _cupy.asnumpy(values).flat)]


def _define_fourier(name: str) -> None:
    def one(
        x: _types.ArrayLike,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: object = None,
    ) -> _typing.Any:
        return _dispatch.ON_DEVICE[f"fft.{name}"](_signal(x), n, axis, norm)

    def many(
        x: _types.ArrayLike,
        s: _Lengths = None,
        axes: _Lengths = None,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: object = None,
    ) -> _core.ndarray:
        is_inverse, is_real = name.startswith("i"), "r" in name
        return _fourier.over_axes(_signal(x), _listed(s), _listed(axes), norm, is_inverse, is_real)

    def two(
        x: _types.ArrayLike,
        s: _Lengths = None,
        axes: _Lengths = (-2, -1),
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: object = None,
    ) -> _core.ndarray:
        return many(x, s, axes, norm)

    _publish(name, one)
    if "h" not in name:
        _publish(f"{name}2", two)
        _publish(f"{name}n", many)


def _resized(x: _core.ndarray, n: int, axis: int) -> _core.ndarray:
    if n < 1:
        raise ValueError(f"invalid number of data points ({n}) specified")
    if n <= x.shape[axis]:
        part: _core.ndarray = x[(*[slice(None)] * axis, slice(n))]
        return part
    widths = [(0, n - x.shape[axis] if each == axis else 0) for each in range(x.ndim)]
    padded: _core.ndarray = _dispatch.ON_DEVICE["pad"](x, widths)
    return padded


def _define_cosine(name: str) -> None:
    is_inverse = name.startswith("i")

    def many(
        x: _types.ArrayLike,
        type: int = 2,
        s: _Lengths = None,
        axes: _Lengths = None,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> _core.ndarray:
        result, lengths, chosen = _signal(x), _listed(s), _listed(axes)
        if chosen is None:
            chosen = [*range(-(result.ndim if lengths is None else len(lengths)), 0)]
        if type not in (2, 3) or norm not in _fourier.NORMS or not chosen:
            raise _dispatch.Unsupported
        share = 1 - _fourier.NORMS[norm] if is_inverse else _fourier.NORMS[norm]
        is_orthogonal = norm == "ortho" if orthogonalize is None else orthogonalize
        ordered = _array_utils.normalize_axis_tuple(chosen, result.ndim)
        for axis, n in zip(ordered, lengths or [-1] * len(chosen), strict=True):
            result = _dispatch.core._cosine_transform(
                result if n == -1 else _resized(result, n, axis),
                axis,
                5 - type if is_inverse else type,
                "s" in name,
                share,
                is_orthogonal,
            )
        return result

    def one(
        x: _types.ArrayLike,
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> _core.ndarray:
        if n == -1:
            raise _dispatch.Unsupported
        return many(x, type, n, axis, norm, orthogonalize=orthogonalize)

    _publish(name, one)
    _publish(f"{name}n", many)


for _name in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft"):
    _define_fourier(_name)
for _name in ("dct", "idct", "dst", "idst"):
    _define_cosine(_name)
