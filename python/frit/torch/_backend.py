"""Tells PyTorch of the device."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Iterator
from typing import Any

import torch
from torch.optim.optimizer import (
    register_optimizer_step_post_hook,
    register_optimizer_step_pre_hook,
)
from torch.utils import backend_registration

from frit.torch import _aten, device

NAME = "frit"
KEY = "PrivateUse1"
# PyTorch takes back what was registered when its library object is freed.
ATEN = torch.library.Library("aten", "IMPL")
EVERY_OPERATOR = torch.library.Library("_", "IMPL")

_cpus_generator = torch.Generator
IN_ACCELERATOR = (
    "empty_cache",
    "max_memory_allocated",
    "memory_allocated",
    "reset_peak_memory_stats",
    "synchronize",
)


def overload(name: str) -> Any:
    """The operator with a name such as "add.Tensor"."""
    packet, _, variant = name.partition(".")
    return getattr(getattr(torch.ops.aten, packet), variant or "default")


def is_on_device(value: object) -> bool:
    return isinstance(value, torch.Tensor) and value.device.type == NAME


@contextlib.contextmanager
def replacing_kernels() -> Iterator[None]:
    """Silences the warning that PyTorch gives when one of its own kernels is replaced."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        yield


def _plain_argument(value: Any) -> int | str:
    if isinstance(value, _cpus_generator):
        return int(torch.empty((), dtype=torch.int64, device="cpu").random_(generator=value))
    if isinstance(value, torch.device):
        if value.type == NAME:
            device.set_device(value)
        return str(value.type)
    if isinstance(value, torch.layout | torch.memory_format):
        return str(value).removeprefix("torch.")
    raise TypeError(f'the device "{NAME}" does not support {value}')


class _Guard(torch._C._acc.DeviceGuard):  # type: ignore[misc]
    type_ = property(_aten.keeping_error(torch._C._autograd.DeviceType.PrivateUse1))


class _AnyGenerator(type(_cpus_generator)):  # type: ignore[misc]
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, _cpus_generator)


class Generator(_cpus_generator, metaclass=_AnyGenerator):  # type: ignore[misc,valid-type]
    """PyTorch's class, which can make no generator for a device that Python has registered.

    Such a generator is therefore one of the CPU. Each call on the device draws its key from it.
    """

    def __new__(cls, device: Any = "cpu") -> Any:
        return _cpus_generator("cpu" if torch.device(device).type == NAME else device)


def _can_take_data_of(tensor: torch.Tensor, other: torch.Tensor) -> bool:
    """Allows `tensor.data = other`. Without that, `Module.to` would make new parameters, and so
    untie shared weights."""
    return all(
        each.device.type in ("cpu", NAME) and each.layout == torch.strided and not each.is_nested
        for each in (tensor, other)
    )


def _start_pending_work(*_: object) -> None:
    _aten.start_pending_work()


def register() -> None:
    backend_registration._setup_privateuseone_for_python_backend(
        NAME, backend_module=device, device_guard=_Guard()
    )
    _aten.start(
        torch.Tensor,
        vars(torch),
        torch.get_default_dtype,
        _plain_argument,
        torch.OutOfMemoryError,
        torch._C._increment_version,
        NAME,
    )
    device.manual_seed(torch.initial_seed())
    torch.Generator = Generator
    for name in IN_ACCELERATOR:
        setattr(torch.accelerator, name, getattr(device, name))
    for key in (KEY, f"Autograd{KEY}"):
        ATEN.impl("_has_compatible_shallow_copy_type", _can_take_data_of, key)
    # That path would make nested tensors, and call whole layers as one operator of the CPU.
    torch.backends.mha.set_fastpath_enabled(False)
    # Autograd starts its threads for devices only once, perhaps before this one was there.
    torch.autograd.set_multithreading_enabled(False)
    # So each iteration of a training loop ends at the same place, and has the same plans.
    register_optimizer_step_pre_hook(_start_pending_work)
    register_optimizer_step_post_hook(_start_pending_work)
