import copy
import pickle

import numpy
import pytest
import scipy.sparse
import scipy.sparse.linalg

import frit
import frit.cupy as cp
import frit.numpy as np
from frit.cupyx.scipy import sparse
from frit.cupyx.scipy.sparse import linalg
from scipy_support import compare, noise, to_device
from support import counting

FORMATS = ["csr", "csc", "coo", "dia"]


def check(program, *inputs, tolerance=0):
    compare(program, sparse, scipy.sparse, *inputs, tolerance=tolerance)


def matrix(shape, format="csr", dtype="float64", seed=0, count=25):
    """As COO, it has entries that repeat a position."""
    random = numpy.random.default_rng(seed)
    positions = random.integers(0, shape[0], count), random.integers(0, shape[1], count)
    return scipy.sparse.coo_matrix((noise(count, dtype, seed), positions), shape).asformat(format)


def laplacian(side, dtype="float64"):
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
    return scipy.sparse.kronsum(line, line, "csr").astype(dtype)


@pytest.mark.parametrize("format", FORMATS[:3])
def test_construction_and_conversion(format):
    def program(s, a, dense):
        make = getattr(s, f"{format}_matrix")
        triplets = make((a.data, (a.row, a.col)))
        compressed = [triplets.tocsr(), triplets.tocsc()]
        return [
            make(a, dtype="float32"),
            make(dense),
            make((2, 3)),
            make((0, 3)).toarray(),
            triplets.toarray(),
            triplets.nnz,
            *((each.data, each.indices, each.indptr) for each in compressed),
            *(type(each)((each.data, each.indices, each.indptr)) for each in compressed),
            triplets.T.tocoo(),
            triplets.reshape((-1, 3)),
            triplets.reshape((14, 3), order="F"),
        ]

    check(program, matrix((6, 7), "coo"), numpy.triu(noise((3, 4))), tolerance=2)


@pytest.mark.parametrize("dtype", ["float32", "complex128", "int32"])
@pytest.mark.parametrize("format", FORMATS)
def test_arithmetic(format, dtype):
    def program(s, a, b, dense):
        return [
            *(
                a + b,
                a - b,
                (a.tocsr() - a).nnz,
                a.multiply(b),
                a != b,
                -a,
                abs(a),
                a.conj().T,
                a.power(2),
            ),
            *(3 * a, a + dense, dense - a, a.multiply(dense[0]), a @ b.T, (a.T * b) ** 3),
            *(a.sum(), a.sum(0), a.sum(-1), a.diagonal(1), a.count_nonzero()),
        ]

    inputs = matrix((6, 7), format, dtype), matrix((6, 7), "csr", dtype, 1), noise((6, 7), dtype)
    check(program, *inputs, tolerance=8)


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
def test_comparisons_and_functions_of_entries():
    def program(s, a, b):
        return [
            a > 0.5,
            a < 0.5,
            a < b,
            a == b,
            a.maximum(b),
            a.minimum(-1),
            a.sin(),
            a / 4,
            a.mean(0),
        ]

    check(program, matrix((6, 7)), matrix((6, 7), seed=1), tolerance=4)


@pytest.mark.parametrize("dtype", ["bool", "int8", "float32", "float64", "complex64"])
@pytest.mark.parametrize("format", FORMATS)
def test_products_with_dense_arrays(format, dtype):
    def program(s, a, x):
        return [a @ x, a * x[:, 1], x[:6].T @ a, x[:6, 0] @ a, a.dot(x * 0.5j), a @ x[:, :0]]

    check(program, matrix((6, 7), format, dtype), noise((7, 3), dtype), tolerance=8)


def test_rows_of_very_uneven_length(kernel_style):
    lengths = [0, 3, 64, 63, 0, 129, 4096, 20000, 1, 8191, 0]
    starts = numpy.cumsum([0, *lengths])
    columns = numpy.random.default_rng(0).integers(0, 500, starts[-1])
    a = scipy.sparse.csr_matrix((noise(starts[-1], "int64") * 1.0, columns, starts))
    check(lambda s, a, x: [a @ x, a @ x[:, 0]], a, noise((500, 3), "int64") * 1.0)


def test_a_product_with_compressed_rows_is_lazy_and_waits_for_nothing():
    a, x = to_device(laplacian(20)), cp.ones(400)
    with counting() as used:
        y = a @ x
        assert "row_products of" in frit.explain(y)
        frit.compute(y)
    assert used.waits == 0


@pytest.mark.parametrize("format", FORMATS[:3])
def test_overwritten_indices_reach_no_other_memory(format, kernel_style):
    a = to_device(matrix((6, 7), format, count=300))
    for indices in a._arrays[1:]:
        indices[::2], indices[1::2] = 2**31 - 1, -(2**31)
    assert (a @ cp.zeros(7)).tolist() == [0] * 6


