"""What NumPy can answer from dtypes and shapes alone, and the array API's inspection."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy

from frit import _core
from frit.numpy._dispatch import on_device

if TYPE_CHECKING:
    from frit._types import DeviceLike

NEED_NO_ELEMENTS = (
    "can_cast",
    "common_type",
    "iscomplexobj",
    "isfortran",
    "isrealobj",
    "isscalar",
    "ndim",
    "result_type",
    "shape",
    "size",
)


def _stand_in(value: object) -> object:
    if not isinstance(value, _core.ArrayBase):
        return value
    if isinstance(value, _core.scalar):
        return value.dtype.type()
    # Nothing reads the elements of this stand-in, which do not exist.
    return numpy.lib.stride_tricks.as_strided(
        numpy.zeros(1, value.dtype), value.shape, value.strides
    )


def _on_stand_ins(name: str) -> Callable[..., object]:
    def answer(*args: object, **kwargs: object) -> object:
        named = {key: _stand_in(value) for key, value in kwargs.items()}
        return getattr(numpy, name)(*map(_stand_in, args), **named)

    return answer


for _name in NEED_NO_ELEMENTS:
    on_device(_on_stand_ins(_name), _name)


def _overlap(name: str, a: Any, b: Any) -> bool:
    are_on_device = [isinstance(x, _core.ArrayBase) and not _core.is_on_host(x) for x in (a, b)]
    if not all(are_on_device):
        hosts = (x.detach() if _core.is_recorded(x) else x for x in (a, b))
        return not any(are_on_device) and bool(getattr(numpy, name)(*_core.lend_all(tuple(hosts))))
    if _core.storage_of(a)[0] != _core.storage_of(b)[0]:
        return False
    memory = numpy.zeros(1, numpy.uint8)
    strided = numpy.lib.stride_tricks.as_strided

    def placed(array: Any) -> Any:
        start = strided(memory, (2, array.itemsize), (_core.storage_of(array)[2], 1))[1]
        return strided(start, (*array.shape, array.itemsize), (*array.strides, 1))

    return bool(getattr(numpy, name)(placed(a), placed(b)))


@on_device
def shares_memory(a: object, b: object, /) -> bool:
    return _overlap("shares_memory", a, b)


@on_device
def may_share_memory(a: object, b: object, /) -> bool:
    return _overlap("may_share_memory", a, b)


class Info:
    """What the array API's `__array_namespace_info__()` returns."""

    def capabilities(self) -> dict[str, int]:
        """The optional parts of the array API that Frit has."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> _core.Device | str:
        """The device of new arrays, or "cpu" if there is no OpenCL device."""
        return _core.default_device() if _core.device_is_usable() else "cpu"

    def devices(self) -> tuple[_core.Device | str, ...]:
        """All OpenCL devices, or only "cpu" if there is none."""
        return tuple(_core.devices()) if _core.device_is_usable() else ("cpu",)

    def default_dtypes(self, *, device: DeviceLike = None) -> Mapping[str, object]:
        """The default dtype of each kind, which is NumPy's."""
        return dict(numpy.__array_namespace_info__().default_dtypes())

    def dtypes(self, *, device: DeviceLike = None, kind: Any = None) -> Mapping[str, object]:
        """The dtypes of a kind that a device has, by name."""
        device = self.default_device() if device is None else device
        has_all = device == "cpu" or _core.has_float64(device)
        every = numpy.__array_namespace_info__().dtypes(kind=kind)
        return {k: v for k, v in every.items() if has_all or k not in ("float64", "complex128")}
