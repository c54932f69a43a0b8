"""How a function of SciPy's gets its body for the device."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from frit import _core
from frit.cupyx.scipy import _host
from frit.numpy import _dispatch

Function = TypeVar("Function", bound=Callable[..., object])

ON_DEVICE: set[str] = set()
"""The paths in SciPy of the functions that run on the device."""


def path_of(function: Callable[..., object]) -> str:
    package = function.__module__.removeprefix(_host.PREFIX).partition("._")[0]
    return f"{package}.{function.__name__}"


def on_device(body: Function) -> Function:
    """Makes `body` what SciPy's function of its name does. If it raises `Unsupported`, SciPy runs.

    Within the body, the functions of `frit.numpy` run on the device and give CuPy's arrays. An
    array that is passed as `output` or `out` gets the result afterwards. The body sees its dtype
    as `output`, and never sees `out`.
    """
    path = path_of(body)
    ON_DEVICE.add(path)
    parameters = [*inspect.signature(body).parameters]
    output = next((name for name in ("output", "out") if name in parameters), "")
    place = parameters.index(output) if output else 0

    def on_host(*args: object, **kwargs: object) -> object:
        return _host.scipys(path)(*args, **kwargs)

    routine = _core.for_cupy(_dispatch.routed(f"cupyx.{path}", body, on_host))

    @functools.wraps(body)
    def call(*args: Any, **kwargs: Any) -> object:
        is_positional = output and place < len(args)
        target = args[place] if is_positional else kwargs.get(output)
        if not isinstance(target, _core.Array):
            return routine(*args, **kwargs)
        stand_in = target.dtype if output == "output" else None
        if is_positional:
            args = (*args[:place], stand_in, *args[place + 1 :])
        else:
            kwargs[output] = stand_in
        return _written_to(target, routine(*args, **kwargs), is_exact=output == "output")

    return cast(Function, call)


def _written_to(target: Any, result: Any, is_exact: bool) -> object:
    # `label` gives its count alone if it has an output.
    array, returned = result if isinstance(result, tuple) else (result, target)
    if is_exact and array.shape != target.shape:
        raise RuntimeError(f"the output has the shape {target.shape}, and not {array.shape}")
    _dispatch.ON_DEVICE["copyto"](target, array)
    return returned
