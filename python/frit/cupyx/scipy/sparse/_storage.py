"""What every format has: its entries, and the ways from one format to another."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

import numpy

import frit.cupy as cp
from frit import _core
from frit.cupyx.scipy import _host

if TYPE_CHECKING:
    from frit._core import Array
    from frit._types import DType, DTypeLike

Arrays: TypeAlias = "tuple[Array, Array, Array]"
"""The values with their rows and columns, or with `indices` and `indptr`."""

LARGEST_INDEX = 2**31 - 1
FORMATS: dict[str, Any] = {}


def routine(name: str) -> Callable[..., Any]:
    """One of the core's functions, which gives CuPy's arrays."""
    function: _core.Function = getattr(_core.numpy, name)
    return _core.for_cupy(function)


compress = routine("_compress")


def is_scipys(value: object) -> bool:
    return "scipy.sparse" in sys.modules and _host.scipys("scipy.sparse.issparse")(value)


def checked_shape(shape: Sequence[Any]) -> tuple[int, int]:
    if len(shape) != 2 or not all(0 <= operator.index(each) <= LARGEST_INDEX for each in shape):
        raise ValueError(f"the shape {shape} is not two extents from 0 to {LARGEST_INDEX}")
    return operator.index(shape[0]), operator.index(shape[1])


def indices_below(given: object, extent: int | None) -> tuple[Array, int]:
    """Checks a user's indices. Returns them as int32, with `extent` or else the least one."""
    indices = cp.asarray(given)
    if indices.ndim != 1:
        raise ValueError(f"indices must be a vector, and their shape is {indices.shape}")
    if indices.size == 0 and extent is None:
        raise ValueError("the shape of a matrix without entries cannot be inferred; pass `shape`")
    ends = cp.stack([indices.min(), indices.max()]).tolist() if indices.size else [0, -1]
    limit = LARGEST_INDEX if extent is None else extent
    if not (ends[0] >= 0 and ends[1] < limit):
        raise ValueError(f"indices from {ends[0]} to {ends[1]} do not fit an extent of {limit}")
    return indices.astype(cp.int32, copy=False), int(ends[1]) + 1 if extent is None else extent


def are_in_order(major: Array, minor: Array) -> bool:
    """Whether each position is after the last. This is not kept, since users write to indices."""
    steps = major[1:] - major[:-1]
    return bool(((steps > 0) | ((steps == 0) & (minor[1:] > minor[:-1]))).all())


