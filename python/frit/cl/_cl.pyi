import os
from collections.abc import Callable, Iterable, Sequence
from typing import IO, Any, Self, SupportsIndex, TypeAlias, overload

import numpy
from typing_extensions import Buffer as _Bytes

from frit._core import ArrayBase as _Lazy
from frit._types import ArrayLike, DType, DTypeLike, HostArray, Number, Shape
from frit.cl._array import Array
from frit.cl._errors import Error as Error
from frit.cl._errors import LogicError as LogicError
from frit.cl._errors import MemoryError as MemoryError
from frit.cl._errors import RuntimeError as RuntimeError
from frit.cl._snippets import Folding, Frame
from frit.cl._types import Allocator, Memory, Options, Waits

_Size: TypeAlias = SupportsIndex
_Path: TypeAlias = str | os.PathLike[str]
_Host: TypeAlias = _Bytes | HostArray | numpy.generic
_Argument: TypeAlias = Number | _Host | _Lazy | Memory | LocalMemory | Sampler | CommandQueue
_Copied: TypeAlias = _Host | _Lazy | Memory
_Operand: TypeAlias = _ArrayBase | Number | HostArray

class _Constants:
    """A class of OpenCL's constants, such as `mem_flags.READ_ONLY`."""
    def __getattr__(self, name: str) -> int: ...
    def to_string(self, value: int, default_format: str | None = None) -> str:
        """The name of a value, or the names of its bits."""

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
    """An object of the driver's. Each of its queries is an attribute too, in lower case."""
    # Each query is an attribute too, in lower case.
    def __getattr__(self, name: str) -> Any: ...
    def get_info(self, param: int) -> Any:
        """The answer to a query, such as `device_info.NAME`, whose type depends on the query."""
    @property
    def int_ptr(self) -> int:
        """The driver's handle, for other libraries."""
    @classmethod
    def from_int_ptr(cls, int_ptr_value: int, retain: bool = True) -> Self:
        """Wraps a handle from another library. With `retain` it takes a reference of its own."""

class _Releasable:
    """An object that can be used in a `with` block."""
    def release(self) -> None:
        """Lets go of the driver's object without waiting for the garbage collector."""
    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...

class Platform(_Object):
    """One OpenCL driver."""
    def get_devices(self, device_type: int = ...) -> list[Device]:
        """The driver's devices of a `device_type`, by default all."""

class Device(_Object):
    """A GPU, a CPU or an accelerator."""
    def create_sub_devices(self, properties: Sequence[int]) -> list[Device]:
        """Partitions the device as a list of `device_partition_property` and values says."""
    def device_and_host_timer(self) -> tuple[int, int]:
        """The device's and the host's clock at one moment, in nanoseconds."""
    def host_timer(self) -> int:
        """The host's clock as the device sees it, in nanoseconds."""

class DeviceTopologyAmd:
    """The place of one of AMD's devices on the PCI bus."""

    type: int
    bus: int
    device: int
    function: int
    def __init__(self, bus: int = 0, device: int = 0, function: int = 0) -> None: ...

class Context(_Object, _Releasable):
    """Some devices of one platform, which can share buffers and programs."""
    def __init__(
        self,
        devices: Sequence[Device] | None = None,
        properties: Sequence[tuple[int, Platform | int]] | None = None,
        dev_type: int | None = None,
        cache_dir: _Path | None = None,
    ) -> None: ...
    @property
    def devices(self) -> list[Device]: ...
    def set_default_device_command_queue(self, dev: Device, queue: CommandQueue) -> None:
        """Sets the queue into which kernels on `dev` enqueue other kernels."""

class CommandQueue(_Object, _Releasable):
    """Runs commands on one device, in order unless `properties` say otherwise."""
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
    def flush(self) -> None:
        """Sends the enqueued commands to the device, without waiting."""
    def finish(self) -> None:
        """Waits for all enqueued commands."""

class ProfilingInfoGetter:
    """The times in the life of a command, in nanoseconds."""

    queued: int
    submit: int
    start: int
    end: int
    complete: int

class Event(_Object):
    """Stands for an enqueued command, which other commands and the host can wait for."""
    @property
    def profile(self) -> ProfilingInfoGetter:
        """The command's times, if its queue has `PROFILING_ENABLE`."""
    def get_profiling_info(self, param: int) -> int:
        """One of those times, by its `profiling_info`."""
    def set_callback(self, type: int, cb: Callable[[int], object]) -> None:
        """Calls `cb` with the status, on another thread, once the command reaches `type`."""
    def wait(self) -> None:
        """Waits until the command has ended."""

