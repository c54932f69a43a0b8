"""DLPack in both directions. The other side always sees host memory, which NumPy packs."""

from typing import Any

import numpy

from frit import _core
from frit.numpy._dispatch import core, on_device

HOST = numpy.empty(0).__dlpack_device__()


def export(array: Any, /, *, copy: bool | None = None, **options: Any) -> Any:
    if _core.is_recorded(array):
        raise BufferError("an array that requires gradients is not exported; pass its detach()")
    if copy is not False or array.size == 0 or isinstance(array, _core.scalar):
        return numpy.array(array).__dlpack__(**options)
    offset = _core.storage_of(array)[2]
    memory = _core.storage_in_place(array)
    view = numpy.ndarray(array.shape, array.dtype, memory, offset, array.strides)
    # Before version 1, DLPack cannot say that memory is read-only, and NumPy would refuse.
    view.flags.writeable = tuple(options.get("max_version") or ()) < (1,)
    return view.__dlpack__(copy=False, **options)


@on_device
def from_dlpack(x: Any, /, *, copy: bool | None = None) -> Any:
    if isinstance(x, _core.ArrayBase):
        return core.asarray(x, copy=copy if isinstance(x, _core.ndarray) else None)
    if copy is False:
        raise ValueError("from_dlpack: another library's array cannot be taken without a copy")
    # Older libraries do not know the keyword, and need none for host memory.
    on_host = not hasattr(x, "__dlpack_device__") or x.__dlpack_device__() == HOST
    return core.asarray(numpy.from_dlpack(x) if on_host else numpy.from_dlpack(x, device="cpu"))
