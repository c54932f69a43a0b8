"""`linalg` on stacks of small matrices."""

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import frit
import frit.cupy as cp
import frit.numpy as np
from gradients import check_source
from linalg_support import adjoint, assert_near, compare, outcome, stack
from support import agree, cases, counting, elements

slow = pytest.mark.slow
COUNT = 37  # no multiple of a vector's lanes
FORMS = [
    (3, "f8"),
    *(pytest.param(*each, marks=slow) for each in [(1, "c16"), (2, "f4"), (4, "c8"), (8, "f8")]),
    pytest.param(7, "c16", marks=slow),
]
RECTANGLES = [
    (4, 3, "f8"),
    *(pytest.param(*each, marks=slow) for each in [(2, 3, "c16"), (3, 3, "f4"), (1, 5, "f8")]),
    *(pytest.param(*each, marks=slow) for each in [(8, 5, "c8"), (8, 8, "f8")]),
]


@pytest.mark.parametrize(("order", "dtype"), FORMS)
def test_elimination(kernel_style, no_lapack, order, dtype):
    a, b = stack(COUNT, order, order, dtype=dtype), stack(COUNT, order, 2, dtype=dtype, seed=1)
    bound = 4 * numpy.linalg.cond(a)
    compare(lambda la, a, b: (la.solve(a, b), la.inv(a), la.det(a)), a, b, epsilons=bound)
    sign, logarithm = np.linalg.slogdet(np.array(a))
    assert_near(sign * np.exp(logarithm), numpy.linalg.det(a), 4 * bound)


@pytest.mark.parametrize(("order", "dtype"), FORMS)
def test_cholesky_reads_one_triangle(kernel_style, no_lapack, order, dtype):
    roots = stack(COUNT, order, order + 2, dtype=dtype)
    a = roots @ adjoint(roots)
    bound = 4 * numpy.linalg.cond(a)
    compare(lambda la, a: la.cholesky(a), numpy.tril(a), epsilons=bound)
    compare(lambda la, a: la.cholesky(a, upper=True), numpy.triu(a), epsilons=bound)


@pytest.mark.parametrize(("order", "dtype"), FORMS)
def test_eigenvectors_are_orthogonal_also_for_equal_eigenvalues(
    kernel_style, no_lapack, order, dtype
):
    a = stack(COUNT, order, order, dtype=dtype)
    a[:9] = a[:9, :, :1] @ adjoint(a[:9, :, :1])
    a[9], a[10], a[11] = 0, numpy.eye(order), 1
    a[12:20] *= numpy.logspace(-9, 9, order)
    a += adjoint(a)
    values, vectors = map(elements, np.linalg.eigh(np.array(numpy.tril(a))))
    assert_near(values, numpy.linalg.eigvalsh(a), 8 * order)
    assert_near(vectors * values[:, None] @ adjoint(vectors), a, 8 * order)
    assert_near(adjoint(vectors) @ vectors, 0 * a + numpy.eye(order, dtype=dtype), 4 * order)
    assert_array_equal(elements(np.linalg.eigvalsh(np.array(numpy.triu(a)), "U")), values)


@pytest.mark.parametrize(("rows", "columns", "dtype"), RECTANGLES)
def test_qr_has_lapacks_signs(kernel_style, no_lapack, rows, columns, dtype):
    a = stack(COUNT, rows, columns, dtype=dtype)
    bound = 8 * numpy.linalg.cond(a[:, :, :rows])
    compare(lambda la, a: (la.qr(a), la.qr(a, "complete"), la.qr(a, "r")), a, epsilons=bound)


