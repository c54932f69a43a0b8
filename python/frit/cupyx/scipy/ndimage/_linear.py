"""Linear filters."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy
from numpy.polynomial import hermite_e

from frit.cupyx.scipy._routing import on_device
from frit.cupyx.scipy.ndimage._arguments import (
    Each,
    Output,
    axes_of,
    boundary_of,
    dtype_for,
    for_each,
    image_of,
    window_of,
)
from frit.numpy._dispatch import core

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import ArrayLike, HostArray

NO_SIGMA = 1e-15  # an axis with a smaller one is not filtered


def _filter(
    kernel: Callable[..., ndarray],
    input: ArrayLike,
    weights: ArrayLike,
    axes: Each[int] | None,
    output: Output,
    mode: str,
    cval: float,
    origin: Each[int],
    mirrors: bool = False,
) -> ndarray:
    image = image_of(input)
    window = window_of(weights, origin, axes_of(axes, image), image.ndim, mirrors)
    return kernel(image, window, boundary_of(mode, cval), dtype_for(output, image))


@on_device
def correlate1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> ndarray:
    """The weighted sum of each element's neighbours along one axis."""
    return _filter(core._correlate_line, input, weights, axis, output, mode, cval, origin)


@on_device
def convolve1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> ndarray:
    """`correlate1d` with the weights mirrored."""
    return _filter(core._correlate_line, input, weights, axis, output, mode, cval, origin, True)


@on_device
def correlate(
    input: ArrayLike,
    weights: ArrayLike,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Each[int] = 0,
    *,
    axes: Each[int] | None = None,
) -> ndarray:
    """The weighted sum of each element's neighbours."""
    return _filter(core._correlate_window, input, weights, axes, output, mode, cval, origin)


@on_device
def convolve(
    input: ArrayLike,
    weights: ArrayLike,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Each[int] = 0,
    *,
    axes: Each[int] | None = None,
) -> ndarray:
    """`correlate` with the weights mirrored."""
    return _filter(core._correlate_window, input, weights, axes, output, mode, cval, origin, True)


@on_device
def uniform_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> ndarray:
    """The mean of `size` neighbours along one axis."""
    ones = numpy.ones(max(size, 0))
    return _filter(core._mean_filter, input, ones, axis, output, mode, cval, origin)


def _in_turn(image: ndarray, output: Output, passes: Sequence[Callable[..., ndarray]]) -> ndarray:
    """As in SciPy, each pass is rounded to the result's dtype."""
    dtype = dtype_for(output, image)
    for each in passes:
        image = each(image, output=dtype)
    return image if passes else image.astype(dtype)


@on_device
def uniform_filter(
    input: ArrayLike,
    size: Each[int] = 3,
    output: Output = None,
    mode: Each[str] = "reflect",
    cval: float = 0.0,
    origin: Each[int] = 0,
    *,
    axes: Each[int] | None = None,
) -> ndarray:
    """The mean of a box of neighbours."""
    image = image_of(input)
    chosen = axes_of(axes, image)
    settings = [for_each(each, len(chosen)) for each in (size, mode, origin)]
    passes = [
        functools.partial(uniform_filter1d, size=int(n), axis=axis, mode=m, cval=cval, origin=shift)
        for axis, n, m, shift in zip(chosen, *settings, strict=True)
        if n > 1
    ]
    return _in_turn(image, output, passes)


def _gaussian_weights(sigma: float, order: int, radius: int) -> HostArray:
    """For `correlate1d`. A derivative of a Gaussian is a Hermite polynomial times the Gaussian."""
    if order < 0 or radius < 0:
        raise ValueError(f"the order {order} and the radius {radius} may not be negative")
    x = numpy.arange(-radius, radius + 1)
    bell = numpy.exp(-0.5 / (sigma * sigma) * x**2)
    factors = hermite_e.hermeval(x / sigma, [0] * order + [1]) / sigma**order
    weights: HostArray = factors * (bell / bell.sum())
    return weights


