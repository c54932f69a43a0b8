"""NumPy on an OpenCL device: lazy, fused, and with NumPy's results.

The names that run on the device come from the C++ core. Every other name is NumPy's own, through
the visible fallback.
"""

import functools as _functools
import numbers as _numbers
import sys as _sys
import typing as _typing

import numpy as _numpy

from frit import _core, _fallback, _host_copies
from frit._core import flush as flush
from frit._core import ndarray as ndarray
from frit.numpy import random as random

_ON_DEVICE = {name: value for name, value in vars(_core.numpy).items() if not name.startswith("_")}
_ALIASES = {"amax": "max", "amin": "min", "degrees": "rad2deg", "radians": "deg2rad"}
_NEED_NO_ELEMENTS = (
    "can_cast",
    "iscomplexobj",
    "isrealobj",
    "isscalar",
    "ndim",
    "result_type",
    "shape",
    "size",
)

__all__ = [name for name in _numpy.__all__ if not name.startswith("_")] + ["flush"]

_numbers.Real.register(_core.scalar)
_sys.meta_path.append(_fallback.HostModuleFinder())


def _stand_in(value: _typing.Any) -> _typing.Any:
    if not isinstance(value, _core.ArrayBase):
        return value
    zero = value.dtype.type()
    return _numpy.broadcast_to(zero, value.shape) if isinstance(value, ndarray) else zero


def _on_stand_ins(
    function: _typing.Any, /, *args: _typing.Any, **kwargs: _typing.Any
) -> _typing.Any:
    args, kwargs = _host_copies.map_nested(_stand_in, (args, kwargs))
    return function(*args, **kwargs)


def _find(name: str) -> _typing.Any:
    if name in _ON_DEVICE or name in _ALIASES:
        return _ON_DEVICE[_ALIASES.get(name, name)]
    if name in _NEED_NO_ELEMENTS:
        return _functools.partial(_on_stand_ins, getattr(_numpy, name))
    found = _fallback.member("", _numpy, name)
    real = getattr(_numpy, name)
    # NumPy has several names for some ufuncs, such as `abs` for `absolute`.
    return _ON_DEVICE.get(real.__name__, found) if isinstance(real, _numpy.ufunc) else found


def __getattr__(name: str) -> _typing.Any:
    found = globals()[name] = _find(name)
    return found


def __dir__() -> list[str]:
    return sorted(__all__)
