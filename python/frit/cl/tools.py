"""Allocators, memory pools, C types, kernel arguments, memoisers and the pytest hook."""

import re

from frit.cl._arguments import (
    Argument,
    DtypedArgument,
    OtherArg,
    ScalarArg,
    VectorArg,
    get_arg_list_arg_types,
    get_arg_list_scalar_arg_dtypes,
    get_arg_offset_adjuster_code,
    parse_arg_list,
    parse_c_arg,
)
from frit.cl._cl import (
    AllocatorBase,
    DeferredAllocator,
    ImmediateAllocator,
    MemoryPool,
    PooledBuffer,
    PooledSVM,
    SVMAllocator,
    SVMPool,
)
from frit.cl._dtypes import (
    TypeNameNotKnown,
    ctype_to_dtype,
    dtype_to_c_struct,
    dtype_to_ctype,
    get_or_register_dtype,
    match_dtype_to_c_struct,
    register_dtype,
)
from frit.cl._memoize import (
    clear_first_arg_caches,
    first_arg_dependent_memoize,
    first_arg_dependent_memoize_nested,
)
from frit.cl._templates import KernelTemplateBase
from frit.cl._testing import (
    get_pyopencl_fixture_arg_names,
    get_pyopencl_fixture_arg_values,
    get_test_platforms_and_devices,
    pytest_generate_tests_for_pyopencl,
)

__all__ = [
    "AllocatorBase",
    "Argument",
    "DeferredAllocator",
    "DtypedArgument",
    "ImmediateAllocator",
    "KernelTemplateBase",
    "MemoryPool",
    "OtherArg",
    "PooledBuffer",
    "PooledSVM",
    "SVMAllocator",
    "SVMPool",
    "ScalarArg",
    "TypeNameNotKnown",
    "VectorArg",
    "bitlog2",
    "clear_first_arg_caches",
    "context_dependent_memoize",
    "ctype_to_dtype",
    "dtype_to_c_struct",
    "dtype_to_ctype",
    "first_arg_dependent_memoize",
    "first_arg_dependent_memoize_nested",
    "get_arg_list_arg_types",
    "get_arg_list_scalar_arg_dtypes",
    "get_arg_offset_adjuster_code",
    "get_or_register_dtype",
    "get_pyopencl_fixture_arg_names",
    "get_pyopencl_fixture_arg_values",
    "get_test_platforms_and_devices",
    "is_spirv",
    "match_dtype_to_c_struct",
    "parse_arg_list",
    "parse_c_arg",
    "pytest_generate_tests_for_pyopencl",
    "register_dtype",
]

context_dependent_memoize = first_arg_dependent_memoize


def bitlog2(value: int, /) -> int:
    """The place of the highest bit that is set, and 0 for 0."""
    if value < 0:
        raise ValueError(f"bitlog2: got {value}; pass a number that is not negative")
    return max(int(value).bit_length() - 1, 0)


def is_spirv(s: str | bytes) -> bool:
    """Whether `s` is a module in SPIR-V, by its first four bytes."""
    return isinstance(s, bytes) and s.startswith((b"\x07\x23\x02\x03", b"\x03\x02\x23\x07"))


def _process_code_for_macro(code: str) -> str:
    """Makes several lines the body of one macro. Libraries import this private name."""
    return " ".join(re.sub(r"//.*", "", code).splitlines())
