"""The format DIA."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy

import frit.cupy as cp
from frit.cupyx.scipy import _host
from frit.cupyx.scipy.sparse._base import spmatrix
from frit.cupyx.scipy.sparse._formats import coo_matrix
from frit.cupyx.scipy.sparse._storage import FORMATS, Arrays, Storage, checked_shape

if TYPE_CHECKING:
    from frit._core import Array
    from frit._types import DTypeLike

MOST_FUSED_DIAGONALS = 32


class dia_matrix(spmatrix):
    """Diagonals. `data[k, j]` is in the column `j` of the diagonal that starts at `offsets[k]`."""

    format = "dia"
    _offsets: list[int]

    def __init__(
        self,
        arg1: Any,
        shape: Sequence[int] | None = None,
        dtype: DTypeLike | None = None,
        copy: bool = False,
    ) -> None:
        """Takes `(data, offsets)` with a shape, or whatever `coo_matrix` takes."""
        if isinstance(arg1, dia_matrix):
            arg1, shape = (arg1.data, arg1._offsets), arg1.shape
        if not isinstance(arg1, tuple) or numpy.isscalar(arg1[0]):
            self._become(coo_matrix(arg1, shape, dtype))
            return
        if shape is None:
            raise ValueError("a matrix of diagonals needs a shape")
        self._shape = checked_shape(shape)
        self.data = cp.atleast_2d(cp.array(arg1[0], dtype, copy=copy or None))
        self._offsets = cp.asnumpy(arg1[1]).astype(int).ravel().tolist()
        if self.data.ndim != 2 or not len(self.data) == len({*self._offsets}) == len(self._offsets):
            problem = f"data of the shape {self.data.shape} needs a distinct offset for each row"
            raise ValueError(f"{problem}, and got {self._offsets}")

    @property
    def offsets(self) -> Array:
        """The column in which each diagonal starts, or minus the row. It is read-only."""
        offsets = cp.array(self._offsets, cp.int32)
        offsets.setflags(write=False)
        return offsets

    def _parts(self) -> Iterator[tuple[int, int, Array]]:
        """The first row and column of each diagonal, and its elements within the matrix."""
        for stored, offset in zip(self.data, self._offsets, strict=True):
            first = max(offset, 0)
            end = min(self.shape[0] + offset, self.shape[1], len(stored))
            if first < end:
                yield first - offset, first, stored[first:end]

    @property
    def nnz(self) -> int:
        """The number of stored elements that lie within the matrix, with those that are zero."""
        return sum(len(values) for _, _, values in self._parts())

    size = nnz

    def _entries(self) -> Arrays:
        parts = [(cp.zeros(0, self.dtype), cp.zeros(0, cp.int32), cp.zeros(0, cp.int32))]
        for row, column, values in self._parts():
            steps = cp.arange(len(values), dtype=cp.int32)
            parts.append((values, steps + row, steps + column))
        values, rows, columns = map(cp.concatenate, zip(*parts, strict=True))
        kept = cp.flatnonzero(values)
        return values[kept], rows[kept], columns[kept]

    @classmethod
    def _converted(cls, other: Storage) -> Self:
        values, rows, columns = other._entries()
        offsets, diagonals = cp.unique(columns - rows, return_inverse=True)
        data = cp.zeros((offsets.size, other.shape[1]), other.dtype)
        cp.add.at(data, (diagonals, columns), values)
        return cls((data, offsets), other.shape)

    def _with_data(self, data: Array, copy: bool = True) -> Self:
        return type(self)((data, self._offsets), self.shape)

    def _transposed(self) -> dia_matrix:
        data = cp.zeros((len(self.data), self.shape[0]), self.dtype)
        for row, column, values in self._parts():
            data[self._offsets.index(column - row), row : row + len(values)] = values
        return dia_matrix((data, [-offset for offset in self._offsets]), self.shape[::-1])

    def _scaled(self, function: Callable[[Any, Any], Array], factors: Any) -> Any:
        if numpy.ndim(factors) == 0:
            return super()._scaled(function, factors)
        return self.tocoo()._scaled(function, factors)

    def _times_dense(self, dense: Array) -> Array:
        if len(self._offsets) > MOST_FUSED_DIAGONALS:
            return super()._times_dense(dense)
        dtype = numpy.result_type(self.dtype, dense.dtype)
        product: Array = cp.zeros((self.shape[0], dense.shape[1]), dtype)
        for row, column, values in self._parts():
            count = len(values)
            product[row : row + count] += values[:, None] * dense[column : column + count]
        return product

    def sum_duplicates(self) -> None:
        """Does nothing, since no position is stored twice."""

    def eliminate_zeros(self) -> None:
        """Does nothing, since diagonals are stored whole."""

    def get(self, stream: object = None) -> Any:
        """A copy as SciPy's matrix of the same format."""
        arrays = numpy.array(cp.asnumpy(self.data)), self._offsets
        return _host.scipys("scipy.sparse.dia_matrix")(arrays, shape=self.shape)

    def __getitem__(self, key: object) -> Any:
        return self.tocsr()[key]


FORMATS.update(dia=dia_matrix)
