"""Makes "cuda" mean Frit's device, for `python -m frit --as torch`.

The functions that take a device are wrapped. A `TorchFunctionMode` would see them all too, but it
would slow down every other operator.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch.utils import _device

import frit.torch  # noqa: F401
from frit.torch import _backend, device
from frit.torch._backend import NAME

TAKE_A_DEVICE_BY_NAME: dict[object, str] = {
    torch: """
        arange as_tensor asarray bartlett_window blackman_window empty empty_like empty_strided eye
        full full_like hamming_window hann_window kaiser_window linspace logspace normal ones
        ones_like rand rand_like randint randint_like randn randn_like randperm scalar_tensor tensor
        tril_indices triu_indices zeros zeros_like""",
    torch.fft: "fftfreq rfftfreq",
    torch.Tensor: "new_empty new_full new_ones new_tensor new_zeros",
}
TAKE_A_DEVICE_ANYWHERE: dict[object, str] = {
    torch: """
        get_autocast_dtype get_device_module is_autocast_enabled set_autocast_dtype
        set_autocast_enabled set_default_device""",
    torch.Tensor: "to",
    torch.nn.Module: "to",
    torch.autocast: "__init__",
    torch.amp.GradScaler: "__init__",
    _device.DeviceContext: "__init__",
}


def renamed(value: Any) -> Any:
    if isinstance(value, str) and value.partition(":")[0] == "cuda":
        return NAME + value.removeprefix("cuda")
    if isinstance(value, torch.device) and value.type == "cuda":
        return torch.device(NAME, value.index)
    return value


def _renaming(function: Callable[..., object], anywhere: bool) -> Callable[..., object]:
    @functools.wraps(function)
    def call(*args: object, **kwargs: object) -> object:
        for name in ("device", "device_type"):
            if name in kwargs:
                kwargs[name] = renamed(kwargs[name])
        return function(*(map(renamed, args) if anywhere else args), **kwargs)

    return call


def _restore(storage: Any, location: str) -> Any:
    moved = renamed(location)
    return (
        None if moved == location else torch.serialization.default_restore_location(storage, moved)
    )


def _to_device(self: Any, device: Any = None, *args: Any, **kwargs: Any) -> Any:
    return self.to(NAME if device is None else device, **kwargs)


def stand_in_for_cuda() -> None:
    _device._device_constructors()  # `with torch.device(...)` must know them as they were
    for table, anywhere in ((TAKE_A_DEVICE_BY_NAME, False), (TAKE_A_DEVICE_ANYWHERE, True)):
        for owner, names in table.items():
            for name in names.split():
                setattr(owner, name, _renaming(getattr(owner, name), anywhere))
    scaler = torch.amp.GradScaler
    scaler.__init__ = functools.partialmethod(_with_default_device, scaler.__init__)
    make_generator = _backend.Generator.__new__
    _backend.Generator.__new__ = staticmethod(_renaming(make_generator, True))  # type: ignore[method-assign]
    torch.Tensor.cuda = _to_device
    torch.serialization.register_package(8, lambda storage: None, _restore)
    for name, value in vars(device).items():
        if getattr(value, "__module__", None) == device.__name__:
            setattr(torch.cuda, name, value)


def _with_default_device(
    self: object, initialise: Callable[..., None], *args: object, **kwargs: object
) -> None:
    initialise(self, *args, **(kwargs if args else {"device": NAME, **kwargs}))