class NannyEvent(Event):
    """The event of a transfer, which keeps the host's memory alive until it has ended."""
    def get_ward(self) -> object:
        """The object that the event keeps alive."""

class UserEvent(Event):
    """An event that the program itself ends."""
    def __init__(self, context: Context) -> None: ...
    def set_status(self, status: int) -> None:
        """Ends the event, with `command_execution_status.COMPLETE` or a negative error."""

class MemoryObject(_Object, _Releasable):
    """The base of buffers, images and pipes."""

    hostbuf: _Host | None
    @property
    def size(self) -> int: ...
    def get_host_array(self, shape: Shape, dtype: DTypeLike, order: str = "C") -> HostArray:
        """A NumPy array in the host memory of an object made with `USE_HOST_PTR`."""

MemoryObjectHolder = MemoryObject

class Buffer(MemoryObject):
    """A run of bytes on a device.

    flags = cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR
    buffer = cl.Buffer(context, flags, hostbuf=host_array)
    """
    def __init__(
        self, context: Context, flags: int, size: _Size = 0, hostbuf: _Host | None = None
    ) -> None: ...
    def get_sub_region(self, origin: int, size: int, flags: int = 0) -> Buffer:
        """A buffer for `size` bytes of this one, from the byte `origin`."""
    def __getitem__(self, part: slice, /) -> Buffer: ...

class Pipe(MemoryObject):
    """A queue of packets that kernels write and read."""
    def __init__(
        self,
        context: Context,
        flags: int,
        packet_size: int,
        max_packets: int,
        properties: Sequence[int] = (),
    ) -> None: ...
    def get_pipe_info(self, param: int) -> Any:
        """The answer to a query of `pipe_info`."""

class ImageFormat:
    """The channels of a pixel, and their type."""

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
    """Pixels in one, two or three dimensions, which kernels read through samplers."""
    def __init__(
        self,
        context: Context,
        flags: int,
        format: ImageFormat,
        shape: Shape | None = None,
        pitches: Shape | None = None,
        hostbuf: _Host | None = None,
        is_array: bool = False,
        buffer: Buffer | None = None,
    ) -> None: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    def get_image_info(self, param: int) -> Any:
        """The answer to a query of `image_info`."""

class Sampler(_Object, _Releasable):
    """Tells a kernel how to address and interpolate the pixels of an image."""
    @overload
    def __init__(
        self, context: Context, normalized_coords: bool, addressing_mode: int, filter_mode: int
    ) -> None: ...
    @overload
    def __init__(self, context: Context, properties: Sequence[int]) -> None: ...

class MemoryMap:
    """Device memory that is mapped for the host, until `release` or the end of a `with` block."""
    def release(self, queue: CommandQueue | None = None, wait_for: Waits = None) -> Event | None:
        """Enqueues the end of the map."""
    def __enter__(self) -> Any: ...
    def __exit__(self, *exception: object) -> None: ...

class SVMMap(MemoryMap):
    """A map of shared virtual memory."""

    svm: SVMPointer
    array: Any
    queue: CommandQueue
    event: Event

class SVMPointer:
    """An address in shared virtual memory, with a size."""
    @property
    def svm_ptr(self) -> int: ...
    @property
    def size(self) -> int: ...
    @property
    def buf(self) -> memoryview: ...
    def map(
        self, queue: CommandQueue, flags: int, is_blocking: bool = True, wait_for: Waits = None
    ) -> SVMMap:
        """Maps the memory for the host, with these `map_flags`."""
    def map_ro(
        self, queue: CommandQueue, is_blocking: bool = True, wait_for: Waits = None
    ) -> SVMMap:
        """Maps the memory for the host to read."""
    def map_rw(
        self, queue: CommandQueue, is_blocking: bool = True, wait_for: Waits = None
    ) -> SVMMap:
        """Maps the memory for the host to read and write."""
    def as_buffer(
        self, ctx: Context, flags: int | None = None, size: _Size | None = None
    ) -> Buffer:
        """A buffer in the same memory."""

class SVM(SVMPointer):
    """Marks an array in shared virtual memory, so that kernels and copies take its address."""

    mem: Any
    def __init__(self, mem: _Host) -> None: ...

