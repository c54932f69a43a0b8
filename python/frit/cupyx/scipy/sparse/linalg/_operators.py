"""Matrices that are known only by their products with vectors."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy

import frit.cupy as cp
from frit.cupyx.scipy import _host
from frit.cupyx.scipy.sparse._base import spmatrix
from frit.cupyx.scipy.sparse._formats import csr_matrix
from frit.cupyx.scipy.sparse._storage import checked_shape, is_scipys

if TYPE_CHECKING:
    from frit._core import Array
    from frit._types import DType, DTypeLike

Product: TypeAlias = "Callable[[Array], Array]"


class LinearOperator:
    """A linear map, from functions that multiply by it and by its adjoint.

    A subclass calls `super().__init__(dtype, shape)`, and defines `_matvec` or `_matmat`, and
    perhaps `_rmatvec`.

    jacobi = LinearOperator(a.shape, matvec=lambda x: x / diagonal, dtype=a.dtype)
    """

    ndim = 2
    __array_ufunc__ = None  # so that `array @ operator` comes here

    def __new__(cls, *args: object, **kwargs: object) -> Any:
        return super().__new__(FromFunctions if cls is LinearOperator else cls)

    def __init__(self, dtype: DTypeLike | None, shape: Sequence[int]) -> None:
        self.dtype: DType = numpy.dtype(dtype)
        self.shape = checked_shape(shape)

    def _matvec(self, x: Array) -> Array:
        if type(self)._matmat is LinearOperator._matmat:
            raise NotImplementedError(f"{type(self).__name__} defines no _matvec and no _matmat")
        return self._matmat(x.reshape(-1, 1))

    def _matmat(self, x: Array) -> Array:
        columns: Array = cp.stack([self.matvec(column) for column in x.T], axis=1)
        return columns

    def _rmatvec(self, x: Array) -> Array:
        if type(self)._adjoint is LinearOperator._adjoint:
            raise NotImplementedError("this operator has no adjoint; give it an rmatvec")
        return self._adjoint().matvec(x)

    def _adjoint(self) -> LinearOperator:
        return FromFunctions(self.shape[::-1], self.rmatvec, self.matvec, dtype=self.dtype)

    @staticmethod
    def _applied(product: Product, shape: tuple[int, int], x: Any) -> Array:
        vector = cp.asarray(x)
        if vector.shape not in [(shape[1],), (shape[1], 1)]:
            raise ValueError(f"cannot multiply the shapes {shape} and {vector.shape}")
        return cp.asarray(product(vector)).reshape(shape[0], *vector.shape[1:])

    def matvec(self, x: Any) -> Array:
        """The product with a vector or a column."""
        return self._applied(self._matvec, self.shape, x)

    def rmatvec(self, x: Any) -> Array:
        """The product of the adjoint with a vector or a column."""
        return self._applied(self._rmatvec, self.shape[::-1], x)

    def matmat(self, X: Any) -> Array:
        """The product with a dense matrix."""
        matrix = cp.asarray(X)
        if matrix.ndim != 2 or len(matrix) != self.shape[1]:
            raise ValueError(f"cannot multiply the shapes {self.shape} and {matrix.shape}")
        return self._matmat(matrix)

    def rmatmat(self, X: Any) -> Array:
        """The product of the adjoint with a dense matrix."""
        return self._adjoint().matmat(X)

    def adjoint(self) -> LinearOperator:
        """The conjugate transpose, which is also `H`."""
        return self._adjoint()

    def transpose(self) -> LinearOperator:
        """The transpose, which is also `T`."""
        return FromFunctions(
            self.shape[::-1],
            lambda x: self.rmatvec(x.conj()).conj(),
            lambda x: self.matvec(x.conj()).conj(),
            dtype=self.dtype,
        )

    H = property(adjoint)
    T = property(transpose)

    def dot(self, x: Any) -> Any:
        """The product with an array. With a number or another operator, it is an operator."""
        if isinstance(x, LinearOperator | spmatrix):
            other = aslinearoperator(x)
            if other.shape[0] != self.shape[1]:
                raise ValueError(f"cannot multiply the shapes {self.shape} and {other.shape}")
            return FromFunctions(
                (self.shape[0], other.shape[1]),
                lambda v: self.matvec(other.matvec(v)),
                lambda v: other.rmatvec(self.rmatvec(v)),
                dtype=numpy.result_type(self.dtype, other.dtype),
            )
        if numpy.ndim(x) == 0:
            return FromFunctions(
                self.shape,
                lambda v: x * self.matvec(v),
                lambda v: x.conjugate() * self.rmatvec(v),
                dtype=numpy.result_type(self.dtype, getattr(x, "dtype", x)),
            )
        return self.matvec(x) if numpy.ndim(x) == 1 else self.matmat(x)

    __call__ = __mul__ = __matmul__ = dot

    def __rmul__(self, x: Any) -> Any:
        return self.dot(x) if numpy.ndim(x) == 0 else self.T.dot(x.T).T

    __rmatmul__ = __rmul__

    def __add__(self, x: object) -> Any:
        if not isinstance(x, LinearOperator):
            return NotImplemented
        if x.shape != self.shape:
            raise ValueError(f"cannot add the shapes {self.shape} and {x.shape}")
        return FromFunctions(
            self.shape,
            lambda v: self.matvec(v) + x.matvec(v),
            lambda v: self.rmatvec(v) + x.rmatvec(v),
            dtype=numpy.result_type(self.dtype, x.dtype),
        )

    def __neg__(self) -> Any:
        return self.dot(-1)

    def __sub__(self, x: object) -> Any:
        return self + -x if isinstance(x, LinearOperator) else NotImplemented

    def _for_scipy(self) -> object:
        return _host.scipys("scipy.sparse.linalg.LinearOperator")(
            self.shape,
            matvec=lambda x: numpy.array(cp.asnumpy(self.matvec(x))),
            rmatvec=lambda x: numpy.array(cp.asnumpy(self.rmatvec(x))),
            dtype=self.dtype,
        )

    def __repr__(self) -> str:
        return f"<{self.shape[0]}x{self.shape[1]} LinearOperator of {self.dtype}>"


class FromFunctions(LinearOperator):
    def __init__(
        self,
        shape: Sequence[int],
        matvec: Product | None,
        rmatvec: Product | None = None,
        matmat: Product | None = None,
        dtype: DTypeLike | None = None,
        rmatmat: Product | None = None,
    ) -> None:
        super().__init__(dtype, shape)
        if matvec is None and matmat is None:
            raise TypeError("a LinearOperator needs a matvec or a matmat")
        given = {"_matvec": matvec, "_rmatvec": rmatvec, "_matmat": matmat, "rmatmat": rmatmat}
        vars(self).update({name: each for name, each in given.items() if each is not None})
        if dtype is None:
            self.dtype = self.matvec(cp.zeros(self.shape[1], cp.int8)).dtype

    def _matvec(self, x: Array) -> Array:
        return self._matmat(x.reshape(-1, 1))


def aslinearoperator(A: Any) -> LinearOperator:
    """A dense or sparse matrix as an operator, or any object that has a `shape` and a `matvec`."""
    if isinstance(A, LinearOperator):
        return A
    if hasattr(A, "matvec"):
        return FromFunctions(
            A.shape, A.matvec, getattr(A, "rmatvec", None), dtype=getattr(A, "dtype", None)
        )
    matrix = A if isinstance(A, spmatrix) else (csr_matrix if is_scipys(A) else cp.asarray)(A)
    return _of_matrix(matrix, lambda x: (matrix.T @ x.conj()).conj())


def _of_matrix(matrix: Any, rmatvec: Product) -> LinearOperator:
    return FromFunctions(matrix.shape, matrix.__matmul__, rmatvec, matrix.__matmul__, matrix.dtype)


def for_one_solve(A: object) -> LinearOperator:
    """`aslinearoperator`, for a matrix that will not change meanwhile.

    CSR multiplies without a scatter, so the matrix is converted, and its adjoint at its first use.
    """
    if not isinstance(A, spmatrix) and not is_scipys(A):
        return aslinearoperator(A)
    matrix = csr_matrix(A)
    adjoint = functools.cache(lambda: matrix.H.tocsr())
    return _of_matrix(matrix, lambda x: adjoint() @ x)


def working_dtype(*dtypes: DType) -> DType:
    """Floats keep their precision, and anything else is solved in float64."""
    common = numpy.result_type(*dtypes)
    return numpy.result_type(common, "float32" if common.kind in "fc" else "float64")


def orthogonalised(vector: Array, basis: Array) -> tuple[Array, Array]:
    """Removes from a vector its parts along the rows of `basis`, and returns those parts too.

    Classical Gram-Schmidt is two products, and twice is enough to make it as exact as the modified.
    """
    parts = basis.conj() @ vector
    vector = vector - parts @ basis
    rest = basis.conj() @ vector
    return vector - rest @ basis, parts + rest
