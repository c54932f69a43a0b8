"""Convolution and pooling, against loops over every window."""

import itertools
from dataclasses import dataclass

import numpy
import pytest

import frit
import frit.numpy as np
from frit import _core
from frit.nn import functional as F
from support import counting


def whole_numbers(shape, seed=0):
    return numpy.random.default_rng(seed).integers(-3, 4, shape).astype("float32")


def taps_inside(extents, output, kernel, stride, padding, dilation):
    """Each window's taps that meet the image, with the places where they do."""
    for window in numpy.ndindex(*output):
        places = {
            tap: tuple(numpy.multiply(window, stride) + numpy.multiply(tap, dilation) - padding)
            for tap in numpy.ndindex(*kernel)
        }
        yield (
            window,
            {t: p for t, p in places.items() if min(p) >= 0 and numpy.less(p, extents).all()},
        )


def with_gradients(function, dy, *inputs):
    leaves = [np.array(each).requires_grad_() for each in inputs]
    result = function(*leaves)
    result.backward(dy)
    got = [result.detach(), *(leaf.grad for leaf in leaves)]
    frit.compute(*got)
    return got


@dataclass
class Layer:
    input: tuple
    weights: tuple
    output: tuple
    stride: tuple = (1, 1)
    padding: tuple = (0, 0)
    dilation: tuple = (1, 1)
    groups: int = 1


LAYERS = {
    "same": Layer((2, 5, 9, 11), (7, 5, 3, 3), (9, 11), padding=(1, 1)),
    "pointwise": Layer((3, 8, 4, 8), (12, 8, 1, 1), (4, 8)),
    "strided": Layer((3, 4, 12, 11), (9, 4, 3, 2), (6, 4), (2, 3), (1, 0)),
    "dilated": Layer((2, 6, 13, 14), (5, 6, 3, 3), (7, 3), (2, 4), (2, 1), (2, 3)),
    "wide padding": Layer((2, 3, 4, 5), (6, 3, 2, 1), (9, 5), (1, 2), (3, 2)),
    "grouped": Layer((2, 12, 8, 9), (15, 4, 3, 3), (6, 7), groups=3),
    "depthwise": Layer((2, 6, 10, 19), (6, 1, 3, 3), (10, 10), (1, 2), (1, 1), groups=6),
    "one channel": Layer((4, 1, 12, 12), (8, 1, 5, 5), (8, 8)),
    "one axis": Layer((3, 7, 40), (10, 7, 5), (20,), (2,), (2,), (1,)),
    "no images": Layer((0, 2, 4, 4), (3, 2, 3, 3), (2, 2)),
}


@pytest.mark.parametrize("name", LAYERS)
def test_convolution_and_its_gradients(kernel_style, name):
    layer = LAYERS[name]
    x, w = whole_numbers(layer.input), whole_numbers(layer.weights, 1)
    dy = whole_numbers((len(x), len(w), *layer.output), 2)
    y, dx, dw = map(numpy.zeros_like, (dy, x, w))
    sliding = layer.stride, layer.padding, layer.dilation
    inputs, outputs = (numpy.split(numpy.arange(n), layer.groups) for n in (x.shape[1], len(w)))
    for window, taps in taps_inside(x.shape[2:], layer.output, w.shape[2:], *sliding):
        for (tap, place), (ci, co) in itertools.product(
            taps.items(), zip(inputs, outputs, strict=True)
        ):
            pixel, weights, slope = x[..., *place][:, ci], w[..., *tap][co], dy[..., *window][:, co]
            y[..., *window][:, co] += pixel @ weights.T
            dx[..., *place][:, ci] += slope @ weights
            dw[..., *tap][co] += slope.T @ pixel

    convolve = F.conv2d if x.ndim == 4 else F.conv1d
    got = with_gradients(lambda x, w: convolve(x, w, None, *sliding, layer.groups), dy, x, w)
    for one, other in zip(got, (y, dx, dw), strict=True):
        numpy.testing.assert_array_equal(one, other, strict=True)


