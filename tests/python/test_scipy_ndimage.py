import numpy
import pytest
import scipy.ndimage

import frit
import frit.cupy as cp
from frit.cupyx.scipy import ndimage
from scipy_support import compare, noise
from support import counting

MODES = ["reflect", "mirror", "nearest", "wrap", "constant"]
SPLINE_MODES = [*MODES, "grid-wrap", "grid-constant"]
CROSS = numpy.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]])
LOPSIDED = numpy.array([[1, 0, 1, 1], [0, 1, 1, 0]])


def check(program, *inputs, tolerance=0):
    compare(program, ndimage, scipy.ndimage, *inputs, tolerance=tolerance)


@pytest.mark.parametrize("mode", MODES)
def test_correlations_at_the_edges(mode):
    def program(nd, image, weights):
        how = {"mode": mode, "cval": 1.5}
        return [
            nd.correlate1d(image, weights[0], 0, origin=-2, **how),
            nd.convolve1d(image, weights[0], origin=1, **how),
            nd.correlate1d(image, weights.ravel(), 0, **how),  # longer than the axis
            nd.correlate(image, weights, origin=(1, -1), **how),
            nd.convolve(image, weights, **how),
        ]

    check(program, noise((5, 9)), noise((3, 4), seed=1))


@pytest.mark.parametrize("size", [3, 201])
def test_weights_and_pixels_that_are_not_finite(size):
    def program(nd, line, weights):
        result = nd.correlate(line, weights)
        return result.real, result.imag

    line, weights = noise(300, "complex128"), abs(noise(size))
    line[5], weights[1] = numpy.inf, numpy.nan
    check(program, line, weights, tolerance=0 if size == 3 else 16)  # a long sum has another order


@pytest.mark.parametrize("dtype", ["uint8", "int32", "float32", "float64", "complex128"])
def test_linear_filters(dtype):
    def program(nd, image):
        return [
            nd.gaussian_filter(image, (1, 0.6), mode=("wrap", "nearest")),
            nd.uniform_filter(image, (3, 4), origin=(0, 1)),
            nd.sobel(image, 0),
            nd.laplace(image),
        ]

    check(program, noise((12, 17), dtype), tolerance=8)


def test_derivatives_and_long_windows():
    def program(nd, image, weights):
        return [
            *(nd.gaussian_filter1d(image, 0.8, 0, order) for order in (1, 2, 3)),
            nd.gaussian_filter(image, 20, axes=1),
            nd.gaussian_laplace(image, 0.5),
            nd.gaussian_gradient_magnitude(image, 0.5),
            nd.prewitt(image),
            nd.correlate(image, weights),
        ]

    check(program, noise((12, 17)), noise((9, 9)), tolerance=16)


def test_a_flat_image_of_bytes_is_truncated_as_in_scipy():
    image = numpy.repeat(numpy.arange(256, dtype="uint8"), 12).reshape(256, 12)
    check(lambda nd, x: [nd.gaussian_filter1d(x, sigma) for sigma in (1, 1.7)], image)


def test_a_filtered_mask_is_truncated_too():
    check(
        lambda nd, x: [nd.gaussian_filter(x, 0.5), nd.uniform_filter(x, 3)], noise((12, 17)) < 1.5
    )


def test_a_weight_of_zero_hides_a_nan():
    image, large = noise((12, 12)), numpy.pad(numpy.ones((9, 8)), ((0, 0), (0, 1)))
    image[4, 5] = numpy.nan
    check(lambda nd, x: [nd.correlate(x, CROSS), nd.correlate(x, large)], image, tolerance=16)


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_ranks_and_grey_morphology(dtype):
    def program(nd, image):
        return [
            nd.minimum_filter(image, (2, 3), mode="constant", cval=7),
            nd.maximum_filter(image, footprint=LOPSIDED, origin=(0, 1)),
            nd.maximum_filter1d(image, 70),
            nd.median_filter(image, 3),
            nd.median_filter(image, (6, 7), mode="wrap"),
            nd.percentile_filter(image, -30, footprint=LOPSIDED),
            nd.grey_dilation(image, footprint=LOPSIDED),
            nd.grey_closing(image, size=(2, 3)),
            nd.white_tophat(image, 2),
            nd.morphological_gradient(image, footprint=CROSS),
        ]

    check(program, noise((12, 17), dtype))


@pytest.mark.parametrize("size", [3, 4, 5, 7, 12])
def test_every_rank_of_a_network(size):
    def program(nd, image):
        return [nd.rank_filter(image, rank, (1, size)) for rank in range(size)]

    check(program, noise((20, 50), "int8"))


def test_binary_morphology():
    def program(nd, mask, other):
        return [
            nd.binary_erosion(mask, border_value=1),
            nd.binary_dilation(~mask, LOPSIDED, origin=(0, 1)),
            nd.binary_dilation(~mask, iterations=3, mask=other),
            nd.binary_opening(mask, LOPSIDED),
            nd.binary_closing(~mask, nd.generate_binary_structure(2, 2), 2, "uint8"),
            nd.binary_propagation(~mask, mask=other),
            nd.binary_fill_holes(other),
        ]

    check(program, noise((30, 40)) < 1.2, noise((30, 40), seed=1) < 0.3)


