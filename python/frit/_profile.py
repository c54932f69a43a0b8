"""`frit.profile`: where the time went, on the device and on the host."""

import json
import os
import time
from collections import defaultdict
from dataclasses import dataclass
from typing import Self

from frit import _core


@dataclass(frozen=True)
class KernelTime:
    """All launches of one kernel."""

    name: str
    count: int
    seconds: float
    bytes: int

    @property
    def gigabytes_per_second(self) -> float:
        return self.bytes / self.seconds / 1e9 if self.seconds > 0 else 0.0


class profile:
    """Times what is launched inside a `with` block, and waits for it at the end.

    Work is lazy, so read or `frit.compute` the results inside the block.
    """

    def __init__(self) -> None:
        self.elapsed = 0.0
        self._spans: list[_core.Span] = []

    def __enter__(self) -> Self:
        _core.start_profile()
        self._started = time.perf_counter()
        return self

    def __exit__(self, *exception: object) -> None:
        self._spans = _core.stop_profile()
        self.elapsed = time.perf_counter() - self._started

    @property
    def kernels(self) -> list[KernelTime]:
        """The slowest first."""
        launches = defaultdict(list)
        for span in self._spans:
            if span.on_device:
                launches[span.name].append(span)
        kernels = [
            KernelTime(
                name, len(spans), sum(s.duration for s in spans), sum(s.bytes for s in spans)
            )
            for name, spans in launches.items()
        ]
        return sorted(kernels, key=lambda kernel: -kernel.seconds)

    @property
    def host(self) -> dict[str, float]:
        """Seconds by activity. "other" is the rest: your own code, and recording operations."""
        seconds: dict[str, float] = defaultdict(float)
        for span in self._spans:
            if not span.on_device:
                seconds[span.name] += span.duration
        return {**seconds, "other": max(self.elapsed - sum(seconds.values()), 0.0)}

    def __str__(self) -> str:
        width = max((len(kernel.name) for kernel in self.kernels), default=6)
        lines = [f"{'kernel':{width}}  {'count':>7}  {'device ms':>10}  {'GB/s':>8}"]
        lines += [
            f"{k.name:{width}}  {k.count:7}  {k.seconds * 1e3:10.3f}  {k.gigabytes_per_second:8.1f}"
            for k in self.kernels
        ]
        device = sum(kernel.seconds for kernel in self.kernels)
        host = ", ".join(f"{name} {seconds * 1e3:.3f}" for name, seconds in self.host.items())
        lines.append(f"elapsed {self.elapsed * 1e3:.3f} ms, device busy {device * 1e3:.3f} ms")
        lines.append(f"host ms: {host}")
        return "\n".join(lines)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a trace in Chrome's format, which Perfetto opens too."""
        events: list[dict[str, object]] = [
            {"ph": "M", "name": "thread_name", "pid": 0, "tid": track, "args": {"name": name}}
            for track, name in enumerate(["host", _core.default_device().name])
        ]
        events += [
            {
                "ph": "X",
                "name": span.name,
                "pid": 0,
                "tid": int(span.on_device),
                "ts": span.start * 1e6,
                "dur": span.duration * 1e6,
                "args": {"bytes": span.bytes} if span.on_device else {},
            }
            for span in self._spans
        ]
        with open(path, "w", encoding="utf-8") as file:
            json.dump({"traceEvents": events}, file)
