"""Switches the recording of operations for `backward` off and on."""

import functools
import inspect
import threading
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast

from frit import _core

Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., object])


def with_recording(
    on: bool, function: Callable[..., Result], /, *args: object, **kwargs: object
) -> Result:
    """Calls `function` with the recording of operations switched on or off."""
    was_on = _core.is_recording()
    _core.set_recording(on)
    try:
        return function(*args, **kwargs)
    finally:
        _core.set_recording(was_on)


def _without_recording(generator: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    """Runs a generator without recording. Its caller records as usual between the items."""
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
    """A block in which this thread records nothing for `backward`. It also decorates functions.

    with frit.no_grad():
        predictions = model(images)
    """

    def __new__(cls, function: Callable[..., object] | None = None) -> Any:
        return super().__new__(cls) if function is None else cls()(function)

    def __init__(self) -> None:
        self._before: dict[int, list[bool]] = {}  # by thread

    def __enter__(self) -> None:
        self._before.setdefault(threading.get_ident(), []).append(_core.is_recording())
        _core.set_recording(False)

    def __exit__(self, *exception: object) -> None:
        _core.set_recording(self._before[threading.get_ident()].pop())

    def __call__(self, function: Function) -> Function:
        """Wraps a function or a generator so that it records nothing."""

        @functools.wraps(function)
        def unrecorded(*args: object, **kwargs: object) -> object:
            result = with_recording(False, function, *args, **kwargs)
            return _without_recording(result) if inspect.isgenerator(result) else result

        return cast(Function, unrecorded)
