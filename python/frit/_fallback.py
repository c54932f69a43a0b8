"""What Frit lacks runs on host NumPy, and never silently."""

from __future__ import annotations

import functools
import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy

from frit import _core
from frit._imports import Loader

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import HostArray

MODES = ("warn", "error", "allow")
PACKAGE_FOLDER = os.path.dirname(__file__) + os.sep

# These classes check the C type of the arrays that they are to write to.
CLASSES_AS_FUNCTIONS = {"nditer"}

_warned: set[str] = set()
_on_device: Mapping[str, Any] = {}


class FallbackWarning(UserWarning):
    """An operation ran on the host. With `FRIT_FALLBACK=error` this is raised instead."""


def use_on_device(table: Mapping[str, object]) -> None:
    """Sets the functions that run on the device, by their paths in NumPy, for `member` to find."""
    global _on_device
    _on_device = table


def chosen_mode() -> str:
    mode = os.environ.get("FRIT_FALLBACK", "").strip().lower() or "warn"
    if mode not in MODES:
        raise ValueError(f"FRIT_FALLBACK={mode} is not one of {', '.join(MODES)}")
    return mode


def announce(name: str) -> None:
    """Counts a fallback to NumPy, and warns or raises as `FRIT_FALLBACK` says."""
    mode = chosen_mode()
    problem = f"{name}: Frit cannot do this on the device"
    if name.startswith("fft.") and not _core.has_fft:
        problem += ", because it was built without VkFFT"
    host = "host SciPy" if name.startswith("cupyx.") else "host NumPy"
    host = "the CPU" if "::" in name else host
    if mode == "error":
        raise FallbackWarning(f"{problem}, and FRIT_FALLBACK=error forbids {host}")
    _core.count_fallback()
    if mode == "warn" and name not in _warned:
        _warned.add(name)
        level, frame = 1, sys._getframe()
        while frame.f_back and frame.f_code.co_filename.startswith(PACKAGE_FOLDER):
            level, frame = level + 1, frame.f_back
        warnings.warn(f"{problem}, so it runs on {host}", FallbackWarning, stacklevel=level)


def without_gradient(
    name: str,
    recorded: Sequence[ndarray],
    viewable: Sequence[ndarray],
    written: Sequence[tuple[ndarray, HostArray]],
    result: object,
) -> object:
    """Marks what NumPy made or wrote, so that `backward` raises and takes it for no constant."""
    for array, elements in written:
        array[...] = elements
        _core.refuse(name, recorded, array)
    viewed = {_core.storage_of(array)[0] for array in viewable}

    def refused(value: object) -> object:
        if isinstance(value, list | tuple):
            return getattr(value, "_make", type(value))(map(refused, value))
        if isinstance(value, numpy.inexact) and not isinstance(value, _core.scalar):
            value = _core.numpy.asarray(value)[()]
        if isinstance(value, _core.ArrayBase):
            if _core.storage_of(value)[0] not in viewed:
                _core.refuse(name, recorded, value)
        elif isinstance(value, numpy.ndarray) and value.dtype.kind in "fc":
            raise RuntimeError(
                f"{name} has no gradient, and gives a host array; detach() its inputs"
            )
        return value

    return refused(result)


def numpys(path: str) -> Any:
    """NumPy's own object at a path such as "add.reduce"."""
    return functools.reduce(getattr, path.split("."), numpy)


def numpys_module(module: ModuleType) -> ModuleType:
    """NumPy's module that `module` stands for, or `module` itself if it is not Frit's."""
    is_frits = f"{module.__name__}.".startswith("frit.numpy.")
    return import_module(module.__name__.removeprefix("frit.")) if is_frits else module


class HostModule(ModuleType):
    """Stands for one of NumPy's modules."""

    def __init__(self, name: str, real: ModuleType) -> None:
        super().__init__(f"frit.numpy.{name}", real.__doc__)
        self._name, self._real = name, real

    def __getattr__(self, name: str) -> Any:
        return kept_in(vars(self), name, member(self._name, self._real, name))

    def __dir__(self) -> list[str]:
        return dir(self._real)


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


def is_mock(value: object) -> bool:
    """Whether a test has put it in the place of one of NumPy's functions, for a while."""
    home = getattr(value, "__module__", None) or type(value).__module__
    is_function = callable(value) and not isinstance(value, type | numpy.ufunc)
    return is_function and home.partition(".")[0] not in ("numpy", "frit", "builtins")


def kept_in(names: dict[str, Any], name: str, value: object) -> Any:
    """Caches `value` in a namespace, unless it is a test's mock, and returns it."""
    if not is_mock(value):
        names[name] = value
    return value


@functools.cache
def _vectorize() -> type:
    call = _core.make_function("vectorize", numpy.vectorize.__call__, is_method=True)
    return type("vectorize", (numpy.vectorize,), {"__call__": call, "__module__": "frit.numpy"})


def member(owner_name: str, owner: object, name: str) -> Any:
    """NumPy's `owner.name`, as Frit's function if it computes. Types and constants are as is."""
    if name.startswith("__") and name not in ("__all__", "__name__", "__version__"):
        raise AttributeError(name)
    real = getattr(owner, name)
    label = f"{owner_name}.{name}".lstrip(".")
    if label in _on_device:
        return _on_device[label]
    if isinstance(real, ModuleType):
        return HostModule(label, real) if real.__name__.startswith("numpy.") else real
    if real is numpy.vectorize:
        return _vectorize()
    is_class = isinstance(real, type) and label not in CLASSES_AS_FUNCTIONS
    if not callable(real) or is_class or owner_name == "typing" or is_mock(real):
        return real
    # Another library's ufunc can have the name of one of NumPy's.
    is_numpys = isinstance(owner, numpy.ufunc) and owner is vars(numpy).get(owner.__name__)
    on_device = _core.numpy._ufunc_method(label) if is_numpys else None
    return on_device or _core.make_function(label, real)


def _member_of_function(function: _core.Function, name: str) -> Any:
    if name == "__wrapped__":
        raise AttributeError(name)
    found = member(function.__qualname__, function.__wrapped__, name)
    found = _core.for_cupy(found) if function.__module__ == "frit.cupy" else found
    setattr(function, name, found)
    return found


def _reduce_function(function: _core.Function) -> tuple[object, ...]:
    from pkgutil import resolve_name

    return resolve_name, (f"{function.__module__}:{function.__qualname__}",)


for _name, _method in {
    "__getattr__": _member_of_function,
    "__instancecheck__": lambda function, value: isinstance(value, function.__wrapped__),
    "__reduce__": _reduce_function,
    "__repr__": lambda function: repr(getattr(function, "__wrapped__", function.__name__)),
}.items():
    setattr(_core.Function, _name, _method)
