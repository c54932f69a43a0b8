"""The kernels of matrix products, on every path."""

import itertools

import numpy
import pytest

import frit
import frit.numpy as np
from frit import _core
from support import DTYPES, KERNEL_STYLES, counting

# Around the edges of every tile, of the blocks of the depth, and of a vector.
SHAPES = [
    (33, 5, 31),
    (64, 16, 64),
    (65, 17, 63),
    (127, 257, 129),
    (128, 256, 256),
    (2, 40, 531),
    (531, 9, 3),
    (530, 3, 353),
    (12, 5001, 20),
]


@pytest.fixture(params=[*KERNEL_STYLES, "warps", "warpgroups"])
def path(request):
    """A device without tensor cores emulates their instruction."""
    _core.configure(style=request.param, fusion="always")
    return request.param


def whole_numbers(shape, dtype, seed=0):
    """Their products are exact in any order."""
    return numpy.random.default_rng(seed).integers(-3, 4, shape).astype(dtype)


def poison(shape, dtype):
    """Leaves the pool with a buffer of NaN, or of all bits, which the next result gets."""
    frit.compute(np.full(numpy.prod(shape) * numpy.dtype(dtype).itemsize, 255, "uint8"))


def check_product(first, second, view=lambda a, b: (a, b)):
    operands = view(np.array(first), np.array(second))
    with numpy.errstate(all="ignore"):
        expected = numpy.matmul(*view(first, second))
    poison(expected.shape, expected.dtype)
    got = np.matmul(*operands)
    numpy.testing.assert_array_equal(numpy.asarray(got), expected, strict=True)
    assert got.flags.c_contiguous


@pytest.mark.slow
@pytest.mark.parametrize("orders", ["CC", "CF", "FC", "FF"])
def test_sizes_around_the_tiles(path, orders):
    for rows, depth, columns in SHAPES:
        first = whole_numbers((rows, depth), "float32").copy(orders[0])
        check_product(first, whole_numbers((depth, columns), "float32", 1).copy(orders[1]))


@pytest.mark.parametrize(
    "cores",
    ["warps f2", "warps f4", "warps f8", "earlier_warps f8", "warpgroups f2", "warpgroups f4"],
)
@pytest.mark.parametrize("shape", [(132, 264, 136), (60, 72, 500), (128, 136, 256)])
def test_tensor_cores_take_each_layout(cores, shape):
    kind, dtype = cores.split()
    _core.configure(style=kind, compute_units=1)
    first, second = whole_numbers(shape[:2], dtype), whole_numbers(shape[1:], dtype, 1)
    assert "tensor_product" in frit.explain(np.array(first) @ np.array(second))
    check_product(first, second)
    check_product(first.copy("F"), second.copy("F"))
    check_product(first, second, lambda a, b: (a[1:, 1:], b[1:, 1:]))


@pytest.mark.parametrize("orders", ["CC", "CF", "FC", "FF"])
def test_halves_are_streamed_from_any_start_that_is_aligned_to_four(orders):
    _core.configure(style="warpgroups", compute_units=1)
    first = whole_numbers((144, 408), "f2").copy(orders[0])
    second = whole_numbers((408, 272), "f2", 1).copy(orders[1])
    assert "#define LEFT_RUN 8" in frit.explain(np.array(first) @ np.array(second), source=True)
    check_product(first, second)
    check_product(first, second, lambda a, b: (a[4:-4, 4:-4], b[4:-4, 4:-4]))
    check_product(first, second, lambda a, b: (a[:, :8], b[:8]))


@pytest.mark.parametrize("notable", [1, numpy.inf])
def test_a_long_depth_of_several_axes(path, notable):
    _core.configure(style=path, compute_units=1)
    hosts = whole_numbers((20, 9, 14, 12), "f4"), whole_numbers((9, 14, 12, 24), "f4", 1)
    hosts[0][3, 8, 5, 5] = notable

    def program(np, first, second):
        return np.einsum("iabc,abcj->ij", first[:, :, 1:, 1:], second[:, :-1, :-1])

    with numpy.errstate(invalid="ignore"):
        expected = program(numpy, *hosts)
    numpy.testing.assert_array_equal(program(np, *map(np.array, hosts)), expected)


