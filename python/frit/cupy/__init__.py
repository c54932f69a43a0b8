"""CuPy on an OpenCL device: `frit.numpy`, and CuPy's own names."""

import typing as _typing

import frit.numpy as _numpy
from frit import _core, _types
from frit._core import cupy_ndarray as ndarray
from frit.cupy import _names, cuda, fft, lib, linalg, random, testing
from frit.cupy import backend as backend
from frit.cupy._decorators import clear_memo, fuse, memoize
from frit.cupy._kernels import ElementwiseKernel, RawKernel, RawModule, ReductionKernel
from frit.cupy._transfers import array, asarray, asnumpy, get_array_module
from frit.cupy.cuda import is_available
from frit.cupy.cuda.memory import get_default_memory_pool, get_default_pinned_memory_pool

__version__ = "14.0.0"  # the first with NumPy 2's rules, for programs that ask

__all__ = [
    "ElementwiseKernel",
    "RawKernel",
    "RawModule",
    "ReductionKernel",
    "array",
    "asarray",
    "asnumpy",
    "clear_memo",
    "cuda",
    "fft",
    "fuse",
    "get_array_module",
    "get_default_memory_pool",
    "get_default_pinned_memory_pool",
    "is_available",
    "lib",
    "linalg",
    "memoize",
    "ndarray",
    "random",
    "testing",
]
__all__ += [name for name in _numpy.__all__ if name not in (*__all__, "flush")]


def _unpickle(
    host: _types.HostArray, requires_grad: bool, is_parameter: bool, stays: bool
) -> ndarray:
    """Pickles name this function, so it must stay here."""
    made = array(host).requires_grad_(requires_grad)
    if is_parameter:
        _core.mark_as_parameter(made)
    return made


def __getattr__(name: str) -> _typing.Any:
    if name not in __all__:
        raise AttributeError(f"module 'frit.cupy' has no attribute '{name}'")
    globals()[name] = found = _names.member(_numpy, name)
    return found


def __dir__() -> list[str]:
    return sorted(__all__)
