"""Devices, streams, events and memory, by CUDA's names."""

from frit.cupy.cuda import compiler, cublas, device, memory, runtime, stream
from frit.cupy.cuda.device import Device, get_device_id, is_available
from frit.cupy.cuda.memory import (
    MemoryPool,
    OutOfMemoryError,
    PinnedMemoryPool,
    alloc_pinned_memory,
    set_allocator,
    set_pinned_memory_allocator,
    using_allocator,
)
from frit.cupy.cuda.stream import Event, Stream, get_current_stream, get_elapsed_time

__all__ = [
    "Device",
    "Event",
    "MemoryPool",
    "OutOfMemoryError",
    "PinnedMemoryPool",
    "Stream",
    "alloc_pinned_memory",
    "compiler",
    "cublas",
    "device",
    "get_current_stream",
    "get_device_id",
    "get_elapsed_time",
    "is_available",
    "memory",
    "runtime",
    "set_allocator",
    "set_pinned_memory_allocator",
    "stream",
    "using_allocator",
]
