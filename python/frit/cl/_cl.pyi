import os
from collections.abc import Callable, Iterable, Sequence
from typing import IO, Any, Self, SupportsIndex, TypeAlias, overload

import numpy
from numpy.typing import DTypeLike, NDArray

from frit.cl._errors import Error as Error
from frit.cl._errors import LogicError as LogicError
from frit.cl._errors import MemoryError as MemoryError
from frit.cl._errors import RuntimeError as RuntimeError

_Size: TypeAlias = SupportsIndex
_Sizes: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
_Waits: TypeAlias = Iterable[Event] | None
_Path: TypeAlias = str | os.PathLike[str]
_Options: TypeAlias = str | bytes | Sequence[_Path | bytes] | None

class _Constants:
    def __getattr__(self, name: str) -> int: ...
    def to_string(self, value: int, default_format: str | None = None) -> str: ...

addressing_mode: _Constants
channel_order: _Constants
channel_type: _Constants
command_execution_status: _Constants
command_queue_info: _Constants
command_queue_properties: _Constants
command_type: _Constants
context_info: _Constants
context_properties: _Constants
device_affinity_domain: _Constants
device_atomic_capabilities: _Constants
device_device_enqueue_capabilities: _Constants
device_exec_capabilities: _Constants
device_fp_config: _Constants
device_info: _Constants
device_local_mem_type: _Constants
device_mem_cache_type: _Constants
device_partition_property: _Constants
device_svm_capabilities: _Constants
device_topology_type_amd: _Constants
device_type: _Constants
event_info: _Constants
filter_mode: _Constants
image_info: _Constants
kernel_arg_access_qualifier: _Constants
kernel_arg_address_qualifier: _Constants
kernel_arg_info: _Constants
kernel_arg_type_qualifier: _Constants
kernel_info: _Constants
kernel_sub_group_info: _Constants
kernel_work_group_info: _Constants
khronos_vendor_id: _Constants
map_flags: _Constants
mem_flags: _Constants
mem_info: _Constants
mem_migration_flags: _Constants
mem_object_type: _Constants
pipe_info: _Constants
pipe_properties: _Constants
platform_info: _Constants
profiling_info: _Constants
program_binary_type: _Constants
program_build_info: _Constants
program_info: _Constants
queue_properties: _Constants
sampler_info: _Constants
sampler_properties: _Constants
status_code: _Constants
svm_mem_flags: _Constants
version_bits: _Constants

class _Object:
    # Each query is an attribute too, in lower case.
    def __getattr__(self, name: str) -> Any: ...
    def get_info(self, param: int) -> Any: ...
    @property
    def int_ptr(self) -> int: ...
    @classmethod
    def from_int_ptr(cls, int_ptr_value: int, retain: bool = True) -> Self: ...

class _Releasable:
    def release(self) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...

class Platform(_Object):
    def get_devices(self, device_type: int = ...) -> list[Device]: ...

class Device(_Object):
    def create_sub_devices(self, properties: Sequence[int]) -> list[Device]: ...
    def device_and_host_timer(self) -> tuple[int, int]: ...
    def host_timer(self) -> int: ...

class DeviceTopologyAmd:
    type: int
    bus: int
    device: int
    function: int
    def __init__(self, bus: int = 0, device: int = 0, function: int = 0) -> None: ...

class Context(_Object, _Releasable):
    def __init__(
        self,
        devices: Sequence[Device] | None = None,
        properties: Sequence[tuple[int, Any]] | None = None,
        dev_type: int | None = None,
        cache_dir: _Path | None = None,
    ) -> None: ...
    @property
    def devices(self) -> list[Device]: ...
    def set_default_device_command_queue(self, dev: Device, queue: CommandQueue) -> None: ...

class CommandQueue(_Object, _Releasable):
    def __init__(
        self,
        context: Context,
        device: Device | None = None,
        properties: int | Sequence[int] | None = None,
    ) -> None: ...
    @property
    def context(self) -> Context: ...
    @property
    def device(self) -> Device: ...
    def flush(self) -> None: ...
    def finish(self) -> None: ...

class ProfilingInfoGetter:
    queued: int
    submit: int
    start: int
    end: int
    complete: int

