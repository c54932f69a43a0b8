"""The attributes of arrays that the C++ core leaves to Python."""

from __future__ import annotations

import functools
import itertools
import math
import mmap
import operator
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy

from frit import _core
from frit.numpy import _dask, _dlpack, _grids, _selection, _shapes, _xarray
from frit.numpy._dispatch import core, routed

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import ArrayLike, DeviceLike, DTypeLike, HostArray, Key

API_VERSIONS = (None, "2021.12", "2022.12", "2023.12", "2024.12", "2025.12")
MAP_NORESERVE = 0x4000


class Flat:
    """`flat` of an array on the device: the elements in C order."""

    def __init__(self, base: ndarray) -> None:
        self.base, self.index = base, 0

    @property
    def coords(self) -> tuple[int, ...]:
        return tuple(map(int, numpy.unravel_index(self.index, self.base.shape)))

    def __len__(self) -> int:
        return int(self.base.size)

    def __iter__(self) -> Iterator[object]:
        is_numpys = self.index == 0 and not _core.stays_on_device(self.base)
        return _core.asnumpy(self.base).flat if is_numpys else self

    def __next__(self) -> object:
        if self.index >= len(self):
            raise StopIteration
        self.index += 1
        return self[self.index - 1]

    def _compare(self, how: str, other: object) -> Any:
        return getattr(self.copy(), how)(other.copy() if isinstance(other, Flat) else other)

    __eq__ = functools.partialmethod(_compare, "__eq__")
    __ne__ = functools.partialmethod(_compare, "__ne__")
    __lt__ = functools.partialmethod(_compare, "__lt__")
    __le__ = functools.partialmethod(_compare, "__le__")
    __gt__ = functools.partialmethod(_compare, "__gt__")
    __ge__ = functools.partialmethod(_compare, "__ge__")

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        return numpy.array(self.copy(), dtype)

    def copy(self) -> ndarray:
        return self.base.flatten()

    def __getitem__(self, key: Key) -> object:
        if isinstance(key, int) and 0 <= key < len(self):
            found = self.base[numpy.unravel_index(key, self.base.shape)]
        else:
            found = self.base.reshape(-1)[key].copy()
        is_read = isinstance(found, _core.scalar) and not _core.stays_on_device(self.base)
        return _core.to_numpy(found) if is_read else found

    def __setitem__(self, key: Key, value: ArrayLike) -> None:
        if numpy.size(value) == 0:
            return
        if isinstance(key, int) and -len(self) <= key < len(self):
            self.base[numpy.unravel_index(key % len(self), self.base.shape)] = value
            return
        flat = self.base.ravel()
        if numpy.ndim(value) > 0:
            value = _core.call_on(self.base.device, _shapes.resize, value, flat[key].shape)
        flat[key] = value
        if not self.base.flags.c_contiguous:
            self.base[...] = flat.reshape(self.base.shape)


def resized(
    array: ndarray, is_view: bool, has_views: bool, *shape: Any, refcheck: bool = True
) -> ndarray:
    """What `ndarray.resize` makes of an array."""
    if not (array.flags.c_contiguous or array.flags.f_contiguous):
        raise ValueError("resize only works on single-segment arrays")
    order = "C" if array.flags.c_contiguous else "F"
    extents = numpy.broadcast_shapes(shape[0] if len(shape) == 1 else shape)
    if math.prod(extents) == array.size and _core.is_on_host(array):
        _core.asnumpy(array).resize(extents)
        return array
    if math.prod(extents) == array.size:
        return _core.call_as_user(core.reshape, array, extents, order)
    if is_view:
        raise ValueError("cannot resize this array: it does not own its data")
    if has_views and refcheck:
        raise ValueError("cannot resize an array that is referenced by another array")
    if _core.is_on_host(array):
        host = _core.to_numpy(array)
        host.resize(extents, refcheck=False)
        return _core.call_as_user(core.asarray, host)
    result = core.zeros_like(array, None, order, shape=extents)
    kept = min(result.size, array.size)
    result.ravel(order)[:kept] = array.ravel(order)[:kept]
    return result


