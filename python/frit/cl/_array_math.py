"""Elementwise functions and reductions of eager arrays. They are those of `frit.numpy`."""

import builtins
from collections.abc import Callable
from typing import Any, Literal, cast, overload

import numpy as np

import frit.numpy as lazy
from frit._core import ndarray
from frit._types import DType, DTypeLike, Number
from frit.cl._arguments import VectorArg
from frit.cl._array import Array, Operand, computed
from frit.cl._array_views import SAME
from frit.cl._cl import CommandQueue, Context, Event
from frit.cl._dtypes import dtype_to_ctype
from frit.cl._memoize import first_arg_dependent_memoize
from frit.cl._types import Allocator, Waits
from frit.cl.elementwise import complex_dtype_to_name
from frit.cl.scan import GenericScanKernel

_Queue = CommandQueue | None
_Slice = builtins.slice | None


def _get_common_dtype(first: Operand, second: Operand, queue: _Queue = None) -> DType:
    return np.result_type(*(getattr(each, "dtype", each) for each in (first, second)))


def _elementwise(
    function: Callable[..., Any], operands: tuple[Operand, ...], out: Array | None, queue: _Queue
) -> Array:
    """`function` takes a module and the operands. With numbers alone the result is a number."""
    if out is None and not builtins.any(isinstance(each, Array) for each in operands):
        return cast(Array, function(np, *operands)[()])
    result: Array = computed(lambda *each: function(lazy, *each), *operands, out=out, queue=queue)
    return result


def if_positive(
    criterion: Operand,
    then_: Operand,
    else_: Operand,
    out: Array | None = None,
    queue: _Queue = None,
) -> Array:
    """`then_` where `criterion` is above zero, and `else_` elsewhere.

    Here and in the other elementwise functions, numbers alone give a number.
    """
    return _elementwise(
        lambda xp, c, a, b: xp.where(c > 0, a, b), (criterion, then_, else_), out, queue
    )


def maximum(a: Operand, b: Operand, out: Array | None = None, queue: _Queue = None) -> Array:
    """The larger of each pair of elements."""
    return _elementwise(lambda xp, x, y: xp.maximum(x, y), (a, b), out, queue)


def minimum(a: Operand, b: Operand, out: Array | None = None, queue: _Queue = None) -> Array:
    """The smaller of each pair of elements."""
    return _elementwise(lambda xp, x, y: xp.minimum(x, y), (a, b), out, queue)


def logical_and(
    x1: Operand, x2: Operand, /, out: Array | None = None, queue: _Queue = None
) -> Array:
    """An array of int8 that holds 1 where both operands are not zero."""
    return _elementwise(lambda xp, x, y: xp.logical_and(x, y).astype(np.int8), (x1, x2), out, queue)


def logical_or(
    x1: Operand, x2: Operand, /, out: Array | None = None, queue: _Queue = None
) -> Array:
    """An array of int8 that holds 1 where either operand is not zero."""
    return _elementwise(lambda xp, x, y: xp.logical_or(x, y).astype(np.int8), (x1, x2), out, queue)


def logical_not(x: Operand, /, out: Array | None = None, queue: _Queue = None) -> Array:
    """An array of int8 that holds 1 where the operand is zero."""
    return _elementwise(lambda xp, y: xp.logical_not(y).astype(np.int8), (x,), out, queue)


def diff(array: Array, queue: _Queue = None, allocator: Allocator = None) -> Array:
    """The differences of neighbouring elements along the last axis."""
    return array._mapped(lazy.diff, queue=queue, allocator=allocator)


def _part(a: ndarray, part: _Slice) -> ndarray:
    return a if part is None else a.ravel()[part]


def _dtype_of_sum(a: Array, dtype: DTypeLike | None) -> DTypeLike | None:
    """Narrow integers widen as in NumPy; the others keep their dtype, as in PyOpenCL."""
    return a.dtype if dtype is None and a.dtype.itemsize >= 4 else dtype


def _starting(initial: Number) -> dict[str, Number]:
    return {} if initial is SAME else {"initial": initial}


def sum(
    a: Array,
    dtype: DTypeLike | None = None,
    queue: _Queue = None,
    slice: _Slice = None,
    initial: Number = SAME,
) -> Array:
    """The sum of all elements, or of a `slice` of the flattened array, as an array without axes."""
    how: dict[str, Any] = {"dtype": _dtype_of_sum(a, dtype), **_starting(initial)}
    return a._mapped(lambda x: _part(x, slice).sum(**how), queue=queue)


def min(a: Array, queue: _Queue = None, initial: Number = SAME) -> Array:
    """The smallest of the elements and `initial`, as an array without axes."""
    return a._mapped(lambda x: x.min(**_starting(initial)), queue=queue)


def max(a: Array, queue: _Queue = None, initial: Number = SAME) -> Array:
    """The largest of the elements and `initial`, as an array without axes."""
    return a._mapped(lambda x: x.max(**_starting(initial)), queue=queue)


