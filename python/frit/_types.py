"""The types that the signatures of Frit's functions share."""

from collections.abc import Sequence
from types import EllipsisType
from typing import Any, SupportsIndex, TypeAlias

import numpy
from numpy.typing import ArrayLike as ArrayLike
from numpy.typing import DTypeLike as DTypeLike
from numpy.typing import NDArray

from frit._core import Device

HostArray: TypeAlias = NDArray[Any]
"""One of NumPy's own arrays, of any dtype."""

DType: TypeAlias = numpy.dtype[Any]

Number: TypeAlias = complex | numpy.number[Any] | numpy.bool
"""A number of Python's or NumPy's."""

Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
"""The extents of an array, or the only one."""

Axis: TypeAlias = int | tuple[int, ...] | None
"""One axis, several, or all of them."""

Index: TypeAlias = SupportsIndex | slice | EllipsisType | ArrayLike | None
Key: TypeAlias = Index | tuple[Index, ...]
"""What stands between square brackets."""

DeviceLike: TypeAlias = Device | int | str | None
"""A device, its index, or a text as `FRIT_DEVICE` takes it. `None` is the default device."""

Seed: TypeAlias = (
    "ArrayLike | numpy.random.SeedSequence | numpy.random.BitGenerator"
    " | numpy.random.Generator | None"
)

PerAxis: TypeAlias = int | Sequence[int]
"""A setting of a layer: one number for all spatial axes, or one for each."""
