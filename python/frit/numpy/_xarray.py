"""Makes xarray index Frit's arrays as it does NumPy's. Nothing here imports or changes xarray."""

import sys
from collections.abc import Callable
from types import MethodType

INDEXING_MODULE = "xarray.core.indexing"


class HiddenFromIndexing:
    """A method that the module of xarray which chooses how to index an array does not see.

    xarray indexes an array that has `__array_namespace__` within the limits of the array API. It
    then refuses pointwise keys, and assigns to the wrong elements if a key has several lists. It
    indexes any other array by NumPy's rules, which Frit's arrays follow.
    """

    def __init__(self, method: Callable[..., object]) -> None:
        self._method = method

    def __get__(self, array: object, owner: type | None = None) -> Callable[..., object]:
        if array is None:
            return self._method
        caller = sys._getframe().f_back
        if caller and caller.f_globals.get("__name__") == INDEXING_MODULE:
            raise AttributeError("xarray is to index this array by NumPy's rules")
        return MethodType(self._method, array)
