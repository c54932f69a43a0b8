"""Gives NumPy's own arrays to compiled functions that check the C type of their arguments.

Python code lets a Frit array notice who uses it, and compiled code does not. So the functions that
would refuse one, or mistake it for a list or for plain bytes, are wrapped as they are imported.
"""

import functools
import os
import sys
from collections.abc import Callable
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType, ModuleType

from frit import _callers, _core, _fallback, _imports

CYTHON_FUNCTIONS = ("cython_function_or_method", "fused_cython_function")
# The others of PyTorch take only tensors.
PYTORCH_FUNCTIONS = ("as_tensor", "asarray", "from_numpy", "tensor")


def _lending(function: Callable[..., object], into_lists: bool = True) -> Callable[..., object]:
    """A list that holds an array is passed as a copy, so `into_lists` suits only what reads it."""

    @functools.wraps(function, updated=())
    def call(*args: object, **kwargs: object) -> object:
        return function(*_core.lend_all(args, into_lists), **_core.lend_all(kwargs, into_lists))

    return call


class Unbound:
    """Like a compiled function, it does not become a method in a class, and is pickled by name."""

    def __init__(self, function: Callable[..., object], module: str, name: str) -> None:
        functools.update_wrapper(self, function)
        self._function, self.__module__, self.__qualname__ = function, module, name

    def __call__(self, /, *args: object, **kwargs: object) -> object:
        return self._function(*args, **kwargs)

    def __reduce__(self) -> str:
        return self.__qualname__


def _is_compiled(value: object) -> bool:
    kind = type(value)
    return (
        kind in (BuiltinFunctionType, FunctionType, MethodDescriptorType)
        or kind.__name__ in CYTHON_FUNCTIONS
    )


def _wrap_function(module: ModuleType, name: str, into_lists: bool = True) -> None:
    wrapper = _lending(getattr(module, name), into_lists)
    setattr(module, name, Unbound(wrapper, module.__name__, name))


def _wrap_methods(kind: type, *names: str, into_lists: bool = False) -> None:
    for name in names or [name for name in vars(kind) if not name.startswith("_")]:
        method = vars(kind)[name]
        if _is_compiled(method):
            _core.replace_method(kind, name, _lending(method, into_lists))
        elif type(method) is staticmethod and _is_compiled(method.__func__):
            _core.replace_method(kind, name, staticmethod(_lending(method.__func__, into_lists)))


def _wrap_module(module: ModuleType, into_lists: bool) -> None:
    package = module.__name__.partition(".")[0]
    for name, value in list(vars(module).items()):
        if name.startswith("_") or not (_is_compiled(value) or isinstance(value, type)):
            continue
        if str(value.__module__ or package).partition(".")[0] != package:
            continue
        if isinstance(value, type):
            _wrap_methods(value, into_lists=into_lists)
        else:
            _wrap_function(module, name, into_lists)


def _wrap_opencv(_: ModuleType) -> None:
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "cv2":
            _wrap_module(module, into_lists=True)


def _wrap_pytorch(torch: ModuleType) -> None:
    for name in PYTORCH_FUNCTIONS:
        _wrap_function(torch, name)


def _wrap_shuffles(random: ModuleType) -> None:
    """They would swap the rows of anything but NumPy's array through views, and so lose some."""
    for kind in (random.Generator, random.RandomState):
        _wrap_methods(kind, "shuffle")
    vars(random)["shuffle"] = _core.make_function(
        "random.shuffle", random.shuffle, choose=lambda *_, **__: None
    )


def _teach_numba(numba: ModuleType) -> None:
    """In what it compiles, Frit's modules and functions stand for NumPy's."""
    typeof, dispatcher = numba.extending.typeof_impl, numba.core.dispatcher.Dispatcher
    of_module = typeof.dispatch(ModuleType)
    typeof.register(ModuleType, lambda module, c: of_module(_fallback.numpys_module(module), c))

    def type_of(function: _core.Function) -> object:
        context = numba.core.registry.cpu_target.typing_context
        return context.resolve_value_type(function.__wrapped__)

    _core.replace_method(_core.Function, "_numba_type_", property(type_of))
    dispatcher.__call__ = _lending(dispatcher.__call__)


def _wrap_extension(module: ModuleType) -> None:
    # f2py copies a NumPy array that it must not overwrite, and takes any other as its own.
    for value in vars(module).values():
        if type(value).__name__ == "fortran":
            return _core.lend_to_calls_of(type(value))
    file = str(module.__file__)
    is_pythons = file.startswith(os.path.dirname(os.__file__))
    if not (is_pythons or _callers.is_installed(file) or module is _core):
        _wrap_module(module, into_lists=False)
    return None


def _wrap_array_method(kind: type) -> None:
    """NumPy checks the C type of what a class's `__array__` returns."""
    method = vars(kind)["__array__"]
    if type(method) is not FunctionType or not _callers.is_users(method.__globals__):
        return

    @functools.wraps(method)
    def lent(*args: object, **kwargs: object) -> object:
        return _core.lend_all(method(*args, **kwargs))

    _core.replace_method(kind, "__array__", lent)


def wrap_as_imported() -> None:
    _core.watch_classes("__array__", _wrap_array_method)
    _imports.when_extension_imported(_wrap_extension)
    _imports.when_imported(
        {
            "cv2": _wrap_opencv,
            "numba": _teach_numba,
            "numpy.random": _wrap_shuffles,
            "scipy.sparse.linalg": lambda linalg: _wrap_methods(linalg.SuperLU),
            "torch": _wrap_pytorch,
        }
    )
