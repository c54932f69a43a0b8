"""What NumPy can answer from dtypes and shapes alone, and the array API's inspection."""

from typing import Any

import numpy

from frit import _core, _host_copies
from frit.numpy._dispatch import ON_DEVICE, on_device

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


def _stand_in(value: Any) -> Any:
    if not isinstance(value, _core.ArrayBase):
        return value
    if isinstance(value, _core.scalar):
        return value.dtype.type()
    # Nothing reads its elements, which do not exist.
    return numpy.lib.stride_tricks.as_strided(
        numpy.zeros(1, value.dtype), value.shape, value.strides
    )


def _on_stand_ins(name: str) -> Any:
    def answer(*args: Any, **kwargs: Any) -> Any:
        args, kwargs = _host_copies.map_nested(_stand_in, (args, kwargs))
        return getattr(numpy, name)(*args, **kwargs)

    return answer


ON_DEVICE.update({name: _on_stand_ins(name) for name in NEED_NO_ELEMENTS})


def _overlap(name: str, a: Any, b: Any) -> bool:
    own = [isinstance(each, _core.ndarray) for each in (a, b)]
    if not all(own):
        return not any(own) and bool(getattr(numpy, name)(_stand_in(a), _stand_in(b)))
    if _core.storage_of(a)[0] != _core.storage_of(b)[0]:
        return False
    memory = numpy.zeros(1, numpy.uint8)
    strided = numpy.lib.stride_tricks.as_strided

    def placed(array: Any) -> Any:
        start = strided(memory, (2, array.itemsize), (_core.storage_of(array)[2], 1))[1]
        return strided(start, (*array.shape, array.itemsize), (*array.strides, 1))

    return bool(getattr(numpy, name)(placed(a), placed(b)))


@on_device
def shares_memory(a: Any, b: Any, /) -> bool:
    return _overlap("shares_memory", a, b)


@on_device
def may_share_memory(a: Any, b: Any, /) -> bool:
    return _overlap("may_share_memory", a, b)


class Info:
    """`__array_namespace_info__()`."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> _core.Device:
        return _core.default_device()

    def devices(self) -> tuple[_core.Device, ...]:
        return tuple(_core.devices())

    def default_dtypes(self, *, device: Any = None) -> dict[str, Any]:
        return dict(numpy.__array_namespace_info__().default_dtypes())

    def dtypes(self, *, device: Any = None, kind: Any = None) -> dict[str, Any]:
        has_all = _core.has_float64(_core.default_device() if device is None else device)
        every = numpy.__array_namespace_info__().dtypes(kind=kind)
        return {k: v for k, v in every.items() if has_all or k not in ("float64", "complex128")}
