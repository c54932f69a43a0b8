"""CuPy's decorators."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

from frit.cupy.cuda.device import get_device_id

_Function = TypeVar("_Function", bound=Callable[..., object])

_memoized: weakref.WeakSet[Any] = weakref.WeakSet()


@overload
def fuse(function: _Function, /, *, kernel_name: str | None = None) -> _Function: ...
@overload
def fuse(*, kernel_name: str | None = None) -> Callable[[_Function], _Function]: ...
def fuse(function: object = None, /, *, kernel_name: str | None = None) -> object:
    """A decorator that leaves the function as it is, since all array operations are fused."""
    return function if callable(function) else fuse


def memoize(for_each_device: bool = False) -> Callable[[_Function], _Function]:
    """A decorator that caches a function's results by its arguments, and if asked by device."""

    def decorate(function: _Function) -> _Function:
        @functools.cache
        def known(device: int | None, /, *args: object, **kwargs: object) -> object:
            return function(*args, **kwargs)

        @functools.wraps(function)
        def front(*args: object, **kwargs: object) -> object:
            return known(get_device_id() if for_each_device else None, *args, **kwargs)

        _memoized.add(known)
        return cast(_Function, front)

    return decorate


def clear_memo() -> None:
    """Forgets what `memoize` has kept."""
    for known in _memoized:
        known.cache_clear()
