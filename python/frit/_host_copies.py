"""Carries the arrays of one call to the host, and its effects and results back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy

from frit import _core

DEVICE_TYPES = "?bBhHiIlLqQefdFD"


def map_nested(function: Callable[[Any], Any], value: Any) -> Any:
    """`function` on every leaf of lists, tuples and dicts; the same object if no leaf changes."""
    if type(value) is dict:
        keys, items = value.keys(), list(value.values())
    elif type(value) is list or isinstance(value, tuple):
        keys, items = None, list(value)
    else:
        return function(value)
    mapped = [map_nested(function, item) for item in items]
    if all(new is old for new, old in zip(mapped, items, strict=True)):
        return value
    if keys is not None:
        return dict(zip(keys, mapped, strict=True))
    return value._make(mapped) if hasattr(value, "_make") else type(value)(mapped)


def fits_device(value: Any) -> bool:
    if type(value) is not numpy.ndarray:
        return False
    return bool(value.dtype.char in DEVICE_TYPES and value.dtype.isnative)


def address(host: Any) -> int:
    return int(host.__array_interface__["data"][0])


def owner_of(host: Any) -> Any:
    while isinstance(host, numpy.ndarray) and host.base is not None:
        host = host.base
    return host


@dataclass
class Copy:
    array: _core.ndarray
    storage: Any  # stands for all that `array` is a view of
    host: Any
    original: bytes


class HostCopies:
    """A copy has its array's strides and place, so NumPy sees the same layouts and overlaps.

    Only the elements of the arguments are filled in; the rest of the storage is never touched.
    """

    def __init__(self) -> None:
        self._storages: dict[int, Any] = {}
        self._copies: dict[int, Copy] = {}
        self._host_arguments: list[Any] = []
        self.recorded: list[Any] = []  # the arguments that need gradients

    def to_host(self, value: Any) -> Any:
        if _core.is_recorded(value):
            self.recorded.append(value)
        if isinstance(value, _core.scalar):
            return _core.to_numpy(value)
        if isinstance(value, numpy.ndarray):
            self._host_arguments.append(value)
        if not isinstance(value, _core.ndarray):
            return value
        if id(value) not in self._copies:
            self._copies[id(value)] = self._copy(value)
        return self._copies[id(value)].host

    def _copy(self, array: _core.ndarray) -> Copy:
        identity, size, start = _core.storage_of(array)
        if identity not in self._storages:
            self._storages[identity] = numpy.zeros(size, numpy.uint8)
        storage = self._storages[identity]
        start = start if array.size else 0
        host = numpy.ndarray(array.shape, array.dtype, storage, start, array.strides)
        host[...] = _core.to_numpy(array)
        host.flags.writeable = _core.is_writeable(array)
        return Copy(array, storage, host, host.tobytes())

    def is_view_of_argument(self, array: Any) -> bool:
        return _core.storage_of(array)[0] in self._storages

    def write_back(self) -> list[Any]:
        """Returns the arrays that changed."""
        written = []
        for copy in self._copies.values():
            if copy.host.shape != copy.array.shape or copy.host.dtype != copy.array.dtype:
                raise ValueError("a Frit array's shape and dtype cannot change in place")
            if _core.is_writeable(copy.array) and copy.host.tobytes() != copy.original:
                copy.array[...] = copy.host
                written.append(copy.array)
        return written

    def to_device(self, value: Any) -> Any:
        if not isinstance(value, numpy.ndarray):
            return value
        for copy in self._copies.values():
            if value is copy.host:
                return copy.array
        for copy in self._copies.values():
            if numpy.may_share_memory(value, copy.storage):
                return self._view(value, copy)
        # A view of the user's own host memory must go on being one.
        if isinstance(owner_of(value), bytearray | memoryview) or any(
            value is given or numpy.may_share_memory(value, given) for given in self._host_arguments
        ):
            return value
        return _core.numpy.array(value) if fits_device(value) else value

    @staticmethod
    def _view(value: Any, copy: Copy) -> Any:
        """The same view on the device, or else a copy that refuses writes and so loses none."""
        steps = (address(value) - address(copy.storage), *value.strides)
        whole_elements = all(step % value.itemsize == 0 for step in steps)
        if fits_device(value) and whole_elements:
            offset, *strides = (step // value.itemsize for step in steps)
            result = _core.view_of_storage(copy.array, value.dtype, value.shape, strides, offset)
            if value.flags.writeable:
                return result
        else:
            value.flags.writeable = False
            if not fits_device(value):
                return value
            result = _core.numpy.array(value)
        _core.set_writeable(result, False)
        return result
