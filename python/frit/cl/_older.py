"""Transfers under the names that came before `enqueue_copy`."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from frit.cl._cl import Buffer, CommandQueue, Event, enqueue_copy

WaitList: TypeAlias = Sequence[Event] | None


def enqueue_read_buffer(
    queue: CommandQueue,
    mem: Buffer,
    hostbuf: Any,
    device_offset: int = 0,
    wait_for: WaitList = None,
    is_blocking: bool = True,
) -> Event:
    return enqueue_copy(
        queue, hostbuf, mem, src_offset=device_offset, wait_for=wait_for, is_blocking=is_blocking
    )


def enqueue_write_buffer(
    queue: CommandQueue,
    mem: Buffer,
    hostbuf: Any,
    device_offset: int = 0,
    wait_for: WaitList = None,
    is_blocking: bool = True,
) -> Event:
    return enqueue_copy(
        queue, mem, hostbuf, dst_offset=device_offset, wait_for=wait_for, is_blocking=is_blocking
    )
