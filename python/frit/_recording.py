"""`no_grad`."""

import contextlib
from collections.abc import Iterator

from frit import _core


@contextlib.contextmanager
def no_grad() -> Iterator[None]:
    """Inside it, this thread records nothing for `backward`. `@no_grad()` decorates a function."""
    was_on = _core.is_recording()
    _core.set_recording(False)
    try:
        yield
    finally:
        _core.set_recording(was_on)
