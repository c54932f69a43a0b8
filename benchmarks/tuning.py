"""Runs `frit tune`'s search from poor settings, and times where it ends beside the defaults."""

import math
import time

import frit
from frit import _core, _tune
from frit._tune_workloads import KINDS, Workload

ROUNDS = 20
LEAST_SIDE = 16  # of a tile


def poor_settings() -> _tune.Tuning:
    """Each setting after steps down, for as long as one makes the product of its numbers less."""
    tuning: _tune.Tuning = {}
    _core.try_tuning(tuning)
    for name, value in _core.present_settings().items():
        tuning[name] = value
        while smaller := [
            each
            for each in _core.neighbouring_values(tuning, name)
            if math.prod(each) < math.prod(tuning[name])
            and min(each[:2]) >= LEAST_SIDE * (len(each) > 1)
        ]:
            tuning[name] = smaller[0]
    return tuning


def main() -> None:
    print(f"device: {frit.default_device().name}")
    poor = poor_settings()
    print("start:", poor)
    start = time.perf_counter()
    found = _tune.search(poor)
    print(f"The search took {time.perf_counter() - start:.0f} s. Speed beside the defaults:")
    print("| Work | Poor settings | After the search |")
    for kind in dict.fromkeys(KINDS[name] for name in KINDS if name in poor):
        _core.try_tuning({})
        workload = Workload(kind)
        ratios = [_tune.speed_ratio(workload, each, {}, ROUNDS) for each in (poor, found)]
        print(f"| {kind.title} | {ratios[0]:.2f} | {ratios[1]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
