"""The formats COO, CSR and CSC."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import frit.cupy as cp
from frit.cupyx.scipy.sparse._base import spmatrix
from frit.cupyx.scipy.sparse._storage import (
    FORMATS,
    Arrays,
    Storage,
    are_in_order,
    compress,
    indices_below,
    routine,
)

if TYPE_CHECKING:
    from frit._core import Array

_rows_of_entries = routine("_rows_of_entries")


def require_one_shape(*arrays: Array) -> None:
    if any(each.shape != (arrays[0].size,) for each in arrays):
        raise ValueError(f"the entries' arrays have the shapes {[each.shape for each in arrays]}")


class coo_matrix(spmatrix):
    """Entries in any order: `data[k]` is at `(row[k], col[k])`. Those at one position add up."""

    format = "coo"
    row: Array
    col: Array

    @property
    def _arrays(self) -> Arrays:
        require_one_shape(self.data, self.row, self.col)
        return self.data, self.row, self.col

    @_arrays.setter
    def _arrays(self, arrays: Arrays) -> None:
        self.data, self.row, self.col = arrays

    def _entries(self) -> Arrays:
        return self._arrays

    @classmethod
    def _converted(cls, other: Storage) -> Self:
        values, rows, columns = other._entries()
        return cls._of((values.copy(), rows.copy(), columns.copy()), other.shape)

    def _transposed(self) -> coo_matrix:
        return self._of((self.data, self.col, self.row), self.shape[::-1])

    def eliminate_zeros(self) -> None:
        """Removes the entries that are zero."""
        kept = cp.flatnonzero(self.data)
        if kept.size < self.nnz:
            self._arrays = self.data[kept], self.row[kept], self.col[kept]


class Compressed(spmatrix):
    """CSR, or CSC, which has the arrays of its transpose in CSR."""

    indices: Array
    indptr: Array

    @classmethod
    def _major_first(cls, of_rows: Any, of_columns: Any) -> tuple[Any, Any]:
        return (of_rows, of_columns) if cls.format == "csr" else (of_columns, of_rows)

    @property
    def _arrays(self) -> Arrays:
        require_one_shape(self.data, self.indices)
        if self.indptr.shape != (self._major_first(*self.shape)[0] + 1,):
            raise ValueError(f"indptr of the shape {self.indptr.shape} does not suit {self.shape}")
        return self.data, self.indices, self.indptr

    @_arrays.setter
    def _arrays(self, arrays: Arrays) -> None:
        self.data, self.indices, self.indptr = arrays

    def _entries(self) -> Arrays:
        data, indices, indptr = self._arrays
        return data, *self._major_first(_rows_of_entries(indptr, self.nnz), indices)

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
        return self._of((data, within, starts), self._major_first(starts.size - 1, length))

    @classmethod
    def _converted(cls, other: Storage) -> Self:
        values, rows, columns = other._entries()
        (major, minor), shape = cls._major_first(rows, columns), cls._major_first(*other.shape)
        if not are_in_order(major, minor):
            return cls._of(compress((values, major, minor), shape, True), other.shape)
        starts = cp.searchsorted(major, cp.arange(shape[0] + 1, dtype=cp.int32))
        return cls._of(
            (values.copy(), minor.astype(cp.int32), starts.astype(cp.int32)), other.shape
        )

    def _transposed(self) -> Any:
        other = FORMATS["csc" if self.format == "csr" else "csr"]
        return other._of(self._arrays, self.shape[::-1])

    def eliminate_zeros(self) -> None:
        """Removes the entries that are zero."""
        kept = cp.flatnonzero(self.data)
        if kept.size < self.nnz:
            starts = cp.searchsorted(kept, self.indptr).astype(cp.int32)
            self._arrays = self.data[kept], self.indices[kept], starts

    @property
    def has_sorted_indices(self) -> bool:
        """Whether the indices rise within each row of CSR, or each column of CSC."""
        lines = _rows_of_entries(self.indptr, self.nnz)
        return not ((lines[1:] == lines[:-1]) & (self.indices[1:] < self.indices[:-1])).any()

    @has_sorted_indices.setter
    def has_sorted_indices(self, value: bool) -> None:
        pass

    def sort_indices(self) -> None:
        """Sorts the entries, and keeps those at one position apart."""
        if not self.has_sorted_indices:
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
