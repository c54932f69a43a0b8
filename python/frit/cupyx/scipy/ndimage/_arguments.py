"""SciPy's conventions for images' arguments, in the forms that the core takes."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

import numpy
from numpy.lib.array_utils import normalize_axis_tuple

from frit import _core
from frit.cupy import asnumpy
from frit.numpy._dispatch import Unsupported, as_array

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import DType, DTypeLike

Value = TypeVar("Value")
Each: TypeAlias = Value | Sequence[Value]
"""One value for all axes, or one for each."""
Output: TypeAlias = "ndarray | DTypeLike | None"
"""The result's dtype, or an array to write it to."""

# The places in these lists are the values of the core's enumerations.
FILTER_MODES = ["reflect", "mirror", "nearest", "wrap", "constant"]
SPLINE_MODES = ["reflect", "mirror", "nearest", "grid-wrap", "grid-constant", "wrap", "constant"]


class Window(NamedTuple):
    shape: tuple[int, ...]
    centre: list[int]
    weights: list[float]


def image_of(input: object, kinds: str = "biufc") -> ndarray:
    image = as_array(input)
    if image.size == 0 or image.ndim == 0 or image.dtype.kind not in kinds:
        raise Unsupported
    return image


def dtype_for(output: Any, image: ndarray) -> DType:
    dtype = image.dtype if output is None else numpy.dtype(output)
    if (dtype.kind == "c") != (image.dtype.kind == "c"):
        raise Unsupported
    return dtype


def axes_of(axes: Each[int] | None, image: ndarray) -> tuple[int, ...]:
    return normalize_axis_tuple(range(image.ndim) if axes is None else axes, image.ndim)


def for_each(value: Any, count: int) -> list[Any]:
    value = asnumpy(value) if isinstance(value, _core.ArrayBase) else value
    if isinstance(value, str) or not numpy.iterable(value):
        return [value] * count
    values = [*value]
    if len(values) != count:
        raise RuntimeError(f"got {len(values)} values for {count} axes: {value}")
    return values


def number_of_mode(mode: object, modes: list[str]) -> int:
    name = "reflect" if mode == "grid-mirror" else mode
    if name in ("grid-wrap", "grid-constant") and name not in modes:
        name = str(name).removeprefix("grid-")  # which differ only between the samples
    if name not in modes:
        raise RuntimeError(f"the mode {mode!r} is not one of {', '.join(modes)}")
    return modes.index(str(name))


def real_number(value: Any) -> float:
    if numpy.iscomplexobj(value):
        raise Unsupported
    return float(value)


def boundary_of(mode: object, cval: object) -> tuple[int, float]:
    value = real_number(cval)
    number = number_of_mode(mode, FILTER_MODES)
    return number, value if FILTER_MODES[number] == "constant" else 0.0


def window_of(
    weights: Any, origin: Each[int], axes: Sequence[int], rank: int, mirrors: bool = False
) -> Window:
    """`weights` has the `axes` of an image. A convolution or a dilation `mirrors` it."""
    given = asnumpy(weights)  # they decide which kernel runs
    if given.dtype.kind == "c" or [*axes] != sorted(axes):
        raise Unsupported
    if given.ndim != len(axes) or given.size == 0:
        raise RuntimeError(f"a window of the shape {given.shape} does not suit {len(axes)} axes")
    shape, centre = [1] * rank, [0] * rank
    for axis, extent, shift in zip(axes, given.shape, for_each(origin, len(axes)), strict=True):
        place = extent // 2 + operator.index(shift)
        if not 0 <= place < extent:
            raise ValueError(f"the origin {shift} lies outside a window of {extent} elements")
        shape[axis], centre[axis] = extent, extent - 1 - place if mirrors else place
    flat = given.astype(float).ravel()
    return Window(tuple(shape), centre, (flat[::-1] if mirrors else flat).tolist())
