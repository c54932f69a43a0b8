"""Allocators, memory pools, memoisers and the pytest hook."""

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
from frit.cl._memoize import clear_first_arg_caches, first_arg_dependent_memoize
from frit.cl._testing import (
    get_pyopencl_fixture_arg_names,
    get_pyopencl_fixture_arg_values,
    get_test_platforms_and_devices,
    pytest_generate_tests_for_pyopencl,
)

__all__ = [
    "AllocatorBase",
    "DeferredAllocator",
    "ImmediateAllocator",
    "MemoryPool",
    "PooledBuffer",
    "PooledSVM",
    "SVMAllocator",
    "SVMPool",
    "clear_first_arg_caches",
    "context_dependent_memoize",
    "first_arg_dependent_memoize",
    "get_pyopencl_fixture_arg_names",
    "get_pyopencl_fixture_arg_values",
    "get_test_platforms_and_devices",
    "pytest_generate_tests_for_pyopencl",
]

context_dependent_memoize = first_arg_dependent_memoize
