"""Tracks whether the program has seen or set the state of NumPy's global generator.

A large draw is fused only while nobody can tell which numbers NumPy would have given. `watch` runs
as soon as `numpy.random` has been imported, so this module must not import it.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

import numpy

from frit import _core

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from types import ModuleType
    from typing import Any

# A state that selects Threefry has this as its spare normal number. NumPy keeps that field with
# the state, and clears it at a seed.
THREEFRY_MARK = 0x7F17 * 2.0**900

unseen: numpy.random.BitGenerator | None = None
"""The global bit generator, while its state is the system's entropy and nobody has read it."""

_may_be_marked = False
_numpys_get_state: Callable[[bool], Any]
_numpys_set_state: Callable[[object], None]


def _untouched(random: ModuleType) -> numpy.random.BitGenerator | None:
    """The bit generator, if it still has the state that the system's entropy gave it."""
    bits = random.get_bit_generator()
    if type(bits) is not random.MT19937 or not isinstance(bits.seed_seq, random.SeedSequence):
        return None
    now, first = bits.state["state"], random.MT19937(bits.seed_seq).state["state"]
    is_random = isinstance(bits.seed_seq.entropy, int) and bits.seed_seq.entropy >> 64
    is_first = now["pos"] == first["pos"] and numpy.array_equal(now["key"], first["key"])
    return bits if is_random and is_first else None


def _read_mark() -> bool:
    has_mark = bool(_numpys_get_state(False)["gauss"] == THREEFRY_MARK)
    if has_mark:
        _core.note_threefry()
    return has_mark


def is_marked() -> bool:
    """Whether the global state selects Threefry."""
    return _may_be_marked and _read_mark()


def get_state(legacy: bool = True) -> dict[str, Any] | tuple[Any, ...]:
    global unseen
    unseen = None
    state: dict[str, Any] | tuple[Any, ...] = _numpys_get_state(legacy)
    return state


def set_state(state: Mapping[str, object] | tuple[object, ...]) -> None:
    global unseen, _may_be_marked
    _numpys_set_state(_core.lend_all(state))
    unseen, _may_be_marked = None, _read_mark()


def watch(random: ModuleType) -> None:
    """Replaces `get_state` and `set_state` in `numpy.random` with those above.

    A library that saves or restores the state expects NumPy's stream, and leaves no other trace.
    """
    global unseen, _may_be_marked, _numpys_get_state, _numpys_set_state
    _numpys_get_state, _numpys_set_state = random.get_state, random.set_state
    unseen, _may_be_marked = _untouched(random), _read_mark()
    for name, function in (("get_state", get_state), ("set_state", set_state)):
        functools.update_wrapper(function, getattr(random, name))
        function.__module__, function.__qualname__ = "numpy.random", name
        setattr(random, name, function)
