"""Remembering what was made for a context, such as its kernels."""

import functools
import inspect
from collections.abc import Callable, Hashable
from typing import Any, ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_nested_results: dict[Hashable, Any] = {}
_caches: list[dict[Hashable, Any]] = [_nested_results]


def _remembering(
    func: Callable[Parameters, Result], results: dict[Hashable, Result], owner: Hashable = None
) -> Callable[Parameters, Result]:
    @functools.wraps(func)
    def remembering(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        key = owner, args, frozenset(kwargs.items())
        if key not in results:
            results[key] = func(*args, **kwargs)
        return results[key]

    return remembering


def first_arg_dependent_memoize(func: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """A decorator that caches results by the arguments, until `clear_first_arg_caches`."""
    results: dict[Hashable, Result] = {}
    _caches.append(results)
    return _remembering(func, results)


def first_arg_dependent_memoize_nested(
    nested_func: Callable[Parameters, Result],
) -> Callable[Parameters, Result]:
    """The same decorator for a function inside another. Its results outlast the outer call."""
    code = inspect.unwrap(nested_func).__code__
    return _remembering(nested_func, _nested_results, (code.co_filename, code))


def clear_first_arg_caches() -> None:
    """Forgets all cached results, and so lets go of their contexts."""
    for results in _caches:
        results.clear()