@pytest.mark.slow
@pytest.mark.parametrize("dtype", [*DTYPES, "complex64", "complex128"])
def test_every_dtype(kernel_style, dtype):
    first, second = whole_numbers((36, 44), dtype), whole_numbers((44, 68), dtype, 1)
    if dtype == "bool":
        first[::2, 2:] = False
    if dtype.startswith("complex"):
        first.imag, second.imag = first.real[::-1], second.real[::-1]
    check_product(first, second)
    check_product(first, second[:, 0])


@pytest.mark.parametrize("dtypes", ["i1 u1", "f4 f8", "f2 i1", "i8 u8", "? f4", "c8 f8"])
def test_mixed_dtypes(kernel_style, dtypes):
    first, second = dtypes.split()
    check_product(
        abs(whole_numbers((21, 19), first)), abs(whole_numbers((19, 23), "i1")).astype(second)
    )


VIEWS = {
    "steps": lambda a, b: (a[0, 0, ::2, ::3], b[0, ::3, 1::2]),
    "backwards": lambda a, b: (a[0, 0, ::-1, ::-1], b[0, ::-1, ::-1]),
    "unaligned": lambda a, b: (a[0, 0, :, 1:45], b[0, 1:45, 1:41]),
    "batches": lambda a, b: (a, b),
    "one right factor": lambda a, b: (a[:, :, 1:], b[0]),
    "one left factor": lambda a, b: (a[0, 0], b.mT),
    "crossed batches": lambda a, b: (a[:, :1], b),
    "tiny batches": lambda a, b: (a.reshape(-1, 4, 4)[:432], b.reshape(-1, 4, 4)),
    "vectors": lambda a, b: (a[0, 0, 0], b),
    "no depth": lambda a, b: (a[..., :0], b[:, :0]),
    "no rows": lambda a, b: (a[..., :0, :], b),
}


@pytest.mark.parametrize("view", VIEWS)
def test_strides_and_batches(path, view):
    check_product(
        whole_numbers((2, 3, 40, 48), "f4"), whole_numbers((3, 48, 48), "f4", 1), VIEWS[view]
    )


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_notable_values_stay_in_their_rows_and_columns(path, dtype):
    limits = numpy.finfo(dtype)
    first, second = whole_numbers((37, 21), dtype), whole_numbers((21, 39), dtype, 1)
    first[36, 20], first[3, 0], second[20, 38] = numpy.inf, numpy.nan, -numpy.inf
    first[5], first[6], first[7] = 0, 0, first[7] * limits.smallest_subnormal
    first[5, 1], first[6, 2] = limits.max, limits.max / 4
    check_product(first, second)


@pytest.mark.parametrize(("rows", "depth"), [(96, 1000), (12, 20_000)])
def test_float32_is_as_accurate_as_an_ordinary_product(path, rows, depth):
    first, second = numpy.random.default_rng(0).random((2, rows, depth), "float32")
    exact = first.astype(float) @ second.astype(float).T
    ordinary = (first[:, None] * second).cumsum(-1)[..., -1]
    got = numpy.asarray(np.array(first) @ np.array(second).T)
    assert numpy.linalg.norm(got - exact) <= 1.05 * numpy.linalg.norm(ordinary - exact)


def test_the_error_of_a_long_float32_sum_grows_slowly(path):
    _core.configure(style=path, compute_units=1)
    first, second = numpy.random.default_rng(0).random((2, 32, 8200), "float32")
    exact = first.astype(float) @ second.astype(float).T
    assert abs(np.array(first) @ np.array(second).T / exact - 1).max() < 1e-6


def test_tiny_factors_keep_all_their_bits(path):
    first = numpy.random.default_rng(0).random((20, 20), "float32") * numpy.float32(2.0**-120)
    check_product(first, numpy.eye(20, dtype="float32") * numpy.float32(2.0**100))


