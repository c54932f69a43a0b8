"""Frit runs array programs on any OpenCL device at the speed of hand-fused kernels."""

import atexit as _atexit
import importlib as _importlib
import os as _os
import sys as _sys
import typing as _typing

from frit import _callers, _core
from frit._core import (
    asnumpy,
    compute,
    default_device,
    devices,
    explain,
    reset_stats,
    stats,
    synchronize,
)
from frit._fallback import FallbackWarning
from frit._recording import no_grad
from frit._runner import install

if _typing.TYPE_CHECKING:
    from frit._profile import profile

__all__ = [
    "FallbackWarning",
    "asnumpy",
    "compute",
    "default_device",
    "devices",
    "explain",
    "install",
    "no_grad",
    "profile",
    "reset_stats",
    "stats",
    "synchronize",
]


def __getattr__(name: str) -> _typing.Any:
    """Imports the larger parts at their first use, so `import frit` is enough to use `frit.nn`."""
    if name == "profile":
        return _importlib.import_module("frit._profile").profile
    if name not in ("autograd", "nn", "numpy", "optim"):
        raise AttributeError(f"module 'frit' has no attribute '{name}'")
    return _importlib.import_module(f"frit.{name}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def load_ipython_extension(shell: object) -> None:
    """Calls `install`. IPython calls this function for `%load_ext frit`."""
    install()


_core.classify_callers_with(_callers.classify)
# The extra `cpu` puts Intel's driver here, and its vendor file names a folder that does not exist.
_SPARE_CPU_DRIVER = f"{_sys.prefix}/lib/libintelocl.so"
_core.set_spare_cpu_driver(_os.fsencode(_SPARE_CPU_DRIVER))
_os.register_at_fork(before=_core.before_fork, after_in_child=_core.after_fork_in_child)
# Before any driver's own exit handlers, which can run while its threads are still at work.
_atexit.register(_core.finish)
