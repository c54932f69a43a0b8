"""`linalg` on matrices that are factorised in blocks."""

import numpy
import pytest
import scipy.linalg
from numpy.testing import assert_allclose, assert_array_equal

import frit
import frit.cupy as cp
import frit.numpy as np
import scipy_support
import shim
from frit import _core
from frit.cupyx.scipy import linalg
from gradients import check_source
from linalg_support import adjoint, assert_near, compare, outcome, stack
from support import agree, cases, counting, elements

slow = pytest.mark.slow
# One block; several, of which the last is narrow; and with several strips in a panel.
FORMS = [
    (5, 11, "f8"),
    (1, 203, "f8"),
    *(pytest.param(*each, marks=slow) for each in [(2, 70, "c16"), (3, 64, "f4")]),
]
RECTANGLES = [
    (1, 230, 67, "f8"),
    *(pytest.param(*each, marks=slow) for each in [(2, 33, 45, "c16"), (2, 900, 3, "f4")]),
]


@pytest.fixture(autouse=True)
def many_units():
    _core.configure(compute_units=8)


def identities(like):
    return 0 * like + numpy.eye(like.shape[-1], dtype=like.dtype)


@pytest.mark.parametrize(("count", "order", "dtype"), FORMS)
def test_elimination(no_lapack, count, order, dtype):
    a, b = stack(count, order, order, dtype=dtype), stack(count, order, 19, dtype=dtype, seed=1)
    bound = 8 * numpy.linalg.cond(a)
    compare(lambda la, a, b: (la.solve(a, b), la.inv(a.mT)), a, b, epsilons=bound)
    compare(lambda la, a: la.slogdet(a), a, epsilons=bound)
    compare(lambda la, a: la.det(a / 4), a, epsilons=8 * bound)
    x = elements(np.linalg.solve(np.array(a), np.array(b)))
    assert abs(a @ x - b).max() <= 4 * abs(a @ numpy.linalg.solve(a, b) - b).max()


def test_equal_pivots_are_chosen_as_lapack_does():
    a = scipy.linalg.hadamard(256, float)[numpy.random.default_rng(0).permutation(256)]
    for got, expected in zip(
        linalg.lu_factor(cp.asarray(a)), scipy.linalg.lu_factor(a), strict=True
    ):
        assert_array_equal(got.get(), expected)


@pytest.mark.parametrize(("count", "order", "dtype"), FORMS)
def test_cholesky_reads_one_triangle(no_lapack, count, order, dtype):
    roots = stack(count, order, 2 * order, dtype=dtype)
    a = roots @ adjoint(roots)
    is_lower = numpy.tri(order, dtype=bool)
    compare(lambda la, a: la.cholesky(a), numpy.where(is_lower, a, numpy.nan), epsilons=16)
    compare(lambda la, a: la.cholesky(a, upper=True), numpy.triu(a), epsilons=16)


@pytest.mark.parametrize(("count", "rows", "columns", "dtype"), RECTANGLES)
def test_qr_has_lapacks_signs(no_lapack, count, rows, columns, dtype):
    a = stack(count, rows, columns, dtype=dtype)
    bound = 16 * numpy.linalg.cond(a[:, :, :rows])
    compare(lambda la, a: (la.qr(a), la.qr(a, "complete"), la.qr(a, "r")), a, epsilons=bound)


