"""CuPy's decorators."""

import functools
import weakref
from collections.abc import Callable
from typing import Any

from frit.cupy.cuda.device import get_device_id

_memoized: weakref.WeakSet[Any] = weakref.WeakSet()


def fuse(function: Any = None, /, *, kernel_name: str | None = None) -> Any:
    """Gives the function back, since all array operations are fused."""
    return function if callable(function) else fuse


def memoize(for_each_device: bool = False) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Keeps a function's result for each of its arguments, and if asked for each device."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.cache
        def known(device: int | None, /, *args: Any, **kwargs: Any) -> Any:
            return function(*args, **kwargs)

        @functools.wraps(function)
        def front(*args: Any, **kwargs: Any) -> Any:
            return known(get_device_id() if for_each_device else None, *args, **kwargs)

        _memoized.add(known)
        return front

    return decorate


def clear_memo() -> None:
    """Forgets what `memoize` has kept."""
    for known in _memoized:
        known.cache_clear()