def as_shown(array: ndarray) -> HostArray:
    """A host array that prints the same. It has only the corners that NumPy's summary shows."""
    options = numpy.get_printoptions()
    if array.size <= options["threshold"]:
        return numpy.asarray(_core.to_numpy(array))
    edge = max(options["edgeitems"], 1)
    ends = [
        [slice(None)] if extent <= 2 * edge else [slice(edge), slice(-edge, None)]
        for extent in array.shape
    ]
    # Pages that are never touched take no memory.
    pages = mmap.mmap(-1, array.nbytes, mmap.MAP_PRIVATE | MAP_NORESERVE)
    host = numpy.ndarray(array.shape, array.dtype, pages)
    corners = {index: array[corner].copy() for index, corner in enumerate(itertools.product(*ends))}
    _core.compute(*corners.values())
    for index, corner in enumerate(itertools.product(*ends)):
        host[corner] = _core.to_numpy(corners[index])
    return host


def _item(array: ndarray, *place: Any) -> object:
    if len(place) == 1 and isinstance(place[0], tuple):
        place = place[0]
    if not place and array.size != 1:
        raise ValueError("can only convert an array of size 1 to a Python scalar")
    if len(place) == 1 and array.ndim != 1:
        position = operator.index(place[0])
        if not -array.size <= position < array.size:
            raise IndexError(f"index {position} is out of bounds for size {array.size}")
        place = numpy.unravel_index(position % array.size, array.shape)
    if place and len(place) != array.ndim:
        raise ValueError("incorrect number of indices for array")
    return _core.to_numpy(array[place] if place else array).item()


def _namespace(array: ndarray, /, *, api_version: str | None = None) -> ModuleType:
    if api_version not in API_VERSIONS:
        raise ValueError(f"version {api_version} of the array API is not supported")
    return sys.modules["frit.numpy"]


def _conjugate(array: ndarray, out: ndarray | None = None) -> ndarray:
    return core.conjugate(array, out) if array.dtype.kind == "c" or out is not None else array


def _compress(
    array: ndarray, condition: ArrayLike, axis: int | None = None, out: ndarray | None = None
) -> ndarray:
    return _selection.compress(condition, array, axis, out)


def _set_flags(array: ndarray, write: object = None) -> None:
    if write is not None:
        _core.set_writeable(array, bool(write))


def _scalar_attribute(scalar: ndarray, name: str) -> object:
    """What NumPy's scalars have and its arrays lack, such as `is_integer`."""
    if name.startswith("_") or not hasattr(scalar.dtype.type, name) or name == "data":
        hint = "; for PyTorch's, use detach()" if name == "data" else ""
        raise AttributeError(f"'{type(scalar).__name__}' object has no attribute '{name}'{hint}")
    return getattr(_core.to_numpy(scalar), name)


METHODS: dict[str, Any] = {
    "choose": _selection.choose,
    "compress": _compress,
    "conj": _conjugate,
    "conjugate": _conjugate,
    "item": _item,
    "put": _selection.put,
    "setflags": _set_flags,
    "take": _selection.take,
    "trace": _grids.trace,
}


def _to_device(array: ndarray, device: DeviceLike, /, *, stream: None = None) -> ndarray:
    if stream is not None:
        raise ValueError("to_device: Frit's arrays have no streams")
    return _core.to_device(array, device)


def complete_types() -> None:
    """Gives Frit's arrays the rest of NumPy's methods, which run on the host."""
    members: dict[str, Any] = {
        name: _core.make_function(f"ndarray.{name}", method)
        for name, method in vars(numpy.ndarray).items()
        if not name.startswith("_") and callable(method) and not hasattr(_core.Array, name)
    }
    members |= {name: routed(f"ndarray.{name}", body) for name, body in METHODS.items()}
    transposed = vars(numpy.ndarray)["mT"].__get__
    members |= {
        "__array_namespace__": _xarray.HiddenFromIndexing(_namespace),
        "__dask_tokenize__": _dask.tokenize,
        "__dlpack__": _dlpack.export,
        "__dlpack_device__": lambda array: _dlpack.HOST,
        # Scripts take whatever has `detach` for a tensor, and go on with these.
        "cpu": lambda array: array,
        "numpy": lambda array: _core.asnumpy(array),
        "to_device": _to_device,
        "mT": property(routed("ndarray.mT", _shapes.matrix_transpose, transposed)),
    }
    for name, member in members.items():
        setattr(_core.ArrayBase, name, member)
    setattr(_core.scalar, "__getattr__", _scalar_attribute)  # noqa: B010
