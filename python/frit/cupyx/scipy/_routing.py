"""How a function of SciPy's gets its body for the device."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy

import frit.cupy as cp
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
    signature = inspect.signature(body)
    output = next((name for name in ("output", "out") if name in signature.parameters), "")
    place = [*signature.parameters].index(output) if output else 0

    def on_host(*args: object, **kwargs: object) -> object:
        return _host.scipys(path)(*args, **kwargs)

    routine = _core.for_cupy(_dispatch.routed(f"cupyx.{path}", body, on_host))

    @functools.wraps(body)
    def call(*args: Any, **kwargs: Any) -> object:
        target = args[place] if output and place < len(args) else kwargs.get(output)
        if output == "out" and type(target) is tuple:
            (target,) = target
        if not isinstance(target, _core.Array | numpy.ndarray):
            return routine(*args, **kwargs)
        if not kwargs.keys() <= signature.parameters.keys():  # as `where`, which needs the target
            return _host.on_host(path, on_host)(*args, **kwargs)
        given = signature.bind(*args, **kwargs)
        given.arguments[output] = target.dtype if output == "output" else None
        if "output_shape" in signature.parameters and given.arguments.get("output_shape") is None:
            given.arguments["output_shape"] = target.shape
        return _written_to(target, routine(*given.args, **given.kwargs), output == "output")

    return cast(Function, call)


def named(body: Any, name: str, summary: str) -> Callable[..., _core.ndarray]:
    """`on_device` for a body that is one of a family, and has no name or docstring of its own."""
    body.__name__ = body.__qualname__ = name
    body.__doc__ = summary
    function: Callable[..., _core.ndarray] = on_device(body)
    return function


def _written_to(target: Any, result: Any, is_exact: bool) -> object:
    # `label` gives its count alone if it has an output.
    array, returned = result if isinstance(result, tuple) else (result, target)
    if is_exact and array.shape != target.shape:
        raise RuntimeError(f"the output has the shape {target.shape}, and not {array.shape}")
    cp.copyto(target, array)
    return returned
