"""Remembering what was made for a context, such as its kernels."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_caches: list[dict[Hashable, Any]] = []


def first_arg_dependent_memoize(func: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Calls `func` once for equal arguments. They stay alive until `clear_first_arg_caches`."""
    results: dict[Hashable, Result] = {}
    _caches.append(results)

    @functools.wraps(func)
    def remembering(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        key = args, frozenset(kwargs.items())
        if key not in results:
            results[key] = func(*args, **kwargs)
        return results[key]

    return remembering


def clear_first_arg_caches() -> None:
    for results in _caches:
        results.clear()
