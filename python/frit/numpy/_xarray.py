"""What xarray must be told about Frit's arrays. Nothing here imports it before the user does."""

from typing import Any

from frit import _core


def _index_as_numpy(indexing: Any) -> None:
    """xarray's adapter for the array API assigns to the wrong elements if a key has lists."""
    standard = getattr(indexing, "ArrayApiIndexingAdapter", None)
    like_numpy = getattr(indexing, "NdArrayLikeIndexingAdapter", None)
    if standard is None or like_numpy is None:
        return

    def choose(kind: type, array: Any = None) -> Any:
        return like_numpy(array) if isinstance(array, _core.ArrayBase) else object.__new__(kind)

    standard.__new__ = staticmethod(choose)


REGISTRATIONS = {"xarray.core.indexing": _index_as_numpy}