class SVMAllocation(SVMPointer, _Releasable):
    """New shared virtual memory. With a `queue` it is freed after that queue's work."""
    def __init__(
        self,
        context: Context,
        size: _Size,
        alignment: int,
        flags: int,
        queue: CommandQueue | None = None,
    ) -> None: ...
    def enqueue_release(self, queue: CommandQueue | None = None, wait_for: Waits = None) -> Event:
        """Frees the memory after the work in a queue."""
    def bind_to_queue(self, queue: CommandQueue) -> None:
        """Makes the memory last until the work in `queue` has ended."""
    def unbind_from_queue(self) -> None:
        """Undoes `bind_to_queue`."""
    def _as_array(self, shape: Shape, dtype: DTypeLike, order: str, /) -> HostArray: ...

class Program(_Object, _Releasable):
    """OpenCL C, or binaries. Once it is built, each of its kernels is an attribute.

    program = cl.Program(context, source).build()
    program.scale(queue, (1024,), None, buffer, 2.0)
    """
    @overload
    def __init__(self, context: Context, src: str | bytes) -> None: ...
    @overload
    def __init__(
        self, context: Context, devices: Sequence[Device], binaries: Sequence[bytes]
    ) -> None: ...
    def build(
        self,
        options: Options = None,
        devices: Sequence[Device] | None = None,
        cache_dir: _Path | None = None,
    ) -> Self:
        """Compiles and links the program, or loads it from the disk cache, and returns it."""
    def compile(
        self,
        options: Options = None,
        devices: Sequence[Device] | None = None,
        headers: Sequence[tuple[str, Program]] | None = None,
    ) -> Self:
        """Compiles the program for `link_program`. `headers` has programs by include name."""
    def get_build_info(self, device: Device, param: int) -> Any:
        """The answer to a query of `program_build_info`, such as the compiler's log."""
    def all_kernels(self) -> list[Kernel]:
        """All kernels of the built program."""
    def set_specialization_constant(self, spec_id: int, buffer: _Host) -> None:
        """Sets a constant of a program in SPIR-V to the bytes of `buffer`."""

class LocalMemory:
    """The argument for a pointer to local memory: `size` bytes for each work-group."""
    def __init__(self, size: int) -> None: ...
    @property
    def size(self) -> int: ...

class Kernel(_Object, _Releasable):
    """A kernel of a built program, with its arguments."""
    def __init__(self, program: Program, name: str) -> None: ...
    def __call__(
        self,
        queue: CommandQueue,
        global_size: Shape,
        local_size: Shape | None,
        *args: _Argument,
        global_offset: Shape | None = None,
        wait_for: Waits = None,
        g_times_l: bool = False,
        allow_empty_ndrange: bool = False,
    ) -> Event:
        """Sets the arguments and enqueues the kernel.

        With `local_size=None` the driver chooses the size of work-groups. With `g_times_l`,
        `global_size` counts work-groups.
        """
    def capture_call(
        self, output_file: _Path | IO[str], /, *args: object, **kwargs: object
    ) -> None:
        """Writes a script that repeats the call with the same data. It takes a call's arguments."""
    def clone(self) -> Kernel:
        """A copy that has arguments of its own."""
    def set_arg(self, index: int, arg: _Argument) -> None:
        """Sets one argument, for `enqueue_nd_range_kernel`."""
    def set_args(self, *args: _Argument) -> None:
        """Sets all arguments, for `enqueue_nd_range_kernel`."""
    def set_scalar_arg_dtypes(self, arg_dtypes: Iterable[DTypeLike | None]) -> None:
        """Declares the dtype to which each number is converted, with None for other parameters."""
    def get_arg_info(self, arg_index: int, param: int) -> Any:
        """The answer to a query of `kernel_arg_info` about one parameter."""
    def get_work_group_info(self, param: int, device: Device) -> Any:
        """The answer to a query of `kernel_work_group_info` on a device."""
    def get_sub_group_info(
        self, device: Device, param: int, input_value: Shape | None = None
    ) -> Any:
        """The answer to a query of `kernel_sub_group_info` on a device."""

class AllocatorBase:
    """Makes a buffer when it is called with a size, or gives None for the size 0."""
    def __call__(self, size: _Size) -> Buffer | None: ...

class DeferredAllocator(AllocatorBase):
    """An allocator whose buffers may get their memory only at their first use."""
    def __init__(self, context: Context, mem_flags: int = ...) -> None: ...