class Event(_Object):
    @property
    def profile(self) -> ProfilingInfoGetter: ...
    def get_profiling_info(self, param: int) -> int: ...
    def set_callback(self, type: int, cb: Callable[[int], object]) -> None: ...
    def wait(self) -> None: ...

class NannyEvent(Event):
    def get_ward(self) -> Any: ...

class UserEvent(Event):
    def __init__(self, context: Context) -> None: ...
    def set_status(self, status: int) -> None: ...

class MemoryObject(_Object, _Releasable):
    hostbuf: Any
    @property
    def size(self) -> int: ...
    def get_host_array(self, shape: _Sizes, dtype: DTypeLike, order: str = "C") -> NDArray[Any]: ...

MemoryObjectHolder = MemoryObject

class Buffer(MemoryObject):
    def __init__(
        self, context: Context, flags: int, size: _Size = 0, hostbuf: Any = None
    ) -> None: ...
    def get_sub_region(self, origin: int, size: int, flags: int = 0) -> Buffer: ...
    def __getitem__(self, part: slice, /) -> Buffer: ...

class Pipe(MemoryObject):
    def __init__(
        self,
        context: Context,
        flags: int,
        packet_size: int,
        max_packets: int,
        properties: Sequence[int] = (),
    ) -> None: ...
    def get_pipe_info(self, param: int) -> Any: ...

class ImageFormat:
    channel_order: int
    channel_data_type: int
    def __init__(self, channel_order: int, channel_type: int) -> None: ...
    @property
    def channel_count(self) -> int: ...
    @property
    def dtype_size(self) -> int: ...
    @property
    def itemsize(self) -> int: ...

class Image(MemoryObject):
    def __init__(
        self,
        context: Context,
        flags: int,
        format: ImageFormat,
        shape: _Sizes | None = None,
        pitches: _Sizes | None = None,
        hostbuf: Any = None,
        is_array: bool = False,
        buffer: Buffer | None = None,
    ) -> None: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    def get_image_info(self, param: int) -> Any: ...

class Sampler(_Object, _Releasable):
    @overload
    def __init__(
        self, context: Context, normalized_coords: bool, addressing_mode: int, filter_mode: int
    ) -> None: ...
    @overload
    def __init__(self, context: Context, properties: Sequence[int]) -> None: ...

class MemoryMap:
    def release(
        self, queue: CommandQueue | None = None, wait_for: _Waits = None
    ) -> Event | None: ...
    def __enter__(self) -> Any: ...
    def __exit__(self, *exception: object) -> None: ...

class SVMMap(MemoryMap):
    svm: SVMPointer
    array: Any
    queue: CommandQueue
    event: Event

class SVMPointer:
    @property
    def svm_ptr(self) -> int: ...
    @property
    def size(self) -> int: ...
    @property
    def buf(self) -> memoryview: ...
    def map(
        self, queue: CommandQueue, flags: int, is_blocking: bool = True, wait_for: _Waits = None
    ) -> SVMMap: ...
    def map_ro(
        self, queue: CommandQueue, is_blocking: bool = True, wait_for: _Waits = None
    ) -> SVMMap: ...
    def map_rw(
        self, queue: CommandQueue, is_blocking: bool = True, wait_for: _Waits = None
    ) -> SVMMap: ...
    def as_buffer(
        self, ctx: Context, flags: int | None = None, size: _Size | None = None
    ) -> Buffer: ...

class SVM(SVMPointer):
    mem: Any
    def __init__(self, mem: Any) -> None: ...

class SVMAllocation(SVMPointer, _Releasable):
    def __init__(
        self,
        context: Context,
        size: _Size,
        alignment: int,
        flags: int,
        queue: CommandQueue | None = None,
    ) -> None: ...
    def enqueue_release(
        self, queue: CommandQueue | None = None, wait_for: _Waits = None
    ) -> Event: ...
    def bind_to_queue(self, queue: CommandQueue) -> None: ...
    def unbind_from_queue(self) -> None: ...
    def _as_array(self, shape: _Sizes, dtype: DTypeLike, order: str, /) -> NDArray[Any]: ...

