"""Gives the dispatcher the core's kernels, PyTorch's decompositions and the fallback."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import torch
from torch._decomp import get_decompositions

import frit
from frit import _core
from frit.torch import _aten
from frit.torch._backend import ATEN, EVERY_OPERATOR, KEY, NAME, overload
from frit.torch._fallback import on_cpu

DECOMPOSED = """
    _prelu_kernel _prelu_kernel_backward _weight_norm_interface addr aminmax
    binary_cross_entropy_with_logits channel_shuffle col2im count_nonzero glu glu_backward
    hardshrink heaviside huber_loss huber_loss_backward im2col linalg_cross logit_backward mish
    mish_backward nansum renorm sinc softshrink trace unfold_backward vdot
"""
"""PyTorch composes these of other operators, in Python. They run on the device, and fuse."""

ON_DEVICE: set[str] = set()
"""The overloads that have a kernel or a decomposition."""


def _overloads(packet: str) -> list[Any]:
    """Those that have kernels of their own on other devices."""
    found = getattr(torch.ops.aten, packet, None)
    return [
        op
        for op in ([getattr(found, each) for each in found.overloads()] if found else [])
        if torch._C._dispatch_has_kernel(op.name())
        and not op.has_kernel_for_dispatch_key(torch._C.DispatchKey.CompositeImplicitAutograd)
    ]


def _inputs(op: Any) -> list[tuple[str, str]]:
    return [(each.name, str(each.type)) for each in op._schema.arguments if not each.is_out]


def _forms(op: Any, has_foreach: bool) -> Iterator[Any]:
    """The overload, with its forms that work in place, with `out=` and on lists."""
    yield op
    packet = op.overloadpacket.__name__
    family = dict.fromkeys([packet, packet.removesuffix("_") + "_"])
    for name in family:
        yield from (each for each in _overloads(name) if _inputs(each) == _inputs(op))
    for name in family if has_foreach else ():
        for each in _overloads(f"_foreach_{name}"):
            if not any(
                a.is_out or (a.name == "scalars" and "Tensor" in str(a.type))
                for a in each._schema.arguments
            ):
                yield each


def _refuse_layout(*args: object, **kwargs: object) -> NoReturn:
    raise NotImplementedError(f'the device "{NAME}" has no sparse, nested or quantised tensors')


def _copy_across(
    self: torch.Tensor, *, non_blocking: bool = False, pin_memory: bool = False, **options: Any
) -> torch.Tensor:
    """`_to_copy` between the device and another."""
    if options.get("layout", torch.strided) != torch.strided or self.layout != torch.strided:
        _refuse_layout()
    return torch.empty_like(self, **options).copy_(self)


def _empty_of_bits(
    op: Any, /, *args: object, dtype: torch.dtype | None = None, **options: object
) -> Any:
    """A device without float64 holds such tensors as integers, for the CPU to compute on."""
    dtype = dtype or torch.get_default_dtype()
    if _core.has_float64() or dtype not in (torch.float64, torch.complex128):
        return on_cpu(op, *args, dtype=dtype, **options)
    if dtype == torch.complex128:
        raise TypeError(f"{frit.default_device()} has no complex128; use complex64")
    return op(*args, dtype=torch.int64, **options).view(dtype)


def _fallback_of(op: Any) -> Callable[..., object]:
    if op.name() == "aten::_to_copy":
        return _copy_across
    return functools.partial(_empty_of_bits if op.name().startswith("aten::empty") else on_cpu, op)


def _kernel(row: int, op: Any) -> Callable[..., object]:
    arguments = op._schema.arguments
    outputs = [place for place, each in enumerate(arguments) if each.is_out]
    is_in_place = op.overloadpacket.__name__.endswith("_") and arguments[0].is_write
    return _aten.make_kernel(
        row,
        [sys.intern(each.name) for each in arguments],
        # A schema gives the defaults of dtypes and formats as numbers, and all are the usual ones.
        [each.default_value if _has_plain_default(each) else None for each in arguments],
        [0] if is_in_place else outputs,
        bool(outputs),
        op.name().startswith("aten::_foreach_"),
        _fallback_of(op),
    )


def _has_plain_default(argument: Any) -> bool:
    return argument.name not in ("dtype", "layout", "memory_format")


def _decomposed(op: Any, decomposition: Callable[..., Any]) -> Callable[..., object]:
    def kernel(*args: object, **kwargs: object) -> object:
        result = decomposition(*args, **kwargs)
        if result is NotImplemented:
            return on_cpu(op, *args, **kwargs)
        # A decomposition may return a view of its input where the operator makes a new tensor.
        is_new = isinstance(result, torch.Tensor) and not op._schema.is_mutable
        return result.clone() if is_new else result

    return kernel


def _add(op: Any, kernel: Callable[[], Callable[..., object]]) -> None:
    if op.name() not in ON_DEVICE:
        ON_DEVICE.add(op.name())
        ATEN.impl(op, kernel(), KEY)


def register() -> None:
    for row, (names, has_foreach) in enumerate(_aten.operators()):
        for name in names.split():
            for op in _forms(overload(name), has_foreach):
                _add(op, functools.partial(_kernel, row, op))
    decomposed = [op for packet in DECOMPOSED.split() for op in _overloads(packet)]
    for op, decomposition in get_decompositions(decomposed).items():
        _add(op, functools.partial(_decomposed, op, decomposition))
    ATEN.impl("copy_", _aten.copy_, KEY)
    EVERY_OPERATOR.fallback(on_cpu, KEY)
    for layout in ("NestedTensor", "Quantized", "Sparse", "SparseCsr"):
        EVERY_OPERATOR.fallback(_refuse_layout, layout + KEY)