class ImmediateAllocator(AllocatorBase):
    """An allocator whose buffers get their memory at once, so that a pool notices a shortage."""
    def __init__(self, queue: CommandQueue, mem_flags: int = ...) -> None: ...

class SVMAllocator:
    """Makes an `SVMAllocation` when it is called with a size."""
    def __init__(
        self,
        context: Context,
        alignment: int = 0,
        flags: int = ...,
        queue: CommandQueue | None = None,
    ) -> None: ...
    def __call__(self, size: _Size) -> SVMAllocation: ...

class PooledBuffer(Buffer):
    """A buffer that returns to its pool when it is released."""

class PooledSVM(SVMAllocation):
    """Shared virtual memory that returns to its pool when it is released."""

class _Pool:
    """What pools share. They round sizes up to bins, and hold released blocks for reuse."""

    held_blocks: int
    active_blocks: int
    managed_bytes: int
    active_bytes: int
    def free_held(self) -> None:
        """Frees the blocks that are not in use."""
    def stop_holding(self) -> None:
        """Frees the blocks that are not in use, and all others as they are released."""
    def bin_number(self, size: int) -> int:
        """The bin that serves a size."""
    def alloc_size(self, bin_nr: int) -> int:
        """The size of the blocks in a bin."""

class MemoryPool(_Pool):
    """An allocator that reuses released buffers.

    pool = MemoryPool(ImmediateAllocator(queue))
    x = cl.array.zeros(queue, 1000, np.float32, allocator=pool)
    """
    def __init__(self, allocator: AllocatorBase, leading_bits_in_bin_id: int = 4) -> None: ...
    def allocate(self, size: _Size) -> PooledBuffer | None:
        """A buffer of at least `size` bytes. Calling the pool does the same."""
    def __call__(self, size: _Size) -> PooledBuffer | None: ...

class SVMPool(_Pool):
    """An allocator that reuses released shared virtual memory."""
    def __init__(self, allocator: SVMAllocator, leading_bits_in_bin_id: int = 4) -> None: ...
    def __call__(self, size: _Size) -> PooledSVM: ...

def get_platforms() -> list[Platform]:
    """The OpenCL drivers of this machine."""

def unload_platform_compiler(platform: Platform) -> None:
    """Tells a driver that it may free its compiler."""

def _default_device() -> Device:
    """The device of Frit's lazy arrays."""

def get_supported_image_formats(context: Context, flags: int, image_type: int) -> list[ImageFormat]:
    """The formats that images with these `mem_flags` and this `mem_object_type` can have."""

def link_program(
    context: Context,
    programs: Sequence[Program],
    options: Options = None,
    devices: Sequence[Device] | None = None,
) -> Program:
    """Links compiled programs into one."""

def create_program_with_built_in_kernels(
    context: Context, devices: Sequence[Device] | None, kernel_names: str | Sequence[str]
) -> Program:
    """A program of kernels that the devices have without any source."""

def wait_for_events(events: Iterable[Event]) -> None:
    """Waits until all these events have ended."""

def enqueue_marker(queue: CommandQueue, wait_for: Waits = None) -> Event:
    """An event that ends after `wait_for`, or without that after all earlier commands."""

def enqueue_barrier(queue: CommandQueue, wait_for: Waits = None) -> Event:
    """As `enqueue_marker`, and later commands of the queue wait for it."""

def enqueue_task(queue: CommandQueue, kernel: Kernel, wait_for: Waits = None) -> Event:
    """Enqueues a kernel, whose arguments are set, with one work-item."""

def enqueue_nd_range_kernel(
    queue: CommandQueue,
    kernel: Kernel,
    global_work_size: Shape,
    local_work_size: Shape | None,
    global_work_offset: Shape | None = None,
    wait_for: Waits = None,
    g_times_l: bool = False,
    allow_empty_ndrange: bool = False,
) -> Event:
    """Enqueues a kernel whose arguments are set."""

def enqueue_copy(queue: CommandQueue, dest: _Copied, src: _Copied, **kwargs: object) -> Event:
    """Copies between the host, buffers, images, shared virtual memory and Frit's arrays.

    The keywords depend on the two kinds, as in PyOpenCL. A copy to or from the host waits unless
    `is_blocking` is false.

        cl.enqueue_copy(queue, host_array, buffer)
    """

def enqueue_copy_buffer_p2p_amd(
    platform: Platform,
    queue: CommandQueue,
    src: Buffer,
    dest: Buffer,
    size: _Size | None = None,
    wait_for: Waits = None,
) -> Event:
    """Copies between buffers on two of AMD's devices."""

