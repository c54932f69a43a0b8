"""Kernels that give the running fold of the values of a snippet of C."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from frit._types import DType, DTypeLike
from frit.cl._arguments import Argument, ScalarArg, VectorArg, parse_arg_list
from frit.cl._array import Array
from frit.cl._array_making import empty_like
from frit.cl._cl import CommandQueue, Context, Device, Event, _Snippet
from frit.cl._dtypes import dtype_to_ctype
from frit.cl._snippets import Declarations, Folding, first_array, frame_of, unless_taken
from frit.cl._templates import KernelTemplateBase, TypeAliases, Variables
from frit.cl._types import Allocator, Options

__all__ = [
    "ExclusiveScanKernel",
    "GenericDebugScanKernel",
    "GenericScanKernel",
    "InclusiveScanKernel",
    "ScanTemplate",
]

_Fetches = Sequence[tuple[str, str, int]] | None

# The fold of a run of elements, where its value alone does not say enough.
_RUN = """
typedef struct {
    frit_value value;
    uchar is_empty, holds_start, ends_with_start;
} frit_run;
"""


def _may_fetch_twice(arguments: Iterable[Argument], inputs: str, output: str) -> bool:
    """Whether no result can land on an input of another index, also if two arrays are one."""
    for name in (each.name for each in arguments if isinstance(each, VectorArg)):
        if re.search(rf"(&\s*\b{name}\b)|\b{name}\b(?!\s*\[\s*i\s*\])", f"{inputs}\n{output}"):
            return False
    return True


def _plain_folding(dtype: DType, neutral: str, combined: str, fetch: str, output: str) -> Folding:
    return Folding(
        "frit_value",
        dtype.itemsize,
        identity=f"frit_T frit_neutral = {neutral}\n; return frit_neutral;",
        combine=f"frit_T a = frit_a, b = frit_b; const bool across_seg_boundary = false;\n"
        f"return {combined}\n;",
        fetch=f"{fetch} return frit_input;",
        deliver="frit_T item = frit_item, prev_item = frit_before, last_item = frit_last;" + output,
    )


def _folding_of_runs(
    dtype: DType, neutral: str | None, combined: str, fetch: str, starts: str, output: str
) -> Folding:
    first = f"frit_value frit_neutral = {'{0}' if neutral is None else neutral}\n;"
    return Folding(
        "frit_run",
        dtype.itemsize + max(4, dtype.itemsize & -dtype.itemsize),
        identity=f"{first} frit_T frit_none = {{frit_neutral, 1, 0, 0}}; return frit_none;",
        combine=f"""
            if (frit_a.is_empty) return frit_b;
            frit_value a = frit_a.value, b = frit_b.value;
            const bool across_seg_boundary = frit_b.holds_start;
            frit_b.value = ({combined}\n);
            frit_b.holds_start |= frit_a.holds_start;
            return frit_b;""",
        fetch=f"""{fetch}
            const bool frit_starts = ({starts}\n);
            frit_T frit_one = {{frit_input, 0, frit_starts, frit_starts}};
            return frit_one;""",
        deliver=f"""{first}
            frit_value item = frit_item.value, prev_item = frit_before.value;
            frit_value last_item = frit_last.value;
            if (frit_item.ends_with_start) prev_item = frit_neutral;
            {output}""",
    )


class GenericScanKernel:
    """Runs `output_statement` for each `i`, with the fold of `input_expr` up to there as `item`.

    `scan_expr` combines `a` and `b`, and must be associative. The statement also sees `prev_item`,
    `last_item` and `N`.
    """

    def __init__(
        self,
        ctx: Context,
        dtype: DTypeLike,
        arguments: Declarations,
        input_expr: str,
        scan_expr: str,
        neutral: str | None,
        output_statement: str,
        is_segment_start_expr: str | None = None,
        input_fetch_exprs: _Fetches = None,
        index_dtype: DTypeLike | None = None,
        name_prefix: str = "scan",
        options: Options = None,
        preamble: str = "",
        devices: Sequence[Device] | None = None,
    ) -> None:
        self.context = ctx
        self.dtype = np.dtype(dtype)
        self.index_dtype: DType = np.dtype(np.int32 if index_dtype is None else index_dtype)
        self.name_prefix = name_prefix
        self.parsed_args = parse_arg_list(arguments)
        self._most = np.iinfo(self.index_dtype.name).max
        if neutral is None and re.search(r"\bprev_item\b", output_statement):
            raise ValueError(f"{name_prefix}(): `prev_item` needs a neutral element")

        index = dtype_to_ctype(self.index_dtype)
        size = unless_taken("N", f"const {index} N = frit_size;", self.parsed_args)
        place = f"{size} const {index} i = frit_i;\n"
        inputs = "".join(map(self._fetched, input_fetch_exprs or ()))
        inputs += f"frit_value frit_input = ({input_expr}\n);"
        fetch, output = place + inputs, f"{place}{{\n{output_statement}\n;}}"
        if neutral is not None and is_segment_start_expr is None:
            folding = _plain_folding(self.dtype, neutral, scan_expr, fetch, output)
        else:
            starts = is_segment_start_expr or "false"
            inputs += starts
            folding = _folding_of_runs(self.dtype, neutral, scan_expr, fetch, starts, output)
        preamble += f"\ntypedef {dtype_to_ctype(self.dtype)} frit_value;{_RUN}"
        declared = [*self.parsed_args, ScalarArg(np.int64, "frit_size")]
        frame = frame_of(ctx, name_prefix, declared, preamble, options, [self.dtype])
        keeps = not _may_fetch_twice(self.parsed_args, inputs, output_statement)
        self._snippet = _Snippet.scan(frame, folding, keeps)

    def _fetched(self, fetch: tuple[str, str, int]) -> str:
        name, array, offset = fetch
        known = {each.name: each for each in self.parsed_args if isinstance(each, VectorArg)}
        if array not in known or offset not in (0, -1):
            raise ValueError(f"input_fetch_exprs: {fetch} needs an array argument, and 0 or -1")
        place = "i" if offset == 0 else "i > 0 ? i - 1 : 0"
        return f"{dtype_to_ctype(known[array].dtype)} {name} = {array}[{place}];\n"

    def __call__(
        self,
        *args: object,
        queue: CommandQueue | None = None,
        allocator: Allocator = None,
        size: int | None = None,
        wait_for: Iterable[Event] | None = None,
    ) -> Event:
        """Enqueues the scan over `size` elements, by default those of the first array."""
        size = first_array(self.name_prefix, args).size if size is None else int(size)
        if size > self._most:
            raise ValueError(
                f"{self.name_prefix}(): {self.index_dtype} cannot count {size} elements; pass "
                "index_dtype=numpy.int64"
            )
        return self._snippet((*args, size), size, queue, wait_for)


class GenericDebugScanKernel(GenericScanKernel):
    """The same as `GenericScanKernel`."""


class _WholeScanKernel:
    _result: str

    def __init__(
        self,
        ctx: Context,
        dtype: DTypeLike,
        scan_expr: str,
        neutral: str | None = None,
        name_prefix: str = "scan",
        options: Options = None,
        preamble: str = "",
        devices: Sequence[Device] | None = None,
    ) -> None:
        self.context = ctx
        self.dtype = np.dtype(dtype)
        self._scan = GenericScanKernel(
            ctx,
            dtype,
            [VectorArg(dtype, "input_ary", const=True), VectorArg(dtype, "output_ary")],
            "input_ary[i]",
            scan_expr,
            neutral,
            f"output_ary[i] = {self._result};",
            index_dtype=np.int64,
            name_prefix=name_prefix,
            options=options,
            preamble=preamble,
        )

    def __call__(
        self,
        input_ary: Array,
        output_ary: Array | str | None = None,
        allocator: Allocator = None,
        queue: CommandQueue | None = None,
    ) -> Array:
        """Scans in place, or into `output_ary`, which may be "new". Returns the result."""
        if isinstance(output_ary, str) and output_ary == "new":
            output_ary = empty_like(input_ary, allocator=allocator)
        target = input_ary if output_ary is None else output_ary
        if not isinstance(target, Array) or target.shape != input_ary.shape:
            raise ValueError(f"the scan's output must be an Array of the shape {input_ary.shape}")
        if target is not input_ary and target.base_data == input_ary.base_data:
            input_ary = input_ary.copy(queue or input_ary.queue)
        self._scan(input_ary, target, queue=queue)
        return target


class InclusiveScanKernel(_WholeScanKernel):
    """Gives each element the fold of itself and all before it."""

    _result = "item"


class ExclusiveScanKernel(_WholeScanKernel):
    """Gives each element the fold of all before it."""

    _result = "prev_item"


class ScanTemplate(KernelTemplateBase):
    """A `GenericScanKernel` that `build` fills in, with the aliases `scan_t` and `index_t`."""

    def __init__(
        self,
        arguments: Declarations,
        input_expr: str,
        scan_expr: str,
        neutral: str | None,
        output_statement: str,
        is_segment_start_expr: str | None = None,
        input_fetch_exprs: _Fetches = None,
        name_prefix: str = "scan",
        preamble: str = "",
        template_processor: str | None = None,
    ) -> None:
        super().__init__(template_processor)
        self.arguments = arguments
        self.input_expr = input_expr
        self.scan_expr = scan_expr
        self.neutral = neutral
        self.output_statement = output_statement
        self.is_segment_start_expr = is_segment_start_expr
        self.input_fetch_exprs = input_fetch_exprs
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
        scan_cls: type[GenericScanKernel] = GenericScanKernel,
    ) -> GenericScanKernel:
        render = self.get_renderer(type_aliases, var_values, context, options)
        arguments, preamble = render.arguments_and_preamble(
            context.devices[0],
            (self.arguments, more_arguments),
            (self.preamble, more_preamble),
            declare_types,
        )
        return scan_cls(
            context,
            render.parse_type("scan_t"),
            arguments,
            render(self.input_expr),
            render(self.scan_expr),
            render(self.neutral),
            render(self.output_statement),
            render(self.is_segment_start_expr),
            self.input_fetch_exprs,
            render.type_aliases.get("index_t"),
            render(self.name_prefix),
            options,
            preamble,
        )