def any(a: Array, queue: _Queue = None, wait_for: Waits = None) -> Array:
    """An array without axes that holds 1 if any element is not zero, and otherwise 0."""
    return a.any(queue, wait_for)


def all(a: Array, queue: _Queue = None, wait_for: Waits = None) -> Array:
    """An array without axes that holds 1 if no element is zero, and otherwise 0."""
    return a.all(queue, wait_for)


def _sum_of_products(x: ndarray, y: ndarray, dtype: DTypeLike | None, part: _Slice) -> ndarray:
    if x.size != y.size:
        raise ValueError(f"dot: the shapes {x.shape} and {y.shape} differ in size")
    common = np.result_type(x.dtype, y.dtype)
    dtype = common if dtype is None else dtype
    products = x.astype(np.result_type(common, dtype)) * y.reshape(x.shape)
    return _part(products, part).sum(dtype=dtype)


def dot(
    a: Array, b: Array, dtype: DTypeLike | None = None, queue: _Queue = None, slice: _Slice = None
) -> Array:
    """The sum of the products of the flattened arrays, as an array without axes."""
    return a._mapped(lambda x, y: _sum_of_products(x, y, dtype, slice), b, queue=queue)


def vdot(
    a: Array, b: Array, dtype: DTypeLike | None = None, queue: _Queue = None, slice: _Slice = None
) -> Array:
    """As `dot`, with the complex conjugate of `a`."""
    return a._mapped(lambda x, y: _sum_of_products(x.conj(), y, dtype, slice), b, queue=queue)


def subset_dot(
    subset: Array,
    a: Array,
    b: Array,
    dtype: DTypeLike | None = None,
    queue: _Queue = None,
    slice: _Slice = None,
) -> Array:
    """`dot` of the elements at the indices `subset`."""

    def of_subset(x: ndarray, y: ndarray, places: ndarray) -> ndarray:
        places = _part(places, slice)
        return _sum_of_products(x.ravel()[places], y.ravel()[places], dtype, None)

    return a._mapped(of_subset, b, subset, queue=queue)


def subset_min(subset: Array, a: Array, queue: _Queue = None, slice: _Slice = None) -> Array:
    """The smallest of the elements at the indices `subset`."""
    return a._mapped(lambda x, places: x.ravel()[_part(places, slice)].min(), subset, queue=queue)


def subset_max(subset: Array, a: Array, queue: _Queue = None, slice: _Slice = None) -> Array:
    """The largest of the elements at the indices `subset`."""
    return a._mapped(lambda x, places: x.ravel()[_part(places, slice)].max(), subset, queue=queue)


@first_arg_dependent_memoize
def _running_sum(context: Context, source: DType, target: DType) -> GenericScanKernel:
    """A scan that writes straight into the result, so that an allocator's memory needs no copy."""
    ctype = dtype_to_ctype(target)
    element, add, zero = f"({ctype})x[i]", "a | b" if target.kind == "b" else "a + b", "0"
    if target.kind == "c":
        prefix = complex_dtype_to_name(target)
        element, add, zero = "x[i]", f"{prefix}_add(a, b)", f"{prefix}_new(0, 0)"
    # C lets only unsigned integers wrap.
    summed = np.dtype(f"u{target.itemsize}") if target.kind == "i" else target
    arguments = [VectorArg(source, "x", const=True), VectorArg(target, "y")]
    return GenericScanKernel(
        context, summed, arguments, element, add, zero, "y[i] = item", index_dtype=np.int64
    )


@overload
def cumsum(
    a: Array,
    output_dtype: DTypeLike | None = None,
    queue: _Queue = None,
    wait_for: Waits = None,
    return_event: Literal[False] = False,
) -> Array: ...
@overload
def cumsum(
    a: Array,
    output_dtype: DTypeLike | None = None,
    queue: _Queue = None,
    wait_for: Waits = None,
    *,
    return_event: Literal[True],
) -> tuple[Event, Array]: ...
def cumsum(
    a: Array,
    output_dtype: DTypeLike | None = None,
    queue: _Queue = None,
    wait_for: Waits = None,
    return_event: bool = False,
) -> Array | tuple[Event, Array]:
    """The running sum of the flattened array. With `return_event`, gives the event and the sum."""
    dtype = np.zeros(0, a.dtype).cumsum(dtype=_dtype_of_sum(a, output_dtype)).dtype
    summed = np.dtype(np.float32) if dtype == np.float16 else dtype
    a = a.with_queue(a._queue_or(queue))
    # A cast in C is NumPy's only between integers, floats and doubles.
    if {a.dtype.char, dtype.char} & set("?eFD") or not a._is_c_contiguous:
        a = a._mapped(lambda x: x.astype(dtype).astype(summed, order="C"), wait_for=wait_for)
        wait_for = None
    flat = a.reshape(-1)
    result = flat._new_like_me(summed)
    _running_sum(a.context, a.dtype, summed)(flat, result, wait_for=wait_for)
    if summed != dtype:
        result = result.astype(dtype)
    return (result.events[-1], result) if return_event else result
