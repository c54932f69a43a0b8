"""Sparse matrices in the CSR, CSC, COO and DIA formats."""

from frit.cupyx.scipy import _host
from frit.cupyx.scipy.sparse import linalg
from frit.cupyx.scipy.sparse._base import spmatrix
from frit.cupyx.scipy.sparse._construction import (
    bmat,
    diags,
    eye,
    find,
    hstack,
    identity,
    issparse,
    isspmatrix,
    isspmatrix_coo,
    isspmatrix_csc,
    isspmatrix_csr,
    isspmatrix_dia,
    kron,
    kronsum,
    rand,
    random,
    spdiags,
    tril,
    triu,
    vstack,
)
from frit.cupyx.scipy.sparse._diagonals import dia_matrix
from frit.cupyx.scipy.sparse._formats import coo_matrix, csc_matrix, csr_matrix

__all__ = [
    "bmat",
    "coo_matrix",
    "csc_matrix",
    "csr_matrix",
    "dia_matrix",
    "diags",
    "eye",
    "find",
    "hstack",
    "identity",
    "issparse",
    "isspmatrix",
    "isspmatrix_coo",
    "isspmatrix_csc",
    "isspmatrix_csr",
    "isspmatrix_dia",
    "kron",
    "kronsum",
    "linalg",
    "rand",
    "random",
    "spdiags",
    "spmatrix",
    "tril",
    "triu",
    "vstack",
]
__getattr__ = _host.members_of(__name__)
