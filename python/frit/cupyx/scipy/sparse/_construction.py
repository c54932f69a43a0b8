"""Functions that make sparse matrices."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy

import frit.cupy as cp
from frit.cupyx.scipy.sparse._base import spmatrix
from frit.cupyx.scipy.sparse._diagonals import dia_matrix
from frit.cupyx.scipy.sparse._formats import coo_matrix, csc_matrix, csr_matrix
from frit.cupyx.scipy.sparse._storage import Arrays, checked_shape, from_entries

if TYPE_CHECKING:
    from frit._core import Array
    from frit._types import ArrayLike, DTypeLike


def issparse(x: object) -> bool:
    """Whether it is a sparse matrix on the device."""
    return isinstance(x, spmatrix)


isspmatrix = issparse


def isspmatrix_csr(x: object) -> bool:
    """Whether it is a CSR matrix on the device."""
    return isinstance(x, csr_matrix)


def isspmatrix_csc(x: object) -> bool:
    """Whether it is a CSC matrix on the device."""
    return isinstance(x, csc_matrix)


def isspmatrix_coo(x: object) -> bool:
    """Whether it is a COO matrix on the device."""
    return isinstance(x, coo_matrix)


def isspmatrix_dia(x: object) -> bool:
    """Whether it is a DIA matrix on the device."""
    return isinstance(x, dia_matrix)


def _joined(parts: Sequence[Arrays], shape: Sequence[int], dtype: DTypeLike | None) -> Any:
    if not parts:
        return coo_matrix(tuple(shape), dtype=dtype)
    values, rows, columns = map(cp.concatenate, zip(*parts, strict=True))
    typed = values.astype(values.dtype if dtype is None else dtype, copy=False)
    return from_entries((typed, rows, columns), checked_shape(shape))


def diags(
    diagonals: Any,
    offsets: ArrayLike = 0,
    shape: Sequence[int] | None = None,
    format: str | None = None,
    dtype: DTypeLike | None = None,
) -> Any:
    """A matrix with these diagonals, as DIA by default. A single number fills its diagonal.

    laplacian = diags([1.0, -2.0, 1.0], [-1, 0, 1], shape=(n, n))
    """
    shifts = cp.asnumpy(offsets)
    if shifts.ndim == 0 and (len(diagonals) == 0 or numpy.ndim(diagonals[0]) == 0):
        diagonals = [diagonals]
    vectors = [cp.atleast_1d(cp.asarray(each)) for each in diagonals]
    if len(vectors) != shifts.size or numpy.unique(shifts).size != shifts.size:
        raise ValueError(f"diags: {len(vectors)} diagonals need as many distinct offsets: {shifts}")
    if shape is None:
        shape = (len(vectors[0]) + abs(int(shifts.flat[0])),) * 2
    if dtype is None:
        dtype = numpy.common_type(*(numpy.zeros(0, each.dtype) + 0 for each in vectors))
    rows, columns = checked_shape(shape)
    data = cp.zeros((len(vectors), max(min(rows + int(shifts.max()), columns), 0)), dtype)
    for stored, vector, k in zip(data, vectors, shifts.ravel().tolist(), strict=True):
        length = min(rows + min(k, 0), columns - max(k, 0))
        if length < 0 or vector.ndim > 1 or (vector.size < length and vector.size != 1):
            problem = f"a diagonal of the shape {vector.shape} does not fit the offset {k}"
            raise ValueError(f"diags: {problem} of a matrix of the shape {tuple(shape)}")
        stored[max(k, 0) : max(k, 0) + length] = vector[:length]
    return dia_matrix((data, shifts), shape).asformat(format)


def spdiags(data: ArrayLike, diags: ArrayLike, m: int, n: int, format: str | None = None) -> Any:
    """As `diags`, but each row of `data` is indexed by the column that its element is in."""
    return dia_matrix((data, diags), (m, n)).asformat(format)


def eye(
    m: int, n: int | None = None, k: int = 0, dtype: DTypeLike = float, format: str | None = None
) -> Any:
    """Ones on the diagonal that starts in the column `k`, as DIA by default."""
    shape = checked_shape((m, m if n is None else n))
    return spdiags(cp.ones(max(min(shape[0] + k, shape[1]), 0), dtype), k, *shape, format)


def identity(n: int, dtype: DTypeLike = float, format: str | None = None) -> Any:
    """The identity matrix, as DIA by default."""
    return eye(n, dtype=dtype, format=format)


def kron(A: object, B: object, format: str | None = None) -> Any:
    """The Kronecker product."""
    outer, inner = coo_matrix(A), coo_matrix(B)
    height, width = inner.shape
    shape = checked_shape((outer.shape[0] * height, outer.shape[1] * width))
    values = (outer.data[:, None] * inner.data).ravel()
    rows = (outer.row[:, None] * height + inner.row).ravel()
    columns = (outer.col[:, None] * width + inner.col).ravel()
    return from_entries((values, rows, columns), shape).asformat(format)


def kronsum(A: object, B: object, format: str | None = None) -> Any:
    """`kron(I, A) + kron(B, I)`, for square matrices."""
    first, second = coo_matrix(A), coo_matrix(B)
    if first.shape[0] != first.shape[1] or second.shape[0] != second.shape[1]:
        raise ValueError(f"kronsum: the shapes {first.shape} and {second.shape} must be square")
    left = kron(identity(second.shape[0], first.dtype), first)
    return (left + kron(second, identity(first.shape[0], second.dtype))).asformat(format)


def _starts(extents: Sequence[set[int]], what: str) -> list[int]:
    for place, found in enumerate(extents):
        if len(found) > 1:
            raise ValueError(f"the blocks of {what} {place} have the extents {sorted(found)}")
    return [0, *itertools.accumulate(sum(found) for found in extents)]


def bmat(
    blocks: Sequence[Sequence[object]], format: str | None = None, dtype: DTypeLike | None = None
) -> Any:
    """Joins a grid of matrices. `None` stands for a block of zeros."""
    grid = [[None if each is None else coo_matrix(each) for each in row] for row in blocks]
    heights = [{each.shape[0] for each in row if each is not None} for row in grid]
    widths = [
        {each.shape[1] for each in column if each is not None} for column in zip(*grid, strict=True)
    ]
    tops, lefts = _starts(heights, "row"), _starts(widths, "column")
    parts = [
        (each.data, each.row + top, each.col + left)
        for row, top in zip(grid, tops, strict=False)
        for each, left in zip(row, lefts, strict=False)
        if each is not None
    ]
    formats = {getattr(each, "format", "coo") for row in blocks for each in row}
    shared = formats.pop() if formats in ({"csr"}, {"csc"}) else None
    return _joined(parts, (tops[-1], lefts[-1]), dtype).asformat(format or shared)


def hstack(
    blocks: Sequence[object], format: str | None = None, dtype: DTypeLike | None = None
) -> Any:
    """Joins matrices side by side."""
    return bmat([blocks], format, dtype)


def vstack(
    blocks: Sequence[object], format: str | None = None, dtype: DTypeLike | None = None
) -> Any:
    """Joins matrices one below the other."""
    return bmat([[each] for each in blocks], format, dtype)


def _chosen(matrix: coo_matrix, mask: Array) -> Any:
    kept = cp.flatnonzero(mask)
    entries = matrix.data[kept], matrix.row[kept], matrix.col[kept]
    return from_entries(entries, matrix.shape)


def tril(A: object, k: int = 0, format: str | None = None) -> Any:
    """The entries on and below the diagonal that starts in the column `k`."""
    matrix = coo_matrix(A)
    return _chosen(matrix, matrix.col - matrix.row <= k).asformat(format)


def triu(A: object, k: int = 0, format: str | None = None) -> Any:
    """The entries on and above the diagonal that starts in the column `k`."""
    matrix = coo_matrix(A)
    return _chosen(matrix, matrix.col - matrix.row >= k).asformat(format)


def find(A: object) -> Arrays:
    """The rows, the columns and the values of the elements that are not zero."""
    matrix = coo_matrix(A)
    matrix.sum_duplicates()
    matrix = _chosen(matrix, matrix.data)
    return matrix.row, matrix.col, matrix.data


def random(
    m: int,
    n: int,
    density: float = 0.01,
    format: str | None = "coo",
    dtype: DTypeLike | None = None,
    random_state: Any = None,
    data_rvs: Callable[[int], ArrayLike] | None = None,
) -> Any:
    """A matrix with that share of entries, uniform in [0, 1) or from `data_rvs(count)`."""
    if not 0 <= density <= 1:
        raise ValueError(f"random: the density {density} is not from 0 to 1")
    if data_rvs is None and numpy.dtype(dtype).kind != "f":
        raise TypeError(f"random: pass a dtype of floats, or a data_rvs that draws {dtype}")
    state: Any = cp.random.get_random_state() if random_state is None else random_state
    if isinstance(state, int | numpy.integer):
        state = cp.random.RandomState(state)
    count = round(density * m * n)
    places = cp.asarray(state.choice(m * n, count, replace=False)) if count else cp.zeros(0, int)
    uniform = getattr(state, "random_sample", None) or state.random
    values = cp.asarray((data_rvs or uniform)(count)).astype(dtype or float, copy=False)
    return from_entries((values, places // n, places % n), checked_shape((m, n))).asformat(format)


rand = random
