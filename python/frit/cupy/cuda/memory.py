"""Frit's memory pool, as CuPy shows its own."""

import contextlib
from collections.abc import Callable, Iterator
from typing import NoReturn

import numpy

from frit import _core
from frit.cupy.cuda.device import Device

__all__ = ["MemoryPool", "OutOfMemoryError", "PinnedMemoryPool", "set_allocator", "using_allocator"]

OutOfMemoryError = MemoryError


class _Pool:
    def malloc(self, size: int) -> NoReturn:
        """Raises. This method exists so that `set_allocator(pool.malloc)` works."""
        raise TypeError("malloc: OpenCL's memory has no addresses; make an array")


class MemoryPool(_Pool):
    """The pool of the current device. All instances stand for that same pool."""

    def used_bytes(self) -> int:
        """The bytes that arrays hold on all devices. An array that is not computed takes none."""
        return _core.stats()["bytes_in_use"]

    def free_bytes(self) -> int:
        """The bytes of the idle buffers that the pool keeps for reuse."""
        return int(_core.cupy.pool_state()[0])

    def n_free_blocks(self) -> int:
        """The number of idle buffers that the pool keeps for reuse."""
        return int(_core.cupy.idle_buffers())

    def total_bytes(self) -> int:
        """The sum of `used_bytes` and `free_bytes`."""
        return self.used_bytes() + self.free_bytes()

    def free_all_blocks(self, stream: object = None) -> None:
        """Returns the idle buffers to the driver."""
        _core.cupy.set_pool_limit(_core.cupy.pool_state()[1])

    def get_limit(self) -> int:
        """The most bytes that Frit may hold on the device, or 0 if there is no limit."""
        limit = int(_core.cupy.pool_state()[1])
        return limit if limit < Device()._own().memory else 0

    def set_limit(self, size: int | None = None, fraction: float | None = None) -> None:
        """Limits Frit's memory, in bytes or as a fraction of the device's. 0 lifts the limit."""
        memory = Device()._own().memory
        if size is None and fraction is not None and 0 <= fraction <= 1:
            size = int(fraction * memory)
        elif size is None or fraction is not None or size < 0:
            raise ValueError(
                f"set_limit: got size={size} and fraction={fraction}; pass either a size of at "
                "least 0 or a fraction from 0 to 1"
            )
        _core.cupy.set_pool_limit(int(size) or memory)


class PinnedMemoryPool(_Pool):
    """A pool that is always empty, since transfers go through buffers that the runtime keeps."""

    def n_free_blocks(self) -> int:
        """Gives 0."""
        return 0

    def free_all_blocks(self) -> None:
        """Does nothing, since the pool holds no memory."""


_default = MemoryPool()
_default_pinned = PinnedMemoryPool()


def get_default_memory_pool() -> MemoryPool:
    """The pool from which arrays take their memory."""
    return _default


def get_default_pinned_memory_pool() -> PinnedMemoryPool:
    """The pool of pinned host memory, which is always empty."""
    return _default_pinned


def alloc_pinned_memory(size: int) -> memoryview:
    """Plain host memory, since transfers go through pinned buffers that the runtime keeps."""
    return numpy.empty(size, numpy.uint8).data


def set_allocator(allocator: Callable[[int], object] | None = None) -> None:
    """Takes a pool's `malloc`, or `None`. Memory comes from Frit's pool either way."""
    if allocator is not None and not isinstance(getattr(allocator, "__self__", None), _Pool):
        raise TypeError(f"set_allocator: got {allocator!r}; Frit allocates only from its own pool")


@contextlib.contextmanager
def using_allocator(allocator: Callable[[int], object] | None = None) -> Iterator[None]:
    """`set_allocator` for the length of a `with` block."""
    set_allocator(allocator)
    yield


set_pinned_memory_allocator = set_allocator
