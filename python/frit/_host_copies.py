"""Carries the arrays of one call to the host, and its effects and results back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy

from frit import _core

DEVICE_KINDS = "biuf"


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
    return bool(value.dtype.kind in DEVICE_KINDS and value.itemsize <= 8 and value.dtype.isnative)


def address(host: Any) -> int:
    return int(host.__array_interface__["data"][0])


@dataclass
class Copy:
    array: _core.ndarray
    host: Any
    original: bytes
    axes: tuple[int, ...]  # from the slowest in `host` to the fastest


class HostCopies:
    def __init__(self) -> None:
        self._copies: dict[int, Copy] = {}
        self._host_arguments: list[Any] = []

    def to_host(self, value: Any) -> Any:
        if isinstance(value, _core.scalar):
            return _core.to_numpy(value)
        if isinstance(value, numpy.ndarray):
            self._host_arguments.append(value)
        if not isinstance(value, _core.ndarray):
            return value
        if id(value) not in self._copies:
            host = _core.to_numpy(value)
            host.flags.writeable = _core.is_writeable(value)
            axes = tuple(sorted(range(host.ndim), key=lambda axis: -host.strides[axis]))
            self._copies[id(value)] = Copy(value, host, host.tobytes("A"), axes)
        return self._copies[id(value)].host

    def write_back(self) -> None:
        for copy in self._copies.values():
            if copy.host.shape != copy.array.shape or copy.host.dtype != copy.array.dtype:
                raise ValueError("a Frit array's shape and dtype cannot change in place")
            if copy.host.tobytes("A") != copy.original:
                copy.array[...] = copy.host

    def to_device(self, value: Any) -> Any:
        if not isinstance(value, numpy.ndarray) or any(value is a for a in self._host_arguments):
            return value
        for copy in self._copies.values():
            if value is copy.host:
                return copy.array
            if numpy.may_share_memory(value, copy.host):
                return self._view(value, copy)
        return _core.numpy.array(value) if fits_device(value) else value

    @staticmethod
    def _view(value: Any, copy: Copy) -> Any:
        """The same view on the device, or else a copy that refuses writes and so loses none."""
        view = None
        if fits_device(value) and value.dtype == copy.host.dtype:
            view = _core.view_as_of_copy(
                copy.array.transpose(copy.axes),
                value.shape,
                [stride // value.itemsize for stride in value.strides],
                (address(value) - address(copy.host)) // value.itemsize,
            )
        if view is not None:
            return view if value.flags.writeable else _core.read_only(view)
        value.flags.writeable = False
        return _core.read_only(_core.numpy.array(value)) if fits_device(value) else value
