"""Kernels whose types and text are filled in when they are built."""

import importlib
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeAlias, overload

import numpy as np

from frit._types import DType, DTypeLike
from frit.cl._arguments import Argument, DtypedArgument, parse_arg_list
from frit.cl._cl import Context, Device, Kernel, Program
from frit.cl._dtypes import ctype_to_dtype, dtype_to_ctype, type_declarations
from frit.cl._memoize import first_arg_dependent_memoize
from frit.cl._types import Options

TypeAliases: TypeAlias = Mapping[str, DTypeLike] | Iterable[tuple[str, DTypeLike]]
Variables: TypeAlias = Mapping[str, object] | Iterable[tuple[str, object]]

_MARKER = re.compile(r"\s*//CL(?::(\w+))?//")


def _as_dtype(name_or_dtype: DTypeLike) -> DType:
    """A text is a name in C before it is one in NumPy, where `float` has 64 bits."""
    if isinstance(name_or_dtype, str):
        try:
            return ctype_to_dtype(name_or_dtype)
        except KeyError:
            if name_or_dtype not in np.sctypeDict:
                raise
    return np.dtype(name_or_dtype)


def _render_mako(text: str, variables: dict[str, object]) -> str:
    try:
        mako = importlib.import_module("mako.template")
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "a kernel template is written in Mako; pip install mako"
        ) from error
    return str(mako.Template(text, strict_undefined=True).render(**variables))


class TemplateRenderer:
    """Fills in the texts of one template with one choice of types and variables."""

    def __init__(
        self,
        template: "KernelTemplateBase",
        type_aliases: TypeAliases,
        var_values: Variables,
        context: Context | None = None,
        options: Options = None,
    ) -> None:
        self.template = template
        self.type_aliases = {name: _as_dtype(each) for name, each in dict(type_aliases).items()}
        self.var_dict = dict(var_values)
        self.context = context
        self.options = options

    @overload
    def __call__(self, txt: str) -> str: ...
    @overload
    def __call__(self, txt: None) -> None: ...
    def __call__(self, txt: str | None) -> str | None:
        if txt is None:
            return None
        processor = self.template.template_processor
        if marker := _MARKER.match(txt):
            processor, txt = marker[1] or processor, txt[marker.end() :]
        if processor in (None, "none"):
            return txt
        if processor == "mako":
            return _render_mako(txt, self.var_dict)
        if processor != "printf":
            raise RuntimeError(
                f"unknown template processor {processor!r}; use 'printf', 'mako' or 'none'"
            )
        try:
            return txt % self.var_dict
        except KeyError as error:
            raise KeyError(f"the template uses {error}; give it a value in var_values") from None

    def parse_type(self, typename: DTypeLike) -> DType:
        """The dtype of an alias, of a name in C, or of whatever NumPy takes for a dtype."""
        if isinstance(typename, str) and typename in self.type_aliases:
            return self.type_aliases[typename]
        return _as_dtype(typename)

    def render_argument_list(
        self, *arg_lists: str | Iterable[str | Argument], with_offset: bool = False
    ) -> list[Argument]:
        """Fills in several lists of arguments, and parses them as one."""
        items = [
            self(item) if isinstance(item, str) else item
            for each in arg_lists
            for item in ([each] if isinstance(each, str) else each)
        ]
        return parse_arg_list(items, with_offset, dtype_of=self.parse_type)

    def get_type_decl_preamble(
        self,
        device: Device,
        decl_type_names: Iterable[DTypeLike],
        arguments: Iterable[Argument] | None = None,
    ) -> str:
        """Declares these types, those of the arguments, and the aliases."""
        dtypes = [
            *map(self.parse_type, decl_type_names),
            *(each.dtype for each in arguments or () if isinstance(each, DtypedArgument)),
            *self.type_aliases.values(),
        ]
        return type_declarations(device, dtypes) + "".join(
            f"typedef {dtype_to_ctype(dtype)} {alias};\n"
            for alias, dtype in self.type_aliases.items()
            if alias != dtype_to_ctype(dtype)
        )

    def arguments_and_preamble(
        self,
        device: Device,
        arg_lists: Iterable[str | Iterable[str | Argument]],
        preambles: Iterable[str],
        declare_types: Iterable[DTypeLike],
    ) -> tuple[list[Argument], str]:
        """Renders a kernel's arguments, and its preambles after the declarations that they need."""
        arguments = self.render_argument_list(*arg_lists)
        types = self.get_type_decl_preamble(device, declare_types, arguments)
        return arguments, types + "\n".join(map(self, preambles))

    def get_rendered_kernel(self, txt: str, kernel_name: str) -> Kernel:
        """Fills in a source, builds it, and returns its kernel of that name."""
        if self.context is None:
            raise ValueError(
                f"cannot build {kernel_name!r} without a context; pass get_renderer one"
            )
        program = Program(self.context, self(txt)).build(self.options)
        return Kernel(program, kernel_name)


def _frozen(value: object) -> tuple[object, ...]:
    """A key for arguments that may hold lists and dicts. 1 and 1.0 give different source."""
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    return type(value), value


@first_arg_dependent_memoize
def _built_for(context: Context, template: "KernelTemplateBase") -> dict[Hashable, Any]:
    return {}


class KernelTemplateBase(ABC):
    """The base of kernels whose types and texts are filled in by `build`.

    `template_processor` fills in the texts that name no processor: "printf", "mako" or None.
    """

    def __init__(self, template_processor: str | None = None) -> None:
        self.template_processor = template_processor

    def get_preamble(self) -> str:
        """The source that comes before the kernel, by default none."""
        return ""

    def get_renderer(
        self,
        type_aliases: TypeAliases,
        var_values: Variables,
        context: Context | None = None,
        options: Options = None,
    ) -> TemplateRenderer:
        """An object that fills in texts with these types and variables."""
        return TemplateRenderer(self, type_aliases, var_values, context, options)

    @abstractmethod
    def build_inner(self, context: Context, *args: Any, **kwargs: Any) -> Any:
        """Makes the kernel for one choice of types and variables."""

    def build(self, context: Context, *args: Any, **kwargs: Any) -> Any:
        """Returns the kernel that `build_inner` makes, and keeps it for equal arguments."""
        built, key = _built_for(context, self), _frozen((args, sorted(kwargs.items())))
        if key not in built:
            built[key] = self.build_inner(context, *args, **kwargs)
        return built[key]
