"""Iterative solvers, for sparse matrices and for any other linear operator."""

from frit.cupyx.scipy import _host
from frit.cupyx.scipy.sparse.linalg._eigenvalues import eigsh
from frit.cupyx.scipy.sparse.linalg._operators import LinearOperator, aslinearoperator
from frit.cupyx.scipy.sparse.linalg._solvers import cg, gmres, lsqr

__all__ = ["LinearOperator", "aslinearoperator", "cg", "eigsh", "gmres", "lsqr"]
__getattr__ = _host.members_of(__name__)
