"""Streams and events. A device has one queue, whose order satisfies all streams."""

import threading
import time
from typing import ClassVar, Self

from frit import _core

__all__ = ["Event", "Stream", "get_current_stream", "get_elapsed_time"]


class Event:
    """A point in the work. To record it computes the live arrays, and waits."""

    def __init__(
        self, block: bool = False, disable_timing: bool = False, interprocess: bool = False
    ) -> None:
        self._time: float | None = None

    def record(self, stream: "Stream | None" = None) -> None:
        _core.flush()
        self._time = time.perf_counter()

    def synchronize(self) -> None:
        """`record` has waited."""

    @property
    def done(self) -> bool:
        return True


def get_elapsed_time(start_event: Event, end_event: Event) -> float:
    """In milliseconds."""
    if start_event._time is None or end_event._time is None:
        raise RuntimeError("get_elapsed_time: an event was never recorded; call its record()")
    return 1000 * (end_event._time - start_event._time)


class _Choice(threading.local):
    def __init__(self) -> None:
        self.streams = [Stream.null]


class Stream:
    null: ClassVar["Stream"]
    ptds: ClassVar["Stream"]
    ptr = 0  # the null stream's, since all streams are one

    def __init__(self, null: bool = False, non_blocking: bool = False, ptds: bool = False) -> None:
        self.is_non_blocking = non_blocking

    def use(self) -> Self:
        _choice.streams[-1] = self
        return self

    def __enter__(self) -> Self:
        _choice.streams.append(self)
        return self

    def __exit__(self, *error: object) -> None:
        _choice.streams.pop()

    def synchronize(self) -> None:
        """Computes the live arrays, and waits."""
        _core.flush()

    @property
    def done(self) -> bool:
        """It waits, since lazy work would never end by itself."""
        self.synchronize()
        return True

    def record(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        """Later work comes after the event anyway."""


Stream.null = Stream(null=True)
Stream.ptds = Stream(ptds=True)
_choice = _Choice()


def get_current_stream(device_id: int = -1) -> Stream:
    return _choice.streams[-1]
