"""PyOpenCL's sorters. All of them are the stable radix sort of `frit.numpy`."""

from collections.abc import Sequence
from typing import cast

import numpy as np

import frit.numpy as lazy
from frit._core import ndarray
from frit._types import DType, DTypeLike
from frit.cl._arguments import ScalarArg, VectorArg, parse_arg_list
from frit.cl._array import Array, computed
from frit.cl._array_views import moved
from frit.cl._cl import CommandQueue, Context, Event
from frit.cl._dtypes import dtype_to_ctype
from frit.cl._snippets import Declarations, first_array
from frit.cl._types import Allocator, Options, Waits
from frit.cl.elementwise import ElementwiseKernel


def _order_of(keys: ndarray, axis: int = -1) -> ndarray:
    order: ndarray = lazy.argsort(keys, axis=axis, kind="stable")
    return order


def _trusted(order: ndarray, extent: int) -> ndarray:
    """Clips indices that are known to be in range, which spares the wait for their check."""
    return order.clip(0, extent - 1)


def _in_order(values: Array, order: Array, queue: CommandQueue, allocator: Allocator) -> Array:
    how = {"queue": queue, "allocator": allocator}
    return moved(lambda a, at: a[_trusted(at, len(a))], values, order, **how)


class RadixSort:
    """Sorts the arrays that `sort_arg_names` names by the bits of `key_expr` for each `i`."""

    def __init__(
        self,
        context: Context,
        arguments: Declarations,
        key_expr: str,
        sort_arg_names: Sequence[str],
        bits_at_a_time: int = 2,
        index_dtype: DTypeLike = np.int32,
        key_dtype: DTypeLike = np.uint32,
        scan_kernel: object = None,
        options: Options = None,
    ) -> None:
        self.context = context
        self.arguments = parse_arg_list(arguments)
        self.sort_arg_names = list(sort_arg_names)
        self.key_dtype = np.dtype(key_dtype)
        places = {a.name: i for i, a in enumerate(self.arguments) if isinstance(a, VectorArg)}
        if not self.sort_arg_names or not set(self.sort_arg_names) <= set(places):
            raise ValueError(f"RadixSort: {self.sort_arg_names} are not among {list(places)}")
        self._sorted = [places[name] for name in self.sort_arg_names]
        key = f"({dtype_to_ctype(self.key_dtype)})({key_expr}\n)"
        # A narrow key takes fewer passes.
        self._key_kernels: dict[DType, ElementwiseKernel] = {
            dtype: ElementwiseKernel(
                context,
                [VectorArg(dtype, "frit_keys"), ScalarArg(dtype, "frit_mask"), *self.arguments],
                f"frit_keys[i] = {key} & frit_mask",
                "sort_keys",
                options,
            )
            for dtype in map(np.dtype, (np.uint8, np.uint16, np.uint32, np.uint64))
        }

    def __call__(
        self,
        *args: object,
        key_bits: int | None = None,
        allocator: Allocator = None,
        queue: CommandQueue | None = None,
        wait_for: Waits = None,
    ) -> tuple[list[Array], Event]:
        """Returns the sorted arrays and an event. Only the lowest `key_bits` of a key count."""
        arrays = cast(list[Array], [args[place] for place in self._sorted])
        first = first_array("RadixSort", arrays)
        queue = first._queue_or(queue)
        width = 8 * self.key_dtype.itemsize
        mask = 2 ** min(width if key_bits is None else int(key_bits), width) - 1
        keys = Array(
            queue, len(first), np.min_scalar_type(mask), allocator=allocator or first.allocator
        )
        self._key_kernels[keys.dtype](keys, mask, *args, wait_for=wait_for)
        order = computed(_order_of, keys)
        results = [_in_order(each, order, queue, allocator) for each in arrays]
        return results, results[-1].events[-1]


class KeyValueSorter:
    """Groups values by integer keys."""

    def __init__(self, context: Context) -> None:
        self.context = context

    def __call__(
        self,
        queue: CommandQueue,
        keys: Array,
        values: Array,
        nkeys: int,
        starts_dtype: DTypeLike,
        allocator: Allocator = None,
        wait_for: Waits = None,
    ) -> tuple[Array, Array, Event]:
        """Returns `starts`, `lists` and an event.

        The values of the key `k` are `lists[starts[k] : starts[k + 1]]`.
        """
        if keys.shape != values.shape:
            raise ValueError(f"there are keys of the shape {keys.shape} for {values.shape} values")

        def grouped(unsorted: ndarray) -> tuple[ndarray, ndarray]:
            order = _order_of(unsorted)
            starts = lazy.searchsorted(unsorted[order], lazy.arange(int(nkeys) + 1))
            return order, starts.astype(starts_dtype)

        order, starts = computed(grouped, keys, queue=queue, allocator=allocator, wait_for=wait_for)
        lists = _in_order(values, order, queue, allocator)
        return starts, lists, lists.events[-1]


class BitonicSort:
    """Sorts an array in place along an axis."""

    def __init__(self, context: Context) -> None:
        self.context = context

    def __call__(
        self,
        arr: Array,
        idx: Array | None = None,
        queue: CommandQueue | None = None,
        wait_for: Waits = None,
        axis: int = 0,
    ) -> tuple[Array, Event]:
        """Sorts `arr`, whose extents need not be powers of two, and moves `idx` along with it."""
        queue = arr._queue_or(queue)
        if idx is None:
            computed(
                lambda a: lazy.sort(a, axis=axis), arr, out=arr, queue=queue, wait_for=wait_for
            )
            return arr, arr.events[-1]
        if idx.shape != arr.shape:
            raise ValueError(f"`idx` has the shape {idx.shape}, and the array {arr.shape}")
        order = computed(lambda a: _order_of(a, axis), arr, queue=queue, wait_for=wait_for)
        for each in (idx, arr):
            computed(
                lambda a, at: lazy.take_along_axis(a, _trusted(at, a.shape[axis]), axis),
                each,
                order,
                out=each,
                queue=queue,
            )
        return arr, arr.events[-1]