def test_changes_to_the_arrays_are_seen():
    a, x = sparse.csr_matrix(cp.array([[1.0, 0], [2, 3]])), cp.array([1.0, 10])
    transposed = a.T
    a *= 2
    a.data[0] = 0
    assert ((a @ x).tolist(), (transposed @ x).tolist()) == ([0, 64], [40, 60])
    a.eliminate_zeros()
    assert (a.nnz, a.indptr.tolist()) == (2, [0, 0, 2])


@pytest.mark.parametrize("format", FORMATS)
def test_an_operator_sees_changes_to_its_matrix(format):
    a = sparse.eye(3, format=format)
    operator = linalg.aslinearoperator(a)
    assert operator.rmatvec(cp.ones(3)).tolist() == [1, 1, 1]
    a.data *= 3
    assert (operator @ cp.ones(3)).tolist() == operator.rmatvec(cp.ones(3)).tolist() == [3, 3, 3]
    assert cp.get_array_module(a) is cp


def test_diagonals_are_stored_as_in_scipy():
    def program(s, rows, x):
        a, b = s.diags([1.0, -2, 1], [-1, 0, 2], (4, 5)), s.dia_matrix((rows, [-1, 2, 9]), (6, 5))
        a.data[1] = 9
        return [
            a,
            a.data,
            a.offsets,
            a.nnz,
            b.nnz,
            b.T,
            b @ x,
            b.sum(),
            b.tocoo().nnz,
            b.tocsr().todia(),
        ]

    check(program, noise((3, 4)), noise(5), tolerance=4)


def test_writes_to_the_indices_are_seen():
    def program(s, dense):
        a, b = s.csr_matrix(dense).tocoo(), s.csr_matrix(dense)
        a.row = 1 - a.row
        b.indices[:] = 1 - b.indices
        b.has_sorted_indices = b.has_canonical_format = False
        return a.tocsr(), b + b, b.diagonal(), b[0, 0], b.sorted_indices().data

    check(program, noise((2, 2)))
    for name in ("indices", "indptr"):
        a = sparse.eye(3, format="csr")
        setattr(a, name, getattr(a, name)[:2])
        with pytest.raises(ValueError, match="shape"):
            a @ cp.ones(3)


def test_sums_keep_their_precision(kernel_style):
    a = sparse.csr_matrix(cp.full((1, 1_000_000), 0.1, "float32"))
    assert a.sum(1).item() == pytest.approx(1e5, rel=3e-5)
    assert a.sum(1, "float64").item() == pytest.approx(1e6 * float(numpy.float32(0.1)), rel=1e-13)
    assert cp.sum(a).item() == pytest.approx(1e5, rel=1e-6)
    assert sparse.csr_matrix(cp.full((1, 4), 2**62)).mean().item() == 2**62


def test_unsorted_and_repeated_indices():
    a = sparse.csr_matrix(([1.0, 2, 3, 4], [2, 0, 2, 1], [0, 3, 4]))
    assert (a[0, 2], a.has_sorted_indices) == (4, False)
    a.sort_indices()
    assert (a.indices.tolist(), a.has_sorted_indices) == ([0, 2, 2, 1], True)
    a.sum_duplicates()
    assert (a.data.tolist(), a.indptr.tolist()) == ([2, 4, 4], [0, 2, 3])


@pytest.mark.parametrize("format", ["csr", "csc"])
def test_indexing(format):
    def program(s, a, i, mask):
        return [
            a[2, -1],
            a[1],
            a[:, 3],
            a[1:5:2, ::-1],
            a[i],
            a[2:, i],
            a[i, i],
            a[mask],
            a[i[:, None], i],
        ]

    check(program, matrix((6, 7), format), numpy.array([4, -1, 0, 4]), noise(6) > 0)


def test_builders():
    def program(s, a, b, rows):
        return [
            s.eye(3, 5, 1),
            s.identity(2, "float32"),
            s.diags([1.0, -2.0, 1.0], [-1, 0, 2], (4, 5)),
            s.diags(rows[0], 1),
            s.spdiags(rows, [-1, 2], 5, 4),
            s.kron(a, b),
            s.kronsum(b, b),
            s.bmat([[a, None], [None, b]]),
            s.hstack([a, a]),
            s.vstack([b, b], "csc"),
            s.tril(a, -1),
            s.triu(a),
            s.find(a),
        ]

    check(program, matrix((6, 7)), matrix((3, 3)), noise((2, 4)))


def test_a_random_matrix_has_distinct_positions_and_follows_its_seed():
    a, b = (sparse.random(30, 40, 0.25, "csr", random_state=5) for _ in range(2))
    assert (a.nnz, (a != b).nnz) == (300, 0)