def test_a_nan_does_not_cost_other_rows_their_tiny_factors(path):
    first, second = numpy.zeros((128, 256), "float32"), numpy.zeros((256, 128), "float32")
    first[:, 0], first[0, 5], second[0] = 1e-40, numpy.nan, 2.0**100
    check_product(first, second)


def test_parts_of_complex_numbers_are_not_unfolded(kernel_style):
    numbers = whole_numbers((72, 52), "complex64") + 1j * whole_numbers((72, 52), "float32", 1)
    with counting() as used:
        check_product(numbers, numbers, lambda a, b: (a.real, b.imag.T))
    assert used.peak_bytes < 72 * 72 * 52


@pytest.mark.parametrize("dtype", ["bool", "complex64"])
def test_broadcast_factors_that_are_copied_first(kernel_style, dtype):
    def repeated(a, b):
        return numpy.broadcast_to(a, (3, 2, 20, 30)), numpy.broadcast_to(b, (3, 2, 30, 20))

    check_product(whole_numbers((3, 1, 20, 30), dtype), whole_numbers((2, 30, 20), dtype), repeated)
    check_product(
        whole_numbers((30,), dtype),
        whole_numbers((30, 70), dtype),
        lambda a, b: (numpy.broadcast_to(a, (40, 30)), b),
    )


def test_the_epilogue_is_fused_and_no_factor_is_copied(path):
    hosts = [whole_numbers(shape, "f4") for shape in [(50, 90), (70, 50), 70, (90, 70)]]

    def layer(np, x, weights, bias, residual):
        return np.maximum(x.T @ weights.T + bias, 0) * 0.5 + residual

    result = layer(np, *(given := [np.array(host) for host in hosts]))
    with counting() as used:
        frit.compute(result)
    assert used.kernels_launched == 1
    assert used.peak_bytes < result.nbytes + given[0].nbytes
    numpy.testing.assert_array_equal(result, layer(numpy, *hosts))


def test_a_library_function_has_the_same_bits_in_an_epilogue(path):
    x = np.array(numpy.random.default_rng(0).normal(size=(45, 31)))
    fused = numpy.asarray(np.tanh(x @ x.T))
    frit.compute(stored := x @ x.T)
    numpy.testing.assert_array_equal(fused, np.tanh(stored))


def test_products_among_writes(kernel_style):
    def program(np, a, b):
        before = a @ b
        a[1:] = a[:-1] @ b
        b[:20] += a[20:] @ b
        a @= (b % 3).T
        return before, a, b, (a @ b).sum(1), (a @ b).T + b, (a @ a) @ (b @ b)[:, :9]

    hosts = [whole_numbers((40, 40), "int64", seed) for seed in (0, 1)]
    got = program(np, *map(np.array, hosts))
    frit.compute(*got)
    for one, other in zip(got, program(numpy, *hosts), strict=True):
        numpy.testing.assert_array_equal(one, other)


def test_a_long_depth_is_split_in_a_fixed_order(kernel_style):
    x = np.array(numpy.random.default_rng(0).random((16, 200_000), "float32"))
    assert "partial results" in frit.explain(x @ x.T)
    assert len({numpy.asarray(x @ x.T).tobytes() for _ in range(3)}) == 1


def test_a_matrix_times_a_vector_reads_the_matrix_once(kernel_style):
    matrix, vector = np.array(whole_numbers((300, 300), "f4")), np.array(whole_numbers(300, "f4"))
    with counting() as used:
        frit.compute((matrix * 2) @ vector)
        frit.compute(vector @ matrix)
    assert used.bytes_moved < 2.1 * matrix.nbytes


def test_new_sizes_compile_nothing():
    def multiply(sizes):
        for rows, depth, columns in itertools.product(sizes, repeat=3):
            first, second = (
                np.array(numpy.ones(shape)) for shape in [(rows, depth), (depth, columns)]
            )
            assert numpy.asarray(first @ second).min() == depth

    multiply([21])
    with counting() as used:
        multiply([19, 23, 25])
    assert used.kernels_compiled == 0