def spread_by_loops(x, w, extents, stride, padding, dilation):
    """A transposed convolution, which is also the gradient of a convolution's input."""
    y = numpy.zeros((len(x), w.shape[1], *extents), x.dtype)
    for window, taps in taps_inside(extents, x.shape[2:], w.shape[2:], stride, padding, dilation):
        for tap, place in taps.items():
            with numpy.errstate(invalid="ignore"):
                y[..., *place] += (x[..., *window, None] * w[..., *tap]).sum(1)
    return y


def with_unusual_weights(layer, dtype="float32"):
    w = whole_numbers(layer.weights, 1).astype(dtype)
    w[0, 0, 0, 0], w[1, -1, -1, 0], w[2, 1 % w.shape[1], -1, -1] = numpy.inf, numpy.nan, -numpy.inf
    dy = whole_numbers((layer.input[0], len(w), *layer.output), 2).astype(dtype)
    dy[dy == 0] = -0.0  # a true zero, which does give NaN
    return w, dy


def check_input_gradient(layer, dtype="float32"):
    w, dy = with_unusual_weights(layer, dtype)
    sliding = layer.stride, layer.padding, layer.dilation
    x = np.zeros(layer.input, dtype).requires_grad_()
    F.conv2d(x, np.array(w), None, *sliding).backward(dy)
    expected = spread_by_loops(dy, w, layer.input[2:], *sliding)
    numpy.testing.assert_array_equal(x.grad, expected, strict=True)


@pytest.mark.parametrize("name", ["same", "strided", "one channel"])
def test_padding_does_not_meet_an_infinite_weight(kernel_style, name):
    check_input_gradient(LAYERS[name])


@pytest.mark.parametrize(
    ("style", "dtype"), [("warps", "float16"), ("warpgroups", "float16"), ("warpgroups", "float32")]
)
def test_padding_does_not_meet_an_infinite_weight_on_tensor_cores(style, dtype):
    _core.configure(style=style, fusion="always")
    check_input_gradient(Layer((2, 64, 8, 8), (32, 64, 3, 3), (8, 8), padding=(1, 1)), dtype)


def test_output_padding_does_not_meet_an_infinite_weight():
    layer = Layer((1, 2, 8, 8), (3, 2, 2, 2), (4, 4), dilation=(3, 3))
    w, x = with_unusual_weights(layer)
    expected = spread_by_loops(x, w, (8, 8), layer.stride, layer.padding, layer.dilation)
    dy = numpy.ones_like(expected)
    dy[..., -1, -1] = numpy.inf  # only a window without input has it
    y, _, dw = with_gradients(
        lambda x, w: F.conv_transpose2d(x, w, output_padding=1, dilation=3), dy, x, w
    )
    numpy.testing.assert_array_equal(y, expected, strict=True)
    numpy.testing.assert_array_equal(
        dw, numpy.broadcast_to(x.sum((0, 2, 3))[:, None, None, None], w.shape)
    )


