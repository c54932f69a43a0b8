"""The morphology of masks, and their connected regions. As in SciPy, a new mask is always bool."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy

from frit.cupy import asnumpy
from frit.cupyx.scipy._routing import named, on_device
from frit.cupyx.scipy.ndimage._arguments import Each, Output, image_of, window_of
from frit.numpy._dispatch import ON_DEVICE, Unsupported, as_array, core

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import ArrayLike, HostArray


def _structure(rank: int, connectivity: int) -> HostArray:
    steps = numpy.abs(numpy.indices([3] * rank) - 1).sum(axis=0)
    return numpy.asarray(steps <= max(connectivity, 1))


@on_device
def generate_binary_structure(rank: int, connectivity: int) -> ndarray:
    """The neighbours that differ from the centre along at most `connectivity` axes."""
    return as_array(_structure(rank, connectivity))


def _mask_of(input: ArrayLike) -> ndarray:
    return image_of(input, "biuf").astype(bool, copy=False)


def _footprint_of(structure: ArrayLike | None, mask: ndarray) -> HostArray:
    return _structure(mask.ndim, 1) if structure is None else asnumpy(structure).astype(bool)


def _morph(
    dilations: Sequence[bool],
    input: ArrayLike,
    structure: ArrayLike | None,
    iterations: int,
    mask: ArrayLike | None,
    border_value: int,
    origin: Each[int],
) -> ndarray:
    """Dilates for each true item of `dilations`, and erodes for each false one."""
    result = _mask_of(input)
    footprint = _footprint_of(structure, result)
    changeable = None if mask is None else as_array(mask).astype(bool, copy=False)
    if changeable is not None and changeable.shape != result.shape:
        raise RuntimeError(f"the mask has the shape {changeable.shape}, not {result.shape}")
    if not footprint.any():
        raise Unsupported
    times = max(operator.index(iterations), 0)
    for dilates in dilations:
        window = window_of(footprint, origin, range(result.ndim), result.ndim, dilates)
        result = core._erode_or_dilate(result, window, dilates, border_value, times, changeable)
    return result


UNTIL_SETTLED = "With `iterations` below 1, it goes on until nothing changes."


def _single(name: str, summary: str, dilates: bool) -> Callable[..., ndarray]:
    def body(
        input: ArrayLike,
        structure: ArrayLike | None = None,
        iterations: int = 1,
        mask: ArrayLike | None = None,
        output: Output = None,
        border_value: int = 0,
        origin: Each[int] = 0,
        brute_force: bool = False,
    ) -> ndarray:
        return _morph([dilates], input, structure, iterations, mask, border_value, origin)

    return named(body, name, f"{summary} {UNTIL_SETTLED}")


def _double(name: str, summary: str, dilations: Sequence[bool]) -> Callable[..., ndarray]:
    def body(
        input: ArrayLike,
        structure: ArrayLike | None = None,
        iterations: int = 1,
        output: Output = None,
        origin: Each[int] = 0,
        mask: ArrayLike | None = None,
        border_value: int = 0,
        brute_force: bool = False,
    ) -> ndarray:
        return _morph(dilations, input, structure, iterations, mask, border_value, origin)

    return named(body, name, f"{summary} {UNTIL_SETTLED}")


binary_erosion = _single("binary_erosion", "Whether all neighbours are true.", False)
binary_dilation = _single("binary_dilation", "Whether any neighbour is true.", True)
binary_opening = _double("binary_opening", "Erosions, and then dilations.", [False, True])
binary_closing = _double("binary_closing", "Dilations, and then erosions.", [True, False])


@on_device
def binary_propagation(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Each[int] = 0,
) -> ndarray:
    """Dilates within `mask` until nothing changes."""
    return _morph([True], input, structure, 0, mask, border_value, origin)


@on_device
def binary_fill_holes(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    output: Output = None,
    origin: Each[int] = 0,
) -> ndarray:
    """Makes true whatever is not connected to the border by false elements."""
    empty = core.logical_not(_mask_of(input))
    outside = _morph([True], core.zeros_like(empty), structure, 0, empty, 1, origin)
    return core.logical_not(outside)


@on_device
def label(input: ArrayLike, structure: ArrayLike | None = None, output: Output = None) -> Any:
    """Numbers the connected regions from 1. Returns those labels, and how many there are."""
    mask = _mask_of(input)
    footprint = _footprint_of(structure, mask)
    if footprint.shape != (3,) * mask.ndim or (footprint != numpy.flip(footprint)).any():
        raise Unsupported
    labels = core._label(mask, window_of(footprint, 0, range(mask.ndim), mask.ndim))
    count = int(labels.max())
    dtype = labels.dtype if output is None else numpy.dtype(output)
    if int(numpy.array(count).astype(dtype)) != count:
        raise RuntimeError(f"label: an output of {dtype} cannot number {count} regions")
    return labels.astype(dtype, copy=False), count


def _totals(values: ndarray, labels: ArrayLike | None, index: ArrayLike | None) -> ndarray:
    if labels is None:
        return values.sum()
    values, regions = ON_DEVICE["broadcast_arrays"](values, as_array(labels))
    wanted = None if index is None else as_array(index)
    if wanted is None or wanted.ndim == 0:
        return core.where(regions > 0 if wanted is None else regions == wanted, values, 0).sum()
    if wanted.size == 0:
        raise Unsupported
    distinct = core.sort(wanted.ravel())
    bins = core.minimum(core.searchsorted(distinct, regions.ravel()), distinct.size - 1)
    weights = core.where(distinct[bins] == regions.ravel(), values.ravel(), 0)
    totals: ndarray = core.bincount(bins, weights, distinct.size)[
        core.searchsorted(distinct, wanted)
    ]
    return totals


@on_device
def sum_labels(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> ndarray:
    """The sum over each region of `index`, or over all regions together."""
    return _totals(image_of(input, "biuf"), labels, index)


@on_device
def mean(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> ndarray:
    """The mean over each region of `index`, or over all regions together."""
    image = image_of(input, "biuf")
    return core.divide(
        _totals(image, labels, index), _totals(core.ones_like(image, float), labels, index)
    )
