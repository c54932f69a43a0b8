"""Runs on the CPU what the device has no kernel for."""

from __future__ import annotations

from typing import Any

import torch
from torch.utils._pytree import tree_map

from frit import _fallback
from frit.torch._backend import NAME, is_on_device

# The batch norms write to these, although their schemas do not say so.
UNDECLARED_WRITES = ("running_mean", "running_var")
MAY_STAY_ON_CPU = (
    "batch_sizes",
    "indices",
    "input_lengths",
    "lengths",
    "scalars",
    "target_lengths",
)


def _tensors_in(value: object) -> list[torch.Tensor]:
    items = value if isinstance(value, list | tuple) else [value]
    return [each for each in items if isinstance(each, torch.Tensor)]


def _refuse_other_devices(op: Any, given: dict[str, object]) -> None:
    for each in op._schema.arguments:
        name = each.name
        for tensor in _tensors_in(given.get(name)):
            may_stay = (tensor.dim() == 0 and not each.is_write) or name in MAY_STAY_ON_CPU
            if tensor.is_cpu and not may_stay:
                raise RuntimeError(
                    f"Expected all tensors to be on the same device, but {op.name()} got tensors "
                    f"on {NAME}:0, and {name} on cpu"
                )


def on_cpu(op: Any, /, *args: object, **kwargs: object) -> object:
    """An error of the CPU's kernel is what PyTorch says of such a call, and is no fallback."""
    schema = op._schema.arguments
    given = dict(zip((each.name for each in schema), args, strict=False)) | kwargs
    _refuse_other_devices(op, given)
    copies: dict[int, torch.Tensor] = {}

    def to_cpu(value: Any) -> object:
        if isinstance(value, torch.device):
            return torch.device("cpu")
        if is_on_device(value) and id(value) not in copies:
            copies[id(value)] = value.detach().cpu()
        return copies.get(id(value), value)

    results = op(*tree_map(to_cpu, args), **tree_map(to_cpu, kwargs))
    _fallback.announce(op.name())
    written: dict[int, torch.Tensor] = {}
    for each in schema:
        if each.is_write or each.name in UNDECLARED_WRITES:
            for tensor in _tensors_in(given.get(each.name)):
                copy = copies.get(id(tensor), tensor)
                written[id(copy)] = tensor
                if tensor.shape != copy.shape:
                    tensor.resize_(copy.shape)
                tensor.copy_(copy)

    def to_device(value: object) -> object:
        if id(value) in written:
            return written[id(value)]
        return value.to(NAME) if isinstance(value, torch.Tensor) else value

    return tree_map(to_device, results)
