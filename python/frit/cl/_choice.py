"""Choosing devices by the environment, by asking, or as Frit's arrays do."""

import os
import sys
from collections.abc import Sequence
from typing import TypeVar

from frit.cl import _cl
from frit.cl._cl import Context, Device, Platform

Named = TypeVar("Named", Platform, Device)


def pick(among: Sequence[Named], answer: str, kind: str) -> Named:
    """The platform or device that `answer` names, by its index or else by a part of its name."""
    answer = answer.strip().lower()
    if answer.isdecimal() and int(answer) < len(among):
        return among[int(answer)]
    for each in among:
        if answer in f"{each.name} {each.vendor}".lower():
            return each
    raise _cl.RuntimeError(f"{answer!r} matches no {kind}; there are:\n{_listing(among)}")


def _listing(among: Sequence[Platform] | Sequence[Device]) -> str:
    return "\n".join(f"[{index}] {each.name}" for index, each in enumerate(among))


def _ask(among: Sequence[Named], default: Named, question: str) -> str:
    suggested = str(among.index(default)) if default in among else "0"
    if len(among) == 1:
        return suggested
    return input(f"{question}:\n{_listing(among)}\nChoice [{suggested}]: ").strip() or suggested


def _ask_for_answers() -> list[str]:
    platforms, default = _cl.get_platforms(), _cl._default_device()
    first = _ask(platforms, default.platform, "Choose a platform")
    devices = pick(platforms, first, "platform").get_devices()
    answers = [first, _ask(devices, default, "Choose devices, with commas between them")]
    if len(platforms) > 1 or len(devices) > 1:
        print(f"Set PYOPENCL_CTX={':'.join(answers)} to choose this without being asked.")
    return answers


def choose_devices(
    interactive: bool | None = None, answers: Sequence[str | int] | None = None
) -> list[Device]:
    """The devices that `answers` or `PYOPENCL_CTX` name: a platform, then devices of it.

    Without either it asks if `interactive`, which is the default at a terminal unless
    `FRIT_DEVICE` is set. Else it takes the device of Frit's arrays.
    """
    if answers is None and os.environ.get("PYOPENCL_CTX"):
        answers = os.environ["PYOPENCL_CTX"].split(":")
    if not answers and os.environ.get("PYOPENCL_TEST"):
        return select_devices(os.environ["PYOPENCL_TEST"])[0][1][:1]
    if interactive is None:
        at_terminal = sys.stdin is not None and not sys.stdin.closed and sys.stdin.isatty()
        interactive = at_terminal and not os.environ.get("FRIT_DEVICE")
    if not answers and not interactive:
        return [_cl._default_device()]
    first, *rest = [str(answer) for answer in answers or _ask_for_answers()]
    if len(rest) > 1:
        raise _cl.RuntimeError(f"give a platform and its devices, as in 0:1, not {answers}")
    platform = pick(_cl.get_platforms(), first, "platform")
    wanted = rest[0] if rest else ""
    return [pick(platform.get_devices(), each, "device") for each in wanted.split(",")]


def select_devices(selection: str) -> list[tuple[Platform, list[Device]]]:
    """The devices that a text such as "0:0,1;intel:i5" names. A platform alone names them all."""
    chosen = []
    for part in selection.split(";"):
        first, _, rest = part.replace("=", ":").partition(":")
        platform = pick(_cl.get_platforms(), first, "platform")
        devices = platform.get_devices()
        if rest:
            devices = [pick(devices, each, "device") for each in rest.split(",")]
        chosen.append((platform, devices))
    return chosen


def create_some_context(
    interactive: bool | None = None,
    answers: Sequence[str | int] | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
) -> Context:
    """A context of the devices that `choose_devices` gives."""
    return Context(choose_devices(interactive, answers), cache_dir=cache_dir)
