"""Makes "cuda" mean Frit's device, for `python -m frit --as torch`.

The functions that take a device are wrapped. A `TorchFunctionMode` would see them all too, but it
would slow down every other operator.
"""

from __future__ import annotations

import functools
import types
from collections.abc import Callable
from typing import Any

import torch
from torch.jit import _builtins
from torch.utils import _device
from torch.utils._pytree import tree_map_only

import frit.torch  # noqa: F401
from frit.torch import _backend, device
from frit.torch._backend import NAME

TAKE_A_DEVICE_BY_NAME: dict[object, str] = {
    torch: """
        arange as_tensor asarray bartlett_window blackman_window empty empty_like empty_strided eye
        full full_like hamming_window hann_window kaiser_window linspace logspace normal ones
        ones_like rand rand_like randint randint_like randn randn_like randperm scalar_tensor tensor
        tril_indices triu_indices zeros zeros_like""",
    torch.amp: "custom_bwd custom_fwd",
    torch.fft: "fftfreq rfftfreq",
    torch.Tensor: "new_empty new_full new_ones new_tensor new_zeros",
}
TAKE_A_DEVICE_ANYWHERE: dict[object, str] = {
    torch: """
        get_autocast_dtype get_device_module set_autocast_dtype set_autocast_enabled
        set_default_device""",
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


class _Renaming:
    """Equals the function that it wraps, which PyTorch has in the tables of its subclasses."""

    def __init__(self, function: Callable[..., object], anywhere: bool) -> None:
        functools.update_wrapper(self, function)
        self._function, self._anywhere = function, anywhere
        if operator := _builtins._find_builtin(function):  # TorchScript goes by identity
            _builtins._register_builtin(self, operator)

    def __call__(self, /, *args: object, **kwargs: object) -> object:
        for name in ("device", "device_type"):
            if name in kwargs:
                kwargs[name] = renamed(kwargs[name])
        kwargs.pop("pin_memory", None)
        return self._function(*(map(renamed, args) if self._anywhere else args), **kwargs)

    def __get__(self, instance: object, owner: type) -> Callable[..., object]:
        return self if instance is None else types.MethodType(self, instance)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self._function

    def __reduce__(self) -> str:
        return self._function.__name__

    def __hash__(self) -> int:
        return hash(self._function)


def _restore(storage: Any, location: str) -> Any:
    moved = renamed(location)
    return (
        None if moved == location else torch.serialization.default_restore_location(storage, moved)
    )


def _load(f: object, map_location: object = None, *args: object, **kwargs: object) -> object:
    if isinstance(map_location, dict):  # a file that was saved here has Frit's name in it
        map_location = {renamed(key): value for key, value in map_location.items()} | map_location
    return torch.serialization.load(f, map_location, *args, **kwargs)


def _storage_to_device(self: Any, device: object = None, non_blocking: bool = False) -> Any:
    return torch.serialization.default_restore_location(self, NAME)


def _to_device(self: Any, device: Any = None, *args: Any, **kwargs: Any) -> Any:
    return self.to(NAME if device is None else device, **kwargs)


def _forward_on_one_device(self: Any, *args: object, **kwargs: object) -> Any:
    args, kwargs = tree_map_only(torch.Tensor, _to_device, (args, kwargs))
    return self.module(*args, **kwargs)


def _leave_uncompiled(model: Any = None, **options: object) -> Any:
    """`torch.compile` has no code generator for this device, whose operators fuse anyway."""
    return _leave_uncompiled if model is None else model


def _do_nothing(*args: object, **kwargs: object) -> None:
    pass


def stand_in_for_cuda() -> None:
    for table, anywhere in ((TAKE_A_DEVICE_BY_NAME, False), (TAKE_A_DEVICE_ANYWHERE, True)):
        for owner, names in table.items():
            for name in names.split():
                setattr(owner, name, _Renaming(getattr(owner, name), anywhere))
    scaler = torch.amp.GradScaler
    scaler.__init__ = functools.partialmethod(_with_default_device, scaler.__init__)
    make_generator = _backend.Generator.__new__
    _backend.Generator.__new__ = staticmethod(_Renaming(make_generator, True))  # type: ignore[method-assign]
    is_enabled = torch.is_autocast_enabled
    torch.is_autocast_enabled = lambda device_type=NAME: is_enabled(renamed(device_type))
    torch.Tensor.cuda = torch.nn.Module.cuda = _to_device
    torch.load, torch.UntypedStorage.cuda = functools.wraps(torch.load)(_load), _storage_to_device
    torch.backends.cudnn.m.version = _do_nothing
    torch.nn.DataParallel.forward = _forward_on_one_device
    torch.compile = _leave_uncompiled
    torch.nn.Module.compile = _do_nothing
    for name in ("mark", "range_pop", "range_push"):
        setattr(torch.cuda.nvtx, name, _do_nothing)
    torch.serialization.register_package(8, lambda storage: None, _restore)
    for name, value in vars(device).items():
        if getattr(value, "__module__", None) == device.__name__:
            setattr(torch.cuda, name, value)


def _with_default_device(
    self: object, initialise: Callable[..., None], *args: object, **kwargs: object
) -> None:
    initialise(self, *args, **(kwargs if args else {"device": NAME, **kwargs}))
