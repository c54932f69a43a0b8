"""The attributes of arrays that the C++ core leaves to Python."""

import functools
import itertools
import mmap
import operator
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy

from frit import _core, _fallback
from frit.numpy import _dask, _dlpack
from frit.numpy._dispatch import ON_DEVICE, core, dispatch

AS_FUNCTIONS = {"choose", "put", "take", "trace"}
API_VERSIONS = (None, "2021.12", "2022.12", "2023.12", "2024.12", "2025.12")
MAP_NORESERVE = 0x4000


class Flat:
    """`ndarray.flat`: the elements in C order."""

    def __init__(self, base: Any) -> None:
        self.base, self.index = base, 0

    @property
    def coords(self) -> tuple[int, ...]:
        return tuple(map(int, numpy.unravel_index(self.index, self.base.shape)))

    def __len__(self) -> int:
        return int(self.base.size)

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        if self.index >= len(self):
            raise StopIteration
        self.index += 1
        return self[self.index - 1]

    def _compare(self, how: str, other: Any) -> Any:
        return getattr(self.copy(), how)(other.copy() if isinstance(other, Flat) else other)

    __eq__ = functools.partialmethod(_compare, "__eq__")
    __ne__ = functools.partialmethod(_compare, "__ne__")
    __lt__ = functools.partialmethod(_compare, "__lt__")
    __le__ = functools.partialmethod(_compare, "__le__")
    __gt__ = functools.partialmethod(_compare, "__gt__")
    __ge__ = functools.partialmethod(_compare, "__ge__")

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return numpy.array(self.copy(), dtype)

    def copy(self) -> Any:
        return self.base.flatten()

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, int) and 0 <= key < len(self):
            return self.base[numpy.unravel_index(key, self.base.shape)]
        return self.base.reshape(-1)[key].copy()

    def __setitem__(self, key: Any, value: Any) -> None:
        if numpy.size(value) == 0:
            return
        if isinstance(key, int) and -len(self) <= key < len(self):
            self.base[numpy.unravel_index(key % len(self), self.base.shape)] = value
            return
        flat = self.base.ravel()
        if numpy.ndim(value) > 0:
            value = ON_DEVICE["resize"](value, flat[key].shape, device=self.base.device)
        flat[key] = value
        if not self.base.flags.c_contiguous:
            self.base[...] = flat.reshape(self.base.shape)


def _base(array: Any) -> Any:
    """No array owns its memory, so this tells only whether it keeps other elements alive."""
    size = _core.storage_of(array)[1] // array.itemsize
    if size == array.size or isinstance(array, _core.scalar):
        return None
    return _core.view_of_storage(array, array.dtype, (size,), (1,), 0)


def attribute(array: Any, name: str) -> Any:
    if name in AS_FUNCTIONS:
        return functools.partial(ON_DEVICE[name], array)
    if name in ("conj", "conjugate"):
        is_complex = array.dtype.kind == "c"
        return lambda *out: core.conjugate(array, *out) if is_complex or out else array
    if name == "compress":
        return lambda condition, *args, **kwargs: ON_DEVICE[name](condition, array, *args, **kwargs)
    if name == "mT":
        return ON_DEVICE["matrix_transpose"](array)
    if name == "base":
        return _base(array)
    return _fallback.attribute(array, name)


def construct(
    shape: Any,
    dtype: Any = float,
    buffer: Any = None,
    offset: int = 0,
    strides: Any = None,
    order: Any = None,
) -> Any:
    """`ndarray(...)`. A buffer is copied."""
    if buffer is None and strides is None:
        return core.zeros(shape, dtype, order)
    return core.array(numpy.ndarray(shape, dtype, buffer, offset, strides, order))


def resized(array: Any, *shape: Any, refcheck: bool = True) -> Any:
    """What `ndarray.resize` makes of an array. Its views stay those of the old elements."""
    if not (array.flags.c_contiguous or array.flags.f_contiguous):
        raise ValueError("resize only works on single-segment arrays")
    order = "C" if array.flags.c_contiguous else "F"
    result = core.zeros(
        shape[0] if len(shape) == 1 else shape, array.dtype, order, device=array.device
    )
    if result.size == array.size:
        return array.reshape(result.shape, order=order)
    kept = min(result.size, array.size)
    result.ravel(order)[:kept] = array.ravel(order)[:kept]
    return result


def _as_shown(array: Any) -> Any:
    """A host array that prints the same. It has only the corners that NumPy's summary shows."""
    options = numpy.get_printoptions()
    if array.size <= options["threshold"] or array.ndim == 0:
        return _core.to_numpy(array)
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


def _item(array: Any, *place: Any) -> Any:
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


def _namespace(array: Any, /, *, api_version: str | None = None) -> Any:
    if api_version not in API_VERSIONS:
        raise ValueError(f"version {api_version} of the array API is not supported")
    return sys.modules["frit.numpy"]


def _array_function(array: Any, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
    if not all(issubclass(kind, _core.ArrayBase | numpy.ndarray) for kind in types):
        return NotImplemented
    name = f"{function.__module__}.{function.__name__}".removeprefix("numpy.")
    if name == "empty_like" and _dask.asks_for_pairs(kwargs.get("dtype")):
        return NotImplemented
    return dispatch(name, function, args, kwargs)


def _reduce(array: Any) -> Any:
    host = _core.to_numpy(array)
    if isinstance(array, _core.scalar):
        return host.__reduce__()
    return sys.modules["frit.numpy"]._unpickle, (
        host,
        array.requires_grad,
        _core.is_parameter(array),
    )


SPECIAL: dict[str, Callable[..., Any]] = {
    "__array_function__": _array_function,
    "__array_namespace__": _namespace,
    "__dlpack__": _dlpack.export,
    "__dlpack_device__": lambda array: _dlpack.HOST,
    "__reduce__": _reduce,
    "__repr__": lambda array: repr(_as_shown(array)),
    "__str__": lambda array: str(_as_shown(array)),
    "item": _item,
}
