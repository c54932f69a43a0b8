"""NumPy arrays in shared virtual memory. Wrap one in `SVM` to pass it to a kernel or a copy."""

import math
from collections.abc import Sequence

import numpy as np

from frit._types import DTypeLike, HostArray
from frit.cl._cl import CommandQueue, Context, SVMAllocation, svm_mem_flags

COARSE = svm_mem_flags.READ_WRITE
FINE = svm_mem_flags.READ_WRITE | svm_mem_flags.SVM_FINE_GRAIN_BUFFER


def svm_empty(
    ctx: Context,
    flags: int,
    shape: int | Sequence[int],
    dtype: DTypeLike,
    order: str = "C",
    alignment: int | None = None,
    queue: CommandQueue | None = None,
) -> HostArray:
    """A NumPy array in new shared virtual memory, whose `base` is the `SVMAllocation`."""
    size = math.prod(np.atleast_1d(shape).tolist()) * np.dtype(dtype).itemsize
    return SVMAllocation(ctx, size, alignment or 0, flags, queue)._as_array(shape, dtype, order)


def svm_empty_like(
    ctx: Context, flags: int, ary: HostArray, alignment: int | None = None
) -> HostArray:
    """`svm_empty` with the shape, dtype and order of `ary`."""
    order = "F" if ary.flags.f_contiguous and not ary.flags.c_contiguous else "C"
    return svm_empty(ctx, flags, ary.shape, ary.dtype, order, alignment)


def csvm_empty(
    ctx: Context,
    shape: int | Sequence[int],
    dtype: DTypeLike,
    order: str = "C",
    alignment: int | None = None,
    queue: CommandQueue | None = None,
) -> HostArray:
    """`svm_empty` in coarse-grained memory, which the host must map to use it."""
    return svm_empty(ctx, COARSE, shape, dtype, order, alignment, queue)


def csvm_empty_like(ctx: Context, ary: HostArray, alignment: int | None = None) -> HostArray:
    """`csvm_empty` with the shape, dtype and order of `ary`."""
    return svm_empty_like(ctx, COARSE, ary, alignment)


def fsvm_empty(
    ctx: Context,
    shape: int | Sequence[int],
    dtype: DTypeLike,
    order: str = "C",
    alignment: int | None = None,
    queue: CommandQueue | None = None,
) -> HostArray:
    """`svm_empty` in fine-grained memory, which the host may use without a map."""
    return svm_empty(ctx, FINE, shape, dtype, order, alignment, queue)


def fsvm_empty_like(ctx: Context, ary: HostArray, alignment: int | None = None) -> HostArray:
    """`fsvm_empty` with the shape, dtype and order of `ary`."""
    return svm_empty_like(ctx, FINE, ary, alignment)
