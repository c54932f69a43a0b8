"""NumPy's results, with large work lazy and fused on an OpenCL device.

The names that can run on the device are in `_dispatch.ON_DEVICE`. Every other name runs NumPy's
own code, and so does small work.
"""

import importlib as _importlib
import sys as _sys
import typing as _typing

import numpy as _numpy

from frit import _compiled, _core, _fallback, _imports
from frit._core import flush as flush
from frit._core import ndarray as ndarray
from frit.numpy import (  # noqa: F401
    _classes,
    _dask,
    _dispatch,
    _dlpack,
    _fourier,
    _global_state,
    _grids,
    _inspection,
    _matrices,
    _measures,
    _members,
    _products,
    _selection,
    _shapes,
)

if _typing.TYPE_CHECKING:
    from frit.numpy import random as random

_ALIASES = {
    "amax": "max",
    "amin": "min",
    "around": "round",
    "concat": "concatenate",
    "degrees": "rad2deg",
    "permute_dims": "transpose",
    "radians": "deg2rad",
}

__all__ = [name for name in _numpy.__all__ if not name.startswith("_")] + ["flush"]
__array_api_version__ = "2025.12"
__array_namespace_info__ = _inspection.Info

_dispatch.ON_DEVICE.update({name: _dispatch.ON_DEVICE[own] for name, own in _ALIASES.items()})
_fallback.use_on_device(_dispatch.ON_DEVICE)
_members.complete_types()
_classes.complete_classes()
_compiled.wrap_as_imported()
_sys.meta_path.append(_fallback.HostModuleFinder())
_imports.when_imported({"numpy.random": _global_state.watch, **_dask.REGISTRATIONS})


def _unpickle(
    host: object, requires_grad: bool = False, is_parameter: bool = False, stays: bool = False
) -> ndarray:
    """Pickles name this function, so it must stay here."""
    array = _core.call_as_user(_dispatch.core.array, host).requires_grad_(requires_grad)
    if is_parameter:
        _core.mark_as_parameter(array)
    return _core.keep_on_device(array) if stays else array


def __getattr__(name: str) -> _typing.Any:
    if name == "random":  # NumPy too imports it at its first use, since that takes a while
        return _importlib.import_module("frit.numpy.random")
    found = _fallback.member("", _numpy, name)
    real = getattr(_numpy, name)
    # NumPy has several names for some ufuncs, such as `abs` for `absolute`.
    if isinstance(real, _numpy.ufunc):
        found = _dispatch.ON_DEVICE.get(real.__name__, found)
    return _fallback.kept_in(globals(), name, found)


def __dir__() -> list[str]:
    return sorted(__all__)
