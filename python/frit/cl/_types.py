"""The types that the signatures of `frit.cl` share."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from frit.cl._cl import Event, MemoryObject, SVMPointer

Waits: TypeAlias = Iterable[Event] | None
"""The events that a command waits for."""

Memory: TypeAlias = MemoryObject | SVMPointer | None
"""What holds the elements of an array. An empty array has `None`."""

Allocator: TypeAlias = Callable[[int], Memory] | None
"""Gives memory for a number of bytes, as a `MemoryPool` does. `None` is the default allocator."""

Options: TypeAlias = str | bytes | Sequence[str | bytes | os.PathLike[str]] | None
"""The options of the OpenCL compiler."""
