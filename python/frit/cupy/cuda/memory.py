"""Frit's memory pool, as CuPy shows its own."""

import contextlib
from collections.abc import Iterator
from typing import Any, NoReturn

from frit import _core
from frit.cupy.cuda.device import Device

__all__ = ["MemoryPool", "OutOfMemoryError", "PinnedMemoryPool", "set_allocator", "using_allocator"]

OutOfMemoryError = MemoryError


class _Pool:
    def malloc(self, size: int) -> NoReturn:
        """It only names the pool to `set_allocator`."""
        raise TypeError("malloc: OpenCL's memory has no addresses; make an array")


class MemoryPool(_Pool):
    """Every one of these is the pool of the current device."""

    def used_bytes(self) -> int:
        """Of all devices. An array that is not computed yet takes none."""
        return _core.stats()["bytes_in_use"]

    def free_bytes(self) -> int:
        return int(_core.cupy.pool_state()[0])

    def n_free_blocks(self) -> int:
        return int(_core.cupy.idle_buffers())

    def total_bytes(self) -> int:
        return self.used_bytes() + self.free_bytes()

    def free_all_blocks(self, stream: Any = None) -> None:
        _core.cupy.set_pool_limit(_core.cupy.pool_state()[1])

    def get_limit(self) -> int:
        """0 if there is none."""
        limit = int(_core.cupy.pool_state()[1])
        return limit if limit < Device()._own().memory else 0

    def set_limit(self, size: int | None = None, fraction: float | None = None) -> None:
        """In bytes, or as a part of the device's memory; 0 lifts it."""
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
    """Always empty: transfers go through buffers that the runtime keeps."""

    def n_free_blocks(self) -> int:
        return 0

    def free_all_blocks(self) -> None:
        """There are none."""


_default = MemoryPool()
_default_pinned = PinnedMemoryPool()


def get_default_memory_pool() -> MemoryPool:
    return _default


def get_default_pinned_memory_pool() -> PinnedMemoryPool:
    return _default_pinned


def set_allocator(allocator: Any = None) -> None:
    """Takes a pool's `malloc`, or `None`. Memory comes from Frit's pool either way."""
    if allocator is not None and not isinstance(getattr(allocator, "__self__", None), _Pool):
        raise TypeError(f"set_allocator: got {allocator!r}; Frit allocates only from its own pool")


@contextlib.contextmanager
def using_allocator(allocator: Any = None) -> Iterator[None]:
    """Takes what `set_allocator` does."""
    set_allocator(allocator)
    yield


set_pinned_memory_allocator = set_allocator
