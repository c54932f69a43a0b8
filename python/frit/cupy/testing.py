"""NumPy's assertions, for arrays on either side."""

import collections.abc as _abc
import functools as _functools
import typing as _typing

import numpy.testing as _testing

from frit._types import ArrayLike as _ArrayLike
from frit.cupy._transfers import asnumpy as _asnumpy

_Result = _typing.TypeVar("_Result")


def _on_host(real: _abc.Callable[..., _Result]) -> _abc.Callable[..., _Result]:
    @_functools.wraps(real)
    def check(actual: _ArrayLike, desired: _ArrayLike, *args: object, **kwargs: object) -> _Result:
        return real(_asnumpy(actual), _asnumpy(desired), *args, **kwargs)

    return check


assert_allclose = _on_host(_testing.assert_allclose)
assert_array_almost_equal = _on_host(_testing.assert_array_almost_equal)
assert_array_almost_equal_nulp = _on_host(_testing.assert_array_almost_equal_nulp)
assert_array_equal = _on_host(_testing.assert_array_equal)
assert_array_less = _on_host(_testing.assert_array_less)
assert_array_max_ulp = _on_host(_testing.assert_array_max_ulp)


def assert_array_list_equal(
    xlist: _abc.Sequence[_ArrayLike],
    ylist: _abc.Sequence[_ArrayLike],
    *args: object,
    **kwargs: object,
) -> None:
    """Raises `AssertionError` unless two lists hold equal arrays."""
    if len(xlist) != len(ylist):
        raise AssertionError(f"the lists have {len(xlist)} and {len(ylist)} arrays")
    for x, y in zip(xlist, ylist, strict=True):
        assert_array_equal(x, y, *args, **kwargs)
