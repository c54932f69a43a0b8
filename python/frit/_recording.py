"""`no_grad`."""

import functools
import inspect
import threading
from collections.abc import Callable, Generator
from typing import Any

from frit import _core


def with_recording(on: bool, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    was_on = _core.is_recording()
    _core.set_recording(on)
    try:
        return function(*args, **kwargs)
    finally:
        _core.set_recording(was_on)


def _without_recording(generator: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    """Its caller records as usual between the items."""
    resume: Callable[[Any], Any] = generator.send
    given: Any = None
    while True:
        try:
            item = with_recording(False, resume, given)
        except StopIteration as end:
            return end.value
        try:
            resume, given = generator.send, (yield item)
        except BaseException as thrown:
            resume, given = generator.throw, thrown


class no_grad:
    """Inside it, this thread records nothing for `backward`. It also decorates functions."""

    def __new__(cls, function: Callable[..., Any] | None = None) -> Any:
        return super().__new__(cls) if function is None else cls()(function)

    def __init__(self) -> None:
        self._before: dict[int, list[bool]] = {}  # by thread

    def __enter__(self) -> None:
        self._before.setdefault(threading.get_ident(), []).append(_core.is_recording())
        _core.set_recording(False)

    def __exit__(self, *exception: object) -> None:
        _core.set_recording(self._before[threading.get_ident()].pop())

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def unrecorded(*args: Any, **kwargs: Any) -> Any:
            result = with_recording(False, function, *args, **kwargs)
            return _without_recording(result) if inspect.isgenerator(result) else result

        return unrecorded
