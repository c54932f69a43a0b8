"""What the device lacks runs on the host's SciPy, as a counted fallback."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import numpy

import frit.cupy as cp
from frit import _core
from frit._imports import Loader

PREFIX = "frit.cupyx."
PLAIN = int | float | complex | str | bytes | slice | numpy.generic | numpy.ndarray | None


def scipys(path: str) -> Any:
    """SciPy's own object at a path such as "scipy.linalg.solve"."""
    module, _, name = path.rpartition(".")
    try:
        return getattr(import_module(module), name)
    except ModuleNotFoundError as error:
        problem = f"cupyx.{path}: Frit cannot do this on the device; install SciPy to run it"
        raise ModuleNotFoundError(problem, name=error.name) from error


def to_host(value: Any) -> Any:
    """Converts what is not a plain array: sparse matrices, operators and SciPy's own objects."""
    if type(value) in (list, tuple):
        return type(value)(map(to_host, value))
    return value._for_scipy() if hasattr(type(value), "_for_scipy") else value


def from_host(value: Any, path: str) -> Any:
    """`path` says where in SciPy the value came from."""
    if isinstance(value, numpy.ndarray) and value.dtype.kind in "biufc":
        return cp.asarray(value)
    if isinstance(value, list | tuple):
        if type(value) in (list, tuple) or hasattr(value, "_make"):
            return getattr(value, "_make", type(value))(from_host(each, path) for each in value)
        return HostObject(value, path)
    if type(value) is dict:
        return {key: from_host(each, path) for key, each in value.items()}
    if isinstance(value, PLAIN | numpy.dtype | _core.ArrayBase):
        return value
    if scipys("scipy.sparse.issparse")(value) and value.ndim == 2:
        return import_module(f"{PREFIX}scipy.sparse._storage").from_scipy(value)
    return HostObject(value, path)


def on_host(path: str, real: Callable[..., object]) -> Callable[..., Any]:
    """`real` as a function that takes and gives the device's arrays."""

    def call_real(marker: object, /, *args: object, **kwargs: object) -> object:
        return real(*to_host(args), **{name: to_host(each) for name, each in kwargs.items()})

    routine = _core.for_cupy(_core.make_function(f"cupyx.{path}", call_real))

    @functools.wraps(real, updated=())
    def call(*args: object, **kwargs: object) -> object:
        # A fallback is counted if it has an array of the device's among its arguments.
        return from_host(routine(cp.empty(0, bool), *args, **kwargs), path)

    return call


class HostObject:
    """Stands for a class of SciPy's or for an instance, such as an interpolator or a result."""

    def __init__(self, real: Any, path: str) -> None:
        vars(self).update(_real=real, _path=path)

    def _for_scipy(self) -> object:
        return self._real

    def _copy_of(self, member: object) -> Any:
        """An array is read-only, since a write to the copy would never reach the object."""
        converted = from_host(member, self._path)
        if isinstance(converted, _core.Array):
            converted.setflags(write=False)
        return converted

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return on_host(self._path, self._real)(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        found = getattr(self._real, name)
        return on_host(f"{self._path}.{name}", found) if callable(found) else self._copy_of(found)

    def __setattr__(self, name: str, value: Any) -> None:
        is_array = isinstance(value, _core.ArrayBase)
        setattr(self._real, name, cp.asnumpy(value) if is_array else to_host(value))

    def __getitem__(self, key: object) -> Any:
        return self._copy_of(self._real[key])

    def __iter__(self) -> Iterator[Any]:
        return map(self._copy_of, self._real)

    def __len__(self) -> int:
        return len(self._real)

    def __bool__(self) -> bool:
        return bool(self._real)

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(to_host(instance), self._real)

    def __repr__(self) -> str:
        return repr(self._real)


def members_of(module: str) -> Callable[[str], Any]:
    """The `__getattr__` of a module, for the names of SciPy's that it does not define."""
    real_module = module.removeprefix(PREFIX)

    def member(name: str) -> Any:
        path = f"{real_module}.{name}"
        if name == "__all__":
            return scipys(path)
        if name.startswith("_"):
            raise AttributeError(f"module '{module}' has no attribute '{name}'")
        if real_module == "scipy.sparse" and name.endswith("array"):
            # As a matrix, its `*` would silently be another product.
            raise AttributeError(f"cupyx.{path} is missing; use the matrix classes and functions")
        if hasattr(sys.modules[module], "__path__") and find_spec(PREFIX + path):
            return import_module(PREFIX + path)
        found = scipys(path)
        if isinstance(found, type):
            found = found if issubclass(found, BaseException) else HostObject(found, path)
        elif callable(found):
            is_object = type(found).__module__.startswith("scipy.")
            found = HostObject(found, path) if is_object else on_host(path, found)
        setattr(sys.modules[module], name, found)
        return found

    return member


class ModuleFinder(Loader):
    """Makes a module for each public one of SciPy's that has no file here."""

    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        if not fullname.startswith(f"{PREFIX}scipy.") or "._" in fullname or not find_spec("scipy"):
            return None
        real = find_spec(fullname.removeprefix(PREFIX))
        return real and ModuleSpec(fullname, self, is_package=bool(real.submodule_search_locations))

    def create_module(self, spec: ModuleSpec) -> None:
        """The usual empty one will do."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = members_of(module.__name__)