@pytest.mark.parametrize("shape", [(1000,), (300, 400), (20, 30, 25)])
@pytest.mark.parametrize("share", [-0.5, 0.25, 9])
def test_labels(shape, share, kernel_style):
    def program(nd, mask):
        return [nd.label(mask), nd.label(mask, numpy.ones((3,) * mask.ndim))]

    check(program, noise(shape) < share)


def test_sums_over_regions():
    def program(nd, image, labels, index):
        return [
            f(image, *rest) for f in (nd.sum_labels, nd.mean) for rest in arguments(labels, index)
        ]

    def arguments(labels, index):
        return [(), (labels,), (labels, 3), (labels, index)]

    labels = noise((20, 20), "uint8") % 6
    check(program, noise((20, 20)) + 5, labels, numpy.array([4, 0, 9, 4, 1]), tolerance=16)


@pytest.mark.parametrize("mode", SPLINE_MODES)
@pytest.mark.parametrize(
    "order", [0, 1, 3, *(pytest.param(n, marks=pytest.mark.slow) for n in (2, 4, 5))]
)
def test_interpolation_inside_and_outside(order, mode):
    # Halves are where the nearest sample is a tie, and where the edges are.
    points = numpy.concatenate([numpy.arange(-90, 130) / 2, noise(300) * 30 + 20])

    def program(nd, line, x):
        return nd.map_coordinates(line, x[None], order=order, mode=mode, cval=2.5)

    for length in (41, 2, 1) if order < 2 else (41,):
        check(program, noise(length), points, tolerance=256)


@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex128"])
def test_interpolation_in_a_plane(dtype):
    def program(nd, image, points):
        return [nd.map_coordinates(image.T, points, order=n, mode="mirror") for n in (1, 3)]

    check(program, noise((30, 40), dtype), noise((2, 9, 11)) * 15 + 15, tolerance=64)


def test_geometric_transforms():
    matrix = numpy.array([[0.9, 0.2, 1.3], [-0.1, 1.1, -2.1]])

    def program(nd, image):
        return [
            nd.shift(image, (1.5, -2.25), order=1),
            nd.zoom(image, (1.5, 0.7), order=1),
            nd.zoom(image, 2, order=0, mode="nearest", grid_mode=True),
            nd.affine_transform(image, matrix, output_shape=(9, 50), order=1),
            nd.rotate(image, 90, order=1),
            nd.rotate(image, -31, order=1),
            nd.rotate(image, 200, reshape=False, mode="mirror"),
            nd.spline_filter(image),
        ]

    check(program, noise((30, 40)), tolerance=256)


@pytest.mark.parametrize("order", [1, 3])
def test_a_rotation_keeps_the_channels_apart(order):
    image = noise((30, 31, 3), "float32")
    image[..., 0] *= 1e8
    image[5, 5, 2] = numpy.nan

    def program(nd, x):
        return nd.rotate(x, 30, order=order, mode="nearest")[..., 1]

    check(program, image, tolerance=16)


def test_coordinates_of_float32_are_not_rounded_again():
    def program(nd, line, x):
        return [nd.map_coordinates(line, x, order=n, mode="nearest") for n in (0, 3)]

    points = numpy.array([[0.49999997, 2040.1234, 2047.4999]], "float32")
    check(program, noise(2100, "float32"), points, tolerance=16)


def test_the_output_may_be_the_input():
    image = noise((12, 17))
    x = cp.asarray(image)
    assert ndimage.uniform_filter1d(x, 3, 0, x) is x
    numpy.testing.assert_allclose(x.get(), scipy.ndimage.uniform_filter1d(image, 3, 0), atol=1e-15)
    assert ndimage.affine_transform(x, [1, 1], output=cp.empty((2, 3)), order=0).shape == (2, 3)
    labels = cp.zeros(5, "uint8")
    assert ndimage.label(cp.array([1, 0, 1, 1, 0]), output=labels) == 2
    assert labels.tolist() == [1, 0, 2, 2, 0]


def test_a_filter_waits_for_nothing_and_a_new_sigma_builds_nothing():
    x = cp.asarray(noise((100, 100)))
    for _ in range(3):
        frit.compute(ndimage.gaussian_filter(x, 1.0))
    with counting() as used:
        frit.compute(ndimage.gaussian_filter(x, 1.1))
    assert (used.waits, used.kernels_compiled) == (0, 0)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: ndimage.gaussian_filter(x, 1, mode="edge"), RuntimeError, "mode 'edge'"),
        (lambda x: ndimage.gaussian_filter(x, (1, 2, 3)), RuntimeError, "3 values for 2 axes"),
        (lambda x: ndimage.correlate(x, cp.ones(3)), RuntimeError, "does not suit 2 axes"),
        (lambda x: ndimage.correlate1d(x, [1, 2], origin=1), ValueError, "origin 1"),
        (lambda x: ndimage.rank_filter(x, 9, 3), RuntimeError, "no rank 9"),
        (lambda x: ndimage.shift(x, 1, order=6), RuntimeError, "order is 6"),
        (lambda x: ndimage.map_coordinates(x, cp.ones((3, 2))), RuntimeError, "do not suit"),
        (lambda x: ndimage.laplace(x, cp.ones((2, 4, 4))), RuntimeError, "output has the shape"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call(cp.ones((4, 4)))
