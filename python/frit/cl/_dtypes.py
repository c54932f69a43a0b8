"""The names that NumPy dtypes have in OpenCL C, and the declarations of structs."""

import textwrap
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from frit._types import DType, DTypeLike
from frit.cl import cltypes
from frit.cl._cl import (
    Buffer,
    CommandQueue,
    Context,
    Device,
    Program,
    _c_names,
    enqueue_copy,
    mem_flags,
)

_WIDE_NAMES = {"int64": ["ptrdiff_t", "intptr_t"], "uint64": ["size_t", "uintptr_t"]}
_INTEGER_WORDS = {"signed", "unsigned", "char", "short", "int", "long"}

# C's `bool` has no fixed size and cannot be a parameter, so generated source has another name.
_dtypes: dict[str, DType] = {"bool": np.dtype(bool)}
_names: dict[DType, str] = {np.dtype(bool): _c_names["bool"]}
# Structs with the same members are equal to NumPy and distinct to C.
_struct_names_by_id: dict[int, str] = {}
_layouts: dict[tuple[Device, str], list[int]] = {}


class TypeNameNotKnown(RuntimeError, ValueError, KeyError):
    """No dtype is registered under a C name."""

    def __str__(self) -> str:
        return Exception.__str__(self)  # a KeyError would put it in quotes


def _is_struct(dtype: DType) -> bool:
    return dtype.names is not None and dtype not in cltypes.vec_type_to_scalar_and_count


def _usual_spelling(name: str) -> str:
    """`long unsigned int` is `ulong`."""
    words = name.split()
    if not words or not _INTEGER_WORDS.issuperset(words):
        return " ".join(words)
    width = next((word for word in words if word in ("char", "short", "long")), "int")
    return "u" + width if "unsigned" in words else width


def ctype_to_dtype(name: str) -> DType:
    """The dtype of a type in OpenCL C, such as "unsigned int" or "float4"."""
    try:
        return _dtypes[_usual_spelling(name)]
    except KeyError:
        raise TypeNameNotKnown(
            f"unknown type {name!r}; register it with get_or_register_dtype({name!r}, dtype)"
        ) from None


def dtype_to_ctype(dtype: DTypeLike | None) -> str:
    """The name in OpenCL C of a built-in or registered dtype."""
    if dtype is None:
        raise ValueError("dtype_to_ctype: got None; pass a dtype")
    dtype = np.dtype(dtype)
    if dtype not in _names:
        raise ValueError(
            f"dtype {dtype} has no name in C; give it one with get_or_register_dtype(name, dtype)"
        )
    return _struct_names_by_id.get(id(dtype), _names[dtype])


def get_or_register_dtype(names: str | Sequence[str], dtype: DTypeLike | None = None) -> DType:
    """The dtype that has these C names. Given a dtype, it first registers those that are new."""
    names = [_usual_spelling(name) for name in ([names] if isinstance(names, str) else names)]
    if not names:
        raise ValueError("get_or_register_dtype: got no names; pass at least one")
    wanted = ctype_to_dtype(names[0]) if dtype is None else np.dtype(dtype)
    for name in names:
        known = ctype_to_dtype(name) if dtype is None else _dtypes.get(name, wanted)
        if known != wanted:
            raise RuntimeError(
                f"{name!r} is already registered as {known}, not {wanted}; choose another name"
            )
    for name in names:
        registered = _dtypes.setdefault(name, wanted)
        _names.setdefault(registered, name)
        if _is_struct(registered):
            _struct_names_by_id.setdefault(id(registered), name)
    return _dtypes[names[0]]


def register_dtype(dtype: DTypeLike, c_names: str | Sequence[str], alias_ok: bool = False) -> None:
    """Gives a dtype names in C. Unless `alias_ok`, it raises if the dtype has a name already."""
    dtype = np.dtype(dtype)
    if dtype in _names and not alias_ok:
        raise RuntimeError(
            f"register_dtype: {dtype} is already registered as {_names[dtype]!r}; "
            f"pass alias_ok=True to name it {c_names!r} too"
        )
    get_or_register_dtype(c_names, dtype)


def _members(struct: DType) -> dict[str, DType]:
    return {name: struct[name] for name in struct.names or ()}


def _element_and_shape(member: DType) -> tuple[DType, tuple[int, ...]]:
    if member.subdtype is None:
        return member, ()
    element, inner_shape = _element_and_shape(member.base)
    return element, member.shape + inner_shape


def _is_anonymous(dtype: DType) -> bool:
    return _is_struct(dtype) and dtype not in _names


def _struct_type(struct: DType) -> str:
    lines = ""
    for name, member in _members(struct).items():
        element, shape = _element_and_shape(member)
        ctype = _struct_type(element) if _is_anonymous(element) else dtype_to_ctype(element)
        lines += f"{ctype} {name}{''.join(f'[{length}]' for length in shape)};\n"
    return f"struct {{\n{textwrap.indent(lines, '    ')}}}"


