"""The module `torch.frit`, whose functions are those of the same names in `torch.cuda`.

There is one device, with one stream. An argument that names either is ignored.
"""

from __future__ import annotations

import contextlib
import os
import time
import warnings
from types import SimpleNamespace

import torch

import frit
from frit import _core
from frit.torch import _aten

_owner = os.getpid()
_initialized = True  # or `torch.utils.checkpoint` would not keep the state of the generator


def is_available() -> bool:
    """Whether there is an OpenCL device."""
    return bool(frit.devices())


def is_initialized() -> bool:
    """Always true, since the device needs no call before its first use."""
    return True


def _is_in_bad_fork() -> bool:
    return os.getpid() != _owner


def device_count() -> int:
    """One, if there is any OpenCL device. `FRIT_DEVICE` chooses among them."""
    return int(is_available())


def current_device() -> int:
    """Always 0."""
    return 0


def set_device(device: torch.device | str | int) -> None:
    """Refuses any device but the first."""
    index = device if isinstance(device, int) else torch.device(device).index
    if index is not None and index > 0:
        raise RuntimeError(f"there is no device {index}; choose the one device with FRIT_DEVICE")


class device(contextlib.nullcontext[None]):
    """A context in which that device is the current one."""

    idx = 0  # PyTorch's own functions read this, if they are given the context for a device

    def __init__(self, device: torch.device | str | int | None) -> None:
        super().__init__()
        set_device(device or 0)


def get_device_name(device: object = None) -> str:
    """The name that the OpenCL driver gives."""
    return frit.default_device().name


def get_device_properties(device: object = None) -> SimpleNamespace:
    """The device's `name` and `total_memory`. It counts as one multiprocessor, of version 0.0."""
    chosen = frit.default_device()
    return SimpleNamespace(
        name=chosen.name, total_memory=chosen.memory, major=0, minor=0, multi_processor_count=1
    )


def get_device_capability(device: object = None) -> tuple[int, int]:
    """Always (0, 0), so that a program asks for no feature of NVIDIA's."""
    return 0, 0


def synchronize(device: object = None) -> None:
    """Computes all that is pending, and waits for it."""
    _core.flush()


def memory_allocated(device: object = None) -> int:
    """The bytes of the tensors that have been computed. Pending ones take none."""
    return int(frit.stats()["bytes_in_use"])


def max_memory_allocated(device: object = None) -> int:
    """The peak of `memory_allocated` since `reset_peak_memory_stats`."""
    return int(frit.stats()["peak_bytes"])


def reset_peak_memory_stats(device: object = None) -> None:
    """Resets that peak, and with it all counters of `frit.stats`."""
    frit.reset_stats()


memory_reserved, max_memory_reserved = memory_allocated, max_memory_allocated
reset_max_memory_allocated = reset_max_memory_cached = reset_peak_memory_stats


def memory_stats(device: object = None) -> dict[str, int]:
    """`memory_allocated` and its peak, under PyTorch's keys for the bytes of all pools."""
    amounts = {"current": memory_allocated(), "peak": max_memory_allocated()}
    kinds = ("active", "allocated", "requested", "reserved")
    return {f"{kind}_bytes.all.{when}": n for kind in kinds for when, n in amounts.items()}


def reset_accumulated_memory_stats(device: object = None) -> None:
    """`memory_stats` has no running totals, so there is nothing to reset."""


def memory_summary(device: object = None, abbreviated: bool = False) -> str:
    """A line about the memory in use."""
    now, peak = memory_allocated() / 2**20, max_memory_allocated() / 2**20
    return f"{get_device_name()}: {now:.1f} MiB in tensors, and {peak:.1f} MiB at the peak"


def set_per_process_memory_fraction(fraction: float, device: object = None) -> None:
    """Warns that the limit is Frit's own."""
    warnings.warn("this sets no limit on Frit's device; use FRIT_MEMORY_LIMIT", stacklevel=2)


def mem_get_info(device: object = None) -> tuple[int, int]:
    """The bytes that this process's tensors leave free, and all bytes."""
    total = frit.default_device().memory
    return total - memory_allocated(), total


def empty_cache() -> None:
    """Gives the pool's idle buffers back to the driver."""
    _aten.free_idle_memory()


def manual_seed(seed: int) -> None:
    """Seeds the device's generator. `torch.manual_seed` does that too."""
    _aten.set_random_state(int(seed) % 2**64, 0)


manual_seed_all = manual_seed


def seed() -> None:
    """Seeds the device's generator from the operating system."""
    manual_seed(int.from_bytes(os.urandom(8)))


seed_all = seed


def initial_seed() -> int:
    """The last seed."""
    return _aten.random_state()[0]


def get_rng_state(device: object = None) -> torch.Tensor:
    """The state of the device's generator, as 16 bytes."""
    return torch.tensor(_aten.random_state(), dtype=torch.uint64, device="cpu").view(torch.uint8)


def set_rng_state(new_state: torch.Tensor, device: object = None) -> None:
    """Restores what `get_rng_state` gave."""
    if new_state.dtype != torch.uint8 or new_state.shape != (16,):
        raise RuntimeError('this is no state of the generator of "frit", which has 16 bytes')
    _aten.set_random_state(*new_state.cpu().clone().view(torch.uint64).tolist())


def get_rng_state_all() -> list[torch.Tensor]:
    """A list with the one state."""
    return [get_rng_state()]


def set_rng_state_all(new_states: list[torch.Tensor]) -> None:
    """Restores what `get_rng_state_all` gave."""
    set_rng_state(new_states[0])


def is_bf16_supported(including_emulation: bool = True) -> bool:
    """Always true, since bfloat16 is computed as float32."""
    return True


def get_amp_supported_dtype() -> list[torch.dtype]:
    """The dtypes that `torch.autocast` may use."""
    return [torch.float16, torch.bfloat16]


class Stream(torch.Stream):  # type: ignore[misc]
    """Stands for the device's one stream, in which all work is in order."""

    def __new__(cls, device: object = None, priority: int = 0) -> Stream:
        made: Stream = super().__new__(cls, "frit")
        return made

    def synchronize(self) -> None:
        """As the function `synchronize`."""
        synchronize()

    def wait_stream(self, other: object) -> None:
        """There is nothing to wait for."""

    wait_event = wait_stream


def current_stream(device: object = None) -> Stream:
    """The one stream."""
    return Stream()


default_stream = current_stream


def stream(stream: Stream | None) -> contextlib.nullcontext[None]:
    """A context that changes nothing."""
    return contextlib.nullcontext()


def set_stream(stream: Stream | None) -> None:
    """Any stream stands for the one that is current already."""


def is_current_stream_capturing() -> bool:
    """Always false, since there are no graphs. Optimisers ask this."""
    return False


class Event:
    """A point in the stream. One that is for timing waits for the device when it is recorded."""

    def __init__(self, enable_timing: bool = False, blocking: bool = False) -> None:
        self._is_timed = enable_timing
        self._seconds: float | None = None

    def record(self, stream: Stream | None = None) -> None:
        """Marks the end of the work so far."""
        if self._is_timed:
            synchronize()
            self._seconds = time.perf_counter()

    def elapsed_time(self, end_event: Event) -> float:
        """The milliseconds from this event to the other."""
        if self._seconds is None or end_event._seconds is None:
            raise RuntimeError("both events must have enable_timing=True, and be recorded")
        return 1e3 * (end_event._seconds - self._seconds)

    def synchronize(self) -> None:
        """As the function `synchronize`."""
        synchronize()

    def wait(self, stream: Stream | None = None) -> None:
        """There is nothing to wait for."""