class Storage:
    """The part of `spmatrix` that holds and converts the entries."""

    format: ClassVar[str]
    ndim = 2
    data: Array
    _shape: tuple[int, int]

    def __init__(
        self,
        arg1: Any,
        shape: Sequence[int] | None = None,
        dtype: DTypeLike | None = None,
        copy: bool = False,
    ) -> None:
        """Takes a dense or sparse matrix, a shape, `(data, (row, col))` or the format's arrays."""
        size = None if shape is None else checked_shape(shape)
        source = self._read(arg1, size, dtype)
        if size not in (None, source.shape):
            raise ValueError(f"the matrix has the shape {source.shape}, and not {size}")
        vars(self).update(vars(source.asformat(self.format, copy=copy)))
        self.data = self.data.astype(self.dtype if dtype is None else dtype, copy=False)

    def _read(self, arg1: Any, shape: tuple[int, int] | None, dtype: DTypeLike | None) -> Any:
        if isinstance(arg1, Storage):
            return arg1
        if is_scipys(arg1):
            return from_scipy(arg1)
        if not isinstance(arg1, tuple):
            dense = cp.atleast_2d(cp.asarray(arg1, dtype))
            shape = checked_shape(dense.shape)
            rows, columns = cp.nonzero(dense)
            return from_entries((dense[rows, columns], rows, columns), shape)
        if len(arg1) == 3:
            return self._read_own(cp.asarray(arg1[0], dtype), arg1[1], arg1[2], shape)
        if len(arg1) == 2 and all(isinstance(each, int | numpy.integer) for each in arg1):
            none = cp.zeros(0, cp.int32)
            return from_entries((cp.zeros(0, dtype), none, none.copy()), checked_shape(arg1))
        values, (given_rows, given_columns) = arg1
        rows, height = indices_below(given_rows, shape and shape[0])
        columns, width = indices_below(given_columns, shape and shape[1])
        data = cp.asarray(values, dtype)
        if not data.shape == rows.shape == columns.shape:
            shapes = f"{data.shape}, {rows.shape} and {columns.shape}"
            raise ValueError(f"the values, rows and columns have the shapes {shapes}")
        return from_entries((data, rows, columns), (height, width))

    def _read_own(
        self, data: Array, indices: object, indptr: object, shape: tuple[int, int] | None
    ) -> Self:
        raise TypeError(f"a matrix of the format {self.format} is not made of three arrays")

    @classmethod
    def _of(cls, arrays: Arrays, shape: tuple[int, int]) -> Self:
        """A matrix of arrays that need no check."""
        made = cls.__new__(cls)
        made._arrays, made._shape = arrays, shape
        return made

    @classmethod
    def _converted(cls, other: Storage) -> Self:
        """A new matrix of this format, from one of another."""
        raise NotImplementedError

    @property
    def _arrays(self) -> Arrays:
        raise NotImplementedError

    @_arrays.setter
    def _arrays(self, arrays: Arrays) -> None:
        raise NotImplementedError

    def _entries(self) -> Arrays:
        """The values, rows and columns, in the order of `data`."""
        raise NotImplementedError

    def _sorted_entries(self) -> Arrays:
        """The entries in C order, with those at one position added up."""
        entries = self._entries()
        if not are_in_order(*entries[1:]):
            entries = FORMATS["csr"]._of(compress(entries, self.shape, True), self.shape)._entries()
        return entries

    def _with_data(self, data: Array, copy: bool = True) -> Self:
        _, first, second = self._arrays
        pattern = (first.copy(), second.copy()) if copy else (first, second)
        return self._of((data, *pattern), self._shape)

    def _like(self, entries: Arrays, shape: tuple[int, int]) -> Any:
        """A result of arithmetic, which is CSC for CSC and otherwise CSR."""
        result = from_entries(entries, shape)
        return result.tocsc() if self.format == "csc" else result.tocsr()

    def _become(self, other: Storage) -> None:
        vars(self).update(vars(other.asformat(self.format)))

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return self._shape

    @property
    def dtype(self) -> DType:
        """The dtype of `data`."""
        return self.data.dtype

    @property
    def nnz(self) -> int:
        """The number of stored entries, with those that are zero or repeat a position."""
        return self.data.size

    size = nnz

    @property
    def device(self) -> Any:
        """The device that holds the arrays."""
        return self.data.device

    def copy(self) -> Self:
        """A matrix with arrays of its own."""
        return self._with_data(self.data.copy())

    def astype(self, dtype: DTypeLike, casting: Any = "unsafe", copy: bool = True) -> Self:
        """The matrix in another dtype. Entries at one position are added up first."""
        if not copy and self.dtype == dtype:
            return self
        merged = self.copy()
        if self.dtype != dtype:
            merged.sum_duplicates()
        return merged._with_data(merged.data.astype(dtype, casting=casting), copy=False)

    def asformat(self, format: str | None, copy: bool = False) -> Any:
        """The matrix as "csr", "csc", "coo" or "dia". SciPy's other formats become CSR."""
        if format in ("bsr", "dok", "lil"):
            format = "csr"
        if format in (None, self.format):
            return self.copy() if copy else self
        if format not in FORMATS:
            raise ValueError(f"the format {format!r} is not one of {', '.join(FORMATS)}")
        return FORMATS[format]._converted(self)

    def tocsr(self, copy: bool = False) -> Any:
        """The matrix as CSR, which is itself if it is that already, unless `copy`."""
        return self.asformat("csr", copy)

    def tocsc(self, copy: bool = False) -> Any:
        """The matrix as CSC, which is itself if it is that already, unless `copy`."""
        return self.asformat("csc", copy)

    def tocoo(self, copy: bool = False) -> Any:
        """The matrix as COO, which is itself if it is that already, unless `copy`."""
        return self.asformat("coo", copy)

    def todia(self, copy: bool = False) -> Any:
        """The matrix as DIA, which is itself if it is that already, unless `copy`."""
        return self.asformat("dia", copy)

    def toarray(self, order: str | None = None, out: Array | None = None) -> Array:
        """The dense matrix."""
        values, rows, columns = self._entries()
        dense: Array = cp.zeros(self.shape, self.dtype, order=order or "C")
        cp.add.at(dense, (rows, columns), values)
        if out is None:
            return dense
        cp.copyto(out, dense)
        return out

    todense = toarray

    @property
    def A(self) -> Array:
        """The same as `toarray()`."""
        return self.toarray()

    def get(self, stream: object = None) -> Any:
        """A copy as SciPy's matrix of the same format."""
        data, first, second = (numpy.array(cp.asnumpy(each)) for each in self._arrays)
        arrays = (data, (first, second)) if self.format == "coo" else (data, first, second)
        return _host.scipys(f"scipy.sparse.{self.format}_matrix")(arrays, shape=self.shape)

    def _for_scipy(self) -> object:
        return self.get()

    @property
    def has_canonical_format(self) -> bool:
        """Whether the entries are sorted, with no two at one position. Setting it does nothing."""
        _, rows, columns = self._entries()
        return are_in_order(columns, rows) if self.format == "csc" else are_in_order(rows, columns)

    @has_canonical_format.setter
    def has_canonical_format(self, value: bool) -> None:
        pass

    def sum_duplicates(self) -> None:
        """Sorts the entries, and adds up those at one position."""
        if not self.has_canonical_format:
            self._become(self._like(self._entries(), self.shape))


def from_entries(entries: Arrays, shape: tuple[int, int]) -> Any:
    """A COO matrix of entries that are known to lie within the shape."""
    values, rows, columns = entries
    arrays = values, rows.astype(cp.int32, copy=False), columns.astype(cp.int32, copy=False)
    return FORMATS["coo"]._of(arrays, shape)


def from_scipy(matrix: Any) -> Any:
    if matrix.format == "coo":
        return FORMATS["coo"]((matrix.data, (matrix.row, matrix.col)), matrix.shape)
    if matrix.format == "dia":
        return FORMATS["dia"]((matrix.data, matrix.offsets), matrix.shape)
    compressed = matrix if matrix.format == "csc" else matrix.tocsr()
    arrays = compressed.data, compressed.indices, compressed.indptr
    return FORMATS[compressed.format](arrays, compressed.shape)
