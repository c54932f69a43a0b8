"""`matrix[key]`."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy

import frit.cupy as cp
from frit.cupyx.scipy.sparse._storage import Storage, from_entries, routine

if TYPE_CHECKING:
    from frit._core import Array

elements_at = routine("_elements_at")
terms_of_product = routine("_terms_of_product")


def _indices(key: Any, extent: int) -> Array:
    """The indices that one axis's key chooses. NumPy's indexing checks them."""
    if isinstance(key, slice):
        chosen: Array = cp.arange(*key.indices(extent), dtype=cp.int32)
        return chosen
    return cp.asarray(cp.arange(extent, dtype=cp.int32)[[*key] if type(key) is tuple else key])


def _rows_at(matrix: Any, rows: Array) -> Any:
    """The product with a matrix that has a single one in each row."""
    count = rows.size
    ones = cp.ones(count, bool), cp.arange(count, dtype=cp.int32), rows.ravel()
    terms = terms_of_product(ones, matrix.tocsr()._arrays)
    return from_entries(terms, (count, matrix.shape[1]))


def _is_all(key: object) -> bool:
    return isinstance(key, slice) and key == slice(None)


def get_items(matrix: Any, key: Any) -> Any:
    if isinstance(key, Storage) or numpy.ndim(key if hasattr(key, "ndim") else 0) == 2:
        if key.dtype != bool or key.shape != matrix.shape:
            raise IndexError(f"a matrix as the only index must be a mask of shape {matrix.shape}")
        key = key.nonzero()
    keys = [slice(None) if each is ... else each for each in (key if type(key) is tuple else [key])]
    if not 1 <= len(keys) <= 2:
        raise IndexError(f"a sparse matrix takes one or two indices, and got {len(keys)}")
    row_key, column_key = (*keys, slice(None))[:2]
    rows, columns = map(_indices, (row_key, column_key), matrix.shape)
    if not isinstance(row_key, slice) and not isinstance(column_key, slice):
        found = elements_at(matrix._sorted_entries(), matrix.shape, rows, columns)
        if rows.ndim == columns.ndim == 0:
            return found
        if rows.ndim == columns.ndim == 1:
            return found.reshape(1, -1)
        return type(matrix)(found.reshape(-1, 1) if (rows.ndim, columns.ndim) == (1, 0) else found)
    if max(rows.ndim, columns.ndim) > 1 and (rows.size, columns.size) != (len(rows), len(columns)):
        raise IndexError("beside a slice, the indices of a sparse matrix must be a vector")
    part = matrix.copy() if _is_all(row_key) else _rows_at(matrix, rows)
    if not _is_all(column_key):
        part = _rows_at(part.T, columns).T
    return part.asformat(matrix.format)


def set_items(matrix: Any, key: Any, value: object) -> Any:
    """For SciPy's matrix, on the host."""
    compressed = matrix.tocsr()
    operator.setitem(compressed, key, value)
    return compressed
