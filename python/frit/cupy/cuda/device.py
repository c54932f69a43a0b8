"""Devices by number. Frit's default device is 0, and those of its type come next."""

import functools
import operator
import threading
from typing import Self, SupportsIndex

from frit import _core

__all__ = ["Device", "get_device_id", "is_available"]


class _Choice(threading.local):
    def __init__(self) -> None:
        self.id = 0
        self.outer: list[int] = []


_choice = _Choice()


@functools.cache
def _numbered() -> list[_core.Device]:
    first = _core.default_device()
    return sorted(_core.devices(), key=lambda each: (each is not first, each.type != first.type))


def get_device_id() -> int:
    """The number of this thread's current device."""
    return _choice.id


def is_available() -> bool:
    """Whether there is any OpenCL device."""
    try:
        return bool(_numbered())
    except RuntimeError:
        return False


class _DeviceType(type):
    """An array's `device` is Frit's own, which has the members of CuPy's and so passes for one."""

    def __instancecheck__(cls, instance: object) -> bool:
        return super().__instancecheck__(instance) or isinstance(instance, _core.Device)


@functools.total_ordering
class Device(metaclass=_DeviceType):
    """A device by its number. In its `with` block, this thread's new arrays go to it.

    with Device(1):
        x = cupy.zeros(1000)
    """

    def __init__(self, device: _core.Device | SupportsIndex | None = None) -> None:
        if isinstance(device, _core.Device):
            device = _numbered().index(device)
        self.id: int = get_device_id() if device is None else operator.index(device)

    def _own(self) -> _core.Device:
        if not 0 <= self.id < len(_numbered()):
            known = ", ".join(f"{number}: {each}" for number, each in enumerate(_numbered()))
            raise RuntimeError(f"there is no device {self.id}, only {known}")
        return _numbered()[self.id]

    def use(self) -> Self:
        """Makes this the current device of this thread."""
        _core.cupy.use_device(self._own())
        _choice.id = self.id
        return self

    def __enter__(self) -> Self:
        outer = get_device_id()
        self.use()
        _choice.outer.append(outer)
        return self

    def __exit__(self, *error: object) -> None:
        Device(_choice.outer.pop()).use()

    def synchronize(self) -> None:
        """Computes the live arrays, and waits."""
        _core.flush()

    @property
    def mem_info(self) -> tuple[int, int]:
        """The bytes of the device's memory that Frit does not hold, and its total bytes."""
        total = self._own().memory
        with self:
            held = _core.stats()["bytes_in_use"] + _core.cupy.pool_state()[0]
        return max(total - held, 0), total

    @property
    def compute_capability(self) -> str:
        """The version of the CUDA C that Frit translates, which is the same on any device."""
        return "60"

    def __index__(self) -> int:
        return self.id

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device | _core.Device) and self.id == other.id

    def __lt__(self, other: Self) -> bool:
        return self.id < other.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"<Device {self.id}>"
