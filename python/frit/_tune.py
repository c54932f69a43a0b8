"""`frit tune`: climbs from each setting's value to a faster one, as long as there is one."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import frit
from frit import _core
from frit._tune_workloads import KINDS, Kind, Workload

Tuning = dict[str, list[int]]

MOST_TRIALS = 60  # for one setting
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


def climb(name: str, start: Tuning, workload: Workload, report: Callable[[float], None]) -> Outcome:
    """Searches one setting. `report` gets the share of the search that seems to be done."""
    _core.try_tuning(start)
    best, first, faults = start, _core.present_settings()[name], 0
    tried = [first]
    while len(tried) <= MOST_TRIALS:
        untried = [each for each in _core.neighbouring_values(best, name) if each not in tried]
        if not untried:
            break
        report(len(tried) / (len(tried) + len(untried)))
        tried.append(untried[0])
        candidate = best | {name: untried[0]}
        if not works(workload, candidate):
            faults += 1
        elif is_faster(workload, candidate, best):
            best = candidate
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
    names = [name for name in KINDS if name in _core.present_settings()]
    best = start
    workloads: dict[Kind, Workload] = {}
    for done, name in enumerate(names):

        def report(share: float, name: str = name, done: int = done) -> None:
            _show_progress(name, (done + share) / len(names))

        report(0)
        _core.try_tuning(best)
        kind = KINDS[name]
        workloads = {kind: workloads.get(kind) or Workload(kind)}  # the last one's memory is freed
        if not workloads[kind].is_right():
            raise RuntimeError(
                f"the results are wrong before any change of the {name}; run `frit doctor`"
            )
        outcome = climb(name, best, workloads[kind], report)
        best = outcome.tuning
        _core.try_tuning(best)
        value = " ".join(map(str, _core.present_settings()[name]))
        verdict = f"{outcome.gain:.2f} times as fast" if outcome.gain > 1 else "unchanged"
        faults = f", of which {outcome.faults} failed" if outcome.faults else ""
        _clear_progress()
        print(f"{name:26}{value:20}{verdict}; {outcome.trials} tried{faults}", flush=True)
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
