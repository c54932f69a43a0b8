"""Counts the references that the user's own variables and containers hold to an object.

If those are all that it has, no library can hold it. A count that is too low is always safe.
"""

import inspect
import sys
from collections.abc import Iterable
from types import FrameType, ModuleType, SimpleNamespace
from typing import Any

from frit._callers import is_users

MOST_OBJECTS = 200_000
# An operand or a parameter may then borrow a local variable's reference, and have none of its own.
BORROWS = sys.version_info >= (3, 14)


def _frames() -> list[FrameType]:
    """The running frames of the user's own code.

    No variable may be left with a frame of this module: that cycle would keep alive all that the
    count has seen.
    """
    waiting, found = list(sys._current_frames().values()), []
    while waiting:
        frame = waiting.pop()
        if is_users(frame.f_globals):
            found.append(frame)
        if frame.f_back:
            waiting.append(frame.f_back)
    return found


def _variables() -> tuple[list[object], list[object], list[object]]:
    """The values of the user's parameters, other local variables, and globals and cells."""
    parameters: list[object] = []
    own: list[object] = []
    shared: list[object] = []
    for frame in _frames():
        shared.append(frame.f_globals)
        code, names = frame.f_code, frame.f_locals
        if not code.co_flags & inspect.CO_OPTIMIZED:
            continue
        given = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        for name in {*code.co_varnames, *code.co_cellvars, *code.co_freevars}.intersection(names):
            is_cell = name in code.co_cellvars or name in code.co_freevars
            (shared if is_cell else parameters if name in given else own).append(names[name])
        if type(names) is dict:
            names.clear()  # before Python 3.13 it is a copy, which the frame would keep
    return parameters, own, list({id(value): value for value in shared}.values())


def _held_by(value: Any) -> Iterable[object]:
    kind = type(value)
    if kind is dict:
        return list(value.values())
    if kind is list or issubclass(kind, tuple):
        return value[:MOST_OBJECTS]  # type: ignore[no-any-return]
    if kind is ModuleType:
        return [vars(value)] if "__file__" in vars(value) and is_users(vars(value)) else []
    module = sys.modules.get(kind.__module__)
    is_own = module and kind.__module__ != "builtins" and is_users(vars(module))
    has_dict = kind is SimpleNamespace or (is_own and kind.__dictoffset__ != 0)
    return [object.__getattribute__(value, "__dict__")] if has_dict else []


def count(identity: int, operands: int) -> int:
    """Counts the user's references to the object whose `id` is `identity`.

    The running call has that object as `operands` of its arguments.
    """
    parameters, own, shared = _variables()
    waiting, seen, found = [*parameters, *own, *shared], {}, operands
    if BORROWS:
        # Of all that may be borrowed, one reference is certain, unless a variable can have lent it.
        doubtful = operands + sum(id(value) == identity for value in parameters)
        found -= doubtful - (doubtful > 0 and identity not in map(id, own))
    for value in waiting:
        if id(value) == identity:
            found += 1
        elif id(value) not in seen and len(waiting) < MOST_OBJECTS:
            seen[id(value)] = value
            waiting.extend(_held_by(value))
    return found
