"""Between the device and the host. `get` and `set` of arrays are here too."""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Literal

import numpy

import frit.numpy
from frit import _core
from frit._core import ndarray
from frit._types import ArrayLike, DTypeLike, HostArray

_array: Callable[..., _core.cupy_ndarray] = _core.for_cupy(frit.numpy.array)
_asarray: Callable[..., _core.cupy_ndarray] = _core.for_cupy(frit.numpy.asarray)


def asnumpy(
    a: ArrayLike,
    stream: object = None,
    order: Literal["C", "F", "A", "K"] | None = "C",
    out: HostArray | None = None,
    *,
    blocking: bool = True,
) -> HostArray:
    """Copies an array to the host, into `out` if that is given. It always waits."""
    host = _core.to_numpy(a) if isinstance(a, _core.ArrayBase) else a
    if out is None:
        return numpy.asarray(host, order=order)
    _require_match("get", out, numpy.asarray(host))
    out[...] = host
    return out


def array(*args: object, blocking: bool = False, **kwargs: object) -> _core.cupy_ndarray:
    """`numpy.array` on the device. The host's array may change as soon as this returns."""
    return _array(*args, **kwargs)


def asarray(*args: object, blocking: bool = False, **kwargs: object) -> _core.cupy_ndarray:
    """`numpy.asarray` on the device. The host's array may change as soon as this returns."""
    return _asarray(*args, **kwargs)


def reduced_view(array: ndarray, /, dtype: DTypeLike | None = None) -> ndarray:
    """`array.reduced_view()`: a view with one axis if the array is in C order."""
    view: ndarray = array.view() if dtype is None else array.view(dtype)
    return view.reshape(-1) if view.ndim > 1 and view.flags.c_contiguous else view


def upload(array: ndarray, /, arr: HostArray, stream: object = None) -> None:
    """`array.set(arr)`: copies a NumPy array of the same shape and dtype to the device."""
    _require_match("set", arr, array)
    array[...] = frit.numpy.asarray(arr, device=array.device)


def _require_match(name: str, host: object, array: ndarray | HostArray) -> None:
    if not isinstance(host, numpy.ndarray):
        raise TypeError(f"{name}: got a {type(host)}; pass a NumPy array")
    if host.dtype != array.dtype:
        raise TypeError(f"{name}: the host's array is of {host.dtype}, and not of {array.dtype}")
    if host.shape != array.shape:
        raise ValueError(f"{name}: the host's array has the shape {host.shape}, not {array.shape}")


def get_array_module(*args: object) -> ModuleType:
    """`frit.cupy` if one of these is on a device, else `numpy`."""
    sparse = sys.modules.get("frit.cupyx.scipy.sparse")
    kinds = (_core.ArrayBase, sparse.spmatrix) if sparse else _core.ArrayBase
    on_device = any(isinstance(each, kinds) for each in args)
    return sys.modules["frit.cupy"] if on_device else numpy