class Program(_Object, _Releasable):
    @overload
    def __init__(self, context: Context, src: str | bytes) -> None: ...
    @overload
    def __init__(
        self, context: Context, devices: Sequence[Device], binaries: Sequence[bytes]
    ) -> None: ...
    def build(
        self,
        options: _Options = None,
        devices: Sequence[Device] | None = None,
        cache_dir: _Path | None = None,
    ) -> Self: ...
    def compile(
        self,
        options: _Options = None,
        devices: Sequence[Device] | None = None,
        headers: Sequence[tuple[str, Program]] | None = None,
    ) -> Self: ...
    def get_build_info(self, device: Device, param: int) -> Any: ...
    def all_kernels(self) -> list[Kernel]: ...
    def set_specialization_constant(self, spec_id: int, buffer: Any) -> None: ...

class LocalMemory:
    def __init__(self, size: int) -> None: ...
    @property
    def size(self) -> int: ...

class Kernel(_Object, _Releasable):
    def __init__(self, program: Program, name: str) -> None: ...
    def __call__(
        self,
        queue: CommandQueue,
        global_size: _Sizes,
        local_size: _Sizes | None,
        *args: Any,
        global_offset: _Sizes | None = None,
        wait_for: _Waits = None,
        g_times_l: bool = False,
        allow_empty_ndrange: bool = False,
    ) -> Event: ...
    def capture_call(self, output_file: _Path | IO[str], /, *args: Any, **kwargs: Any) -> None: ...
    def clone(self) -> Kernel: ...
    def set_arg(self, index: int, arg: Any) -> None: ...
    def set_args(self, *args: Any) -> None: ...
    def set_scalar_arg_dtypes(self, arg_dtypes: Iterable[DTypeLike | None]) -> None: ...
    def get_arg_info(self, arg_index: int, param: int) -> Any: ...
    def get_work_group_info(self, param: int, device: Device) -> Any: ...
    def get_sub_group_info(
        self, device: Device, param: int, input_value: _Sizes | None = None
    ) -> Any: ...

class AllocatorBase:
    def __call__(self, size: _Size) -> Buffer | None: ...

class DeferredAllocator(AllocatorBase):
    def __init__(self, context: Context, mem_flags: int = ...) -> None: ...

class ImmediateAllocator(AllocatorBase):
    def __init__(self, queue: CommandQueue, mem_flags: int = ...) -> None: ...

class SVMAllocator:
    def __init__(
        self,
        context: Context,
        alignment: int = 0,
        flags: int = ...,
        queue: CommandQueue | None = None,
    ) -> None: ...
    def __call__(self, size: _Size) -> SVMAllocation: ...

class PooledBuffer(Buffer): ...
class PooledSVM(SVMAllocation): ...

class _Pool:
    held_blocks: int
    active_blocks: int
    managed_bytes: int
    active_bytes: int
    def free_held(self) -> None: ...
    def stop_holding(self) -> None: ...
    def bin_number(self, size: int) -> int: ...
    def alloc_size(self, bin_nr: int) -> int: ...

class MemoryPool(_Pool):
    def __init__(self, allocator: AllocatorBase, leading_bits_in_bin_id: int = 4) -> None: ...
    def allocate(self, size: _Size) -> PooledBuffer | None: ...
    def __call__(self, size: _Size) -> PooledBuffer | None: ...

class SVMPool(_Pool):
    def __init__(self, allocator: SVMAllocator, leading_bits_in_bin_id: int = 4) -> None: ...
    def __call__(self, size: _Size) -> PooledSVM: ...

