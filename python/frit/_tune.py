"""`frit tune`: climbs from each setting's value to a faster one, as long as there is one."""

import itertools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import frit
from frit import _core
from frit._tune_workloads import KINDS, Kind, Workload

Tuning = dict[str, list[int]]

MOST_TRIALS = 80  # for one kind of work
LEAST_GAIN = 1.03
HOPELESS = 0.8
FIRST_ROUNDS, MORE_ROUNDS = 3, 8
BAR_WIDTH = 30


@dataclass(frozen=True)
class Outcome:
    tuning: Tuning
    gain: float
    trials: int
    faults: int  # candidates that the driver refused, or whose results were wrong


def speed_ratio(workload: Workload, new: Tuning, old: Tuning, rounds: int) -> float:
    """The two take turns, so that whatever else slows the machine slows both."""

    def seconds(tuning: Tuning) -> float:
        _core.try_tuning(tuning)
        return min(workload.seconds(), workload.seconds())  # the first has to be planned

    pairs = [(seconds(new), seconds(old)) for _ in range(rounds)]
    return min(pair[1] for pair in pairs) / min(pair[0] for pair in pairs)


def is_faster(workload: Workload, new: Tuning, old: Tuning) -> bool:
    """A gain must show twice, since among many candidates some would win by chance."""
    return (
        speed_ratio(workload, new, old, 1) > HOPELESS
        and speed_ratio(workload, new, old, FIRST_ROUNDS) > LEAST_GAIN
        and speed_ratio(workload, new, old, MORE_ROUNDS) > LEAST_GAIN
    )


def works(workload: Workload, tuning: Tuning) -> bool:
    _core.try_tuning(tuning)
    try:
        return workload.is_right()
    except (RuntimeError, MemoryError):
        return False


def _steps(start: Tuning, names: list[str]) -> Iterator[Tuning]:
    """Changes of one setting, and then of two, since a step may only pay together with another."""
    steps = [[{name: each} for each in _core.neighbouring_values(start, name)] for name in names]
    yield from itertools.chain(*steps)
    for pair in itertools.combinations(steps, 2):
        yield from (first | second for first, second in itertools.product(*pair))


def _values(tuning: Tuning, names: list[str]) -> Tuning:
    _core.try_tuning(tuning)
    return {name: _core.present_settings()[name] for name in names}


def _direction(present: Tuning, step: Tuning) -> tuple[int, ...]:
    """Whether each number grows, stays or shrinks."""
    pairs = (zip(value, step.get(name, value), strict=True) for name, value in present.items())
    return tuple((new > old) - (new < old) for old, new in itertools.chain(*pairs))


def climb(
    names: list[str], start: Tuning, workload: Workload, report: Callable[[float], None]
) -> Outcome:
    """Searches the settings of one workload. `report` gets the share that seems to be done."""
    best, faults, tried = start, 0, [_values(start, names)]
    # A direction that has just paid is tried first, and one that has just failed is tried last.
    ranks: dict[tuple[int, ...], int] = {}
    while len(tried) <= MOST_TRIALS:
        present = _values(best, names)
        untried = [step for step in _steps(best, names) if present | step not in tried]
        if not untried:
            break
        report(len(tried) / (len(tried) + len(untried)))
        step = min(untried, key=lambda each: ranks.get(_direction(present, each), 0))
        tried.append(present | step)
        ranks[_direction(present, step)] = len(tried)
        if not works(workload, best | step):
            faults += 1
        elif is_faster(workload, best | step, best):
            best = best | step
            ranks[_direction(present, step)] = -len(tried)
    gain = speed_ratio(workload, best, start, MORE_ROUNDS) if best != start else 1
    return Outcome(*((best, gain) if gain > 1 else (start, 1)), len(tried) - 1, faults)


def _show_progress(name: str, share: float) -> None:
    if sys.stderr.isatty():
        bar = "#" * round(share * BAR_WIDTH)
        print(f"\r\033[K[{bar:{BAR_WIDTH}}] {name}", end="", file=sys.stderr, flush=True)


def _clear_progress() -> None:
    if sys.stderr.isatty():
        print("\r\033[K", end="", file=sys.stderr, flush=True)


def search(start: Tuning) -> Tuning:
    """Climbs from `start`, in which a missing setting has its default, and prints each outcome."""
    _core.try_tuning(start)
    groups: dict[Kind, list[str]] = {}
    for name in KINDS:
        if name in _core.present_settings():
            groups.setdefault(KINDS[name], []).append(name)
    best = start
    for done, (kind, names) in enumerate(groups.items()):

        def report(share: float, title: str = kind.title, done: int = done) -> None:
            _show_progress(title, (done + share) / len(groups))

        report(0)
        _core.try_tuning(best)
        workload = Workload(kind)
        if not workload.is_right():
            raise RuntimeError(f"the {kind.title} are wrong before any change; run `frit doctor`")
        outcome = climb(names, best, workload, report)
        del workload  # the next one needs its memory
        best = outcome.tuning
        verdict = f"{outcome.gain:.2f} times as fast" if outcome.gain > 1 else "unchanged"
        faults = f", of which {outcome.faults} failed" if outcome.faults else ""
        _clear_progress()
        print(f"{kind.title}: {verdict}; {outcome.trials} tried{faults}")
        for name, value in _values(best, names).items():
            print(f"  {name:26}{' '.join(map(str, value))}", flush=True)
    return best


def main() -> int:
    """Tunes the device in use, and returns the exit status."""
    try:
        print(
            f"Tuning {frit.default_device().name}. Leave the machine idle for a few minutes.",
            flush=True,
        )
        _core.store_tuning(_core.stored_tuning())  # to fail now if the cache cannot keep it
        _core.store_tuning(search({}))
    except (RuntimeError, MemoryError, KeyboardInterrupt) as error:
        _clear_progress()
        print(f"frit: {str(error) or 'interrupted'}; nothing has changed", file=sys.stderr)
        return 1
    print("Later programs use these settings. `frit cache clear` brings back the defaults.")
    return 0
