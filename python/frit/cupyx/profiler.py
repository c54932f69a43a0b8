"""Times a function together with the device's work for it."""

import contextlib
import dataclasses
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy

from frit import _core
from frit._types import HostArray

__all__ = ["benchmark", "profile", "time_range"]


@contextlib.contextmanager
def time_range(*args: object, **kwargs: object) -> Iterator[None]:
    """Marks a block or a function for NVIDIA's profilers, and so does nothing here."""
    yield


profile = time_range


@dataclasses.dataclass
class Timings:
    """The seconds of each call until it returned, and in one row those until its work had ended."""

    name: str
    cpu_times: HostArray
    gpu_times: HostArray

    def to_str(self, show_gpu: bool = False) -> str:
        """One line with the mean, the deviation and the range, in microseconds."""
        sides = {"CPU": self.cpu_times, **({"GPU-0": self.gpu_times[0]} if show_gpu else {})}
        parts = [
            f"{side}: {1e6 * times.mean():9.3f} us +/- {1e6 * times.std():.3f} "
            f"(min: {1e6 * times.min():.3f} / max: {1e6 * times.max():.3f})"
            for side, times in sides.items()
        ]
        return f"{self.name:<20}: {'    '.join(parts)}"

    def __str__(self) -> str:
        return self.to_str(show_gpu=True)


def _arrays_in(result: object) -> list[object]:
    if isinstance(result, dict):
        return _arrays_in([*result.values()])
    if isinstance(result, tuple | list):
        return [array for part in result for array in _arrays_in(part)]
    if isinstance(result, _core.ArrayBase):
        return [result]
    members = getattr(result, "__dict__", {}).values()  # as of a sparse matrix
    return [each for each in members if isinstance(each, _core.ArrayBase)]


def benchmark(
    func: Callable[..., object],
    args: Sequence[object] = (),
    kwargs: Mapping[str, object] | None = None,
    n_repeat: int = 10000,
    *,
    name: str | None = None,
    n_warmup: int = 10,
    max_duration: float = math.inf,
    devices: object = None,
) -> Timings:
    """Times `func(*args, **kwargs)`. It must return its results, since dropped work never runs.

    print(benchmark(lambda: (x * x).sum(axis=0), n_repeat=100))
    """
    if n_repeat < 1:
        raise ValueError(f"benchmark: n_repeat is {n_repeat}; it must be at least 1")

    def timed() -> tuple[float, float]:
        start = time.perf_counter()
        result = func(*args, **(kwargs or {}))
        returned = time.perf_counter()
        _core.compute(*_arrays_in(result))
        _core.flush()
        return returned - start, time.perf_counter() - start

    _core.flush()
    for _ in range(n_warmup):
        timed()
    deadline = time.perf_counter() + max_duration
    runs = [timed()]
    while len(runs) < n_repeat and time.perf_counter() < deadline:
        runs.append(timed())
    times = numpy.array(runs).T
    return Timings(name or getattr(func, "__name__", repr(func)), times[0], times[1:])