def get_platforms() -> list[Platform]: ...
def unload_platform_compiler(platform: Platform) -> None: ...
def _default_device() -> Device: ...
def get_supported_image_formats(
    context: Context, flags: int, image_type: int
) -> list[ImageFormat]: ...
def link_program(
    context: Context,
    programs: Sequence[Program],
    options: _Options = None,
    devices: Sequence[Device] | None = None,
) -> Program: ...
def create_program_with_built_in_kernels(
    context: Context, devices: Sequence[Device] | None, kernel_names: str | Sequence[str]
) -> Program: ...
def wait_for_events(events: Iterable[Event]) -> None: ...
def enqueue_marker(queue: CommandQueue, wait_for: _Waits = None) -> Event: ...
def enqueue_barrier(queue: CommandQueue, wait_for: _Waits = None) -> Event: ...
def enqueue_task(queue: CommandQueue, kernel: Kernel, wait_for: _Waits = None) -> Event: ...
def enqueue_nd_range_kernel(
    queue: CommandQueue,
    kernel: Kernel,
    global_work_size: _Sizes,
    local_work_size: _Sizes | None,
    global_work_offset: _Sizes | None = None,
    wait_for: _Waits = None,
    g_times_l: bool = False,
    allow_empty_ndrange: bool = False,
) -> Event: ...
def enqueue_copy(queue: CommandQueue, dest: Any, src: Any, **kwargs: Any) -> Event: ...
def enqueue_copy_buffer_p2p_amd(
    platform: Platform,
    queue: CommandQueue,
    src: Buffer,
    dest: Buffer,
    size: _Size | None = None,
    wait_for: _Waits = None,
) -> Event: ...
def enqueue_fill(
    queue: CommandQueue,
    dest: MemoryObject | SVMPointer,
    pattern: Any,
    size: _Size | None,
    *,
    offset: _Size = 0,
    wait_for: _Waits = None,
) -> Event: ...
def enqueue_fill_buffer(
    queue: CommandQueue,
    mem: MemoryObject,
    pattern: Any,
    offset: _Size,
    size: _Size,
    wait_for: _Waits = None,
) -> Event: ...
def enqueue_fill_image(
    queue: CommandQueue,
    mem: Image,
    color: Any,
    origin: _Sizes,
    region: _Sizes,
    wait_for: _Waits = None,
) -> Event: ...
def enqueue_svm_memfill(
    queue: CommandQueue,
    dest: SVMPointer,
    pattern: Any,
    byte_count: _Size | None = None,
    wait_for: _Waits = None,
) -> Event: ...
def enqueue_migrate_mem_objects(
    queue: CommandQueue,
    mem_objects: Iterable[MemoryObject],
    flags: int = 0,
    wait_for: _Waits = None,
) -> Event: ...
def enqueue_svm_migrate_mem(
    queue: CommandQueue, svms: Iterable[SVMPointer], flags: int, wait_for: _Waits = None
) -> Event: ...
def enqueue_map_buffer(
    queue: CommandQueue,
    buf: MemoryObject,
    flags: int,
    offset: _Size,
    shape: _Sizes,
    dtype: DTypeLike,
    order: str = "C",
    strides: Sequence[int] | None = None,
    wait_for: _Waits = None,
    is_blocking: bool = True,
) -> tuple[NDArray[Any], Event]: ...
def enqueue_map_image(
    queue: CommandQueue,
    img: Image,
    flags: int,
    origin: _Sizes,
    region: _Sizes,
    shape: _Sizes,
    dtype: DTypeLike,
    order: str = "C",
    strides: Sequence[int] | None = None,
    wait_for: _Waits = None,
    is_blocking: bool = True,
) -> tuple[NDArray[Any], Event, int, int]: ...

