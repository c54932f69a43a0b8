"""Storages, for which a device that Python has registered has no allocator."""

from __future__ import annotations

from typing import Any

import torch

from frit.torch._backend import ATEN, NAME, replacing_kernels

_make_storage = torch.UntypedStorage.__new__
_swap_on_cpu = torch.UntypedStorage.byteswap


def _new_storage(cls: type, *args: Any, device: Any = None, **kwargs: Any) -> Any:
    """`deepcopy` and `torch.load` come here, and PyTorch's own constructor would crash."""
    if device is None or torch.device(device).type != NAME:
        return _make_storage(cls, *args, device=device, **kwargs)
    if args and not isinstance(args[0], int):
        return torch.tensor(args[0], dtype=torch.uint8, device=NAME).untyped_storage()
    return torch.empty(args[0] if args else 0, dtype=torch.uint8, device=NAME).untyped_storage()


def _new_like(self: Any) -> Any:
    return torch.UntypedStorage(device=self.device)


def _swap_bytes(self: Any, dtype: torch.dtype) -> None:
    if self.device.type != NAME:
        return _swap_on_cpu(self, dtype)  # type: ignore[no-any-return]
    copy = self.cpu()
    copy.byteswap(dtype)
    self.copy_(copy)
    return None


def _restore(storage: Any, location: str) -> Any:
    if location.partition(":")[0] != NAME:
        return None
    return torch.UntypedStorage(storage.nbytes(), device=NAME).copy_(storage)


def register() -> None:
    torch.UntypedStorage.__new__ = staticmethod(_new_storage)
    torch.UntypedStorage.new, torch.UntypedStorage.byteswap = _new_like, _swap_bytes
    torch.serialization.register_package(9, lambda storage: None, _restore)
    # Frit stages its own transfers, so pinned memory would gain nothing.
    with replacing_kernels():
        ATEN.impl("_pin_memory", lambda tensor, device=None: tensor.clone(), "CPU")
