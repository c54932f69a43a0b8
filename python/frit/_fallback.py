"""What Frit lacks runs on host NumPy, and never silently."""

import functools
import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any

import numpy

from frit import _core
from frit._host_copies import HostCopies, fits_device, map_nested

MODES = ("warn", "error", "allow")
PACKAGE_FOLDER = os.path.dirname(__file__) + os.sep

_warned: set[str] = set()


class FallbackWarning(UserWarning):
    """An operation ran on the host. With `FRIT_FALLBACK=error` this is raised instead."""


def announce(name: str) -> None:
    mode = os.environ.get("FRIT_FALLBACK", "").strip().lower() or "warn"
    if mode not in MODES:
        raise ValueError(f"FRIT_FALLBACK={mode} is not one of {', '.join(MODES)}")
    problem = f"{name}: Frit cannot do this on the device"
    if mode == "error":
        raise FallbackWarning(f"{problem}, and FRIT_FALLBACK=error forbids host NumPy")
    _core.count_fallback()
    if mode == "warn" and name not in _warned:
        _warned.add(name)
        level, frame = 1, sys._getframe()
        while frame.f_back and frame.f_code.co_filename.startswith(PACKAGE_FOLDER):
            level, frame = level + 1, frame.f_back
        warnings.warn(f"{problem}, so it runs on host NumPy", FallbackWarning, stacklevel=level)


def _contains(test: Callable[[Any], bool], value: Any) -> bool:
    return map_nested(lambda leaf: None if test(leaf) else leaf, value) is not value


def call(
    name: str,
    function: Callable[..., Any],
    args: Sequence[Any],
    kwargs: Mapping[str, Any] | None = None,
) -> Any:
    """It counts as a fallback if a Frit array goes in, or one comes out."""
    arguments = (tuple(args), dict(kwargs or {}))
    reads_device = _contains(lambda leaf: isinstance(leaf, _core.ArrayBase), arguments)
    if reads_device:
        announce(name)
    copies = HostCopies()
    host_args, host_kwargs = map_nested(copies.to_host, arguments)
    result = function(*host_args, **host_kwargs)
    copies.write_back()
    if not reads_device and _contains(fits_device, result):
        announce(name)
    return map_nested(copies.to_device, result)


def method(name: str) -> Callable[..., Any]:
    """NumPy's method of that name, as a function of the array and the arguments."""

    def on_host(host: Any, /, *args: Any, **kwargs: Any) -> Any:
        return getattr(host, name)(*args, **kwargs)

    return lambda *args, **kwargs: call(f"ndarray.{name}", on_host, args, kwargs)


def attribute(array: _core.ArrayBase, name: str) -> Any:
    """An attribute that NumPy's arrays have and Frit's lack."""
    model = numpy.ndarray if isinstance(array, _core.ndarray) else array.dtype.type
    # These would describe a host copy, which is gone by the time that they are used.
    if name.startswith("_") or name in ("base", "ctypes", "data") or not hasattr(model, name):
        raise AttributeError(f"'{type(array).__name__}' object has no attribute '{name}'")
    if callable(getattr(model, name)):
        return functools.partial(method(name), array)

    def on_host(host: Any) -> Any:
        if name == "flat" and isinstance(host, numpy.ndarray):
            host.flags.writeable = False  # a write through it would be lost
        return getattr(host, name)

    return call(f"ndarray.{name}", on_host, [array])


class HostObject:
    """Stands for one of NumPy's functions, or for an object such as `mgrid`."""

    def __init__(self, name: str, real: Any) -> None:
        self._name, self._real = name, real
        self.__doc__ = real.__doc__

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return call(self._name, self._real, args, kwargs)

    def __getitem__(self, key: Any) -> Any:
        return call(self._name, self._real.__getitem__, [key])

    def __getattr__(self, name: str) -> Any:
        return member(self._name, self._real, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return HostObject, (self._name, self._real)

    def __repr__(self) -> str:
        return repr(self._real)


class HostModule(ModuleType):
    """Stands for one of NumPy's modules."""

    def __init__(self, name: str, real: ModuleType) -> None:
        super().__init__(f"frit.numpy.{name}", real.__doc__)
        self._name, self._real = name, real

    def __getattr__(self, name: str) -> Any:
        return member(self._name, self._real, name)


def member(owner_name: str, owner: Any, name: str) -> Any:
    """NumPy's `owner.name`, through the fallback if it computes. Classes and constants are as is."""
    if name.startswith("__") and name not in ("__all__", "__name__", "__version__"):
        raise AttributeError(name)
    real = getattr(owner, name)
    label = f"{owner_name}.{name}".lstrip(".")
    if isinstance(real, ModuleType):
        return HostModule(label, real)
    makes_arrays = label in ("mgrid", "ogrid", "r_", "c_")
    if makes_arrays or (callable(real) and not isinstance(real, type)):
        return HostObject(label, real)
    return real