@on_device
def gaussian_filter1d(
    input: ArrayLike,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> ndarray:
    """Convolves one axis with a Gaussian, or with its derivative of that `order`."""
    reach = int(truncate * float(sigma) + 0.5) if radius is None else operator.index(radius)
    weights = _gaussian_weights(float(sigma), order, reach)
    return correlate1d(input, weights, axis, output, mode, cval)


@on_device
def gaussian_filter(
    input: ArrayLike,
    sigma: Each[float],
    order: Each[int] = 0,
    output: Output = None,
    mode: Each[str] = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    *,
    radius: Each[int | None] = None,
    axes: Each[int] | None = None,
) -> ndarray:
    """Convolves each axis with a Gaussian, or with its derivative of that `order`."""
    image = image_of(input)
    chosen = axes_of(axes, image)
    settings = [for_each(each, len(chosen)) for each in (sigma, order, mode, radius)]
    along = functools.partial(gaussian_filter1d, cval=cval, truncate=truncate)
    passes = [
        functools.partial(along, sigma=width, axis=axis, order=times, mode=m, radius=reach)
        for axis, width, times, m, reach in zip(chosen, *settings, strict=True)
        if width > NO_SIGMA
    ]
    return _in_turn(image, output, passes)


def _edges(
    input: ArrayLike, axis: int, output: Output, mode: Each[str], cval: float, smoothing: list[int]
) -> ndarray:
    image = image_of(input)
    (across,), modes = axes_of(axis, image), for_each(mode, image.ndim)
    result = correlate1d(image, [-1, 0, 1], across, output, modes[across], cval)
    for other in range(image.ndim):
        if other != across:
            result = correlate1d(result, smoothing, other, None, modes[other], cval)
    return result


@on_device
def sobel(
    input: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: Each[str] = "reflect",
    cval: float = 0.0,
) -> ndarray:
    """The central difference along one axis, smoothed by [1, 2, 1] along the others."""
    return _edges(input, axis, output, mode, cval, [1, 2, 1])


@on_device
def prewitt(
    input: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: Each[str] = "reflect",
    cval: float = 0.0,
) -> ndarray:
    """The central difference along one axis, smoothed by [1, 1, 1] along the others."""
    return _edges(input, axis, output, mode, cval, [1, 1, 1])


@on_device
def laplace(
    input: ArrayLike, output: Output = None, mode: Each[str] = "reflect", cval: float = 0.0
) -> ndarray:
    """The sum of the second differences along all axes."""
    image = image_of(input)
    modes = enumerate(for_each(mode, image.ndim))
    terms = [correlate1d(image, [1, -2, 1], axis, output, each, cval) for axis, each in modes]
    return functools.reduce(core.add, terms)


def _gaussian_derivatives(
    input: ArrayLike,
    sigma: Each[float],
    order: int,
    output: Output,
    mode: Each[str],
    cval: float,
    truncate: float,
) -> list[ndarray]:
    image = image_of(input)
    orders = (order * numpy.eye(image.ndim, dtype=int)).tolist()
    return [
        gaussian_filter(image, sigma, each, output, m, cval, truncate)
        for each, m in zip(orders, for_each(mode, image.ndim), strict=True)
    ]


@on_device
def gaussian_laplace(
    input: ArrayLike,
    sigma: Each[float],
    output: Output = None,
    mode: Each[str] = "reflect",
    cval: float = 0.0,
    *,
    truncate: float = 4.0,
) -> ndarray:
    """The sum of the second derivatives of the smoothed image."""
    terms = _gaussian_derivatives(input, sigma, 2, output, mode, cval, truncate)
    return functools.reduce(core.add, terms)


@on_device
def gaussian_gradient_magnitude(
    input: ArrayLike,
    sigma: Each[float],
    output: Output = None,
    mode: Each[str] = "reflect",
    cval: float = 0.0,
    *,
    truncate: float = 4.0,
) -> ndarray:
    """The length of the gradient of the smoothed image."""
    parts = _gaussian_derivatives(input, sigma, 1, output, mode, cval, truncate)
    squares = functools.reduce(core.add, [part * part for part in parts])
    return core.sqrt(squares).astype(squares.dtype, copy=False)
