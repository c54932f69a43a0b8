"""The parameters of generated kernels, as objects and as C declarations."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from frit._types import DType, DTypeLike
from frit.cl._dtypes import ctype_to_dtype, dtype_to_ctype

# The group is a comment that never ends, which stays, to be refused.
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*|(/\*.*)", re.DOTALL)
_DECLARATION = re.compile(
    r"(?P<type>[\w\s]+?)(?:(?P<star>\*)(?P<after>[\w\s]*?))?"
    r"\b(?P<name>[A-Za-z_]\w*)\s*(?P<brackets>\[[\w\s]*\])?"
)
_QUALIFIERS = {"const", "volatile", "restrict", "global", "private"}


class Argument(ABC):
    """A parameter of a generated kernel."""

    name: str

    @abstractmethod
    def declarator(self) -> str:
        """The text that declares this parameter in a kernel's parameter list."""


@dataclass(init=False, unsafe_hash=True)
class DtypedArgument(Argument):
    """A parameter that has a dtype."""

    dtype: DType
    name: str

    def __init__(self, dtype: DTypeLike, name: str) -> None:
        self.dtype = np.dtype(dtype)
        self.name = name


@dataclass(init=False, unsafe_hash=True)
class VectorArg(DtypedArgument):
    """An array. `with_offset` makes it two parameters: a buffer, and an offset in bytes."""

    with_offset: bool
    const: bool

    def __init__(
        self, dtype: DTypeLike, name: str, with_offset: bool = False, *, const: bool = False
    ) -> None:
        super().__init__(dtype, name)
        self.with_offset = with_offset
        self.const = const

    def declarator(self) -> str:
        pointer = self._pointer_to(dtype_to_ctype(self.dtype))
        if self.with_offset:
            return f"{pointer}{self.name}__base, long {self.name}__offset"
        return pointer + self.name

    def _pointer_to(self, ctype: str) -> str:
        return f"__global {'const ' if self.const else ''}{ctype} *"

    def _offset_adjuster(self) -> str:
        pointer = self._pointer_to(dtype_to_ctype(self.dtype))
        start = f"({self._pointer_to('char')}){self.name}__base + {self.name}__offset"
        return f"{pointer}{self.name} = ({pointer})({start});"


class ScalarArg(DtypedArgument):
    """A parameter that is passed by value."""

    def declarator(self) -> str:
        return f"{dtype_to_ctype(self.dtype)} {self.name}"


@dataclass(unsafe_hash=True)
class OtherArg(Argument):
    """A parameter that is declared as given, such as an image."""

    decl: str
    name: str

    def declarator(self) -> str:
        return self.decl


def _without_qualifiers(words: list[str]) -> list[str]:
    return [word for word in words if word.strip("_") not in _QUALIFIERS]


def _parse(text: str, with_offset: bool, dtype_of: Callable[[str], DType]) -> DtypedArgument:
    text = " ".join(text.split())
    parts = _DECLARATION.fullmatch(text)
    words = parts["type"].split() if parts else []
    if (
        not parts
        or not _without_qualifiers(words)
        or _without_qualifiers((parts["after"] or "").split())
        or (parts["star"] and parts["brackets"])
    ):
        raise ValueError(f"cannot read the argument {text!r}; write `type name` or `type *name`")
    if any(word.strip("_") in ("local", "constant") for word in words):
        raise RuntimeError(f"the argument {text!r} is not in global memory; declare it `__global`")
    dtype = dtype_of(" ".join(_without_qualifiers(words)))
    if parts["star"] or parts["brackets"]:
        return VectorArg(dtype, parts["name"], with_offset, const="const" in words)
    return ScalarArg(dtype, parts["name"])


def parse_c_arg(c_arg: str, with_offset: bool = False) -> DtypedArgument:
    """Reads a declaration such as "const float *x" as a `VectorArg` or a `ScalarArg`."""
    return _parse(_COMMENT.sub(r" \1", c_arg), with_offset, ctype_to_dtype)


def parse_arg_list(
    arguments: str | Iterable[str | Argument],
    with_offset: bool = False,
    *,
    dtype_of: Callable[[str], DType] = ctype_to_dtype,
) -> list[Argument]:
    """Reads declarations such as "float a, float *x". Objects in the list are kept as they are.

    `with_offset` applies to the arrays that are given as text.
    """
    parsed: list[Argument] = []
    for item in [arguments] if isinstance(arguments, str) else arguments:
        if isinstance(item, Argument):
            parsed.append(item)
        elif isinstance(item, str):
            texts = _COMMENT.sub(r" \1", item).split(",")
            parsed += [_parse(text, with_offset, dtype_of) for text in texts if text.strip()]
        else:
            raise TypeError(
                f"an argument list holds {item!r}; pass a C declaration, a VectorArg or a ScalarArg"
            )
    return parsed


def get_arg_list_arg_types(arg_types: Iterable[Argument]) -> tuple[DType | VectorArg | None, ...]:
    """For each argument: a scalar's dtype, the `VectorArg` itself, or None."""
    return tuple(
        each.dtype if isinstance(each, ScalarArg) else each if isinstance(each, VectorArg) else None
        for each in arg_types
    )


def get_arg_list_scalar_arg_dtypes(arg_types: Iterable[Argument]) -> list[DType | None]:
    """What `Kernel.set_scalar_arg_dtypes` takes: an entry for each parameter, offsets too."""
    dtypes: list[DType | None] = []
    for argument in arg_types:
        dtypes.append(argument.dtype if isinstance(argument, ScalarArg) else None)
        if isinstance(argument, VectorArg) and argument.with_offset:
            dtypes.append(np.dtype(np.int64))
    return dtypes


def get_arg_offset_adjuster_code(arg_types: Iterable[Argument]) -> str:
    """The statements that give each array with an offset a pointer of its own name."""
    return "\n".join(
        argument._offset_adjuster()
        for argument in arg_types
        if isinstance(argument, VectorArg) and argument.with_offset
    )
