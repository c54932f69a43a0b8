"""NumPy's random numbers. A seed gives NumPy's stream; without one, large draws are fused."""

from __future__ import annotations as _annotations

import contextlib as _contextlib
import functools as _functools
import sys as _sys
import typing as _typing

import numpy as _numpy

from frit import _core, _fallback
from frit.numpy import _fused, _generators, _global_random
from frit.numpy._generators import RandomState as RandomState
from frit.numpy._generators import Stream as _Stream
from frit.numpy._generators import Threefry as Threefry
from frit.numpy._global_state import get_state as get_state
from frit.numpy._global_state import set_state as set_state

if _typing.TYPE_CHECKING:
    from frit import _types
    from frit.numpy._generators import Generator as Generator

_Any = _typing.Any

__all__ = [*_numpy.random.__all__, "Threefry"]

# The functions that `Generator` has under another name.
_RENAMED = {
    **dict.fromkeys(["rand", "random_sample", "ranf", "sample"], "random"),
    "randint": "integers",
    "randn": "standard_normal",
}


def default_rng(seed: _types.Seed = None) -> Generator:
    """Makes a generator, as NumPy's function does. With a seed it gives NumPy's numbers.

    Without a seed, or with `Threefry(seed)`, large draws are made on the device and fused.

        noise = default_rng(Threefry(7)).normal(size=10**7)
    """
    if isinstance(seed, _numpy.random.Generator):
        return _typing.cast("Generator", seed)
    bits = _numpy.random.default_rng(_core.lend_all(seed)).bit_generator
    return (
        _generators.with_stream(bits, _Stream.ANY) if seed is None else _generators.Generator(bits)
    )


def _on_device(name: str, /, *args: _Any, **kwargs: _Any) -> object:
    if name in ("rand", "randn"):
        args = (args or None,)
    if name == "choice" and _numpy.ndim(args[0] if args else kwargs.get("a", 0)) > 1:
        raise ValueError("a must be 1-dimensional")
    host, is_free = _global_random.generator(), _global_random.stream() is _Stream.ANY
    result = _fused.draw(host, is_free, _RENAMED.get(name, name), *args, **kwargs)
    is_plain = name == "randint" and len(args) < 4 and kwargs.get("dtype", int) is int
    return int(result) if is_plain and not isinstance(result, _core.ArrayBase) else result


@_functools.wraps(_numpy.random.choice)
def _choice(a: _Any, size: _Any = None, replace: _Any = True, p: _Any = None) -> _Any:
    """NumPy's global function shuffles all items to take a few, and its generators do not."""
    is_any = not replace and p is None and _global_random.stream() is _Stream.ANY
    if is_any and (isinstance(a, int | _numpy.integer) or _numpy.ndim(a) == 1):
        with _contextlib.suppress(ValueError):  # the global function has other words for it
            return _global_random.generator().choice(a, size, replace, p)
    return _numpy.random.choice(a, size, replace, p)


def _choose(name: str, /, *args: _Any, **kwargs: _Any) -> int | None:
    args = (args,) if name in ("rand", "randn") else args
    return _global_random.stream().choose(_RENAMED.get(name, name), args, kwargs)


def _global_function(name: str) -> _core.Function:
    own_name = _RENAMED.get(name, name)
    return _core.make_function(
        f"random.{name}",
        _choice if name == "choice" else getattr(_numpy.random, name),
        _functools.partial(_on_device, name) if own_name in _fused.NAMES else None,
        choose=_functools.partial(_choose, name),
        size_place=... if name in ("rand", "randn") else _fused.SIZE_PLACES.get(own_name),
    )


def __getattr__(name: str) -> _Any:
    if name == "Generator":
        # Version 0.1.0 pickled its generators as `Generator(bit_generator)`, and their stream was
        # Threefry's. Only the name tells an unpickler from a program, whose names are interned.
        if name is _sys.intern("Generator"):
            return _generators.Generator
        return _functools.partial(_generators.with_stream, stream=_Stream.THREEFRY)
    is_draw = name in _RENAMED or hasattr(_numpy.random.RandomState, name)
    if is_draw and name in __all__ and not _fallback.is_mock(getattr(_numpy.random, name)):
        return _fallback.kept_in(globals(), name, _global_function(name))
    return _fallback.kept_in(globals(), name, _fallback.member("random", _numpy.random, name))


def __dir__() -> list[str]:
    return sorted(__all__)
