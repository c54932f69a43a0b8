"""The three formats."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import frit.cupy as cp
from frit.cupyx.scipy.sparse._base import spmatrix
from frit.cupyx.scipy.sparse._storage import (
    FORMATS,
    Arrays,
    Storage,
    compress,
    indices_below,
    routine,
)

if TYPE_CHECKING:
    from frit._core import Array

_rows_of_entries = routine("_rows_of_entries")


class coo_matrix(spmatrix):
    """Entries in any order: `data[k]` is at `(row[k], col[k])`. Those at one position add up."""

    format = "coo"
    row: Array
    col: Array

    @property
    def _arrays(self) -> Arrays:
        return self.data, self.row, self.col

    @_arrays.setter
    def _arrays(self, arrays: Arrays) -> None:
        self.data, self.row, self.col = arrays

    def _entries(self) -> Arrays:
        return self._arrays

    @classmethod
    def _converted(cls, other: Storage) -> Self:
        values, rows, columns = other._entries()
        is_sorted = other.has_canonical_format and other.format == "csr"
        return cls._of((values.copy(), rows.copy(), columns.copy()), other.shape, is_sorted)

    def _transposed(self) -> coo_matrix:
        return self._of((self.data, self.col, self.row), self.shape[::-1], False)


class Compressed(spmatrix):
    """CSR, or CSC, which has the arrays of its transpose in CSR."""

    indices: Array
    indptr: Array

    @classmethod
    def _major_first(cls, of_rows: Any, of_columns: Any) -> tuple[Any, Any]:
        return (of_rows, of_columns) if cls.format == "csr" else (of_columns, of_rows)

    @property
    def _arrays(self) -> Arrays:
        return self.data, self.indices, self.indptr

    @_arrays.setter
    def _arrays(self, arrays: Arrays) -> None:
        self.data, self.indices, self.indptr = arrays

    def _entries(self) -> Arrays:
        if self.data.shape != self.indices.shape:
            raise ValueError(f"`data` has the shape {self.data.shape}, not {self.indices.shape}")
        return self.data, *self._major_first(_rows_of_entries(self.indptr, self.nnz), self.indices)

    def _read_own(
        self, data: Array, indices: object, indptr: object, shape: tuple[int, int] | None
    ) -> Self:
        lines, length = self._major_first(*shape) if shape else (None, None)
        starts, end = indices_below(indptr, None)
        if lines not in (None, starts.size - 1):
            raise ValueError(f"indptr has {starts.size} elements; it needs {lines + 1}")
        if starts[0] != 0 or (starts[1:] < starts[:-1]).any():
            raise ValueError("indptr must start with 0, and may not fall")
        given, count = cp.asarray(indices), end - 1
        if data.ndim != 1 or data.shape != given.shape or count > data.size:
            shapes = f"{data.shape} and {given.shape}"
            raise ValueError(f"data and indices have the shapes {shapes}; indptr needs ({count},)")
        if count < data.size:
            data, given = data[:count], given[:count]
        within, length = indices_below(given, length)
        return self._of((data, within, starts), self._major_first(starts.size - 1, length), False)

    @classmethod
    def _converted(cls, other: Storage) -> Self:
        values, rows, columns = other._entries()
        if cls.format == "csr" and other.format == "coo" and other.has_canonical_format:
            starts = cp.searchsorted(rows, cp.arange(other.shape[0] + 1, dtype=cp.int32))
            arrays = values.copy(), columns.copy(), starts.astype(cp.int32)
        else:
            entries = values, *cls._major_first(rows, columns)
            shape = cls._major_first(*other.shape)
            arrays = compress(entries, shape, not other.has_canonical_format)
        return cls._of(arrays, other.shape, True)

    def _transposed(self) -> Any:
        other = FORMATS["csc" if self.format == "csr" else "csr"]
        return other._of(self._arrays, self.shape[::-1], self.has_canonical_format)

    @property
    def has_sorted_indices(self) -> bool:
        """Whether the indices rise within each row of CSR, or each column of CSC."""
        lines = _rows_of_entries(self.indptr, self.nnz)
        return not ((lines[1:] == lines[:-1]) & (self.indices[1:] < self.indices[:-1])).any()

    def sort_indices(self) -> None:
        """Sorts the entries, and keeps those at one position apart."""
        if not self.has_canonical_format:
            entries = self.data, _rows_of_entries(self.indptr, self.nnz), self.indices
            self._arrays = compress(entries, self._major_first(*self.shape), False)

    def sorted_indices(self) -> Self:
        """A copy with sorted entries."""
        result = self.copy()
        result.sort_indices()
        return result


class csr_matrix(Compressed):
    """Compressed rows. Row `i` has `data[k]` in the column `indices[k]`, for `k` from `indptr[i]`.

    a = csr_matrix((values, (rows, columns)), shape=(n, n))
    y = a @ x
    """

    format = "csr"


class csc_matrix(Compressed):
    """Compressed columns. Convert it with `tocsr` if it multiplies many vectors."""

    format = "csc"


FORMATS.update(csr=csr_matrix, csc=csc_matrix, coo=coo_matrix)
