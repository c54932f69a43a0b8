"""Filters that choose one of the neighbours, and the morphology of grey images."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

from frit.cupy import asnumpy
from frit.cupyx.scipy._routing import named, on_device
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
from frit.numpy._dispatch import Unsupported, core

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import ArrayLike


class Neighbourhood(NamedTuple):
    """The arguments that all these filters share."""

    size: Each[int] | None
    footprint: ArrayLike | None
    mode: Each[str]
    cval: float
    origin: Each[int]
    axes: Each[int] | None

    def ranked(self, image: ndarray, rank_among: Callable[[int], int], mirrors: bool) -> ndarray:
        axes = axes_of(self.axes, image)
        window = window_of(self.mask(len(axes)), self.origin, axes, image.ndim, mirrors)
        count = int(sum(window.weights))
        boundary = boundary_of(self.mode, self.cval)
        with numpy.errstate(invalid="ignore"):
            # SciPy compares the constant as a float, and only then rounds it to the dtype.
            is_rounded = numpy.array(boundary[1]).astype(image.dtype) != boundary[1]
        if count == 0 or (is_rounded and image.dtype.kind != "f"):
            raise Unsupported
        rank = rank_among(count)
        if not -count <= rank < count:
            raise RuntimeError(f"there is no rank {rank} among {count} neighbours")
        return core._rank_filter(image, window, rank % count, boundary)

    def mask(self, rank: int) -> Any:
        if self.footprint is not None:
            return asnumpy(self.footprint) != 0
        if self.size is None:
            raise RuntimeError("no footprint or filter size provided")
        sizes = [int(each) for each in for_each(self.size, rank)]
        if min(sizes, default=1) < 1:
            raise Unsupported
        return numpy.ones(sizes, bool)

    def extreme(self, image: ndarray, rank: int, mirrors: bool = False) -> ndarray:
        """The least neighbour for the rank 0, and the largest for -1. A box goes axis by axis."""
        axes = axes_of(self.axes, image)
        mask = self.mask(len(axes))
        if mask.ndim == len(axes) and mask.size == 1 and mask.all():
            return image.copy()
        if not mask.all() or mask.ndim != len(axes) or mask.size == 0:
            return self.ranked(image, lambda count: rank, mirrors)
        modes, origins = for_each(self.mode, len(axes)), for_each(self.origin, len(axes))
        for axis, size, mode, origin in zip(axes, mask.shape, modes, origins, strict=True):
            if size > 1:
                line = Neighbourhood(size, None, mode, self.cval, origin, axis)
                image = line.ranked(image, lambda count: rank, mirrors)
        return image

    def eroded(self, image: ndarray) -> ndarray:
        return self.extreme(image, 0)

    def dilated(self, image: ndarray) -> ndarray:
        return self.extreme(image, -1, mirrors=True)


def _run(filter: Callable[[ndarray], ndarray], input: ArrayLike, output: Output) -> ndarray:
    image = image_of(input, "biuf")
    dtype = dtype_for(output, image)
    if not numpy.can_cast(image.dtype, dtype):
        raise Unsupported  # SciPy casts after each axis
    return filter(image).astype(dtype, copy=False)


def _line_filter(name: str, rank: int) -> Callable[..., ndarray]:
    def body(
        input: ArrayLike,
        size: int,
        axis: int = -1,
        output: Output = None,
        mode: str = "reflect",
        cval: float = 0.0,
        origin: int = 0,
    ) -> ndarray:
        around = Neighbourhood(size, None, mode, cval, origin, axis)
        return _run(lambda image: around.extreme(image, rank), input, output)

    return named(body, f"{name}_filter1d", f"The {name} of `size` neighbours along one axis.")


def _filter(name: str, how: Callable[[Neighbourhood, ndarray], ndarray]) -> Callable[..., ndarray]:
    def body(
        input: ArrayLike,
        size: Each[int] | None = None,
        footprint: ArrayLike | None = None,
        output: Output = None,
        mode: Each[str] = "reflect",
        cval: float = 0.0,
        origin: Each[int] = 0,
        *,
        axes: Each[int] | None = None,
    ) -> ndarray:
        around = Neighbourhood(size, footprint, mode, cval, origin, axes)
        return _run(lambda image: how(around, image), input, output)

    return named(body, f"{name}_filter", f"The {name} of each element's neighbours.")


minimum_filter1d = _line_filter("minimum", 0)
maximum_filter1d = _line_filter("maximum", -1)
minimum_filter = _filter("minimum", lambda around, image: around.extreme(image, 0))
maximum_filter = _filter("maximum", lambda around, image: around.extreme(image, -1))
median_filter = _filter(
    "median", lambda around, image: around.ranked(image, lambda n: n // 2, False)
)


@on_device
def rank_filter(
    input: ArrayLike,
    rank: int,
    size: Each[int] | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Each[int] = 0,
    *,
    axes: Each[int] | None = None,
) -> ndarray:
    """The neighbour of that rank. 0 is the least, and -1 the largest."""
    around = Neighbourhood(size, footprint, mode, cval, origin, axes)
    return _run(lambda image: around.ranked(image, lambda count: rank, False), input, output)


@on_device
def percentile_filter(
    input: ArrayLike,
    percentile: float,
    size: Each[int] | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Each[int] = 0,
    *,
    axes: Each[int] | None = None,
) -> ndarray:
    """The neighbour at that percentile. A negative one counts from the top."""
    if not -100 <= percentile <= 100:
        raise RuntimeError(f"the percentile {percentile} is not from -100 to 100")
    share = percentile + 100 if percentile < 0 else percentile

    def rank_among(count: int) -> int:
        return min(int(count * share / 100), count - 1)

    around = Neighbourhood(size, footprint, mode, cval, origin, axes)
    return _run(lambda image: around.ranked(image, rank_among, False), input, output)


def _morphology(
    name: str, summary: str, how: Callable[[Neighbourhood, ndarray], ndarray]
) -> Callable[..., ndarray]:
    def body(
        input: ArrayLike,
        size: Each[int] | None = None,
        footprint: ArrayLike | None = None,
        structure: ArrayLike | None = None,
        output: Output = None,
        mode: Each[str] = "reflect",
        cval: float = 0.0,
        origin: Each[int] = 0,
        *,
        axes: Each[int] | None = None,
    ) -> ndarray:
        image = image_of(input, "biuf")
        dtype = dtype_for(output, image)
        # SciPy rounds some steps to the output's dtype, and others to the input's.
        if structure is not None or dtype != image.dtype or (size is None and footprint is None):
            raise Unsupported
        return how(Neighbourhood(size, footprint, mode, cval, origin, axes), image)

    return named(body, name, f"{summary} With a `structure` it runs on the host.")


def _opened(around: Neighbourhood, image: ndarray) -> ndarray:
    return around.dilated(around.eroded(image))


def _closed(around: Neighbourhood, image: ndarray) -> ndarray:
    return around.eroded(around.dilated(image))


def _difference(larger: ndarray, smaller: ndarray) -> ndarray:
    return (core.bitwise_xor if larger.dtype == bool else core.subtract)(larger, smaller)


grey_erosion = _morphology("grey_erosion", "The least neighbour.", Neighbourhood.eroded)
grey_dilation = _morphology("grey_dilation", "The largest neighbour.", Neighbourhood.dilated)
grey_opening = _morphology("grey_opening", "An erosion, and then a dilation.", _opened)
grey_closing = _morphology("grey_closing", "A dilation, and then an erosion.", _closed)
morphological_gradient = _morphology(
    "morphological_gradient",
    "The dilation less the erosion.",
    lambda around, image: core.subtract(around.dilated(image), around.eroded(image)),
)
white_tophat = _morphology(
    "white_tophat",
    "The image less its opening.",
    lambda around, image: _difference(image, _opened(around, image)),
)
black_tophat = _morphology(
    "black_tophat",
    "The closing less the image.",
    lambda around, image: _difference(_closed(around, image), image),
)
