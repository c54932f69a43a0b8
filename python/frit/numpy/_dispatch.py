"""The table of what runs on the device, and NumPy's protocols for finding it."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy

from frit import _core, _fallback
from frit._core import Unsupported as Unsupported

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import DType

Function = TypeVar("Function", bound=Callable[..., object])

core = _core.numpy
ON_DEVICE: dict[str, Any] = {
    name: value for name, value in vars(core).items() if not name.startswith("_")
}
"""Frit's functions by their paths in NumPy. Frit's own calls of them always run on the device."""

BY_NUMPYS_FUNCTION: dict[object, _core.Function] = {}
"""What `function_for` has found; the core looks here first."""


def routed(
    name: str, function: Callable[..., object], on_host: Callable[..., object] | None = None
) -> _core.Function:
    """NumPy's function or method of that name, which on the device is `function`."""
    code = function.__code__
    keywords = {*code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]}
    positions = math.inf if code.co_flags & inspect.CO_VARARGS else code.co_argcount
    any_keyword = code.co_flags & inspect.CO_VARKEYWORDS

    def checked(*args: object, **kwargs: object) -> object:
        if len(args) > positions or not (any_keyword or keywords.issuperset(kwargs)):
            raise Unsupported
        return function(*args, **kwargs)

    # NumPy's further positions may be outputs too.
    known = (*code.co_varnames[: code.co_argcount], "out")
    first_output = None if positions == math.inf else known.index("out")
    on_host = on_host or _fallback.numpys(name)
    return _core.make_function(name, on_host, checked, first_output=first_output)


def on_device(function: Function, path: str | None = None) -> Function:
    """Enters `function` as what NumPy's of that name does on the device. It may fall back."""
    name = path or function.__name__
    ON_DEVICE[name] = routed(name, function)
    return function


def as_array(value: object) -> ndarray:
    """`value` as an array on the device. Raises `Unsupported` if the device cannot hold it."""
    array = value if isinstance(value, _core.scalar) else core.asarray(value)
    if not isinstance(array, _core.ArrayBase):
        raise Unsupported
    return cast("ndarray", array)


def operand(value: object) -> Any:
    """As `as_array`, but a Python number stays one, and so adapts to the dtypes that it meets."""
    return value if type(value) in (bool, int, float, complex) else as_array(value)


def common_dtype(*values: object) -> DType:
    """The dtype of the result of arithmetic on these arrays and numbers."""
    return numpy.result_type(*(getattr(each, "dtype", each) for each in map(operand, values)))


def viewable(value: object) -> ndarray:
    """As `as_array`, but a NumPy array stays one, so that a view of the result is a view of it."""
    return cast("ndarray", value if isinstance(value, numpy.ndarray) else core.asarray(value))


def function_for(real: Callable[..., object]) -> _core.Function:
    """Frit's function for one of NumPy's, or for another library's ufunc."""
    name = f"{getattr(real, '__module__', None) or 'numpy'}.{real.__name__}".removeprefix("numpy.")
    try:
        is_numpys = _fallback.numpys(name) is real
    except AttributeError:
        is_numpys = False
    function = (is_numpys and ON_DEVICE.get(name)) or _core.make_function(name, real)
    if is_numpys:
        BY_NUMPYS_FUNCTION[real] = function
    return function
