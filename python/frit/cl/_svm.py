"""NumPy arrays in shared virtual memory. Wrap one in `SVM` to pass it to a kernel or a copy."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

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
) -> NDArray[Any]:
    """An array whose `base` is an `SVMAllocation`, by default aligned for any type."""
    size = math.prod(np.atleast_1d(shape).tolist()) * np.dtype(dtype).itemsize
    return SVMAllocation(ctx, size, alignment or 0, flags, queue)._as_array(shape, dtype, order)


def svm_empty_like(
    ctx: Context, flags: int, ary: NDArray[Any], alignment: int | None = None
) -> NDArray[Any]:
    order = "F" if ary.flags.f_contiguous and not ary.flags.c_contiguous else "C"
    return svm_empty(ctx, flags, ary.shape, ary.dtype, order, alignment)


def csvm_empty(
    ctx: Context,
    shape: int | Sequence[int],
    dtype: DTypeLike,
    order: str = "C",
    alignment: int | None = None,
    queue: CommandQueue | None = None,
) -> NDArray[Any]:
    """Coarse-grained: the host must map it."""
    return svm_empty(ctx, COARSE, shape, dtype, order, alignment, queue)


def csvm_empty_like(ctx: Context, ary: NDArray[Any], alignment: int | None = None) -> NDArray[Any]:
    return svm_empty_like(ctx, COARSE, ary, alignment)


def fsvm_empty(
    ctx: Context,
    shape: int | Sequence[int],
    dtype: DTypeLike,
    order: str = "C",
    alignment: int | None = None,
    queue: CommandQueue | None = None,
) -> NDArray[Any]:
    """Fine-grained: the host may use it without a map."""
    return svm_empty(ctx, FINE, shape, dtype, order, alignment, queue)


def fsvm_empty_like(ctx: Context, ary: NDArray[Any], alignment: int | None = None) -> NDArray[Any]:
    return svm_empty_like(ctx, FINE, ary, alignment)
