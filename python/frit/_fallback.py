"""What Frit lacks runs on host NumPy, and never silently."""

import functools
import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import numpy

from frit import _core
from frit._flags import Flags
from frit._host_copies import DEVICE_TYPES, HostCopies, map_nested
from frit._imports import Loader

MODES = ("warn", "error", "allow")
PACKAGE_FOLDER = os.path.dirname(__file__) + os.sep

# Their business is with files, text or the host's memory, so they are no fallback.
TRANSFERS = {
    "array2string", "array_repr", "array_str", "frombuffer", "fromfile", "fromiter",
    "fromstring", "genfromtxt", "load", "loadtxt", "ndarray.dump", "ndarray.dumps",
    "ndarray.tobytes", "ndarray.tofile", "save", "savetxt", "savez", "savez_compressed",
}  # fmt: skip
# Classes with a method that computes on, or changes, the arrays that it is given.
GUARDED_METHODS = {"vectorize": "__call__", "random.RandomState": "shuffle"}

_warned: set[str] = set()
_on_device: Mapping[str, Any] = {}


class FallbackWarning(UserWarning):
    """An operation ran on the host. With `FRIT_FALLBACK=error` this is raised instead."""


def use_on_device(table: Mapping[str, Any]) -> None:
    """`member` looks there first, by the path in NumPy."""
    global _on_device
    _on_device = table


def chosen_mode() -> str:
    mode = os.environ.get("FRIT_FALLBACK", "").strip().lower() or "warn"
    if mode not in MODES:
        raise ValueError(f"FRIT_FALLBACK={mode} is not one of {', '.join(MODES)}")
    return mode


def announce(name: str) -> None:
    if name in TRANSFERS or name.startswith("testing."):
        return
    mode = chosen_mode()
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


def _holds_frit_array(value: Any) -> bool:
    def hide(leaf: Any) -> Any:
        return None if isinstance(leaf, _core.ArrayBase) else leaf

    return map_nested(hide, value) is not value


def _without_gradient(name: str, copies: HostCopies, value: Any) -> Any:
    """So that `backward` raises, and does not take a result from the host for a constant."""
    if isinstance(value, numpy.inexact) and not isinstance(value, _core.scalar):
        value = _core.numpy.asarray(value)[()] if value.dtype.char in DEVICE_TYPES else value
    if isinstance(value, numpy.ndarray) and value.dtype.kind in "fc":
        raise RuntimeError(f"{name} has no gradient, and gives a host array; detach() its inputs")
    if isinstance(value, _core.ArrayBase) and not copies.is_view_of_argument(value):
        _core.refuse(name, copies.recorded, value)
    return value


def call(
    name: str,
    real: Callable[..., Any],
    args: Sequence[Any],
    kwargs: Mapping[str, Any] | None = None,
) -> Any:
    """It counts as a fallback if a Frit array goes in, or one comes out."""
    arguments = (tuple(args), dict(kwargs or {}))
    reads_device = _holds_frit_array(arguments)
    if reads_device:
        announce(name)
    copies = HostCopies()
    host_args, host_kwargs = map_nested(copies.to_host, arguments)
    result = real(*host_args, **host_kwargs)
    written = copies.write_back()
    result = map_nested(copies.to_device, result)
    if copies.recorded:
        refused = functools.partial(_without_gradient, name, copies)
        result = map_nested(refused, result)
        for array in written:
            _core.refuse(name, copies.recorded, array)
    if not reads_device and _holds_frit_array(result):
        announce(name)
    return result


def numpys(path: str) -> Any:
    """Such as "add.reduce"."""
    return functools.reduce(getattr, path.split("."), numpy)


def function(path: str) -> Callable[..., Any]:
    """NumPy's own, through the fallback."""
    return HostObject(path, numpys(path))


def method(name: str) -> Callable[..., Any]:
    """NumPy's method of that name, as a function of the array and the arguments."""

    def on_host(host: Any, /, *args: Any, **kwargs: Any) -> Any:
        return getattr(host, name)(*args, **kwargs)

    return lambda *args, **kwargs: call(f"ndarray.{name}", on_host, args, kwargs)


def attribute(array: _core.ArrayBase, name: str) -> Any:
    """An attribute that NumPy's arrays have and Frit's lack."""
    model = numpy.ndarray if isinstance(array, _core.ndarray) else array.dtype.type
    # These would describe a host copy, which is gone by the time that they are used.
    if name.startswith("_") or name in ("ctypes", "data") or not hasattr(model, name):
        hint = "; for PyTorch's, use detach()" if name == "data" else ""
        raise AttributeError(f"'{type(array).__name__}' object has no attribute '{name}'{hint}")
    if name == "flags":
        return Flags(array) if isinstance(array, _core.ndarray) else model(0).flags
    if callable(getattr(model, name)):
        return functools.partial(method(name), array)

    return call(f"ndarray.{name}", getattr, [array, name])


class HostObject:
    """Stands for one of NumPy's functions."""

    def __init__(self, name: str, real: Any) -> None:
        self._name, self._real = name, real
        self.__doc__, self.__wrapped__ = real.__doc__, real

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return call(self._name, self._real, args, kwargs)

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


class HostModuleFinder(Loader):
    """Makes `import frit.numpy.linalg` and the like work."""

    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        if fullname.startswith("frit.numpy.") and find_spec(fullname.removeprefix("frit.")):
            return ModuleSpec(fullname, self, is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        real = import_module(spec.name.removeprefix("frit."))
        return HostModule(spec.name.removeprefix("frit.numpy."), real)

    def exec_module(self, module: ModuleType) -> None:
        """Its names are found as they are asked for."""


@functools.cache
def _guarded_class(label: str, real: type) -> type:
    name = GUARDED_METHODS[label]

    def guarded(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        return call(label, functools.partial(getattr(real, name), self), args, kwargs)

    return type(real.__name__, (real,), {name: guarded})


def member(owner_name: str, owner: Any, name: str) -> Any:
    """NumPy's `owner.name`, through the fallback if it computes. Types and constants are as is."""
    if name.startswith("__") and name not in ("__all__", "__name__", "__version__"):
        raise AttributeError(name)
    real = getattr(owner, name)
    label = f"{owner_name}.{name}".lstrip(".")
    if label in _on_device:
        return _on_device[label]
    if isinstance(real, ModuleType):
        return HostModule(label, real)
    if label in GUARDED_METHODS:
        return _guarded_class(label, real)
    computes = callable(real) and not isinstance(real, type) and owner_name != "typing"
    return HostObject(label, real) if computes else real