def enqueue_fill(
    queue: CommandQueue,
    dest: MemoryObject | SVMPointer,
    pattern: _Host,
    size: _Size | None,
    *,
    offset: _Size = 0,
    wait_for: Waits = None,
) -> Event:
    """Repeats the bytes of `pattern` over `size` bytes of a buffer or of shared virtual memory."""

def enqueue_fill_buffer(
    queue: CommandQueue,
    mem: MemoryObject,
    pattern: _Host,
    offset: _Size,
    size: _Size,
    wait_for: Waits = None,
) -> Event:
    """Repeats the bytes of `pattern` over `size` bytes of a buffer."""

def enqueue_fill_image(
    queue: CommandQueue,
    mem: Image,
    color: ArrayLike,
    origin: Shape,
    region: Shape,
    wait_for: Waits = None,
) -> Event:
    """Sets the pixels of a region to one colour."""

def enqueue_svm_memfill(
    queue: CommandQueue,
    dest: SVMPointer,
    pattern: _Host,
    byte_count: _Size | None = None,
    wait_for: Waits = None,
) -> Event:
    """Repeats the bytes of `pattern` over shared virtual memory."""

def enqueue_migrate_mem_objects(
    queue: CommandQueue,
    mem_objects: Iterable[MemoryObject],
    flags: int = 0,
    wait_for: Waits = None,
) -> Event:
    """Moves memory objects to the queue's device, or as `mem_migration_flags` say."""

def enqueue_svm_migrate_mem(
    queue: CommandQueue, svms: Iterable[SVMPointer], flags: int, wait_for: Waits = None
) -> Event:
    """Moves shared virtual memory to the queue's device, or as `mem_migration_flags` say."""

def enqueue_map_buffer(
    queue: CommandQueue,
    buf: MemoryObject,
    flags: int,
    offset: _Size,
    shape: Shape,
    dtype: DTypeLike,
    order: str = "C",
    strides: Sequence[int] | None = None,
    wait_for: Waits = None,
    is_blocking: bool = True,
) -> tuple[HostArray, Event]:
    """Maps a buffer as a NumPy array, whose `base` is the `MemoryMap`. Also gives the event."""

def enqueue_map_image(
    queue: CommandQueue,
    img: Image,
    flags: int,
    origin: Shape,
    region: Shape,
    shape: Shape,
    dtype: DTypeLike,
    order: str = "C",
    strides: Sequence[int] | None = None,
    wait_for: Waits = None,
    is_blocking: bool = True,
) -> tuple[HostArray, Event, int, int]:
    """Maps a region of an image. Gives the array, the event, and the row and slice pitches."""

