"""Frit runs array programs on any OpenCL device at the speed of hand-fused kernels."""

import atexit as _atexit
import importlib as _importlib
import types as _types

from frit import _core
from frit._core import compute, default_device, devices, explain, reset_stats, stats, synchronize
from frit._fallback import FallbackWarning
from frit._profile import profile
from frit._recording import no_grad

__all__ = [
    "FallbackWarning",
    "compute",
    "default_device",
    "devices",
    "explain",
    "no_grad",
    "profile",
    "reset_stats",
    "stats",
    "synchronize",
]


def __getattr__(name: str) -> _types.ModuleType:
    """As with `torch`, `import frit` is enough to use `frit.nn`."""
    if name not in ("autograd", "nn", "numpy", "optim"):
        raise AttributeError(f"module 'frit' has no attribute '{name}'")
    return _importlib.import_module(f"frit.{name}")


# Before any driver's own exit handlers, which can run while its threads are still at work.
_atexit.register(_core.finish)
