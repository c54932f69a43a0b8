"""The operators that only change how a tensor sees its storage."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import torch

from frit.torch._backend import ATEN, KEY, overload

# The CPU's kernels for these never touch an element. All other views are composed of them.
VIEWS = """
    _reshape_alias as_strided is_set_to set_.source_Storage set_.source_Storage_storage_offset
    set_.source_Tensor unfold view view_as_complex view_as_real
"""
AS_ON_CPU = torch._C.DispatchKeySet(torch._C.DispatchKey.CPU)


def _resize(self: torch.Tensor, size: Sequence[int], **options: Any) -> torch.Tensor:
    """A storage cannot grow, so the tensor moves to a new one if it must."""
    offset, count = self.storage_offset(), math.prod(size)
    held = self.untyped_storage().nbytes() // self.element_size()
    if count > 0 and offset + count > held and min(size, default=1) > 0:
        larger = self.new_empty(offset + count)
        if held:
            larger[:held] = self.as_strided((held,), (1,), 0)
        overload("set_.source_Tensor").redispatch(AS_ON_CPU, self, larger[offset:])
    return overload("resize_").redispatch(AS_ON_CPU, self, size, **options)


def _set_empty(self: torch.Tensor) -> torch.Tensor:
    return self.set_(self.new_empty(0))


def register() -> None:
    for op in map(overload, VIEWS.split()):
        ATEN.impl(op, functools.partial(op._handle.redispatch_boxed, AS_ON_CPU), KEY)
    ATEN.impl("resize_", _resize, KEY)
    ATEN.impl("set_", _set_empty, KEY)
    ATEN.impl("record_stream", lambda tensor, stream: None, KEY)
