"""Kernels that fold the values of a snippet of C into one."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal, overload

import numpy as np

from frit._types import DTypeLike
from frit.cl._arguments import VectorArg, parse_arg_list
from frit.cl._array import Array
from frit.cl._cl import CommandQueue, Context, Device, Event, _Snippet
from frit.cl._dtypes import dtype_to_ctype
from frit.cl._snippets import RANGE, RANGED_INDEX, Declarations, Folding, frame_of, indices_of
from frit.cl._templates import KernelTemplateBase, TypeAliases, Variables
from frit.cl._types import Allocator, Options, Waits

__all__ = ["ReductionKernel", "ReductionTemplate"]


class ReductionKernel:
    """Folds `map_expr` for each `i` with `reduce_expr` of `a` and `b`.

    `reduce_expr` must be associative and commutative. The order is the same from run to run.

        squares = ReductionKernel(context, np.float32, "0", "a + b", "x[i] * x[i]", "float *x")
        total = squares(x).get()
    """

    def __init__(
        self,
        ctx: Context,
        dtype_out: DTypeLike,
        neutral: str,
        reduce_expr: str,
        map_expr: str | None = None,
        arguments: Declarations | None = None,
        name: str = "reduce_kernel",
        options: Options = None,
        preamble: str = "",
    ) -> None:
        self.context = ctx
        self.dtype_out = np.dtype(dtype_out)
        self.name = name
        if arguments is None:
            arguments = [VectorArg(self.dtype_out, "in", const=True)]
        self._arguments = parse_arg_list(arguments)
        self._texts = neutral, reduce_expr, "in[i]" if map_expr is None else map_expr
        self._preamble = preamble
        self._options = options

    def _snippet(self, is_ranged: bool) -> _Snippet:
        neutral, reduce_expr, map_expr = self._texts
        own = [*(RANGE if is_ranged else ()), VectorArg(self.dtype_out, "frit_out")]
        arguments = [*self._arguments, *own]
        folding = Folding(
            dtype_to_ctype(self.dtype_out),
            self.dtype_out.itemsize,
            identity=f"frit_T frit_neutral = {neutral}\n; return frit_neutral;",
            combine=f"frit_T a = frit_a, b = frit_b; return {reduce_expr}\n;",
            fetch=f"long i = {RANGED_INDEX if is_ranged else 'frit_i'}; return {map_expr}\n;",
            deliver="*frit_out = frit_item;",
        )
        frame = frame_of(self.context, self.name, arguments, self._preamble, self._options)
        return _Snippet.reduction(frame, folding)

    @cached_property
    def _whole(self) -> _Snippet:
        return self._snippet(False)

    @cached_property
    def _ranged(self) -> _Snippet:
        return self._snippet(True)

    @overload
    def __call__(
        self,
        *args: object,
        return_event: Literal[False] = False,
        queue: CommandQueue | None = None,
        allocator: Allocator = None,
        wait_for: Waits = None,
        out: Array | None = None,
        range: slice | None = None,
        slice: slice | None = None,
    ) -> Array: ...
    @overload
    def __call__(
        self,
        *args: object,
        return_event: Literal[True],
        queue: CommandQueue | None = None,
        allocator: Allocator = None,
        wait_for: Waits = None,
        out: Array | None = None,
        range: slice | None = None,
        slice: slice | None = None,
    ) -> tuple[Array, Event]: ...
    def __call__(
        self,
        *args: object,
        return_event: bool = False,
        queue: CommandQueue | None = None,
        allocator: Allocator = None,
        wait_for: Iterable[Event] | None = None,
        out: Array | None = None,
        range: slice | None = None,
        slice: slice | None = None,
    ) -> Array | tuple[Array, Event]:
        """Returns an array without axes, or else `out`. `return_event` adds the event."""
        if range is None and slice is None:
            snippet, count = self._whole, None
        else:
            indices = indices_of(self.name, args, range, slice)
            snippet, count, args = self._ranged, len(indices), (*args, indices.start, indices.step)
        if out is None:
            out = snippet.into_new(args, count, queue, wait_for, self.dtype_out, allocator)
        elif out.size and out.dtype == self.dtype_out:
            snippet((*args, out), count, queue, wait_for)
        else:
            raise TypeError(
                f"{self.name}(): `out` needs an element of {self.dtype_out}, and has "
                f"{out.size} of {out.dtype}"
            )
        return (out, out.events[-1]) if return_event else out


class ReductionTemplate(KernelTemplateBase):
    """A `ReductionKernel` that `build` fills in. The alias `reduction_t` is its result's type."""

    def __init__(
        self,
        arguments: Declarations,
        neutral: str,
        reduce_expr: str,
        map_expr: str | None = None,
        is_segment_start_expr: None = None,
        input_fetch_exprs: None = None,
        name_prefix: str = "reduce",
        preamble: str = "",
        template_processor: str | None = None,
    ) -> None:
        super().__init__(template_processor)
        self.arguments = arguments
        self.neutral = neutral
        self.reduce_expr = reduce_expr
        self.map_expr = map_expr
        self.name_prefix = name_prefix
        self.preamble = preamble

    def build_inner(
        self,
        context: Context,
        type_aliases: TypeAliases = (),
        var_values: Variables = (),
        more_preamble: str = "",
        more_arguments: Declarations = (),
        declare_types: Iterable[DTypeLike] = (),
        options: Options = None,
        devices: Sequence[Device] | None = None,
    ) -> ReductionKernel:
        render = self.get_renderer(type_aliases, var_values, context, options)
        arguments, preamble = render.arguments_and_preamble(
            context.devices[0],
            (self.arguments, more_arguments),
            (self.preamble, more_preamble),
            declare_types,
        )
        return ReductionKernel(
            context,
            render.parse_type("reduction_t"),
            render(self.neutral),
            render(self.reduce_expr),
            render(self.map_expr),
            arguments,
            render(self.name_prefix),
            options,
            preamble,
        )