def _declaration(name: str, struct: DType) -> str:
    ctype = _struct_type(struct)
    # With the checksum, two different structs of one name still fail to compile.
    guard = f"FRIT_STRUCT_{name}_{zlib.crc32(ctype.encode()):08x}"
    return f"#ifndef {guard}\n#define {guard}\ntypedef {ctype} {name};\n#endif\n\n"


def _with_parts(dtypes: Iterable[DType]) -> Iterator[DType]:
    """Each dtype, after those that it is made of."""
    for dtype in dtypes:
        element, _ = _element_and_shape(dtype)
        yield from _with_parts(_members(element).values())
        yield element


def type_declarations(device: Device, dtypes: Iterable[DTypeLike]) -> str:
    """All that a source needs before it can name these types."""
    parts = list(_with_parts(np.dtype(dtype) for dtype in dtypes))
    texts = []
    if np.dtype(np.float16) in parts:
        texts.append("#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n")
    if np.dtype(np.complex128) in parts:
        texts.append("#ifndef PYOPENCL_DEFINE_CDOUBLE\n#define PYOPENCL_DEFINE_CDOUBLE\n#endif\n")
    if any(part.kind == "c" for part in parts):
        texts.append("#include <pyopencl-complex.h>\n")
    texts += [dtype_to_c_struct(device, part) for part in parts if not _is_anonymous(part)]
    return "".join(dict.fromkeys(texts))


def _size_and_offsets(device: Device, struct: DType, context: Context | None) -> list[int]:
    members = _members(struct)
    source = (
        type_declarations(device, members.values())
        + _declaration("frit_measured", struct)
        + "kernel void measure(global uint *out) {\n"
        + "    global frit_measured *base = (global frit_measured *)out;\n"
        + "    out[0] = sizeof(frit_measured);\n"
        + "".join(
            f"    out[{place}] = (global char *)&base->{name} - (global char *)base;\n"
            for place, name in enumerate(members, 1)
        )
        + "}\n"
    )
    if (device, source) not in _layouts:
        context = context or Context([device])
        queue = CommandQueue(context, device)
        layout = np.empty(1 + len(members), np.uint32)
        out = Buffer(context, mem_flags.WRITE_ONLY, layout.nbytes)
        Program(context, source).build(devices=[device]).measure(queue, (1,), None, out)
        enqueue_copy(queue, layout, out)
        _layouts[device, source] = layout.tolist()
    return _layouts[device, source]


def _laid_out(device: Device, struct: DType, context: Context | None) -> DType:
    formats = []
    for member in _members(struct).values():
        element, shape = _element_and_shape(member)
        anonymous = _is_anonymous(element)
        formats.append((_laid_out(device, element, context), shape) if anonymous else member)
    size, *offsets = _size_and_offsets(device, struct, context)
    layout: Any = {"names": struct.names, "formats": formats, "offsets": offsets, "itemsize": size}
    matched: DType = np.dtype(layout)
    return matched


def match_dtype_to_c_struct(
    device: Device, name: str, dtype: DTypeLike, context: Context | None = None
) -> tuple[DType, str]:
    """A dtype with the members of `dtype` where the device puts them, and its declaration.

    A member's registered struct is referred to by name, so its declaration must come first.
    """
    struct = np.dtype(dtype)
    if not struct.names:
        raise ValueError(
            f"match_dtype_to_c_struct: {struct} has no fields; pass a structured dtype"
        )
    return _laid_out(device, struct, context), _declaration(name, struct)


def dtype_to_c_struct(device: Device, dtype: DTypeLike) -> str:
    """The declaration of a registered struct. Scalars and vectors need none."""
    struct = np.dtype(dtype)
    if not _is_struct(struct):
        return ""
    name = dtype_to_ctype(struct)
    matched, declaration = match_dtype_to_c_struct(device, name, struct)
    if matched != struct:
        raise ValueError(
            f"struct {name!r} is {struct} in NumPy but {matched} on {device.name.strip()}; "
            "register the dtype that match_dtype_to_c_struct returns"
        )
    return declaration


def _register_built_in_types() -> None:
    for name, ctype in _c_names.items():
        dtype = np.dtype(name)
        if dtype.kind == "c":  # PyOpenCL's headers have structs where the core has vectors
            get_or_register_dtype(f"c{ctype.removesuffix('2')}_t", dtype)
        elif dtype.kind == "f":
            get_or_register_dtype(ctype, dtype)
        elif dtype.kind != "b":  # generated source uses the first name
            get_or_register_dtype([ctype, f"{name}_t", *_WIDE_NAMES.get(name, ())], dtype)
    for (scalar, lanes), vector in cltypes.vec_types.items():
        get_or_register_dtype(f"{dtype_to_ctype(scalar)}{lanes}", vector)


_register_built_in_types()
