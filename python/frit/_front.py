"""Everything that the C++ core needs from Python. `bindings/front.hpp` lists the same names.

The core calls each of these functions once, when it first needs the object, and keeps the result.
Each imports its own module, so that a program loads only the parts of Frit that it uses.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Concatenate, TypeAlias

    from frit import _core
    from frit._types import HostArray
    from frit.cl import _cl

    Arrays: TypeAlias = Sequence[_core.ndarray]


def flags_class() -> Callable[[_core.Array], object]:
    """The class of `flags`, for an array on the device."""
    from frit._flags import Flags

    return Flags


def flat_class() -> Callable[[_core.ndarray], object]:
    """The class of `flat`, for an array on the device."""
    from frit.numpy._members import Flat

    return Flat


def as_shown() -> Callable[[_core.ndarray], object]:
    """Makes a NumPy array that prints as the given array does."""
    from frit.numpy._members import as_shown

    return as_shown


def resized() -> Callable[Concatenate[_core.ndarray, bool, bool, ...], _core.ndarray]:
    """Computes the result of `resize`, given whether the array is a view and whether it has any."""
    from frit.numpy._members import resized

    return resized


def unpickle_array() -> Callable[[HostArray, bool, bool, bool], _core.ndarray]:
    """The function that pickles of `frit.numpy`'s arrays name."""
    from frit.numpy import _unpickle

    return _unpickle


def count_references() -> Callable[[int, int], int]:
    """Counts the references of the user's variables and operands to the object with an `id`."""
    from frit._references import count

    return count


def known_functions() -> Mapping[object, _core.Function]:
    """Frit's functions by NumPy's, as far as `function_for` has been asked for them."""
    from frit.numpy._dispatch import BY_NUMPYS_FUNCTION

    return BY_NUMPYS_FUNCTION


def function_for() -> Callable[[Callable[..., object]], _core.Function]:
    """Finds Frit's function for one of NumPy's, or for another library's ufunc."""
    from frit.numpy._dispatch import function_for

    return function_for


def is_dask_probe() -> Callable[[object, Mapping[str, object]], bool]:
    """Tells whether Dask makes a call only to find out if the arrays can hold records."""
    from frit.numpy._dask import is_probe

    return is_probe


def announce_fallback() -> Callable[[str], None]:
    """Warns or raises because the function of that name runs on the host."""
    from frit._fallback import announce

    return announce


def without_gradient() -> Callable[
    [str, Arrays, Arrays, Sequence[tuple[_core.ndarray, HostArray]], object], object
]:
    """Marks what a call on the host has made or written as having no gradient."""
    from frit._fallback import without_gradient

    return without_gradient


def cupy_get() -> Callable[Concatenate[_core.ndarray, ...], HostArray]:
    """The method `get` of arrays."""
    from frit.cupy._transfers import asnumpy

    return asnumpy


def cupy_set() -> Callable[Concatenate[_core.ndarray, ...], None]:
    """The method `set` of arrays."""
    from frit.cupy._transfers import upload

    return upload


def cupy_reduced_view() -> Callable[Concatenate[_core.ndarray, ...], _core.ndarray]:
    """The method `reduced_view` of arrays."""
    from frit.cupy._transfers import reduced_view

    return reduced_view


def cupy_device_class() -> Callable[[_core.Device], object]:
    """CuPy's class of devices, whose members Frit's devices have too."""
    from frit.cupy.cuda import Device

    return Device


def unpickle_cupy_array() -> Callable[[HostArray, bool, bool, bool], _core.cupy_ndarray]:
    """The function that pickles of `frit.cupy`'s arrays name."""
    from frit.cupy import _unpickle

    return _unpickle


def constant_class() -> Callable[[str, dict[str, int], bool], type]:
    """Makes a class of constants, such as `mem_flags`."""
    from frit.cl._constants import constant_class

    return constant_class


def name_version_class() -> Callable[[int, str], tuple[int, str]]:
    """The class of the answers to queries such as `extensions_with_version`."""
    from frit.cl._constants import NameVersion

    return NameVersion


def start_event_callbacks() -> Callable[[Callable[[], tuple[Callable[[int], object], int]]], None]:
    """Starts the thread that runs the callbacks of events, given the function that awaits one."""
    from frit.cl._callbacks import start

    return start


def capture_call() -> Callable[Concatenate[_cl.Kernel, ...], None]:
    """The method `capture_call` of kernels."""
    from frit.cl._capture import capture_call

    return capture_call


def eager_array_class() -> type[_cl._ArrayBase]:
    """The class of the results of eager operations."""
    from frit.cl._array import Array

    return Array


def operate_on_vectors() -> Callable[[str, Sequence[object], bool], _cl._ArrayBase]:
    """Applies the operator of that name to eager arrays of OpenCL's vector types."""
    from frit.cl._vectors import operate

    return operate


def cl_argument_error() -> type[Exception]:
    """For an argument that does not suit its parameter."""
    from frit.cl._errors import ArgumentError

    return ArgumentError


def cl_overflow_error() -> type[Exception]:
    """For a number beyond the range of its parameter's type."""
    from frit.cl._errors import ArgumentOverflowError

    return ArgumentOverflowError


def cl_logic_error() -> type[Exception]:
    """For any other wrong call."""
    from frit.cl._errors import LogicError

    return LogicError


def cl_memory_error() -> type[Exception]:
    """For a device that is out of memory."""
    from frit.cl._errors import MemoryError

    return MemoryError


def cl_runtime_error() -> type[Exception]:
    """For a correct call that failed."""
    from frit.cl._errors import RuntimeError

    return RuntimeError


def compiler_warning() -> type[Warning]:
    """For a build that succeeded with messages."""
    from frit.cl._errors import CompilerWarning

    return CompilerWarning


def queue_after_exit_warning() -> type[Warning]:
    """For a queue that is used after its `with` block."""
    from frit.cl._errors import CommandQueueUsedAfterExit

    return CommandQueueUsedAfterExit


def inconsistent_queue_warning() -> type[Warning]:
    """For an array whose shared virtual memory is bound to another queue."""
    from frit.cl._errors import InconsistentOpenCLQueueWarning

    return InconsistentOpenCLQueueWarning
