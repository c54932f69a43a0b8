"""Frit runs array programs on any OpenCL device at the speed of hand-fused kernels."""

import atexit as _atexit

from frit import _core
from frit._core import compute, default_device, devices, explain, reset_stats, stats, synchronize
from frit._fallback import FallbackWarning
from frit._profile import profile

__all__ = [
    "FallbackWarning",
    "compute",
    "default_device",
    "devices",
    "explain",
    "profile",
    "reset_stats",
    "stats",
    "synchronize",
]

# Before any driver's own exit handlers, which can run while its threads are still at work.
_atexit.register(_core.finish)