class _ArrayBase:
    """The attributes, operators and basic indexing of `frit.cl.array.Array`."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int
    ndim: int
    size: int
    _nbytes: int
    dtype: DType
    base_data: Memory
    context: Context
    queue: CommandQueue | None
    allocator: Allocator
    events: list[Event]
    _is_numeric: bool
    _is_c_contiguous: bool
    _is_f_contiguous: bool
    def __init__(
        self,
        cq: CommandQueue | Context | None,
        shape: Shape,
        dtype: DTypeLike,
        order: str = "C",
        allocator: Allocator = None,
        data: MemoryObject | SVMPointer | None = None,
        offset: int = 0,
        strides: Sequence[int] | None = None,
        events: list[Event] | None = None,
        _flags: object = None,
        _fast: bool = False,
        _size: int | None = None,
        _context: Context | None = None,
        _queue: CommandQueue | None = None,
    ) -> None: ...
    def add_event(self, evt: Event) -> None:
        """Makes later operations on the array wait for an event."""
    def with_queue(self, queue: CommandQueue | None) -> Self:
        """A view that works on another queue."""
    def _transposed_layout(
        self, axes: Shape | None, /
    ) -> tuple[tuple[int, ...], tuple[int, ...]]: ...
    def _squeezed_layout(self) -> tuple[tuple[int, ...], tuple[int, ...]]: ...
    def _reshaped(self, shape: Shape, /) -> Self | None: ...
    def __getitem__(self, key: object, /) -> Self: ...
    def __neg__(self) -> Self: ...
    def __pos__(self) -> Self: ...
    def __abs__(self) -> Self: ...
    def __invert__(self) -> Self: ...
    def __lt__(self, other: _Operand, /) -> Self: ...
    def __le__(self, other: _Operand, /) -> Self: ...
    def __gt__(self, other: _Operand, /) -> Self: ...
    def __ge__(self, other: _Operand, /) -> Self: ...
    def __eq__(self, other: _Operand, /) -> Self: ...  # type: ignore[override]
    def __ne__(self, other: _Operand, /) -> Self: ...  # type: ignore[override]
    def __add__(self, other: _Operand, /) -> Self: ...
    def __radd__(self, other: _Operand, /) -> Self: ...
    def __sub__(self, other: _Operand, /) -> Self: ...
    def __rsub__(self, other: _Operand, /) -> Self: ...
    def __mul__(self, other: _Operand, /) -> Self: ...
    def __rmul__(self, other: _Operand, /) -> Self: ...
    def __truediv__(self, other: _Operand, /) -> Self: ...
    def __rtruediv__(self, other: _Operand, /) -> Self: ...
    def __floordiv__(self, other: _Operand, /) -> Self: ...
    def __rfloordiv__(self, other: _Operand, /) -> Self: ...
    def __mod__(self, other: _Operand, /) -> Self: ...
    def __rmod__(self, other: _Operand, /) -> Self: ...
    def __pow__(self, other: _Operand, /) -> Self: ...
    def __rpow__(self, other: _Operand, /) -> Self: ...
    def __and__(self, other: _Operand, /) -> Self: ...
    def __rand__(self, other: _Operand, /) -> Self: ...
    def __or__(self, other: _Operand, /) -> Self: ...
    def __ror__(self, other: _Operand, /) -> Self: ...
    def __xor__(self, other: _Operand, /) -> Self: ...
    def __rxor__(self, other: _Operand, /) -> Self: ...
    def __lshift__(self, other: _Operand, /) -> Self: ...
    def __rlshift__(self, other: _Operand, /) -> Self: ...
    def __rshift__(self, other: _Operand, /) -> Self: ...
    def __rrshift__(self, other: _Operand, /) -> Self: ...

class _Snippet:
    """A map, a reduction or a scan around a user's C, which is built at its first call."""
    @staticmethod
    def map(frame: Frame, operation: str, before: str, after: str, /) -> _Snippet: ...
    @staticmethod
    def reduction(frame: Frame, folding: Folding, /) -> _Snippet: ...
    @staticmethod
    def scan(frame: Frame, folding: Folding, keeps_elements: bool, /) -> _Snippet: ...
    def __call__(
        self,
        arguments: tuple[object, ...],
        count: int | None,
        queue: CommandQueue | None,
        wait_for: Waits,
        /,
    ) -> Event: ...
    def into_new(
        self,
        arguments: tuple[object, ...],
        count: int | None,
        queue: CommandQueue | None,
        wait_for: Waits,
        dtype: DType,
        allocator: Allocator,
        /,
    ) -> Array: ...

_c_names: dict[str, str]

def _memory_order(strides: Sequence[int], /) -> tuple[int, ...]:
    """The axes, from the largest stride to the smallest."""

def _dense_strides(shape: Sequence[int], order: Sequence[int], itemsize: int, /) -> tuple[int, ...]:
    """The strides without gaps whose axes lie in `order`, from the slowest to the fastest."""

def _share(queue: CommandQueue, array: _Lazy, /) -> Array:
    """An eager array in the memory of a lazy one."""

def _check_assignable(target: _ArrayBase, source: _ArrayBase, /) -> None:
    """Raises `TypeError` unless the elements of `source` convert to those of `target`."""

def _raise_late_errors(queue: CommandQueue | None) -> None:
    """Raises an error that a kernel of the queue has found in its data."""

def _assign(
    target: _ArrayBase, value: _Operand, queue: CommandQueue | None = None, wait_for: Waits = None
) -> None:
    """Writes a number or an array to all elements of `target`."""

def _apply(
    function: Callable[..., object],
    operands: tuple[object, ...],
    queue: CommandQueue | None = None,
    allocator: Allocator = None,
    out: _ArrayBase | None = None,
    wait_for: Waits = None,
) -> Any:
    """Calls `function` with lazy arrays for the eager operands, and enqueues its results."""

def _modify(
    function: Callable[..., object],
    target: _ArrayBase,
    operands: tuple[object, ...],
    queue: CommandQueue | None,
    wait_for: Waits,
) -> None:
    """Calls `function` with a lazy `target` that it scatters into in place, and the operands."""
