"""Streams and events. A device has one queue, whose order satisfies all streams."""

import threading
import time
from typing import ClassVar, Self

from frit import _core

__all__ = ["Event", "Stream", "get_current_stream", "get_elapsed_time"]


class Event:
    """A point in the work, for timing with `get_elapsed_time`."""

    def __init__(
        self, block: bool = False, disable_timing: bool = False, interprocess: bool = False
    ) -> None:
        self._time: float | None = None

    def record(self, stream: "Stream | None" = None) -> None:
        """Computes the live arrays, waits for them, and notes the time."""
        _core.flush()
        self._time = time.perf_counter()

    def synchronize(self) -> None:
        """Returns at once, since `record` has waited."""

    @property
    def done(self) -> bool:
        """Always true, since `record` waits."""
        return True


def get_elapsed_time(start_event: Event, end_event: Event) -> float:
    """The milliseconds between two recorded events."""
    if start_event._time is None or end_event._time is None:
        raise RuntimeError("get_elapsed_time: an event was never recorded; call its record()")
    return 1000 * (end_event._time - start_event._time)


class _Choice(threading.local):
    def __init__(self) -> None:
        self.streams = [Stream.null]


class Stream:
    """CuPy's stream. All streams of a device share its one queue, and so run in order."""

    null: ClassVar["Stream"]
    ptds: ClassVar["Stream"]
    ptr = 0  # the null stream's, since all streams are one

    def __init__(self, null: bool = False, non_blocking: bool = False, ptds: bool = False) -> None:
        self.is_non_blocking = non_blocking

    def use(self) -> Self:
        """Makes this the current stream of this thread."""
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
        """True, after a wait for the live arrays, since lazy work would never end by itself."""
        self.synchronize()
        return True

    def record(self, event: Event | None = None) -> Event:
        """Records `event`, or a new one, and returns it."""
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        """Does nothing, since later work comes after the event anyway."""


Stream.null = Stream(null=True)
Stream.ptds = Stream(ptds=True)
_choice = _Choice()


def get_current_stream(device_id: int = -1) -> Stream:
    """The stream that this thread last entered or chose with `use`."""
    return _choice.streams[-1]