def hard_spectra(order, dtype):
    """Random, of low rank, diagonal, graded, with clusters, and with pairs that nearly agree."""
    a = stack(10, order, order, dtype=dtype)
    basis = numpy.linalg.qr(a[0]).Q
    steps = numpy.arange(order)
    beside = numpy.eye(order, k=1)
    a[1] = a[1, :, :3] @ adjoint(a[1, :, :3])
    a[2], a[3], a[4] = 0, numpy.eye(order), 1
    a[5] *= numpy.logspace(-9, 9, order)
    a[6] = basis * (steps % 3 + 1e-13 * steps) @ adjoint(basis)
    a[7] = numpy.diag(abs(steps - order // 2)) + 2 * beside
    a[8] = numpy.eye(order) - beside
    a[9] = numpy.diag(abs(steps % 7 - 3)) + beside * numpy.where(steps % 7 == 0, 1e-9, 2)
    return a + adjoint(a)


@pytest.mark.parametrize(
    ("order", "dtype"),
    [(21, "f8"), *(pytest.param(*each, marks=slow) for each in [(133, "f8"), (98, "c16")])],
)
def test_eigenvectors_are_orthogonal_also_for_close_eigenvalues(no_lapack, order, dtype):
    a = hard_spectra(order, dtype)
    values, vectors = map(
        elements, np.linalg.eigh(np.array(numpy.tril(a), device=frit.default_device()))
    )
    assert_near(values, numpy.linalg.eigvalsh(a), 32)
    assert_near(vectors * values[:, None] @ adjoint(vectors), a, 4 * order)
    assert_near(adjoint(vectors) @ vectors, identities(a), 32)
    assert_array_equal(elements(np.linalg.eigvalsh(np.array(numpy.triu(a)), "U")), values)


def with_distinct_eigenvalues(order, dtype):
    """Random, graded, nearly diagonal, and tridiagonal with short eigenvectors."""
    a = stack(4, order, order, dtype=dtype)
    scales = numpy.logspace(0, -2, order)
    a[1] = scales[:, None] * (a[1] @ adjoint(a[1]) + order * numpy.eye(order)) * scales
    a[2] = numpy.diag(numpy.arange(order)) + a[2] / 10
    a[3] = numpy.diag(a[3, 0]) + numpy.eye(order, k=1)
    return a + adjoint(a)


@pytest.mark.parametrize(
    ("order", "dtype"),
    [(131, "f8"), *(pytest.param(*each, marks=slow) for each in [(200, "c16"), (417, "f4")])],
)
def test_eigenvectors_of_ordinary_arrays_have_lapacks_signs(no_lapack, order, dtype):
    a = with_distinct_eigenvalues(order, dtype)
    values, vectors = np.linalg.eigh(np.array(a))
    expected = numpy.linalg.eigh(a)
    assert_near(values, expected.eigenvalues, 32)
    assert_allclose(elements(vectors), expected.eigenvectors, atol=1e-6)


def test_lapack_decides_the_signs_that_rounding_could():
    i = numpy.arange(1, 132)
    lehmer = numpy.minimum(i[:, None], i) / numpy.maximum(i[:, None], i)
    a = numpy.stack([2 * numpy.eye(131) - numpy.eye(131, k=-1), lehmer, lehmer**0, numpy.diag(i)])
    assert_array_equal(elements(np.linalg.eigh(np.array(a))[1]), numpy.linalg.eigh(a)[1])


@slow
@pytest.mark.parametrize(
    ("rows", "columns", "dtype"), [(21, 21, "f8"), (90, 70, "f8"), (12, 35, "c16"), (99, 3, "f8")]
)
def test_singular_vectors_are_orthogonal_at_any_rank(no_lapack, rows, columns, dtype):
    a = stack(8, rows, columns, dtype=dtype)
    a[1] = a[1, :, :2] @ a[1, :2]
    a[2], a[3], a[4] = 0, numpy.eye(rows, columns), 1
    a[5] *= numpy.logspace(-12, 12, columns)
    a[6] *= numpy.logspace(-12, 12, rows)[:, None]
    a[7, :, :2] = 0
    rank, bound = min(rows, columns), 2 * (rows + columns)
    left, values, right = map(elements, np.linalg.svd(np.array(a)))
    assert_near(values, numpy.linalg.svdvals(a), 32)
    assert_near(left[..., :rank] * values[:, None] @ right[:, :rank], a, bound)
    for basis in left, right:
        assert_near(adjoint(basis) @ basis, identities(basis), 32)
    compare(lambda la, a: la.pinv(a, 1e-4), a[:5], epsilons=bound * numpy.linalg.cond(a[0]))


@slow
@cases("""
    a = np.sin(np.arange(600.0) ** 2).reshape(50, 12); L = np.linalg;
        L.lstsq(a, a[:, 0] ** 2), L.lstsq(a.T, a[:12, :3] ** 2), L.lstsq(a, a ** 2, 0.5)
    a = np.sin(np.arange(600.0) ** 2).reshape(50, 12); np.linalg.lstsq(a[:, [0, 1, 1]], a[:, 2])
    np.linalg.lstsq(m.T, v[:5]), np.linalg.lstsq(z, z[:, 0] * 1j)[::2], np.linalg.lstsq(f, f)[2]
""")
def test_least_squares(source):
    agree(source, rtol=1e-10)


def odd_matrices(order):
    plain = stack(order, 2 * order) @ stack(order, 2 * order).T
    kinds = {name: plain.copy() for name in ("nan", "infinite", "singular")}
    kinds["nan"][7, 7] = numpy.nan
    kinds["infinite"][7, 3] = kinds["infinite"][3, 7] = numpy.inf
    kinds["singular"][:, 9] = kinds["singular"][9] = 0
    others = {"huge": plain * 1e200, "tiny": plain * 1e-200, "negative": -plain}
    return plain, {**kinds, **others, "zero": 0 * plain, "ones": 0 * plain + 1}


@pytest.mark.parametrize(
    "name",
    [
        "inv",
        *(pytest.param(name, marks=slow) for name in ("slogdet", "cholesky", "qr", "eigvalsh")),
    ],
)
def test_odd_matrices_get_numpys_values_and_errors_at_the_call(name):
    plain, kinds = odd_matrices(11)
    for kind, matrix in kinds.items():
        a = numpy.stack([plain, matrix, plain])
        got = outcome(getattr(np.linalg, name), np.array(a))
        expected = outcome(getattr(numpy.linalg, name), a)
        if isinstance(expected, str):
            assert got == expected, kind
        elif (name, kind) == ("eigvalsh", "ones") or (name, kind) == ("eigvalsh", "singular"):
            assert_near(got[0], expected[0], 32)  # the least values are rounding errors
        else:
            for one, other in zip(got, expected, strict=True):
                assert_allclose(one, other, 1e-9, err_msg=kind)


@slow
@cases("""
    np.linalg.solve(a + 9 * np.eye(10), a[0, :, :3]), np.linalg.inv(a + 9 * np.eye(10))
    np.linalg.slogdet(a).logabsdet, np.linalg.cholesky(a + 19 * np.eye(10))
    e, u = np.linalg.eigh(a); e, u * u
""")
def test_gradients(source):
    check_source(source, a=(2, 10, 10))


@pytest.mark.parametrize("dtype", ["f8", pytest.param("c16", marks=slow)])
def test_scipys_solvers(dtype):
    def program(la, a, b):
        positive = a @ a.T.conj()
        factors = la.lu_factor(a)
        results = [factors, la.lu(a[:, :5]), la.lu(a[:5], True), la.solve(a, b[:, 0]), la.inv(a)]
        results += [la.lu_solve(factors, b, trans) for trans in range(3)]
        results += [la.solve_triangular(a, b, t, t == 1, t == 2) for t in range(3)]
        results += [la.cho_solve(la.cho_factor(positive, lower), b) for lower in (False, True)]
        return results, la.cholesky(positive), la.solve(positive, b, assume_a="pos")

    a = numpy.roll(stack(11, 11, dtype=dtype) + 9 * numpy.eye(11), 4, 0) + 3 * numpy.eye(11)
    scipy_support.compare(program, linalg, scipy.linalg, a, stack(11, 3), tolerance=256)


@pytest.mark.parametrize("a", [[[1e-200, 0], [1e200, 1]], [[1e200, 0], [1e-200, 1e-200]]])
def test_a_badly_scaled_triangle(a):
    def program(la, a):
        return la.solve_triangular(a, a[:, 0] + a[:, 1], lower=True)

    scipy_support.compare(program, linalg, scipy.linalg, numpy.array(a))


def test_scipys_solvers_say_what_is_wrong():
    singular = cp.diag(cp.array([1.0, 0, 2]))
    with pytest.warns(RuntimeWarning, match="Diagonal number 2 is exactly zero"):
        linalg.lu_factor(singular)
    with pytest.raises(numpy.linalg.LinAlgError, match="at diagonal 1"):
        linalg.solve_triangular(singular, cp.ones(3))
    with pytest.raises(ValueError, match="infs or NaNs"):
        linalg.solve(1 / singular, cp.ones(3))
    with pytest.raises(ValueError, match=r"\(3, 3\) and \(4,\) do not match"):
        linalg.cho_solve((singular, True), cp.ones(4))


def test_lapack_takes_large_matrices_until_a_gpu_would_gain(by_size):
    a = stack(300, 300)
    with counting() as used:
        inverse = np.linalg.inv(np.array(a))
    assert (used.kernels_launched, used.host_fallbacks) == (0, 0)
    assert_array_equal(inverse, numpy.linalg.inv(a))


@slow
@shim.on_shim({"is_gpu": 1}, FRIT_PLACE="auto")
def test_a_gpu_takes_ordinary_matrices_after_enough_work_and_until_lapack_repeats_one():
    def is_on_device(a):
        with counting() as used:
            vectors = numpy.asarray(np.linalg.eigh(np.array(a)).eigenvectors)
        assert_allclose(vectors, numpy.linalg.eigh(a).eigenvectors, atol=1e-9)
        return used.kernels_launched > 0

    a = stack(96, 128, 128)
    assert not is_on_device(a)
    assert any(is_on_device(a) for _ in range(99))
    assert [is_on_device(each) for each in (a**0, a)] == [True, False]


def test_on_a_cpu_lapack_takes_cupys_large_matrices_too(by_size):
    a, is_cpu = cp.asarray(stack(30, 30)), frit.default_device().type == "cpu"
    with counting() as used:
        inverse = cp.linalg.inv(a)
    assert isinstance(inverse, cp.ndarray)
    assert (used.kernels_launched == 0, used.host_fallbacks) == (is_cpu, 0)