class _ArrayBase:
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int
    ndim: int
    size: int
    nbytes: int
    dtype: numpy.dtype[Any]
    base_data: Any
    context: Context
    queue: CommandQueue | None
    allocator: Callable[[int], Any] | None
    events: list[Event]
    _is_numeric: bool
    _is_c_contiguous: bool
    _is_f_contiguous: bool
    def __init__(
        self,
        cq: CommandQueue | Context | None,
        shape: _Sizes,
        dtype: DTypeLike,
        order: str = "C",
        allocator: Callable[[int], Any] | None = None,
        data: MemoryObject | SVMPointer | None = None,
        offset: int = 0,
        strides: Sequence[int] | None = None,
        events: list[Event] | None = None,
        _flags: Any = None,
        _fast: bool = False,
        _size: int | None = None,
        _context: Context | None = None,
        _queue: CommandQueue | None = None,
    ) -> None: ...
    def add_event(self, evt: Event) -> None: ...
    def with_queue(self, queue: CommandQueue | None) -> Self: ...
    def _transposed_layout(
        self, axes: _Sizes | None, /
    ) -> tuple[tuple[int, ...], tuple[int, ...]]: ...
    def _squeezed_layout(self) -> tuple[tuple[int, ...], tuple[int, ...]]: ...
    def _reshaped(self, shape: Any, /) -> Self | None: ...
    def __getitem__(self, key: Any, /) -> Self: ...
    def __neg__(self) -> Self: ...
    def __pos__(self) -> Self: ...
    def __abs__(self) -> Self: ...
    def __invert__(self) -> Self: ...
    def __lt__(self, other: Any, /) -> Self: ...
    def __le__(self, other: Any, /) -> Self: ...
    def __gt__(self, other: Any, /) -> Self: ...
    def __ge__(self, other: Any, /) -> Self: ...
    def __eq__(self, other: Any, /) -> Self: ...  # type: ignore[override]
    def __ne__(self, other: Any, /) -> Self: ...  # type: ignore[override]
    def __add__(self, other: Any, /) -> Self: ...
    def __radd__(self, other: Any, /) -> Self: ...
    def __sub__(self, other: Any, /) -> Self: ...
    def __rsub__(self, other: Any, /) -> Self: ...
    def __mul__(self, other: Any, /) -> Self: ...
    def __rmul__(self, other: Any, /) -> Self: ...
    def __truediv__(self, other: Any, /) -> Self: ...
    def __rtruediv__(self, other: Any, /) -> Self: ...
    def __floordiv__(self, other: Any, /) -> Self: ...
    def __rfloordiv__(self, other: Any, /) -> Self: ...
    def __mod__(self, other: Any, /) -> Self: ...
    def __rmod__(self, other: Any, /) -> Self: ...
    def __pow__(self, other: Any, /) -> Self: ...
    def __rpow__(self, other: Any, /) -> Self: ...
    def __and__(self, other: Any, /) -> Self: ...
    def __rand__(self, other: Any, /) -> Self: ...
    def __or__(self, other: Any, /) -> Self: ...
    def __ror__(self, other: Any, /) -> Self: ...
    def __xor__(self, other: Any, /) -> Self: ...
    def __rxor__(self, other: Any, /) -> Self: ...
    def __lshift__(self, other: Any, /) -> Self: ...
    def __rlshift__(self, other: Any, /) -> Self: ...
    def __rshift__(self, other: Any, /) -> Self: ...
    def __rrshift__(self, other: Any, /) -> Self: ...

class _Snippet:
    @staticmethod
    def map(frame: Any, operation: str, before: str, after: str, /) -> _Snippet: ...
    @staticmethod
    def reduction(frame: Any, folding: Any, /) -> _Snippet: ...
    @staticmethod
    def scan(frame: Any, folding: Any, keeps_elements: bool, /) -> _Snippet: ...
    def __call__(
        self,
        arguments: tuple[Any, ...],
        count: int | None,
        queue: CommandQueue | None,
        wait_for: _Waits,
        /,
    ) -> Event: ...
    def into_new(
        self,
        arguments: tuple[Any, ...],
        count: int | None,
        queue: CommandQueue | None,
        wait_for: _Waits,
        dtype: numpy.dtype[Any],
        allocator: Any,
        /,
    ) -> Any: ...

_c_names: dict[str, str]

def _memory_order(strides: Sequence[int], /) -> tuple[int, ...]:
    """The axes, from the largest stride to the smallest."""

def _dense_strides(shape: Sequence[int], order: Sequence[int], itemsize: int, /) -> tuple[int, ...]:
    """The strides without gaps whose axes lie in `order`, from the slowest to the fastest."""

def _share(queue: CommandQueue, array: Any, /) -> Any: ...
def _check_assignable(target: _ArrayBase, source: _ArrayBase, /) -> None: ...
def _raise_late_errors(queue: CommandQueue | None) -> None: ...
def _assign(
    target: _ArrayBase, value: Any, queue: CommandQueue | None = None, wait_for: _Waits = None
) -> None: ...
def _apply(
    function: Callable[..., Any],
    operands: tuple[Any, ...],
    queue: CommandQueue | None = None,
    allocator: Any = None,
    out: _ArrayBase | None = None,
    wait_for: _Waits = None,
) -> Any: ...
def _modify(
    function: Callable[..., Any],
    target: _ArrayBase,
    operands: tuple[Any, ...],
    queue: CommandQueue | None,
    wait_for: _Waits,
) -> None: ...
