"""NumPy's names for sums of products."""

import numpy
import pytest

import frit
import frit.numpy as np
from support import agree, cases, counting


@cases("""
    np.dot(c, c[0].T), np.dot(c[0], c.mT), np.dot(c, k[:5]), k.dot(k), np.dot(2, k), np.dot(e.T, e)
    np.dot(m, m)
    h = np.full(4, 256, "f2"); np.einsum("i,i,i", h, h, 1 / h),
        np.linalg.norm(np.full(2**14, 2**-13, "f2")),
        np.einsum("ij,k->k", np.ones((256, 256), "f2"), 1 / h),
        np.einsum("i,i,i", h, h.astype("i1"), h.astype("u1"))
    h = np.tile(np.array([[0, 1], [1, 0]], "f2") / 4, 2**15); np.cov(h, ddof=0, dtype="f2")
    np.einsum("ii->i", m[:, :4], dtype=m.dtype)[:] = 9; m
    np.einsum("ij->i", m, out=np.zeros(4, "f4"))
    np.dot(c[0], c[0].T, np.zeros((4, 4), int))
    np.dot(c[0], c[0].T, np.zeros((4, 4)))
    np.inner(c, c[0]), np.inner(k, 2), np.outer(c, k), np.vdot(c, c.T), np.vdot([1j, 2], [3, 4j])
    np.tensordot(c, c.T, 1), np.tensordot(c, c, 3), np.tensordot(c, i, (1, 0)),
        np.tensordot(k, i, 0)
    np.tensordot(c, c, 2)
    np.tensordot(c, c, ([0, 0], [0, 0]))
    np.kron(c, i), np.kron(i, c[0].T), np.kron(2, 3), np.kron(e, k)
    np.matvec(c, k[:5]), np.vecmat(i, c), np.cross(c[..., :3], k[:3]), np.cross(c, c[::-1], axis=0)
    np.matvec(k, k)
    c @ c[:2].mT
    L = np.linalg; [L.matrix_power(c[..., 1:], n) for n in (0, 1, 2, 5, 8)]
    np.linalg.matrix_power(m, 2)
    L = np.linalg; L.multi_dot([i, c[0], c[1].T, c[2], k[:5]]), L.multi_dot([c[0], c[1].T, c[2]])
    L = np.linalg; L.outer(i, k), L.trace(c), L.diagonal(c, offset=1), L.cross(k[:3], k[3:6]),
        L.vecdot(c, c), L.matmul(c, c.mT), L.tensordot(c, c, axes=3), L.matrix_transpose(c)
""")
def test_exactly_numpys(source):
    agree(source)


@cases("""
    np.einsum("ij,kj", c[0], c[1]), np.einsum("bij,bkj->kib", c, c), np.einsum("i,i", k, k)
    np.einsum("ii", c[0, :, 1:]), np.einsum("bii->ib", c[..., 1:]), np.einsum("ijk->j", c),
        np.einsum("ba", m), np.einsum("i->", k)
    np.einsum("...j,...j->...", c, c[0]), np.einsum("i...,i...", c, c), np.einsum("...,...", 2, k)
    np.einsum("ab,cb,cd,d->a", c[0], c[1], c[2], k[:5], optimize=True), np.einsum("i,j,k", i, i, i)
    np.einsum("ij,ij->i", c[0], c[0, :, :1]), np.einsum("aB,Bc", c[0], c[1].T),
        np.einsum("ij,k", e, i)
    np.einsum(c, [0, 1, ...], c[0], [1, 2], [..., 0]), np.einsum(m, [1, 0])
    b = k.astype("i1") * 14; np.einsum("i,i,i", b, b, k), np.einsum("i,i", b, b),
        np.einsum("i,i", k > 8, k > 2)
    np.einsum("i,i->i", k, k, out=np.zeros(10)), np.einsum("i->", k, dtype=float)
    np.einsum("ii->i", m[:, 1:])[:] = 0; 0
    np.einsum("ij,jk", m, m)
    np.einsum("ii", m)
    np.einsum("i", m)
    np.einsum("ij->ii", m)
    np.einsum("ij->k", m)
    np.einsum("...j->j", m)
    np.einsum("i,j", k)
    np.einsum("i1", m)
""")
def test_einsum(source):
    agree(source)


@cases("""
    np.cov(m), np.cov(m, rowvar=False, bias=True), np.cov(v), np.cov(v, k[:9], ddof=2), np.cov(z),
        np.cov(f, dtype="f4"), np.cov(m.T, m[0], rowvar=False)
    np.cov(m, fweights=k[:5]), np.cov(m, aweights=abs(v[:5]), fweights=k[:5]),
        np.cov(c[0], aweights=k[:5])
    np.cov(m, fweights=v[:5])
    np.corrcoef(m), np.corrcoef(v, k[:9]), np.corrcoef(v), np.corrcoef(z, rowvar=False)
    [np.linalg.norm(x, p) for x in (v, k, z[0], f[0])
        for p in (None, 0, 1, 2, 3, -1, np.inf, -np.inf)]
    [np.linalg.norm(x, p) for x in (m, z) for p in (None, "fro", 1, -1, np.inf, -np.inf)]
    L = np.linalg; L.norm(c), L.norm(c, axis=1, keepdims=True), L.norm(c, 1, (2, 0)), L.norm(e),
        L.vector_norm(c, axis=(0, 2), ord=1), L.matrix_norm(c, keepdims=True)
    np.linalg.norm(c, 1)
    np.linalg.norm(v, "fro")
""")
def test_nearly_numpys(source):
    agree(source, rtol=1e-6)


def test_a_large_einsum_is_one_product(kernel_style):
    hosts = numpy.random.default_rng(0).integers(-3, 4, (2, 3, 9, 5, 7, 6)).astype("float32")
    first, second = np.array(hosts[0]), np.array(hosts[1])
    with counting() as used:
        frit.compute(result := np.einsum("bikjl,bmknl->ibmjn", first, second))
    assert used.kernels_launched == 1
    numpy.testing.assert_array_equal(result, numpy.einsum("bikjl,bmknl->ibmjn", *hosts))


@pytest.mark.slow
def test_norms_and_powers_that_need_a_decomposition():
    agree("np.linalg.norm(np.diag(v), 2), np.linalg.matrix_power(np.diag(v), -2)", rtol=1e-12)
