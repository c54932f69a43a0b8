"""Transfers under the names that came before `enqueue_copy`."""

from collections.abc import Sequence
from typing import TypeAlias

from frit._types import HostArray
from frit.cl._cl import Buffer, CommandQueue, Event, enqueue_copy

WaitList: TypeAlias = Sequence[Event] | None


def enqueue_read_buffer(
    queue: CommandQueue,
    mem: Buffer,
    hostbuf: HostArray | bytes | bytearray | memoryview,
    device_offset: int = 0,
    wait_for: WaitList = None,
    is_blocking: bool = True,
) -> Event:
    """Copies a buffer to the host, as `enqueue_copy(queue, hostbuf, mem)` does."""
    return enqueue_copy(
        queue, hostbuf, mem, src_offset=device_offset, wait_for=wait_for, is_blocking=is_blocking
    )


def enqueue_write_buffer(
    queue: CommandQueue,
    mem: Buffer,
    hostbuf: HostArray | bytes | bytearray | memoryview,
    device_offset: int = 0,
    wait_for: WaitList = None,
    is_blocking: bool = True,
) -> Event:
    """Copies from the host to a buffer, as `enqueue_copy(queue, mem, hostbuf)` does."""
    return enqueue_copy(
        queue, mem, hostbuf, dst_offset=device_offset, wait_for=wait_for, is_blocking=is_blocking
    )
