"""Copies between an eager array and one of NumPy's, whatever the order of their axes."""

import numpy as np

from frit._types import HostArray
from frit.cl import _cl
from frit.cl._array_views import Strided
from frit.cl._cl import CommandQueue, Event, _memory_order


def _require_match(array: Strided, ary: HostArray, action: str) -> None:
    if ary.size != array.size or ary.dtype != array.dtype:
        raise TypeError(
            f"{action}: the array has {array.size} elements of {array.dtype}, and the host's has "
            f"{ary.size} of {ary.dtype}"
        )


def download(
    array: Strided, queue: CommandQueue, ary: HostArray | None, blocks: bool
) -> tuple[HostArray, Event]:
    if ary is None and array._is_c_contiguous:
        ary = np.empty(array.shape, array.dtype)
    elif ary is None:
        order = _memory_order(array.strides)
        ary = np.empty([array.shape[axis] for axis in order], array.dtype)
        ary = ary.transpose(np.argsort(order))
    else:
        _require_match(array, ary, "get")
    source, target = array, ary
    if not (array._is_c_contiguous and ary.flags.c_contiguous):
        order = _memory_order(ary.strides)
        source = array.with_queue(queue).reshape(ary.shape).transpose(order)._in_c_order()
        target = ary.transpose(order)
    if not target.flags.c_contiguous:
        if not blocks:
            raise ValueError("get_async: the host's array has gaps; use get")
        target[...], event = download(source, queue, None, True)
    elif array.size:
        event = _cl.enqueue_copy(
            queue,
            target,
            source.base_data,
            src_offset=source.offset,
            wait_for=source.events,
            is_blocking=blocks,
        )
    else:
        event = _cl.enqueue_marker(queue, array.events)
    return ary, event


def upload(array: Strided, ary: HostArray, queue: CommandQueue, async_: bool) -> None:
    _require_match(array, ary, "set")
    if not array.size:
        return
    ary = ary.reshape(array.shape)
    if not array._is_c_contiguous:
        order = _memory_order(array.strides)
        if not array.transpose(order)._is_c_contiguous:
            # Not from the array's allocator: a pool may reuse memory that this queue still reads.
            dense = Strided(queue, array.shape, array.dtype)
            upload(dense, ary, queue, async_)
            _cl._assign(array, dense, queue)
            return
        ary = ary.transpose(order)
    array.add_event(
        _cl.enqueue_copy(
            queue,
            array.base_data,
            np.ascontiguousarray(ary),
            dst_offset=array.offset,
            wait_for=array.events,
            is_blocking=not async_,
        )
    )
