"""Every kind of generated kernel, in both shapes, at sizes around its steps, tiles and classes."""

import numpy
import pytest

import workloads
from frit import _core
from support import KERNEL_STYLES, check, uniform

LENGTHS = [0, 1, 2, 7, 8, 9, 63, 65, 251, 256, 257, 1025, 4096, 4097, 32769, 65536, 65537, 262147]
PLANES = [
    (0, 5), (5, 0), (1, 1), (1, 9), (9, 1), (3, 7), (33, 257), (257, 33), (513, 9), (5, 513),
    (260, 256), (2, 40001), (40001, 2), (131, 1025),
]  # fmt: skip


def whole_numbers(shape, dtype="int64"):
    return numpy.random.default_rng(0).integers(-50, 50, shape).astype(dtype)


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32", "float64"])
def test_maps_over_one_axis(kernel_style, dtype):
    def program(np, x):
        return x * 2 + 1, x[1:] - x[:-1], x[::-2] + np.arange(len(x))[::2].astype("int8")

    for length in LENGTHS:
        check(program, whole_numbers(length, dtype))


def test_float16_at_unaligned_addresses(kernel_style):
    def program(np, x):
        written = np.array(x)
        written[:, 1:] = x[:, :-1]
        inner = x[:, 1:]
        return x.any(1), x.argmax(1), np.isnan(inner), np.sign(inner), written, inner @ x[:, 1:].T

    check(program, (whole_numbers((100, 101)) % 3).astype("float16"))
    check(lambda np, x: x[1:].astype(bool), whole_numbers(5000, "float16"))


def test_maps_over_broadcasts_and_transposes(kernel_style):
    def program(np, x, transposed):
        return x * x[:, :1] + x[:1] - transposed.T

    for shape in PLANES:
        check(program, whole_numbers(shape, "float32"), whole_numbers(shape[::-1], "float32"))


def test_maps_over_many_axes(kernel_style):
    for shape in [(2, 3, 4, 5, 3, 2, 3), (17, 9, 33), (5, 3, 11, 37)]:
        inner = (slice(1, None),) * len(shape)
        check(lambda np, x, inner=inner: x[inner] * 2, whole_numbers(shape))


def test_writes_leave_the_rest_alone(kernel_style):
    for shape in PLANES:
        check(workloads.stencil_sweeps, uniform(shape), uniform(shape, seed=1))


@pytest.mark.parametrize("dtype", ["int8", "float32", "float64"])
def test_total_reductions(kernel_style, dtype):
    for length in LENGTHS:
        check(lambda np, x: [x.sum(), x.min()] if len(x) else x.sum(), whole_numbers(length, dtype))


@pytest.mark.parametrize("axis", [0, 1, None])
def test_reductions_of_planes(kernel_style, axis):
    def program(np, x):
        inner = x[:, 1:]
        return [inner.sum(axis), inner.max(axis)] if inner.size else inner.sum(axis)

    for shape in PLANES:
        check(program, whole_numbers(shape, "float32"))


@pytest.mark.parametrize("axes", [(0, 2), (1,), (1, 3), (0, 1, 2)])
def test_reductions_over_scattered_axes(kernel_style, axes):
    for shape in [(2, 3, 5, 7), (9, 17, 33, 19)]:
        check(lambda np, x: x[:, 1:, :, 1:].sum(axes), whole_numbers(shape))


@pytest.mark.parametrize(
    "shapes",
    [
        [(0, 3), (1, 1), (3, 1), (1, 3), (7, 9), (1500, 3), (257, 33), (9, 4096), (9, 4095)],
        [(300, 256), (20, 4096)],
        [(9, 4097), (9, 8191)],
        [(9, 8194), (9, 12288)],
        [(9, 32769), (300, 2, 17)],
    ],
    ids=["short", "aligned", "one class longer", "two classes longer", "too long to hold"],
)
def test_rows_that_use_their_own_reduction(kernel_style, shapes):
    def program(np, x):
        costly = x // 3
        return costly - costly.sum(axis=-1, keepdims=True) + x

    for shape in shapes:
        check(program, whole_numbers(shape))


def test_results_that_share_a_pass_with_a_reduction(kernel_style):
    def program(np, x, out):
        doubled = x * 2
        out[1:] = doubled.sum(0)
        return doubled, out

    for shape in [(3, 7), (600, 515)]:
        check(program, whole_numbers(shape), whole_numbers(shape[1] + 1))


@pytest.mark.parametrize("style", KERNEL_STYLES)
def test_general_kernels(style):
    _core.configure(style, "never")
    for plane in PLANES:
        check(lambda np, x: [x * 2 + x[::-1], x.sum(0), x.sum(1), x.sum()], whole_numbers(plane))