@pytest.mark.parametrize(("rows", "columns", "dtype"), RECTANGLES)
def test_singular_vectors_are_orthogonal_at_any_rank(kernel_style, no_lapack, rows, columns, dtype):
    a = stack(COUNT, rows, columns, dtype=dtype)
    a[:9] = a[:9, :, :1] @ a[:9, :1]
    a[9], a[10], a[11] = 0, numpy.eye(rows, columns), 1
    a[12:20] *= numpy.logspace(-12, 12, columns)
    rank, bound = min(rows, columns), 4 * (rows + columns)
    left, values, right = map(elements, np.linalg.svd(np.array(a)))
    assert_near(values, numpy.linalg.svdvals(a), bound)
    assert_near(left[..., :rank] * values[:, None] @ right[:, :rank], a, bound)
    for basis in left, right:
        assert_near(adjoint(basis) @ basis, 0 * basis + numpy.eye(len(basis.T), dtype=dtype), bound)
    compare(lambda la, a: la.pinv(a, 1e-4), a[:12], epsilons=bound)
    compare(lambda la, a: la.pinv(a), a[20:], epsilons=bound * numpy.linalg.cond(a[20:]))


@cases("""
    L = np.linalg; s = m[:3, :3]; L.solve(s, v[:3]), L.solve(s, c[:, :3, :2]), L.inv(s.T),
        L.solve(c[:2, :3, :3], v[:3]), L.det(s), L.slogdet(s), L.matrix_power(s, -3),
        L.det(f[:, :2].astype(bool))
    np.linalg.inv(m)
    np.linalg.inv(v)
    np.linalg.solve(m[:, :4], v)
    np.linalg.solve(c[:, :, :4], c[:2])
    np.linalg.det(f[:, :2].astype("float16"))
    np.linalg.eigvalsh(m[:, :4], "X")
""")
def test_numpys_arguments(source):
    agree(source, rtol=1e-12)


@slow
@cases("""
    L = np.linalg; L.svd(m, compute_uv=False), L.svdvals(c), L.pinv(m, rtol=None), L.pinv(c, 0.5),
        L.pinv(z, rtol=0.9), L.qr(z).Q, [each.shape for each in L.svd(c, False)][0] * np.ones(3)
""")
def test_numpys_arguments_for_rectangles(source):
    agree(source, rtol=1e-12)


@slow
@cases("""
    L = np.linalg; L.norm(m, 2), L.norm(c, -2, (2, 0), True), L.matrix_norm(z, ord="nuc")
""")
def test_norms_of_singular_values(source):
    agree(source, rtol=1e-12)


@pytest.mark.parametrize("axes", [(3, 2, 1, 0, 4), (1, 2, 0, 4, 3)])
def test_the_leading_axes_keep_their_order_in_memory(axes):
    def program(np):
        a = np.array(stack(3, 3, 3, 3, 3)).transpose(axes)
        return np.linalg.inv(a), np.linalg.det(a), np.linalg.solve(a, np.ones(3))

    for got, expected in zip(program(np), program(numpy), strict=True):
        assert got.strides == expected.strides
        assert_allclose(elements(got), expected, 1e-9)


ODD = {
    "singular": [[1, 2, 3], [2, 4, 6], [3, 6, 9]],
    "singular but for rounding": [[0.1, 0.2, 0.3], [0.2, 0.5, 0.8], [0.3, 0.8, 1.3]],
    "zero": numpy.zeros((3, 3)),
    "nan": [[2, 1, 0], [1, numpy.nan, 1], [0, 1, 2]],
    "infinite": [[2, 1, 0], [1, 2, numpy.inf], [0, numpy.inf, 2]],
    "huge": 1e200 * (numpy.eye(3) + 1),
    "tiny": 1e-200 * (numpy.eye(3) + 1),
    "graded": numpy.diag([1e150, 1, 1e-170]),
}
NAMES = ["inv", "slogdet"]
NAMES += [pytest.param(name, marks=slow) for name in ("det", "cholesky", "qr", "eigvalsh")]
NAMES += [pytest.param(name, marks=slow) for name in ("svdvals", "pinv")]


