"""Krylov methods for linear systems and least squares. Each iteration waits for a norm."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy

import frit.cupy as cp
from frit.cupyx.scipy.sparse.linalg._operators import (
    Product,
    for_one_solve,
    orthogonalised,
    working_dtype,
)

if TYPE_CHECKING:
    from frit._core import Array
    from frit._types import ArrayLike


def _norm(vector: Array) -> float:
    return float(cp.linalg.norm(vector))


class System:
    """`A x = b`, with its first guess and its preconditioner."""

    def __init__(self, A: object, b: ArrayLike, x0: ArrayLike | None, M: object = None) -> None:
        self.operator = for_one_solve(A)
        rows, columns = self.operator.shape
        self.precondition: Product = (lambda x: x) if M is None else for_one_solve(M).matvec
        self.dtype = working_dtype(self.operator.dtype, cp.asarray(b).dtype)
        self.b = self._vector("b", b, rows)
        self.x: Array = self._vector("x0", cp.zeros(columns, bool) if x0 is None else x0, columns)

    def _vector(self, name: str, given: ArrayLike, length: int) -> Array:
        vector = cp.asarray(given)
        if vector.shape not in [(length,), (length, 1)]:
            shapes = f"{vector.shape} does not suit a matrix of the shape {self.operator.shape}"
            raise ValueError(f"{name} of the shape {shapes}")
        return vector.ravel().astype(self.dtype)

    def residual(self, x: Array) -> Array:
        return self.b - self.operator.matvec(x)

    def limit(self, rtol: float, atol: float | None) -> float:
        """The norm of a residual that is small enough, for a square matrix."""
        if self.operator.shape[0] != self.operator.shape[1]:
            raise ValueError(f"the matrix must be square, and its shape is {self.operator.shape}")
        size = _norm(self.b)
        if size == 0:
            self.x = self.b
        return max(rtol * size, atol or 0) if math.isfinite(size) else 0


def cg(
    A: object,
    b: ArrayLike,
    x0: ArrayLike | None = None,
    tol: float | None = None,
    maxiter: int | None = None,
    M: object = None,
    callback: Callable[[Array], object] | None = None,
    atol: float | None = 0.0,
    *,
    rtol: float = 1e-5,
) -> tuple[Array, int]:
    """Solves a Hermitian positive definite system by conjugate gradients.

    Returns the solution, and 0 if it converged or else the number of iterations. It has converged
    once the residual's norm is at most `rtol * norm(b)` or `atol`. `tol` is the same as `rtol`.
    """
    system = System(A, b, x0, M)
    limit = system.limit(rtol if tol is None else tol, atol)
    x, residual = system.x, system.residual(system.x)
    direction, earlier = cp.zeros_like(x), 1
    most = 10 * x.size if maxiter is None else maxiter
    for done in range(most + 1):
        smoothed = system.precondition(residual)
        product = cp.vdot(residual, smoothed)
        size = math.sqrt(abs(complex(product))) if M is None else _norm(residual)
        if size <= limit or not math.isfinite(size) or done == most:
            break
        direction, earlier = smoothed + (product / earlier) * direction, product
        image = system.operator.matvec(direction)
        step = product / cp.vdot(direction, image)
        x, residual = x + step * direction, residual - step * image
        if callback:
            callback(x)
    return x, 0 if size <= limit else max(done, 1)


def _least_residual(
    system: System, start: Array, steps: int, limit: float, report: Callable[[float], object]
) -> Array:
    """One cycle of GMRES: the correction in the Krylov space of the residual `start`."""
    basis = cp.zeros((steps + 1, start.size), system.dtype)
    hessenberg = numpy.zeros((steps + 1, steps), numpy.result_type(system.dtype, float))
    target = numpy.zeros(steps + 1)
    target[0] = _norm(start)
    basis[0] = start / float(target[0])
    for step in range(steps):
        # The later rows are zero. Taking them all gives each step the same kernels.
        image = system.operator.matvec(system.precondition(basis[step]))
        rest, parts = orthogonalised(image, basis)
        hessenberg[:, step] = cp.asnumpy(parts)
        hessenberg[step + 1, step] = size = _norm(rest)
        if not math.isfinite(size):
            return rest
        used, wanted = hessenberg[: step + 2, : step + 1], target[: step + 2]
        weights = numpy.linalg.lstsq(used, wanted)[0]
        left = float(numpy.linalg.norm(used @ weights - wanted))
        report(left)
        if left <= limit or size <= numpy.finfo(system.dtype).eps * numpy.linalg.norm(used[:, -1]):
            break
        basis[step + 1] = rest / size
    padded = numpy.pad(weights, (0, steps + 1 - weights.size)).astype(system.dtype)
    return system.precondition(cp.asarray(padded) @ basis)


def gmres(
    A: object,
    b: ArrayLike,
    x0: ArrayLike | None = None,
    tol: float | None = None,
    restart: int | None = None,
    maxiter: int | None = None,
    M: object = None,
    callback: Callable[[Any], object] | None = None,
    atol: float | None = 0.0,
    callback_type: str | None = None,
    *,
    rtol: float = 1e-5,
) -> tuple[Array, int]:
    """Solves a square system by GMRES, which starts afresh every `restart` iterations.

    The results and tolerances are those of `cg`, and `maxiter` counts iterations. `callback` gets
    the relative residual after each, or with `callback_type="x"` the solution at each restart.
    """
    if callback_type not in (None, "x", "pr_norm", "legacy"):
        raise ValueError(f"gmres: the callback_type is {callback_type!r}; pass 'x' or 'pr_norm'")
    system = System(A, b, x0, M)
    limit = system.limit(rtol if tol is None else tol, atol)
    x, done, scale = system.x, 0, _norm(system.b)
    most = 10 * x.size if maxiter is None else maxiter

    def report(left: float) -> None:
        nonlocal done
        done += 1
        if callback and callback_type != "x":
            callback(left / scale)

    while True:
        residual = system.residual(x)
        size = _norm(residual)
        if size <= limit or not math.isfinite(size) or done >= most:
            return x, 0 if size <= limit else max(done, 1)
        steps = min(restart or 20, x.size, most - done)
        x = x + _least_residual(system, residual, steps, limit, report)
        if callback and callback_type == "x":
            callback(x)


def _normalised(vector: Array) -> tuple[Array, float]:
    size = _norm(vector)
    return vector / size if size > 0 else vector, size


def lsqr(
    A: object,
    b: ArrayLike,
    damp: float = 0.0,
    atol: float = 0.0,
    btol: float = 0.0,
    *,
    iter_lim: int | None = None,
    x0: ArrayLike | None = None,
) -> tuple[Any, ...]:
    """Minimises `|A x - b|² + damp² |x - x0|²` by the method of Paige and Saunders (1982).

    By default it goes on until rounding stops its progress. It returns SciPy's ten results, with
    `None` for `acond` and `var`. The second is 1 for a solution, 2 for a least-squares solution,
    and 7 if `iter_lim` iterations, by default ten for each column, were not enough.
    """
    system = System(A, b, x0)
    operator, x = system.operator, system.x
    atol, btol = (max(each, float(numpy.finfo(system.dtype).eps)) for each in (atol, btol))
    u, b_norm = _normalised(system.residual(x))
    v, alpha = _normalised(operator.rmatvec(u))
    direction, diagonal, left, damped = v, alpha, b_norm, 0.0
    a_norm, x_norm, r_norm, slope = 0.0, 0.0, b_norm, alpha * b_norm
    most = 10 * x.size if iter_lim is None else iter_lim
    stop, done = 0 if slope == 0 else 7, 0
    while stop == 7 and done < most and math.isfinite(slope):
        done += 1
        u, beta = _normalised(operator.matvec(v) - alpha * u)
        a_norm = math.hypot(a_norm, alpha, beta, damp)
        v, alpha = _normalised(operator.rmatvec(u) - beta * v)
        # One rotation removes the damping from the bidiagonal matrix, and another removes `beta`.
        with_damping = math.hypot(diagonal, damp)
        damped = math.hypot(damped, left * damp / with_damping)
        left *= diagonal / with_damping
        pivot = math.hypot(with_damping, beta)
        cosine, sine = with_damping / pivot, beta / pivot
        x = x + (cosine * left / pivot) * direction
        direction = v - (sine * alpha / pivot) * direction
        diagonal, left = -cosine * alpha, sine * left
        x_norm, r_norm, slope = _norm(x), math.hypot(left, damped), abs(left * diagonal)
        if r_norm <= btol * b_norm + atol * a_norm * x_norm:
            stop = 1
        elif slope <= atol * a_norm * r_norm:
            stop = 2
    return x, stop, done, _norm(system.residual(x)), r_norm, a_norm, None, slope, x_norm, None
