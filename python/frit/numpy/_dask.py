"""Frit's side of Dask's protocols and registries. Dask is not imported before the user does so."""

from collections.abc import Mapping
from types import ModuleType

import numpy

from frit import _core

TYPES = (_core.ndarray, _core.cupy_ndarray, _core.scalar)


def is_probe(function: object, kwargs: Mapping[str, object]) -> bool:
    """Whether a call is Dask's attempt to make records for `argmax` or a function like it.

    If that raises a `TypeError`, Dask keeps two plain arrays, which can stay on the device.
    """
    dtype = kwargs.get("dtype") if function is numpy.empty_like else None
    return type(dtype) is list and [field[0] for field in dtype] == ["vals", "arg"]


def tokenize(array: _core.ArrayBase) -> tuple[str, object]:
    """`__dask_tokenize__`. Without it, Dask would pickle and load the array twice."""
    from dask.base import normalize_token

    return "frit", normalize_token(_core.to_numpy(array))


def _stored_size(array: _core.ArrayBase) -> int:
    """Computes an array, and gives the bytes that it holds.

    A worker asks for the size of each task's result. A pending result would keep its inputs alive,
    while Dask believes them to be freed.
    """
    _core.compute(array)
    return min(array.nbytes, _core.storage_of(array)[1])


def _register_size(module: ModuleType) -> None:
    module.sizeof.register(TYPES, _stored_size)


def _register_chunks(dask_array: ModuleType) -> None:
    for kind in TYPES:
        dask_array.register_chunk_type(kind)


def _register_functions(tables: ModuleType) -> None:
    """Dask's other tables have a default that reaches Frit through NumPy's protocols."""
    tables.to_numpy_dispatch.register(TYPES, numpy.array)
    percentile = tables.percentile_lookup
    percentile.register(TYPES, lambda *a, **k: percentile.dispatch(numpy.ndarray)(*a, **k))


REGISTRATIONS = {
    "dask.array": _register_chunks,
    "dask.array.dispatch": _register_functions,
    "dask.sizeof": _register_size,
}
