"""NumPy's assertions, for arrays on either side."""

import functools as _functools
import typing as _typing

import numpy.testing as _testing

from frit.cupy._transfers import asnumpy as _asnumpy

_Any = _typing.Any


def _on_host(real: _Any) -> _Any:
    @_functools.wraps(real)
    def check(actual: _Any, desired: _Any, *args: _Any, **kwargs: _Any) -> _Any:
        return real(_asnumpy(actual), _asnumpy(desired), *args, **kwargs)

    return check


assert_allclose = _on_host(_testing.assert_allclose)
assert_array_almost_equal = _on_host(_testing.assert_array_almost_equal)
assert_array_almost_equal_nulp = _on_host(_testing.assert_array_almost_equal_nulp)
assert_array_equal = _on_host(_testing.assert_array_equal)
assert_array_less = _on_host(_testing.assert_array_less)
assert_array_max_ulp = _on_host(_testing.assert_array_max_ulp)


def assert_array_list_equal(xlist: _Any, ylist: _Any, *args: _Any, **kwargs: _Any) -> None:
    if len(xlist) != len(ylist):
        raise AssertionError(f"the lists have {len(xlist)} and {len(ylist)} arrays")
    for x, y in zip(xlist, ylist, strict=True):
        assert_array_equal(x, y, *args, **kwargs)
