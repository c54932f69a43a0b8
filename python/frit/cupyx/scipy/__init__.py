"""SciPy's functions for CuPy's arrays. Those that the device lacks run on the host's SciPy."""

import importlib as _importlib
import sys as _sys
import types as _types

import frit.cupy as _cupy
from frit.cupyx.scipy import _host, fft, linalg, ndimage, signal, sparse, special

__all__ = ["fft", "get_array_module", "linalg", "ndimage", "signal", "sparse", "special"]

_sys.meta_path.append(_host.ModuleFinder())
__getattr__ = _host.members_of(__name__)


def get_array_module(*args: object) -> _types.ModuleType:
    """This module if one of these arrays or sparse matrices is on a device, else `scipy`."""
    on_device = _cupy.get_array_module(*args) is _cupy
    return _importlib.import_module(__name__ if on_device else "scipy")