def test_pickles_and_copies():
    a = to_device(matrix((6, 7)))
    for other in (pickle.loads(pickle.dumps(a)), copy.deepcopy(a)):
        assert (type(other), (other != a).nnz) == (sparse.csr_matrix, 0)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: sparse.coo_matrix(([1], ([2], [0])), (2, 2)), ValueError, "extent of 2"),
        (lambda: sparse.csr_matrix(([1], ([-1], [0]))), ValueError, "from -1"),
        (lambda: sparse.csr_matrix(([1, 2], [0, 1], [0, 2, 1])), ValueError, "may not fall"),
        (lambda: sparse.csr_matrix(([1], [0], [0, 2])), ValueError, "indptr needs"),
        (lambda: sparse.csr_matrix((2**31, 1)), ValueError, "two extents"),
        (lambda: sparse.eye(3) @ cp.ones(4), ValueError, r"\(3, 3\) and \(4,\)"),
        (lambda: sparse.eye(3) + sparse.eye(2), ValueError, "differ"),
        (lambda: sparse.csr_array, AttributeError, "matrix classes"),
        (lambda: sparse.random(3, 3, dtype=int), TypeError, "data_rvs"),
        (lambda: sparse.eye(3) + 1, NotImplementedError, "toarray"),
        (lambda: sparse.eye(3)[3, 0], IndexError, "out of bounds"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("kind", [scipy.sparse.csr_matrix, scipy.sparse.coo_array])
def test_scipys_own_matrix_times_a_large_array(kind, place):
    a, host = kind(laplacian(1100)), noise(1100**2)
    x = np.array(host) * 2
    numpy.testing.assert_array_equal(a @ x, a @ (host * 2))
    numpy.testing.assert_array_equal(x @ a, (host * 2) @ a)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("solver", [linalg.cg, linalg.gmres])
def test_a_solver_reaches_its_tolerance(solver, dtype):
    a, b = laplacian(12, dtype), noise(144, dtype)
    if solver is linalg.gmres:
        a = a + scipy.sparse.eye(144, k=2) * b[0]
    diagonal = cp.asarray(a.diagonal())
    for M in (None, linalg.LinearOperator(a.shape, lambda x: x / diagonal)):
        x, info = solver(to_device(a), cp.asarray(b), rtol=1e-10, M=M)
        assert (info, x.dtype) == (0, dtype)
        assert numpy.linalg.norm(a @ x.get() - b) <= 1e-10 * numpy.linalg.norm(b)


@pytest.mark.parametrize("solver", [linalg.cg, linalg.gmres])
def test_a_solver_says_when_it_has_not_converged(solver):
    a, b, seen = to_device(laplacian(12)), cp.asarray(noise(144)), []
    assert solver(a, b, maxiter=3, callback=seen.append)[1] == len(seen) == 3
    assert solver(a, b * numpy.nan)[1] > 0
    assert solver(a, b * numpy.inf)[1] > 0
    x, info = solver(a, b * 0, x0=b)
    assert (info, x.any()) == (0, False)
    assert solver(sparse.eye(144), b)[1] == 0


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("damp", [0, 0.5])
def test_least_squares(damp, dtype):
    a, b = matrix((40, 12), dtype=dtype, count=200), noise(40, dtype)
    stacked = numpy.vstack([a.toarray(), damp * numpy.eye(12)])
    expected = numpy.linalg.lstsq(stacked, numpy.pad(b, (0, 12)))[0]
    x, stop, _, residual, *_ = linalg.lsqr(to_device(a), cp.asarray(b), damp)
    numpy.testing.assert_allclose(x.get(), expected, atol=1e-13)
    assert (stop, residual) == (2, pytest.approx(numpy.linalg.norm(a @ expected - b)))


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("which", ["LM", "LA", "SA"])
def test_eigenvalues(which, dtype):
    a = matrix((150, 150), dtype=dtype, count=900)
    a = a + a.conj().T
    every = numpy.linalg.eigvalsh(a.toarray())
    wanted = {"LM": every[numpy.argsort(abs(every))][-4:], "LA": every[-4:], "SA": every[:4]}[which]
    values, vectors = (each.get() for each in linalg.eigsh(to_device(a), 4, which=which))
    numpy.testing.assert_allclose(values, numpy.sort(wanted), rtol=1e-13)
    numpy.testing.assert_allclose(a @ vectors, vectors * values, atol=1e-12)
    numpy.testing.assert_allclose(vectors.conj().T @ vectors, numpy.eye(4), atol=1e-13)


@pytest.mark.parametrize("n", [5, 100])
def test_eigenvalues_that_repeat(n):
    values = linalg.eigsh(sparse.eye(n) * 3, 3, return_eigenvectors=False)
    numpy.testing.assert_allclose(values.get(), [3, 3, 3], rtol=1e-14)


def test_operators_combine():
    class Shift(linalg.LinearOperator):
        def _matvec(self, x):
            return cp.roll(x, 1)

        def _rmatvec(self, x):
            return cp.roll(x, -1)

    dense, x = noise((4, 4), "complex128"), noise((4, 2))
    both = 2j * Shift(float, (4, 4)) @ linalg.aslinearoperator(cp.asarray(dense)) - Shift(
        float, (4, 4)
    )
    shift = numpy.roll(numpy.eye(4), 1, 0)
    expected = 2j * shift @ dense - shift
    for got, wanted in [(both, expected), (both.T, expected.T), (both.H, expected.conj().T)]:
        numpy.testing.assert_allclose((got @ cp.asarray(x)).get(), wanted @ x, atol=1e-14)
