"""Solvers for dense matrices. Each takes one matrix, and never overwrites an argument."""

from __future__ import annotations

import warnings as _warnings
from typing import TYPE_CHECKING, Any

import numpy as _numpy

from frit.cupyx.scipy._host import members_of
from frit.cupyx.scipy._routing import on_device
from frit.numpy import _matrices
from frit.numpy._dispatch import ON_DEVICE, Unsupported, as_array, core

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import ArrayLike

__all__ = [
    "cho_factor",
    "cho_solve",
    "cholesky",
    "inv",
    "lu",
    "lu_factor",
    "lu_solve",
    "solve",
    "solve_triangular",
]
__getattr__ = members_of(__name__)
__path__: list[str] = []  # so that `linalg.lapack` can be imported

_TRANSPOSITIONS = {0: 0, 1: 1, 2: 2, "N": 0, "T": 1, "C": 2}


def _operands(check_finite: bool, *given: ArrayLike, is_square: bool = True) -> list[ndarray]:
    """A matrix and any right-hand sides, in the dtype that LAPACK would compute in."""
    a, *sides = arrays = [as_array(each) for each in given]
    if a.ndim != 2 or any(each.ndim not in (1, 2) or each.size == 0 for each in arrays):
        raise Unsupported
    if is_square and a.shape[0] != a.shape[1]:
        raise ValueError(f"the matrix must be square, and has the shape {a.shape}")
    if sides and len(sides[0]) != len(a):
        raise ValueError(f"the shapes {a.shape} and {sides[0].shape} do not match")
    if check_finite and not all(core.isfinite(each).all() for each in arrays):
        raise ValueError("array must not contain infs or NaNs")
    dtype = _numpy.result_type(_numpy.float32, *(each.dtype for each in arrays))
    return [each.astype(dtype, copy=False) for each in arrays]


def _transposed(a: ndarray, trans: int | str) -> ndarray:
    if trans not in _TRANSPOSITIONS:
        raise ValueError(f"trans is {trans!r}; pass 0, 1, 2, 'N', 'T' or 'C'")
    return a.T.conj() if _TRANSPOSITIONS[trans] == 2 else a.T if _TRANSPOSITIONS[trans] else a


def _substitute(a: ndarray, b: ndarray, lower: bool, unit: bool = False) -> ndarray:
    return core._solve_triangular(a, b.reshape(len(b), -1), lower, unit).reshape(b.shape)


def _first_zero(diagonal: ndarray) -> int | None:
    return None if diagonal.all() else int((diagonal == 0).argmax())


@on_device
def solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = False,
) -> ndarray:
    """Solves with one triangle of `a`, or with its transpose (`trans=1`) or its adjoint (2)."""
    a, b = _operands(check_finite, a, b)
    if not unit_diagonal and (zero := _first_zero(a.diagonal())) is not None:
        raise _numpy.linalg.LinAlgError(f"singular matrix: resolution failed at diagonal {zero}")
    a = _transposed(a, trans)
    return _substitute(a, b, bool(lower) == (_TRANSPOSITIONS[trans] == 0), unit_diagonal)


@on_device
def lu_factor(
    a: ArrayLike, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[ndarray, ndarray]:
    """L and U in one matrix, and the row that changed places with each row in turn."""
    factors, pivots, _ = core._lu(*_operands(check_finite, a, is_square=False))
    if (zero := _first_zero(factors.diagonal())) is not None:
        problem = f"Diagonal number {zero + 1} is exactly zero. Singular matrix."
        _warnings.warn(problem, RuntimeWarning, stacklevel=4)
    return factors, pivots.astype(_numpy.int32)


@on_device
def lu_solve(
    lu_and_piv: tuple[ArrayLike, ArrayLike],
    b: ArrayLike,
    trans: int = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> ndarray:
    """Solves with the result of `lu_factor`."""
    factors, b = _operands(check_finite, lu_and_piv[0], b)
    pivots = as_array(lu_and_piv[1])
    if pivots.shape != (len(b),):
        raise ValueError(f"the pivots have the shape {pivots.shape}, and not ({len(b)},)")
    order = core._order_of_rows(pivots[None].astype(_numpy.int64).clip(0, len(b) - 1))[0]
    factors = _transposed(factors, trans)
    if not _TRANSPOSITIONS[trans]:
        return _substitute(factors, _substitute(factors, b[order], True, True), False)
    return _substitute(factors, _substitute(factors, b, True), False, True)[order.argsort()]


@on_device
def lu(
    a: ArrayLike, permute_l: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[ndarray, ...]:
    """P, L and U with `a == P @ L @ U`, or with `permute_l` the product of the first two, and U."""
    factors, _, order = core._lu(*_operands(check_finite, a, is_square=False))
    rows, steps = len(factors), min(factors.shape)
    lower = ON_DEVICE["tril"](factors[:, :steps], -1) + core.eye(rows, steps, dtype=factors.dtype)
    upper = ON_DEVICE["triu"](factors[:steps])
    if permute_l:
        return lower[order.argsort()], upper
    return (core.arange(rows)[:, None] == order).astype(factors.real.dtype), lower, upper


def _cholesky(a: ArrayLike, lower: bool, check_finite: bool) -> ndarray:
    factor: ndarray = _matrices.cholesky(*_operands(check_finite, a), upper=not lower)
    return factor


@on_device
def cholesky(
    a: ArrayLike, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> ndarray:
    """The upper or the lower Cholesky factor, from that triangle of `a`."""
    return _cholesky(a, lower, check_finite)


@on_device
def cho_factor(
    a: ArrayLike, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[ndarray, bool]:
    """What `cho_solve` takes: the result of `cholesky`, and `lower`."""
    return _cholesky(a, lower, check_finite), lower


@on_device
def cho_solve(
    c_and_lower: tuple[ArrayLike, bool],
    b: ArrayLike,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> ndarray:
    """Solves with the result of `cho_factor`."""
    factor, b = _operands(check_finite, c_and_lower[0], b)
    lower = factor if c_and_lower[1] else factor.T.conj()
    return _substitute(lower.T.conj(), _substitute(lower, b, True), False)


@on_device
def solve(
    a: ArrayLike,
    b: ArrayLike,
    lower: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    assume_a: str | None = None,
    transposed: bool = False,
) -> Any:
    """Solves a general system, or with `assume_a="pos"` a positive definite one."""
    a, b = _operands(check_finite, a, b)
    if assume_a in (None, "gen", "general") and not (transposed and a.dtype.kind == "c"):
        return _matrices.solve(a.T if transposed else a, b)
    if assume_a not in ("pos", "positive definite") or transposed:
        raise Unsupported
    return cho_solve(cho_factor(a, lower, check_finite=False), b, check_finite=False)


@on_device
def inv(a: ArrayLike, overwrite_a: bool = False, check_finite: bool = True) -> Any:
    """The inverse."""
    return _matrices.inv(*_operands(check_finite, a))
