"""Resampling by splines."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy

from frit.cupy import asnumpy
from frit.cupyx.scipy._routing import on_device
from frit.cupyx.scipy.ndimage._arguments import (
    SPLINE_MODES,
    Each,
    Output,
    axes_of,
    dtype_for,
    for_each,
    image_of,
    number_of_mode,
    real_number,
)
from frit.numpy._dispatch import Unsupported, as_array, core

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import ArrayLike

MOST_SAMPLES = 256  # for each result, since the kernel has a load for each


def _spline_of(order: int, mode: str, cval: float = 0.0) -> tuple[int, int, float]:
    if not 0 <= order <= 5:
        raise RuntimeError(f"the spline's order is {order}; it must be from 0 to 5")
    return order, number_of_mode(mode, SPLINE_MODES), real_number(cval)


def _resample(
    image: ndarray,
    coordinates: Sequence[ndarray],
    output: Output,
    spline: tuple[int, int, float],
    prefilter: bool,
    axes: Sequence[int] | None = None,
) -> ndarray:
    """Interpolates along `axes`. The coordinates along the others are indices."""
    dtype, along = dtype_for(output, image), axes_of(axes, image)
    if (spline[0] + 1) ** len(along) > MOST_SAMPLES or dtype.kind == "b":
        raise Unsupported
    return core._spline_at(image, coordinates, along, spline, prefilter, dtype)


def _grid(shape: Sequence[int]) -> list[ndarray]:
    """The indices along each axis, as floats that broadcast."""
    return [
        core.arange(extent, dtype=float).reshape(-1, *[1] * (len(shape) - axis - 1))
        for axis, extent in enumerate(shape)
    ]


@on_device
def spline_filter1d(
    input: ArrayLike, order: int = 3, axis: int = -1, output: Output = float, mode: str = "mirror"
) -> ndarray:
    """The coefficients of the spline through the samples along one axis."""
    image = image_of(input, "biuf")
    (along,) = axes_of(axis, image)
    dtype = dtype_for(output, image)
    if dtype.kind != "f":
        raise Unsupported  # the truncation would show the last bit of SciPy's recursion
    return core._spline_filter(image, along, _spline_of(order, mode), dtype)


@on_device
def spline_filter(
    input: ArrayLike, order: int = 3, output: Output = float, mode: str = "mirror"
) -> ndarray:
    """The coefficients of the spline through the samples."""
    if order < 2:
        raise Unsupported
    image = image_of(input, "biuf")
    for axis in range(image.ndim):
        image = spline_filter1d(image, order, axis, output, mode)
    return image


@on_device
def map_coordinates(
    input: ArrayLike,
    coordinates: ArrayLike,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> ndarray:
    """The image's values at these points. The first axis of `coordinates` runs over its axes."""
    image, points = image_of(input), image_of(coordinates, "biuf")
    if points.ndim < 2 or len(points) != image.ndim:
        raise RuntimeError(f"coordinates of the shape {points.shape} do not suit {image.ndim} axes")
    return _resample(image, [*points], output, _spline_of(order, mode, cval), prefilter)


@on_device
def affine_transform(
    input: ArrayLike,
    matrix: ArrayLike,
    offset: Each[float] = 0.0,
    output_shape: Sequence[int] | None = None,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
    *,
    texture_memory: bool = False,
) -> ndarray:
    """The element at the index `i` is the image's value at `matrix @ i + offset`."""
    image, linear = image_of(input), asnumpy(matrix).astype(float)
    rank = image.ndim
    shape = image.shape if output_shape is None else [int(each) for each in output_shape]
    if linear.shape == (rank + 1, rank + 1) and (linear[rank] == [0] * rank + [1]).all():
        linear = linear[:rank]
    if linear.shape == (rank, rank + 1):
        linear, offset = linear[:, :rank], linear[:, rank].tolist()
    if linear.shape not in [(rank,), (rank, rank)] or len(shape) != rank or min(shape) < 1:
        raise Unsupported
    grid, points = _grid(shape), []
    for axis, start in enumerate(map(float, for_each(offset, rank))):
        if linear.ndim == 1:
            points.append(grid[axis] * linear[axis] + start)
        else:
            terms = [index * factor for index, factor in zip(grid, linear[axis], strict=True)]
            points.append(functools.reduce(core.add, terms, as_array(start)))
    return _resample(image, points, output, _spline_of(order, mode, cval), prefilter)


@on_device
def shift(
    input: ArrayLike,
    shift: Each[float],
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> ndarray:
    """Moves the image towards higher indices."""
    image = image_of(input)
    offset = [-float(each) for each in for_each(shift, image.ndim)]
    unit = [1] * image.ndim
    return affine_transform(image, unit, offset, None, output, order, mode, cval, prefilter)


@on_device
def zoom(
    input: ArrayLike,
    zoom: Each[float],
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> ndarray:
    """Resizes the image. The corners' centres stay in place, or with `grid_mode` their edges."""
    image = image_of(input)
    factors, spline = for_each(zoom, image.ndim), _spline_of(order, mode, cval)
    shape = [round(old * float(factor)) for old, factor in zip(image.shape, factors, strict=True)]
    if min(shape) < 1:
        raise Unsupported
    if prefilter and all(factor == 1 for factor in factors):
        return image.astype(dtype_for(output, image))
    points = [
        (index + 0.5) * (old / new) - 0.5 if grid_mode else index * ((old - 1) / max(new - 1, 1))
        for index, old, new in zip(_grid(shape), image.shape, shape, strict=True)
    ]
    return _resample(image, points, output, spline, prefilter)


def _turn(degrees: float) -> tuple[float, float]:
    """The cosine and the sine, which are exact for right angles."""
    quarters, rest = divmod(degrees + 45, 90)
    cosine, sine = math.cos(math.radians(rest - 45)), math.sin(math.radians(rest - 45))
    return [(cosine, sine), (-sine, cosine), (-cosine, -sine), (sine, -cosine)][int(quarters) % 4]


@on_device
def rotate(
    input: ArrayLike,
    angle: float,
    axes: Sequence[int] = (1, 0),
    reshape: bool = True,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> ndarray:
    """Turns the image by `angle` degrees about its centre. With `reshape` all of it fits."""
    image = image_of(input)
    plane = sorted(axes_of(axes, image))
    if len(plane) != 2:
        raise ValueError(f"rotate: the axes {axes} are not two")
    cosine, sine = _turn(float(angle))
    rotation = numpy.array([[cosine, sine], [-sine, cosine]])
    old, new = numpy.array(image.shape), numpy.array(image.shape)
    if reshape:
        new[plane] = abs(rotation) @ old[plane] + 0.5
    offset = (old[plane] - 1) / 2 - rotation @ ((new[plane] - 1) / 2)
    points = _grid(new.tolist())
    first, second = (points[axis] for axis in plane)
    for axis, factors, start in zip(plane, rotation, offset, strict=True):
        points[axis] = start + first * factors[0] + second * factors[1]
    return _resample(image, points, output, _spline_of(order, mode, cval), prefilter, plane)
