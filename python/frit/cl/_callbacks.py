"""Runs the callbacks of events. A driver's threads must not wait for the GIL, so they only post."""

import contextlib
import threading
from collections.abc import Callable

Posted = tuple[Callable[[int], object], int]


def _dispatch(next_posted: Callable[[], Posted]) -> None:
    while True:
        _run(*next_posted())


def _run(callback: Callable[[int], object], status: int) -> None:
    # Each callback has its own thread, since one may wait for what another does.
    with contextlib.suppress(RuntimeError):  # the interpreter is shutting down
        threading.Thread(target=callback, args=[status], daemon=False).start()


def start(next_posted: Callable[[], Posted]) -> None:
    threading.Thread(target=_dispatch, args=[next_posted], name="frit.cl", daemon=True).start()
