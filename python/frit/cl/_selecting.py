"""Choosing the elements of an eager array by a snippet of C."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from frit._types import DType
from frit.cl._arguments import Argument, ScalarArg, VectorArg
from frit.cl._array import Array
from frit.cl._cl import CommandQueue, Context, Event
from frit.cl._dtypes import dtype_to_ctype
from frit.cl._memoize import first_arg_dependent_memoize
from frit.cl._types import Waits
from frit.cl.scan import GenericScanKernel

_Extras = Iterable[tuple[str, Array | np.generic]] | None


@first_arg_dependent_memoize
def _kernel(
    context: Context,
    dtype: DType,
    counted_in: DType,
    predicate: str,
    extras: tuple[Argument, ...],
    preamble: str,
    keeps_rest: bool,
) -> GenericScanKernel:
    arguments = [
        VectorArg(dtype, "ary", const=True),
        VectorArg(counted_in, "frit_count"),
        VectorArg(dtype, "frit_chosen"),
        *([VectorArg(dtype, "frit_rest")] if keeps_rest else []),
        *extras,
    ]
    output = f"""
        if (item != prev_item) frit_chosen[prev_item] = ary[i];
        {"else frit_rest[i - item] = ary[i];" if keeps_rest else ""}
        if (i + 1 == frit_size) *frit_count = item;"""
    return GenericScanKernel(
        context,
        counted_in,
        arguments,
        f"({predicate}\n) ? 1 : 0",
        "a + b",
        "0",
        output,
        index_dtype=counted_in,
        name_prefix="select",
        preamble=preamble,
    )


def _declared(name: str, value: object) -> Argument:
    if isinstance(value, Array):
        return VectorArg(value.dtype, name, const=True)
    if isinstance(value, np.generic):
        return ScalarArg(value.dtype, name)
    raise TypeError(f"extra_args: `{name}` is {value!r}; pass an Array or a NumPy scalar")


def _select(
    ary: Array,
    predicate: str,
    extra_args: _Extras,
    preamble: str,
    queue: CommandQueue | None,
    wait_for: Waits,
    keeps_rest: bool = False,
) -> Any:
    queue = ary._queue_or(queue)
    extras = dict(extra_args or ())
    counted_in = np.dtype(np.int32 if ary.size < 2**31 else np.int64)
    declared = tuple(_declared(name, value) for name, value in extras.items())
    kernel = _kernel(ary.context, ary.dtype, counted_in, predicate, declared, preamble, keeps_rest)
    outputs = [ary._new_like_me(queue=queue) for _ in range(1 + keeps_rest)]
    count = Array(queue, (), counted_in, allocator=ary.allocator)
    if not ary.size:
        count.fill(0)
    event = kernel(ary, count, *outputs, *extras.values(), queue=queue, wait_for=wait_for)
    return *outputs, count, event


def copy_if(
    ary: Array,
    predicate: str,
    extra_args: _Extras = None,
    preamble: str = "",
    queue: CommandQueue | None = None,
    wait_for: Waits = None,
) -> tuple[Array, Array, Event]:
    """Selects each `ary[i]` for which the C expression `predicate` holds.

    Returns an array that starts with those elements, their count, and an event. `extra_args` has
    the names and values of other variables in the expression.

        chosen, count, _ = copy_if(x, "ary[i] > limit", [("limit", np.float32(0))])
    """
    return _select(ary, predicate, extra_args, preamble, queue, wait_for)  # type: ignore[no-any-return]


def remove_if(
    ary: Array,
    predicate: str,
    extra_args: _Extras = None,
    preamble: str = "",
    queue: CommandQueue | None = None,
    wait_for: Waits = None,
) -> tuple[Array, Array, Event]:
    """As `copy_if`, for the elements for which `predicate` does not hold."""
    return copy_if(ary, f"!({predicate}\n)", extra_args, preamble, queue, wait_for)


def partition(
    ary: Array,
    predicate: str,
    extra_args: _Extras = None,
    preamble: str = "",
    queue: CommandQueue | None = None,
    wait_for: Waits = None,
) -> tuple[Array, Array, Array, Event]:
    """As `copy_if`, with a second array for the other elements."""
    return _select(ary, predicate, extra_args, preamble, queue, wait_for, keeps_rest=True)  # type: ignore[no-any-return]


def unique(
    ary: Array,
    is_equal_expr: str = "a == b",
    extra_args: _Extras = None,
    preamble: str = "",
    queue: CommandQueue | None = None,
    wait_for: Waits = None,
) -> tuple[Array, Array, Event]:
    """As `copy_if`, of each element `b` that does not equal the one before it, `a`."""
    extras = list(extra_args or ())
    ctype = dtype_to_ctype(ary.dtype)
    parameters = "".join(f", {_declared(*each).declarator()}" for each in extras)
    names = "".join(f", {name}" for name, _ in extras)
    preamble += (
        f"\nbool frit_equal({ctype} a, {ctype} b{parameters}) {{ return {is_equal_expr}\n; }}"
    )
    predicate = f"i == 0 || !frit_equal(ary[i - 1], ary[i]{names})"
    return copy_if(ary, predicate, extras, preamble, queue, wait_for)
