"""The arithmetic of sparse matrices."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Self, cast

import numpy
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

import frit.cupy as cp
from frit.cupyx.scipy import _host
from frit.cupyx.scipy.sparse import _indexing
from frit.cupyx.scipy.sparse._storage import (
    FORMATS,
    Storage,
    checked_shape,
    from_entries,
    from_scipy,
    is_scipys,
    routine,
)

if TYPE_CHECKING:
    from frit._core import Array
    from frit._types import Axis, DTypeLike

_combine_entries = routine("_combine_entries")
_rows_times_dense = routine("_rows_times_dense")
_entries_times_dense = routine("_entries_times_dense")

# These give zero for zero, and so apply to the entries alone.
_KEEPING_ZEROS = (
    "arcsin arcsinh arctan arctanh ceil deg2rad expm1 floor log1p rad2deg rint sign sin sinh sqrt "
    "tan tanh trunc"
)
_HOSTS_METHODS = "argmax argmin max min resize setdiag"


def _operand(value: Any) -> Any:
    """A sparse matrix, a dense array, a number, or `NotImplemented`."""
    if isinstance(value, spmatrix | int | float | complex | numpy.generic):
        return value
    if is_scipys(value):
        return from_scipy(value)
    is_array = isinstance(value, list | tuple) or hasattr(value, "__array__")
    return cp.asarray(value) if is_array else NotImplemented


def _is_number(operand: object) -> bool:
    return operand is not NotImplemented and getattr(operand, "ndim", 0) == 0


def _comparison(name: str) -> Callable[[spmatrix, object], Any]:
    return lambda self, other: self._elementwise(name, other)


class spmatrix(Storage):
    """A sparse matrix on the device. As in SciPy's matrices, `*` is the matrix product."""

    __array_ufunc__ = None  # so that `array @ matrix` comes here
    __hash__ = None  # type: ignore[assignment]

    def _transposed(self) -> Any:
        raise NotImplementedError

    def eliminate_zeros(self) -> None:
        """Removes the entries that are zero."""
        raise NotImplementedError

    def transpose(self, axes: None = None, copy: bool = False) -> Any:
        """Shares this matrix's arrays, unless `copy`. CSR becomes CSC, and CSC becomes CSR."""
        if axes not in (None, (1, 0)):
            raise ValueError(f"transpose: a sparse matrix takes no axes, and got {axes}")
        return (self.copy() if copy else self)._transposed()

    @property
    def T(self) -> Any:
        """The same as `transpose()`."""
        return self._transposed()

    @property
    def H(self) -> Any:
        """The conjugate transpose."""
        return self.conj().T

    def conj(self, copy: bool = True) -> Self:
        """The complex conjugate of each element."""
        if self.dtype.kind == "c":
            return self._with_data(self.data.conj())
        return self.copy() if copy else self

    conjugate = conj

    @property
    def real(self) -> Self:
        """A new matrix of the real parts."""
        return self._with_data(self.data.real.copy())

    @property
    def imag(self) -> Self:
        """A new matrix of the imaginary parts."""
        return self._with_data(self.data.imag.copy())

    def reshape(self, *shape: Any, order: str = "C") -> Any:
        """The elements in another shape, as COO. One extent may be -1."""
        wanted = shape[0] if len(shape) == 1 else shape
        new = checked_shape(numpy.broadcast_to(False, self.shape).reshape(wanted).shape)
        if order == "F":
            return self.T.reshape(new[::-1]).T
        values, rows, columns = self._entries()
        places = rows.astype(cp.int64) * self.shape[1] + columns
        return from_entries((values.copy(), places // new[1], places % new[1]), new)

    def _mapped(self, function: Callable[[Array], Array]) -> Self:
        merged = self.copy()
        merged.sum_duplicates()
        return merged._with_data(function(merged.data), copy=False)

    def __neg__(self) -> Self:
        return self._with_data(-self.data)

    def __abs__(self) -> Self:
        return self._mapped(abs)

    def power(self, n: complex, dtype: DTypeLike | None = None) -> Self:
        """Raises each entry to the power `n`."""
        if n == 0:
            raise NotImplementedError("the power 0 would fill the matrix; call toarray() first")
        return self._mapped(lambda data: data.astype(dtype or data.dtype) ** n)

    def _elementwise(self, name: str, other: object) -> Any:
        """The ufunc of that name, as a sparse matrix unless `other` is a dense array."""
        operand, ufunc = _operand(other), getattr(cp, name)
        if operand is NotImplemented:
            return operand
        if not isinstance(operand, spmatrix):
            if not _is_number(operand):
                return ufunc(self.toarray(), operand)
            if ufunc(cp.zeros((), self.dtype), operand):
                return self._of_dense(ufunc(self.toarray(), operand))
            result = self._mapped(lambda data: ufunc(data, operand))
            result.eliminate_zeros()
            return result if self.format == "csc" else result.tocsr()
        if operand.shape != self.shape:
            raise ValueError(f"{name}: the shapes {self.shape} and {operand.shape} differ")
        if name in ("equal", "less_equal", "greater_equal"):
            return self._of_dense(ufunc(self.toarray(), operand.toarray()))
        both = self._sorted_entries(), operand._sorted_entries()
        return self._like(_combine_entries(name, *both, self.shape), self.shape)

    def _of_dense(self, dense: Array) -> Any:
        return FORMATS["csc" if self.format == "csc" else "csr"](dense)

    def _added(self, name: str, other: object) -> Any:
        operand = _operand(other)
        if not _is_number(operand):
            return self._elementwise(name, operand)
        if operand != 0:
            raise NotImplementedError("adding a number would fill the matrix; call toarray() first")
        return self.copy()

    def __add__(self, other: object) -> Any:
        return self._added("add", other)

    __radd__ = __add__

    def __sub__(self, other: object) -> Any:
        return self._added("subtract", other)

    def __rsub__(self, other: object) -> Any:
        difference = self._added("subtract", other)
        return difference if difference is NotImplemented else -difference

    __eq__ = _comparison("equal")
    __ne__ = _comparison("not_equal")
    __lt__ = _comparison("less")
    __le__ = _comparison("less_equal")
    __gt__ = _comparison("greater")
    __ge__ = _comparison("greater_equal")

    def maximum(self, other: object) -> Any:
        """The larger of each pair of elements."""
        return self._elementwise("maximum", other)

    def minimum(self, other: object) -> Any:
        """The smaller of each pair of elements."""
        return self._elementwise("minimum", other)

    def _scaled(self, function: Callable[[Any, Any], Array], factors: Any) -> Self:
        """Multiplies or divides by a number, or by a dense array that broadcasts."""
        if not _is_number(factors):
            _, rows, columns = self._entries()
            factors = cp.broadcast_to(factors, self.shape)[rows, columns]
        return self._with_data(function(self.data, factors))

    def multiply(self, other: object) -> Any:
        """The product of each pair of elements. `other` may be a row or a column."""
        operand = _operand(other)
        if isinstance(operand, spmatrix) and operand.shape == self.shape:
            return self._elementwise("multiply", operand)
        if numpy.broadcast_shapes(self.shape, getattr(operand, "shape", ())) != self.shape:
            return self._on_host("multiply")(operand)
        dense = operand.toarray() if isinstance(operand, spmatrix) else operand
        return self._scaled(operator.mul, dense)

    def __truediv__(self, other: Any) -> Any:
        operand = _operand(other)
        if isinstance(operand, spmatrix):
            return self.toarray() / operand.toarray()
        return operand if operand is NotImplemented else self._scaled(operator.truediv, operand)

    def __mul__(self, other: Any) -> Any:
        """The product with a number, or else the matrix product."""
        operand = _operand(other)
        return self._scaled(operator.mul, operand) if _is_number(operand) else self._times(operand)

    def __rmul__(self, other: object) -> Any:
        operand = _operand(other)
        return self * operand if _is_number(operand) else self.__rmatmul__(operand)

    dot = __mul__

    def __imul__(self, other: Any) -> Any:
        if not _is_number(_operand(other)):
            return NotImplemented
        self.data *= other
        return self

    def __itruediv__(self, other: Any) -> Any:
        if not _is_number(_operand(other)):
            return NotImplemented
        self.data /= other
        return self

    def __matmul__(self, other: object) -> Any:
        return self._times(_operand(other))

    def __rmatmul__(self, other: object) -> Any:
        operand = _operand(other)
        if operand is NotImplemented or _is_number(operand):
            return self._times(operand)
        return self.T._times(operand.T).T

    def _times(self, other: Any) -> Any:
        if other is NotImplemented:
            return other
        shape = numpy.shape(other)
        if len(shape) not in (1, 2) or shape[0] != self.shape[1]:
            raise ValueError(f"cannot multiply the shapes {self.shape} and {shape}")
        if isinstance(other, spmatrix):
            terms = _indexing.terms_of_product(self._entries(), other.tocsr()._arrays)
            product = self._like(terms, (self.shape[0], shape[1]))
            product.eliminate_zeros()
            return product
        return (
            self._times_dense(other[:, None])[:, 0] if len(shape) == 1 else self._times_dense(other)
        )

    def _times_dense(self, dense: Array) -> Array:
        if self.format == "csr":
            return cast("Array", _rows_times_dense(self._arrays, dense))
        return cast("Array", _entries_times_dense(self._entries(), self.shape[0], dense))

    def __pow__(self, exponent: int) -> Any:
        """The matrix power."""
        n = self.shape[0]
        if self.shape[1] != n or operator.index(exponent) < 0:
            raise ValueError(f"a matrix of the shape {self.shape} has no power {exponent}")
        if exponent == 0:
            return self._like((cp.ones(n, self.dtype), cp.arange(n), cp.arange(n)), (n, n))
        if exponent == 1:
            return self.copy()
        half = self ** (exponent // 2)
        return half @ half @ self if exponent % 2 else half @ half

    def sum(self, axis: Axis = None, dtype: DTypeLike | None = None, out: Any = None) -> Any:
        """The total, or the sums along an axis as a dense row or column."""
        axes = normalize_axis_tuple((0, 1) if axis is None else axis, 2)
        wanted = numpy.zeros(0, self.dtype).sum(dtype=dtype).dtype
        if len(axes) == 2:
            sums = (self._sorted_entries() if self.dtype == bool else self._entries())[0].sum(
                None, dtype
            )
        else:
            matrix = self.T if axes == (0,) else self
            sums = (matrix @ cp.ones((matrix.shape[1], 1), wanted)).astype(wanted, copy=False)
            sums = sums.T if axes == (0,) else sums
        if out is None:
            return sums
        cp.copyto(out, sums)
        return out

    def mean(self, axis: Axis = None, dtype: DTypeLike | None = None, out: Any = None) -> Any:
        """As `sum`, divided by the number of elements, with the zeros."""
        axes = normalize_axis_tuple((0, 1) if axis is None else axis, 2)
        count = math.prod(self.shape[each] for each in axes)
        return (self / count if count else self * math.nan).sum(axis, dtype, out)

    def diagonal(self, k: int = 0) -> Array:
        """The diagonal that starts in the column `k`, or in the row `-k`."""
        rows = cp.arange(max(-k, 0), min(self.shape[0], self.shape[1] - k))
        found: Array = _indexing.elements_at(self._sorted_entries(), self.shape, rows, rows + k)
        return found

    def trace(self, offset: int = 0) -> Any:
        """The sum of a diagonal."""
        return self.diagonal(offset).sum()

    def nonzero(self) -> tuple[Array, Array]:
        """The rows and the columns of the elements that are not zero."""
        values, rows, columns = self._sorted_entries()
        kept = cp.flatnonzero(values)
        return rows[kept], columns[kept]

    def count_nonzero(self) -> int:
        """The number of elements that are not zero."""
        return int(cp.count_nonzero(self._sorted_entries()[0]))

    def getnnz(self, axis: int | None = None) -> Any:
        """The number of stored entries, in all or along an axis."""
        if axis is None:
            return self.nnz
        kept = 1 - normalize_axis_index(axis, 2)
        return cp.bincount(self._entries()[1 + kept], minlength=self.shape[kept])

    def getrow(self, i: int) -> Any:
        """One row, as CSR."""
        return self[i, :].tocsr()

    def getcol(self, j: int) -> Any:
        """One column."""
        return self[:, j]

    def __getitem__(self, key: object) -> Any:
        return _indexing.get_items(self, key)

    def __iter__(self) -> Iterator[Any]:
        return map(self.tocsr().getrow, range(self.shape[0]))

    def __bool__(self) -> bool:
        if self.shape != (1, 1):
            raise ValueError(f"a matrix of the shape {self.shape} has no single truth value")
        return bool(self.toarray())

    def _on_host(self, name: str) -> Callable[..., Any]:
        """SciPy's method of that name. One that returns nothing changes this matrix."""

        def call(matrix: Any, /, *args: object, **kwargs: object) -> object:
            matrix = matrix.tocsr() if matrix.format == "dia" else matrix
            result = getattr(matrix, name)(*args, **kwargs)
            return [result is None, matrix if result is None else result]

        def method(*args: object, **kwargs: object) -> object:
            is_changed, result = _host.on_host(f"scipy.sparse.{name}", call)(self, *args, **kwargs)
            return self._become(result) if is_changed else result  # type: ignore[func-returns-value]

        return method

    def __setitem__(self, key: object, value: object) -> None:
        """Runs on the host, and so copies the whole matrix there and back."""
        self._become(
            _host.on_host("scipy.sparse.__setitem__", _indexing.set_items)(self, key, value)
        )

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name in _KEEPING_ZEROS.split():
            return lambda: self._mapped(getattr(cp, name))
        if name in _HOSTS_METHODS.split():
            return self._on_host(name)
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")

    def __repr__(self) -> str:
        rows, columns = self.shape
        return f"<{rows}x{columns} {type(self).__name__} of {self.dtype} with {self.nnz} entries>"