@pytest.mark.parametrize("groups", [1, 8])
def test_nothing_is_unfolded_and_the_epilogue_is_fused(kernel_style, groups):
    x, w, bias = (
        np.array(whole_numbers(shape)) for shape in [(4, 8, 32, 32), (8, 8 // groups, 3, 3), (8,)]
    )
    with counting() as used:
        result = F.relu(F.conv2d(x, w, bias, groups=groups))
        frit.compute(result)
    assert used.kernels_launched == 1
    assert used.peak_bytes < 1.2 * result.nbytes


POOLS = {  # the kernel, stride, padding, dilation and ceil_mode, and the output for 9 by 12
    "tiling": ((3, 2), (3, 2), (0, 0), (1, 1), False, (3, 6)),
    "with a rest": ((2, 2), (2, 2), (0, 0), (1, 1), False, (4, 6)),
    "overlapping": ((3, 3), (2, 2), (1, 1), (1, 1), False, (5, 6)),
    "ceiling": ((2, 3), (2, 2), (1, 1), (1, 1), True, (5, 7)),
    "dilated": ((2, 2), (1, 3), (0, 1), (3, 2), False, (6, 4)),
    "global": ((9, 12), (1, 1), (0, 0), (1, 1), False, (1, 1)),
}


@pytest.mark.parametrize("name", POOLS)
def test_max_pooling_and_its_gradient(kernel_style, name):
    kernel, *sliding, ceil_mode, output = POOLS[name]
    x, dy = whole_numbers((2, 3, 9, 12)), whole_numbers((2, 3, *output), 1)
    x[0, 0], x[0, 1, 4, 4] = -numpy.inf, numpy.nan
    y, dx = numpy.zeros_like(dy), numpy.zeros_like(x)
    for window, taps in taps_inside(x.shape[2:], output, kernel, *sliding):
        places = list(taps.values())
        for plane in numpy.ndindex(2, 3):
            best = places[numpy.argmax([x[*plane, *place] for place in places])]
            y[*plane, *window] = x[*plane, *best]
            dx[*plane, *best] += dy[*plane, *window]
    got = with_gradients(lambda x: F.max_pool2d(x, kernel, *sliding, ceil_mode), dy, x)
    for one, other in zip(got, (y, dx), strict=True):
        numpy.testing.assert_array_equal(one, other, strict=True)


@pytest.mark.parametrize("counts_padding", [False, True])
@pytest.mark.parametrize("name", ["tiling", "with a rest", "overlapping", "ceiling", "global"])
def test_average_pooling_and_its_gradient(name, counts_padding):
    kernel, stride, padding, dilation, ceil_mode, output = POOLS[name]
    x, dy = whole_numbers((2, 3, 9, 12)), whole_numbers((2, 3, *output), 1)
    y, dx = numpy.zeros_like(dy), numpy.zeros_like(x)
    wider = numpy.add(x.shape[2:], numpy.multiply(padding, 2))
    with_padding = dict(taps_inside(wider, output, kernel, stride, (0, 0), dilation))
    for window, taps in taps_inside(x.shape[2:], output, kernel, stride, padding, dilation):
        count = len(with_padding[window] if counts_padding else taps)
        for place in taps.values():
            y[..., *window] += x[..., *place] / count
            dx[..., *place] += dy[..., *window] / count
    how = kernel, stride, padding, ceil_mode, counts_padding
    got = with_gradients(lambda x: F.avg_pool2d(x, *how), dy, x)
    for one, other in zip(got, (y, dx), strict=True):
        numpy.testing.assert_allclose(one, other, atol=1e-6, strict=True)


@pytest.mark.parametrize(
    ("weights", "stride", "groups", "message"),
    [
        ((4, 2, 3, 3), (1, 1), 1, r"\(1, 3, 5, 5\) does not suit weights of shape \(4, 2, 3, 3\)"),
        ((4, 1, 3, 3), (1, 1), 3, "in 3 groups"),
        ((4, 3, 6, 3), (1, 1), 1, "the kernel does not fit"),
        ((4, 3, 3, 3), (0, 1), 1, r"stride \(0, 1\)"),
    ],
)
def test_bad_shapes_are_named(weights, stride, groups, message):
    with pytest.raises(ValueError, match=message):
        F.conv2d(np.ones((1, 3, 5, 5)), np.ones(weights), stride=stride, groups=groups)


def test_halves_are_averaged_as_floats():
    assert F.avg_pool2d(np.full((1, 1, 256, 256), 30, "float16"), 256).item() == 30


@pytest.mark.parametrize("extents", [(3, 5), (2, 4), (7, 13), (1, 1)])
def test_adaptive_pooling(extents):
    x = whole_numbers((2, 3, 5, 12))
    spans = [
        [slice(i * n // m, -(-(i + 1) * n // m)) for i in range(m)]
        for n, m in zip(x.shape[2:], extents, strict=True)
    ]
    for pool, fold in ((F.adaptive_avg_pool2d, numpy.mean), (F.adaptive_max_pool2d, numpy.max)):
        expected = [[fold(x[..., a, b], (2, 3)) for b in spans[1]] for a in spans[0]]
        got = pool(np.array(x), extents).transpose(2, 3, 0, 1)
        numpy.testing.assert_allclose(got, numpy.array(expected), atol=1e-6, strict=True)
