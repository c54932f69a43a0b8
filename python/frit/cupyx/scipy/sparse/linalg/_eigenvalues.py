"""A few eigenvalues of a Hermitian operator, by Lanczos's method with thick restarts."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy

import frit.cupy as cp
from frit.cupyx.scipy import _host
from frit.cupyx.scipy.sparse.linalg._operators import (
    LinearOperator,
    for_one_solve,
    orthogonalised,
    working_dtype,
)

if TYPE_CHECKING:
    from frit._core import Array
    from frit._types import ArrayLike, HostArray

# The wanted eigenvalues have the least keys.
KEYS: dict[str, Callable[[HostArray], HostArray]] = {
    "LM": lambda values: -abs(values),
    "LA": lambda values: -values,
    "SA": lambda values: values,
}


class Lanczos:
    """An orthonormal basis and the operator's matrix in it. The last row is the next direction."""

    def __init__(self, operator: LinearOperator, size: int, start: ArrayLike | None) -> None:
        self.operator, self.size, self.kept = operator, size, 0
        self.dtype = working_dtype(operator.dtype)
        self.eps = float(numpy.finfo(self.dtype).eps)
        self.random = cp.random.RandomState(0)
        self.basis = cp.zeros((size + 1, operator.shape[0]), self.dtype)
        self.matrix = numpy.zeros((size, size), numpy.result_type(self.dtype, float))
        self.coupling = 0.0  # of the basis to the next direction
        first = self.new_direction() if start is None else cp.asarray(start, self.dtype).ravel()
        self.basis[0] = first / cp.linalg.norm(first)

    def new_direction(self) -> Array:
        drawn = self.random.standard_normal(self.basis.shape[1], "float32").astype(self.dtype)
        return orthogonalised(drawn, self.basis)[0]

    def extend(self) -> None:
        for step in range(self.kept, self.size):
            # The later rows are zero. Taking them all gives each step the same kernels.
            rest, parts = orthogonalised(self.operator.matvec(self.basis[step]), self.basis)
            self.coupling = float(cp.linalg.norm(rest))
            self.matrix[:, step] = column = cp.asnumpy(parts)[:-1]
            if not numpy.isfinite(self.coupling):
                raise numpy.linalg.LinAlgError("eigsh: a product with the matrix is not finite")
            if self.coupling <= 8 * self.eps * numpy.linalg.norm(column):
                rest, self.coupling = self.new_direction(), 0.0  # the space is invariant
            self.basis[step + 1] = rest / cp.linalg.norm(rest)

    def combined(self, weights: HostArray) -> Array:
        rows: Array = cp.asarray(weights.T.astype(self.dtype)) @ self.basis[:-1]
        return rows

    def restart(self, values: HostArray, weights: HostArray) -> None:
        self.kept = len(values)
        basis = cp.zeros_like(self.basis)
        basis[: self.kept], basis[self.kept] = self.combined(weights), self.basis[-1]
        self.basis = basis
        self.matrix[:] = numpy.diag(numpy.pad(values, (0, self.size - self.kept)))


def eigsh(
    a: object,
    k: int = 6,
    *,
    which: str = "LM",
    v0: ArrayLike | None = None,
    ncv: int | None = None,
    maxiter: int | None = None,
    tol: float = 0,
    return_eigenvectors: bool = True,
    **others: object,
) -> Any:
    """`k` eigenvalues of a Hermitian matrix in rising order, and their eigenvectors as columns.

    They are the largest in size ("LM"), the largest ("LA") or the least ("SA"). SciPy's other
    choices and arguments, such as `sigma`, run on the host.
    """
    if which not in KEYS or any(each is not None for each in others.values()):
        path = "scipy.sparse.linalg.eigsh"
        options = {"which": which, "v0": v0, "ncv": ncv, "maxiter": maxiter, "tol": tol, **others}
        on_host = _host.on_host(path, _host.scipys(path))
        return on_host(a, k, return_eigenvectors=return_eigenvectors, **options)
    operator = for_one_solve(a)
    n = operator.shape[0]
    if operator.shape[1] != n or not 0 < k < n:
        raise ValueError(f"eigsh: cannot find {k} eigenvalues of the shape {operator.shape}")
    lanczos = Lanczos(operator, min(max(ncv or max(2 * k + 1, 32), k + 2), n), v0)
    restarts = 10 * n if maxiter is None else maxiter
    for _ in range(restarts):
        lanczos.extend()
        values, weights = numpy.linalg.eigh(lanczos.matrix, "U")
        order = numpy.argsort(KEYS[which](values), kind="stable")
        best = numpy.sort(order[:k])
        errors = lanczos.coupling * abs(weights[-1, best])
        limits = numpy.maximum(tol * abs(values[best]), lanczos.eps * abs(values).max())
        if lanczos.size == n or (errors <= limits).all():
            found = cp.asarray(values[best].astype(numpy.finfo(lanczos.dtype).dtype))
            return (found, lanczos.combined(weights[:, best]).T) if return_eigenvectors else found
        kept = order[: (k + lanczos.size) // 2]
        lanczos.restart(values[kept], weights[:, kept])
    raise RuntimeError(f"eigsh: no convergence in {restarts} restarts; raise maxiter, ncv or tol")