@pytest.mark.parametrize("name", NAMES)
def test_odd_matrices_get_numpys_values_and_errors_at_the_call(name):
    a = stack(COUNT, 3, 5) @ stack(COUNT, 3, 5).mT
    for kind, matrix in ODD.items():
        if kind == "infinite" and name in ("svdvals", "pinv"):
            continue  # LAPACK may never return
        a[[3, 30]] = matrix
        got = outcome(getattr(np.linalg, name), np.array(a))
        expected = outcome(getattr(numpy.linalg, name), a)
        if isinstance(expected, str):
            assert got == expected, kind
            continue
        if name in ("eigvalsh", "svdvals") and kind.startswith("singular"):
            assert_near(got[0], expected[0], 24)  # the least values are rounding errors
            continue
        for one, other in zip(got, expected, strict=True):
            assert_allclose(one, other, 1e-10, err_msg=kind)


def test_a_matrix_has_the_same_bits_whatever_its_neighbours_are():
    a = stack(COUNT, 3, 3)
    a[::2] *= numpy.eye(3) + 1e-9
    together = np.linalg.eigh(np.array(a))
    for one, other in zip(np.linalg.eigh(np.array(a[::2])), together, strict=True):
        assert_array_equal(elements(one), elements(other)[::2])


@slow
@cases("""
    np.linalg.solve(c[:, :, :3] + 4 * np.eye(3), m), np.linalg.solve(m[:, :3], v[:3])
    np.linalg.inv(c[:, :, 1:] + 4 * np.eye(3)), np.linalg.matrix_power(m[:, :3], -2)
    np.linalg.slogdet(c[:, :, :3]).logabsdet
    a = c[:, :, :3] + 9 * np.eye(3); np.linalg.cholesky(a), np.linalg.cholesky(a, upper=True)
    e, u = np.linalg.eigh(c[:, :, :3]); e, u * u, np.linalg.eigvalsh(m[:, :3], "U")
""")
def test_gradients(source):
    check_source(source)


def test_a_small_pivot_does_not_hide_a_later_zero():
    random = numpy.random.default_rng(0)
    large, small = random.integers(10**8, 10**9, (999, 3)), random.integers(-9, 10, (999, 3))
    a = numpy.stack([large, large + small, small], -1).astype(float)
    assert_array_equal(elements(np.linalg.det(np.array(a))), numpy.linalg.det(a))


@slow
def test_a_singular_value_at_the_cutoff_counts_as_in_numpy():
    a = numpy.random.default_rng(0).integers(-1, 2, (2000, 3, 3)).astype(float)
    assert_allclose(elements(np.linalg.pinv(np.array(a), 0.5)), numpy.linalg.pinv(a, 0.5), 0, 1e-13)


def test_a_doubtful_matrix_has_a_gradient_only_if_lapack_agrees():
    host = numpy.array([[1e12, 1e12, 0], [1, 2, 0], [0, 0, 1]])
    a, inverse = np.array(host).requires_grad_(), numpy.linalg.inv(host)
    np.linalg.inv(a)[0, 1].backward()
    assert_allclose(elements(a.grad), -numpy.outer(inverse[0], inverse[:, 1]))
    huge = np.array(ODD["huge"]).requires_grad_()
    with pytest.raises(RuntimeError, match=r"slogdet of a nearly singular .* has no gradient"):
        np.linalg.slogdet(huge).logabsdet.backward()


def test_large_stacks_run_on_the_device_and_keep_lapacks_signs(by_size):
    host = stack(1 << 16, 3, 3)
    a = np.array(host)
    with counting() as used:
        np.linalg.inv(a[:9])
        vectors = np.linalg.eigh(a).eigenvectors
    assert used.kernels_launched == 0
    assert_array_equal(vectors, numpy.linalg.eigh(host).eigenvectors)
    with counting() as used:
        frit.compute(np.linalg.eigvalsh(a), cp.linalg.eigh(cp.asarray(host))[1])
    assert (used.host_fallbacks, used.kernels_launched > 0) == (0, True)
