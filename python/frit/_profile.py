"""`frit.profile`: where the time went, on the device and on the host."""

import json
import os
from collections import defaultdict
from dataclasses import dataclass
from typing import Self

from frit import _core

FEW_LAUNCHES = 10


@dataclass(frozen=True)
class KernelTime:
    """All launches of one kernel."""

    name: str
    count: int
    seconds: float
    bytes: int

    @property
    def gigabytes_per_second(self) -> float:
        """The bytes that the launches read and wrote, over their time."""
        return self.bytes / self.seconds / 1e9 if self.seconds > 0 else 0.0


def _milliseconds(parts: dict[str, float]) -> str:
    return ", ".join(f"{name} {seconds * 1e3:.3f}" for name, seconds in parts.items())


class profile:
    """Times what is launched inside a `with` block, and waits for it at the end.

    It covers every queue. Arrays are lazy, so read or `frit.compute` them inside the block.

        with frit.profile() as timed:
            total = float((a * b).sum())
        print(timed)
    """

    def __init__(self) -> None:
        self.elapsed = 0.0
        self._device = self._queued = 0.0
        self._spans: list[_core.Span] = []

    def __enter__(self) -> Self:
        _core.start_profile()
        return self

    def __exit__(self, *exception: object) -> None:
        result = _core.stop_profile()
        self._spans, self.elapsed = result.spans, result.elapsed
        self._device, self._queued = result.device, result.queued

    @property
    def kernels(self) -> list[KernelTime]:
        """The launches of each kernel, with the kernel that took longest first."""
        launches = defaultdict(list)
        for span in self._spans:
            if span.is_kernel:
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
        """The host's seconds by activity. "other" is your own code, and recording operations."""
        seconds: dict[str, float] = defaultdict(float)
        for span in self._spans:
            if not span.device:
                seconds[span.name] += span.duration
        return {**seconds, "other": max(self.elapsed - sum(seconds.values()), 0.0)}

    @property
    def split(self) -> dict[str, float]:
        """The elapsed seconds in three parts. In "device" some command runs. In "queued" one has
        been enqueued, and none runs. In "host" the devices have nothing to do."""
        host = max(self.elapsed - self._queued - self._device, 0.0)
        return {"host": host, "queued": self._queued, "device": self._device}

    def _advice(self) -> list[str]:
        launches = sum(span.is_kernel for span in self._spans)
        waits = sum(span.name == "wait" and not span.device for span in self._spans)
        if launches < FEW_LAUNCHES or waits < launches / 2:
            return []
        return [
            f"{waits} waits for {launches} launches: after each wait the device stands idle until "
            "the next launch arrives. Enqueue more before you wait."
        ]

    def __str__(self) -> str:
        width = max((len(kernel.name) for kernel in self.kernels), default=6)
        lines = [f"{'kernel':{width}}  {'count':>7}  {'device ms':>10}  {'GB/s':>8}"]
        for k in self.kernels:
            rate = f"{k.gigabytes_per_second:.1f}" if k.bytes else "-"
            lines.append(f"{k.name:{width}}  {k.count:7}  {k.seconds * 1e3:10.3f}  {rate:>8}")
        lines.append(f"elapsed {self.elapsed * 1e3:.3f} ms: {_milliseconds(self.split)}")
        lines.append(f"the host's own ms: {_milliseconds(self.host)}")
        return "\n".join(lines + self._advice())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a trace in Chrome's format, which Perfetto opens too."""
        tracks = list(dict.fromkeys(["", *(span.device for span in self._spans)]))
        events: list[dict[str, object]] = [
            {"ph": "M", "name": "thread_name", "pid": 0, "tid": track, "args": {"name": name}}
            for track, name in enumerate(["host", *tracks[1:]])
        ]
        events += [
            {
                "ph": "X",
                "name": span.name,
                "pid": 0,
                "tid": tracks.index(span.device),
                "ts": span.start * 1e6,
                "dur": span.duration * 1e6,
                "args": {"bytes": span.bytes} if span.device else {},
            }
            for span in self._spans
        ]
        with open(path, "w", encoding="utf-8") as file:
            json.dump({"traceEvents": events}, file)
