"""What the core needs to know of a kernel that is made of a user's C snippets."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from frit._types import DType, DTypeLike
from frit.cl._arguments import Argument, DtypedArgument, ScalarArg, VectorArg
from frit.cl._array import Array
from frit.cl._cl import Context
from frit.cl._dtypes import dtype_to_ctype, type_declarations
from frit.cl._types import Options

Declarations = str | Iterable[str | Argument]

# A ranged kernel has these after the user's parameters, and this for its index.
RANGE = (ScalarArg(np.int64, "frit_start"), ScalarArg(np.int64, "frit_step"))
RANGED_INDEX = "frit_start + frit_i * frit_step"

_FOREIGN_HEADER = re.compile(r'#\s*include\s*(?![\s]|[<"]pyopencl-)')


@dataclass(frozen=True)
class Parameter:
    name: str
    ctype: str
    dtype: DType | None = None
    is_array: bool = False
    is_const: bool = False


@dataclass(frozen=True)
class Frame:
    name: str
    preamble: str
    parameters: list[Parameter]
    options: Options


@dataclass(frozen=True)
class Folding:
    """How a reduction or a scan folds its elements. The last four are bodies of C functions."""

    ctype: str
    size: int
    identity: str
    combine: str
    fetch: str
    deliver: str


def parameter_of(argument: Argument) -> Parameter:
    if not isinstance(argument, DtypedArgument):
        return Parameter(argument.name, argument.declarator().strip().removesuffix(argument.name))
    is_array = isinstance(argument, VectorArg)
    is_const = getattr(argument, "const", False)
    return Parameter(
        argument.name, dtype_to_ctype(argument.dtype), argument.dtype, is_array, is_const
    )


def frame_of(
    context: Context,
    name: str,
    arguments: Sequence[Argument],
    preamble: str,
    options: Options,
    more_dtypes: Iterable[DTypeLike] = (),
) -> Frame:
    """The types are declared first, unless the preamble may do that."""
    dtypes = [each.dtype for each in arguments if isinstance(each, DtypedArgument)]
    dtypes += map(np.dtype, more_dtypes)

    def is_declared(dtype: DType) -> bool:
        ends_typedef = re.search(rf"\b{re.escape(dtype_to_ctype(dtype))}\s*;", preamble)
        return dtype.names is not None and bool(ends_typedef or _FOREIGN_HEADER.search(preamble))

    missing = [dtype for dtype in dtypes if not is_declared(dtype)]
    if "PYOPENCL_DEFINE_CDOUBLE" in preamble and any(dtype.kind == "c" for dtype in missing):
        missing.append(np.dtype(np.complex128))
    declarations = type_declarations(context.devices[0], missing)
    return Frame(name, declarations + preamble, [*map(parameter_of, arguments)], options)


def unless_taken(name: str, declaration: str, arguments: Iterable[Argument]) -> str:
    """For a name that snippets may use, and that an argument may have too."""
    return "" if any(each.name == name for each in arguments) else declaration


def first_array(name: str, args: Iterable[object]) -> Array:
    for each in args:
        if isinstance(each, Array):
            return each
    raise ValueError(f"{name}(): no argument is an Array, so the call needs a range or a size")


def indices_of(name: str, args: Sequence[object], given: slice | None, part: slice | None) -> range:
    """For the keywords `range` and `slice`, of which one is given."""
    if given is not None and part is None:
        return range(given.start or 0, given.stop, 1 if given.step is None else given.step)
    if given is None and part is not None:
        return range(first_array(name, args).size)[part]
    raise TypeError(f"{name}(): give `range` or `slice`, and not both")
