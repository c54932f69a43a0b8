"""The table of what runs on the device, and NumPy's protocols for finding it."""

import copyreg
import functools
import inspect
import math
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy

from frit import _core, _fallback

Function = TypeVar("Function", bound=Callable[..., Any])

core: Any = _core.numpy
ON_DEVICE: dict[str, Any] = {
    name: value for name, value in vars(core).items() if not name.startswith("_")
}
"""By their paths in NumPy."""


def _reduce_function(function: Any) -> Any:
    name = function.__name__
    if ON_DEVICE.get(name) is not function:
        raise TypeError(f"cannot pickle {function!r}")
    return pkgutil.resolve_name, (f"frit.numpy:{name}",)


copyreg.pickle(type(core.sum), _reduce_function)


class Unsupported(Exception):
    """These arguments are beyond what the device does, so host NumPy must take the call."""


def on_device(function: Function, path: str | None = None) -> Function:
    """Enters `function` as NumPy's of that name. It takes `device`, and may fall back."""
    name = path or function.__name__
    code = function.__code__
    keywords = {*code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]}
    positions = math.inf if code.co_flags & inspect.CO_VARARGS else code.co_argcount
    any_keyword = code.co_flags & inspect.CO_VARKEYWORDS
    real = _fallback.numpys(name)

    @functools.wraps(real, updated=())
    def front(*args: Any, device: Any = None, **kwargs: Any) -> Any:
        try:
            if len(args) > positions or not (any_keyword or keywords.issuperset(kwargs)):
                raise Unsupported
            result = _core.call_beside(function, args, kwargs, device)
            moves = device is not None and isinstance(result, _core.ArrayBase)
            return core.asarray(result, device=device) if moves else result
        except Unsupported:
            return _fallback.function(name)(*args, **kwargs)

    front.__module__, front.__qualname__ = "frit.numpy", name  # for pickle
    for member in dir(real) if isinstance(real, numpy.ufunc) else ():
        if not member.startswith("_"):
            setattr(front, member, _fallback.member(name, real, member))
    ON_DEVICE[name] = front
    return function


def as_array(value: Any) -> Any:
    """On the device, or else the call falls back."""
    array = value if isinstance(value, _core.scalar) else core.asarray(value)
    if not isinstance(array, _core.ArrayBase):
        raise Unsupported
    return array


def operand(value: Any) -> Any:
    """As `as_array`, but a Python number stays one, and so adapts to the dtypes that it meets."""
    return value if type(value) in (bool, int, float, complex) else as_array(value)


def common_dtype(*values: Any) -> Any:
    return numpy.result_type(*(getattr(each, "dtype", each) for each in map(operand, values)))


def viewable(value: Any) -> Any:
    """For a function that gives a view: a host array stays one, so that the view is of it."""
    return value if isinstance(value, numpy.ndarray) else core.asarray(value)


def dispatch(name: str, real: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """A call of one of NumPy's own functions that has met a Frit array."""
    own = ON_DEVICE.get(name)
    if own is not None and _fallback.numpys(name) is real:
        return own(*args, **kwargs)
    return _fallback.call(name, real, args, kwargs)
