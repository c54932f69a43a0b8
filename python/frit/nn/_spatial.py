"""PyTorch's arguments for convolution and pooling, in any number of spatial axes."""

from collections.abc import Callable, Sequence
from typing import TypeVar, cast

import numpy

import frit.numpy as np
from frit._core import ndarray
from frit._core import nn as core
from frit._types import ArrayLike, HostArray, PerAxis

_Item = TypeVar("_Item", int, int | None)

PAD_MODES = {"zeros": "constant", "reflect": "reflect", "replicate": "edge", "circular": "wrap"}


def per_axis(value: _Item | Sequence[_Item], rank: int) -> tuple[_Item, ...]:
    """A setting for each of `rank` axes, from one for all or one for each."""
    values = tuple(value) if isinstance(value, tuple | list) else (value,)
    return values * rank if len(values) == 1 else values


def batched(
    name: str, rank: int, input: ArrayLike, function: Callable[[ndarray], ndarray]
) -> ndarray:
    """Applies `function` to an input that may lack the batch axis."""
    axes = len(input.shape) if hasattr(input, "shape") else numpy.ndim(input)
    if axes == rank + 1:
        return function(np.asarray(input)[None])[0]
    if axes != rank + 2:
        raise ValueError(
            f"{name}{rank}d: an input needs {rank + 1} or {rank + 2} axes, "
            f"and this has the shape {numpy.shape(input)}"
        )
    return function(cast(ndarray, input))


def widths(
    padding: PerAxis | str, kernel: Sequence[int], stride: Sequence[int], dilation: Sequence[int]
) -> list[tuple[int, int]]:
    """The padding before and after each axis."""
    if not isinstance(padding, str):
        return [(width, width) for width in per_axis(padding, len(stride))]
    if padding not in ("valid", "same") or (padding == "same" and set(stride) != {1}):
        raise ValueError(f"padding={padding!r} is neither 'valid', nor 'same' with a stride of 1")
    totals = [(k - 1) * d * (padding == "same") for k, d in zip(kernel, dilation, strict=True)]
    return [(total // 2, total - total // 2) for total in totals]


def convolve(
    rank: int,
    input: ArrayLike,
    weight: ndarray | HostArray,
    bias: ArrayLike | None,
    sliding: tuple[PerAxis, PerAxis | str, PerAxis],
    groups: int,
    mode: str = "zeros",
) -> ndarray:
    stride, dilation = per_axis(sliding[0], rank), per_axis(sliding[2], rank)
    pads = widths(sliding[1], weight.shape[2:], stride, dilation)

    def convolved(images: ArrayLike) -> ndarray:
        padding = [before for before, _ in pads]
        if mode != "zeros" or any(before != after for before, after in pads):
            images, padding = np.pad(images, [(0, 0), (0, 0), *pads], PAD_MODES[mode]), [0] * rank
        sums = core.convolve(images, weight, stride, padding, dilation, groups)
        return core.with_bias(sums, bias)

    return batched("conv", rank, input, convolved)


def pool(
    name: str,
    rank: int,
    input: ArrayLike,
    kernel: PerAxis,
    sliding: tuple[PerAxis | None, PerAxis, PerAxis],
    *flags: bool,
) -> ndarray:
    stride = kernel if sliding[0] is None else sliding[0]
    numbers = [per_axis(each, rank) for each in (kernel, stride, *sliding[1:])]
    function = core.max_pool if name == "max_pool" else core.average_pool
    return batched(name, rank, input, lambda images: function(images, *numbers, *flags))


def adaptive_pool(
    name: str, rank: int, input: ArrayLike, output_size: int | Sequence[int | None]
) -> ndarray:
    def pooled(images: ndarray) -> ndarray:
        pairs = zip(per_axis(output_size, rank), images.shape[2:], strict=True)
        extents = [own if wanted is None else wanted for wanted, own in pairs]
        return core.adaptive_pool(images, extents, name == "adaptive_max_pool")

    return batched(name, rank, input, pooled)
