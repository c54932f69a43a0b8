"""DLPack in both directions. The other side always sees host memory, which NumPy packs."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import numpy

from frit import _core
from frit.numpy._dispatch import ON_DEVICE, core, routed

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import HostArray

HOST = numpy.empty(0).__dlpack_device__()


def export(
    array: ndarray,
    /,
    *,
    stream: Any = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> object:
    options = {"stream": stream, "max_version": max_version, "dl_device": dl_device}
    if _core.is_recorded(array):
        raise BufferError("an array that requires gradients is not exported; pass its detach()")
    if _core.can_lend(array) and not copy:
        return _core.asnumpy(array).__dlpack__(copy=copy, **options)
    if copy is False and not isinstance(array, _core.scalar):
        raise BufferError("an array that stays on the device cannot be exported without a copy")
    return numpy.asarray(_core.to_numpy(array)).__dlpack__(**options)


@functools.wraps(numpy.from_dlpack)
def _to_numpy(x: Any, /, *, copy: bool | None = None) -> HostArray:
    # Older libraries do not know the keyword, and need none for host memory.
    on_host = not hasattr(x, "__dlpack_device__") or x.__dlpack_device__() == HOST
    return numpy.from_dlpack(x, device=None if on_host else "cpu", copy=copy)


def _to_device(x: Any, /, *, copy: bool | None = None) -> ndarray:
    if isinstance(x, _core.ArrayBase):
        return core.asarray(x, copy=copy if isinstance(x, _core.Array) else None)
    if copy is False:
        raise ValueError("from_dlpack: another library's array cannot reach the device uncopied")
    return core.asarray(_to_numpy(x))


ON_DEVICE["from_dlpack"] = routed("from_dlpack", _to_device, _to_numpy)
