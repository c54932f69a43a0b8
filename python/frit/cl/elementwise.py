"""Kernels that run a snippet of C for each index."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from frit._types import DTypeLike
from frit.cl._arguments import parse_arg_list
from frit.cl._cl import CommandQueue, Context, Event, _Snippet
from frit.cl._snippets import (
    RANGE,
    RANGED_INDEX,
    Declarations,
    frame_of,
    indices_of,
    unless_taken,
)
from frit.cl._templates import KernelTemplateBase, TypeAliases, Variables
from frit.cl._types import Options

__all__ = ["ElementwiseKernel", "ElementwiseTemplate", "complex_dtype_to_name"]


def complex_dtype_to_name(dtype: DTypeLike) -> str:
    """The prefix of a complex dtype's functions in `pyopencl-complex.h`, such as "cfloat"."""
    return {np.dtype(np.complex64): "cfloat", np.dtype(np.complex128): "cdouble"}[np.dtype(dtype)]


class ElementwiseKernel:
    """Runs the C statement `operation` for each `i` below `n`, the size of the first array.

    scale = ElementwiseKernel(context, "float a, float *x", "x[i] *= a")
    scale(2.0, x)
    """

    def __init__(
        self,
        context: Context,
        arguments: Declarations,
        operation: str,
        name: str = "elwise_kernel",
        options: Options = None,
        *,
        preamble: str = "",
        loop_prep: str = "",
        after_loop: str = "",
        auto_preamble: bool = True,
    ) -> None:
        self.context = context
        self.arguments = parse_arg_list(arguments)
        self.operation = operation
        self.name = name
        self.options = options
        self._preamble = "#define PYOPENCL_ELWISE_CONTINUE continue\n" + preamble
        self._around = loop_prep, after_loop

    def _snippet(self, is_ranged: bool) -> _Snippet:
        arguments = [*self.arguments, *(RANGE if is_ranged else ())]
        frame = frame_of(self.context, self.name, arguments, self._preamble, self.options)
        size = unless_taken("n", "const long n = frit_count;", arguments)
        # A work-item has several indices, and `return` must leave only one.
        operation = (
            f"i = {RANGED_INDEX if is_ranged else 'frit_i'};\n#define return goto frit_next\n"
            f"{{{self.operation}\n;}}\n#undef return\nfrit_next:"
        )
        return _Snippet.map(
            frame, operation, f"{size} long i;\n{self._around[0]}\n;", self._around[1]
        )

    @cached_property
    def _whole(self) -> _Snippet:
        return self._snippet(False)

    @cached_property
    def _ranged(self) -> _Snippet:
        return self._snippet(True)

    def __call__(
        self,
        *args: object,
        range: slice | None = None,
        slice: slice | None = None,
        queue: CommandQueue | None = None,
        wait_for: Iterable[Event] | None = None,
    ) -> Event:
        """Enqueues the kernel. `range` gives the indices, or `slice` those of the first array."""
        if range is None and slice is None:
            return self._whole(args, None, queue, wait_for)
        indices = indices_of(self.name, args, range, slice)
        return self._ranged((*args, indices.start, indices.step), len(indices), queue, wait_for)


class ElementwiseTemplate(KernelTemplateBase):
    """An `ElementwiseKernel` whose types and texts are filled in by `build`."""

    def __init__(
        self,
        arguments: Declarations,
        operation: str,
        name: str = "elwise",
        preamble: str = "",
        template_processor: str | None = None,
    ) -> None:
        super().__init__(template_processor)
        self.arguments = arguments
        self.operation = operation
        self.name = name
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
    ) -> ElementwiseKernel:
        render = self.get_renderer(type_aliases, var_values, context, options)
        arguments, preamble = render.arguments_and_preamble(
            context.devices[0],
            (self.arguments, more_arguments),
            (self.preamble, more_preamble),
            declare_types,
        )
        operation, name = render(self.operation), render(self.name)
        return ElementwiseKernel(context, arguments, operation, name, options, preamble=preamble)
