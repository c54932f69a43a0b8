"""Arithmetic on eager arrays of OpenCL's vector types, lane by lane."""

from collections.abc import Sequence

import numpy as np

import frit.numpy as lazy
from frit.cl._array import Array, computed
from frit.cl.cltypes import vec_type_to_scalar_and_count

_COMPARISONS = {"less", "less_equal", "equal", "not_equal", "greater", "greater_equal"}


def lanes_of(array: Array) -> Array:
    """A view of vectors with one more axis. Other arrays get an axis of extent 1."""
    scalar, count = vec_type_to_scalar_and_count.get(array.dtype, (array.dtype, 1))
    shape, strides = (*array.shape, count), (*array.strides, scalar.itemsize)
    return array._new_with_changes(array.base_data, None, shape, scalar, strides)


def operate(name: str, operands: Sequence[object], in_place: bool) -> Array:
    arrays = [each for each in operands if isinstance(each, Array)]
    vectors = [each for each in arrays if not each._is_numeric]
    first = vectors[0]
    is_vector = first.dtype in vec_type_to_scalar_and_count
    if not is_vector or name in _COMPARISONS or any(each.dtype != first.dtype for each in vectors):
        raise TypeError(f"{name} is not defined for {' and '.join(str(a.dtype) for a in arrays)}")
    if in_place:
        result = arrays[0]
    else:
        shape = np.broadcast_shapes(*(each.shape for each in arrays))
        result = Array(first._queue_or(None), shape, first.dtype, allocator=first.allocator)
    lanes = [lanes_of(each) if isinstance(each, Array) else each for each in operands]
    computed(getattr(lazy, name), *lanes, out=lanes_of(result))
    return result
