from collections.abc import Callable, Iterator, Mapping, Sequence
from types import EllipsisType, GenericAlias, ModuleType
from typing import Any, ClassVar, Self, SupportsIndex, TypeGuard, TypeVar, final, type_check_only

from numpy.random import Generator

from frit._types import ArrayLike, Axis, DeviceLike, DType, DTypeLike, HostArray, Key, Shape
from frit.cupy.cuda import Device as CuPyDevice

_Result = TypeVar("_Result")
_AnyArray = TypeVar("_AnyArray", bound=ArrayBase)

@type_check_only
class _ArrayFunction(Function):
    """A function of the core that gives one array."""

    def __call__(self, *args: object, **kwargs: object) -> ndarray: ...

@type_check_only
class _Functions(ModuleType):
    """A submodule of functions. Those that are listed do not give one array."""

    attend: Callable[..., tuple[ndarray, ndarray]]
    update: Callable[[Sequence[object]], None]
    _ufunc_method: Callable[[str], Function | None]
    _unravel: Callable[[ndarray, Sequence[int]], tuple[ndarray, ...]]
    _cholesky: Callable[..., tuple[ndarray, ...]]
    _det: Callable[..., tuple[ndarray, ...]]
    _eigh: Callable[..., tuple[ndarray, ...]]
    _inv: Callable[..., tuple[ndarray, ...]]
    _lstsq: Callable[..., tuple[ndarray, ...]]
    _lu: Callable[..., tuple[ndarray, ...]]
    _pinv: Callable[..., tuple[ndarray, ...]]
    _qr: Callable[..., tuple[ndarray, ...]]
    _solve_triangular: Callable[..., ndarray]
    _solve: Callable[..., tuple[ndarray, ...]]
    _svd: Callable[..., tuple[ndarray, ...]]
    _svdvals: Callable[..., tuple[ndarray, ...]]
    def __getattr__(self, name: str) -> _ArrayFunction: ...

numpy: _Functions
nn: _Functions
cupy: ModuleType
has_fft: bool

def is_same_type(kind: object, other: object, /) -> bool:
    """`==` for the class `ndarray`, which in user code equals NumPy's."""

class ArrayBase:
    """What arrays and lazy scalars share. The members that NumPy's arrays have work as there.

    As in PyTorch's types, an element or a full reduction has the type of an array here. At run time
    it is a NumPy scalar or a lazy one.
    """

    __array_priority__: float
    requires_grad: bool
    grad: ndarray | None
    def requires_grad_(self, requires_grad: bool = True) -> Self:
        """Sets whether `backward` computes this array's gradient, and returns the array."""
    def detach(self) -> Self:
        """A view of the same elements, through which no gradient flows."""
    def backward(self, gradient: ArrayLike | None = None, retain_graph: bool | None = None) -> None:
        """Adds the gradient of this result to `grad` of each leaf that requires one.

        An array of several elements needs `gradient`. With `retain_graph` the call can be repeated.
        """
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def strides(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> DType: ...
    @property
    def ndim(self) -> int: ...
    @property
    def size(self) -> int: ...
    @property
    def itemsize(self) -> int: ...
    @property
    def nbytes(self) -> int: ...
    @property
    def T(self) -> Self: ...
    @property
    def real(self) -> Self: ...
    @property
    def imag(self) -> Self: ...
    @property
    def mT(self) -> Self: ...
    @property
    def device(self) -> Device | str: ...
    def astype(
        self, dtype: DTypeLike, order: str = "K", casting: str = "unsafe", *, copy: bool = True
    ) -> Self: ...
    def copy(self, order: str = "C") -> Self: ...
    def fill(self, value: ArrayLike) -> None: ...
    def clip(
        self,
        min: ArrayLike | None = None,
        max: ArrayLike | None = None,
        out: ArrayBase | HostArray | None = None,
    ) -> Self: ...
    def reshape(self, *shape: Shape) -> Self: ...
    def transpose(self, *axes: Shape | None) -> Self: ...
    def swapaxes(self, axis1: SupportsIndex, axis2: SupportsIndex) -> Self: ...
    def squeeze(self, axis: Axis = None) -> Self: ...
    def ravel(self, order: str = "C") -> Self: ...
    def flatten(self, order: str = "C") -> Self: ...
    def diagonal(self, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Self: ...
    def conj(self) -> Self: ...
    def nonzero(self) -> tuple[Self, ...]: ...
    def argsort(
        self, axis: int | None = -1, kind: str | None = None, *, stable: bool | None = None
    ) -> Self: ...
    def searchsorted(
        self, v: ArrayLike, side: str = "left", sorter: ArrayLike | None = None
    ) -> Self: ...
    def cumsum(
        self, axis: int | None = None, dtype: DTypeLike | None = None, out: ArrayBase | None = None
    ) -> Self: ...
    def item(self, *place: SupportsIndex | tuple[SupportsIndex, ...]) -> Any: ...
    def tolist(self) -> Any: ...
    def get(
        self,
        stream: object = None,
        order: str = "C",
        out: HostArray | None = None,
        *,
        blocking: bool = True,
    ) -> HostArray:
        """CuPy's method, which copies the elements to a NumPy array."""
    def set(self, arr: HostArray, stream: object = None) -> None:
        """CuPy's method, which copies the elements from a NumPy array."""
    def sum(
        self,
        axis: Axis = None,
        dtype: DTypeLike | None = None,
        out: ArrayBase | HostArray | None = None,
        keepdims: bool = False,
        initial: ArrayLike = ...,
    ) -> Self: ...
    def prod(
        self,
        axis: Axis = None,
        dtype: DTypeLike | None = None,
        out: ArrayBase | HostArray | None = None,
        keepdims: bool = False,
    ) -> Self: ...
    def mean(
        self,
        axis: Axis = None,
        dtype: DTypeLike | None = None,
        out: ArrayBase | HostArray | None = None,
        keepdims: bool = False,
    ) -> Self: ...
    def max(
        self,
        axis: Axis = None,
        out: ArrayBase | HostArray | None = None,
        keepdims: bool = False,
        initial: ArrayLike = ...,
    ) -> Self: ...
    def min(
        self,
        axis: Axis = None,
        out: ArrayBase | HostArray | None = None,
        keepdims: bool = False,
        initial: ArrayLike = ...,
    ) -> Self: ...
    def any(
        self, axis: Axis = None, out: ArrayBase | HostArray | None = None, keepdims: bool = False
    ) -> Self: ...
    def all(
        self, axis: Axis = None, out: ArrayBase | HostArray | None = None, keepdims: bool = False
    ) -> Self: ...
    def argmax(
        self,
        axis: int | None = None,
        out: ArrayBase | HostArray | None = None,
        *,
        keepdims: bool = False,
    ) -> Self: ...
    def argmin(
        self,
        axis: int | None = None,
        out: ArrayBase | HostArray | None = None,
        *,
        keepdims: bool = False,
    ) -> Self: ...
    def var(
        self,
        axis: Axis = None,
        dtype: DTypeLike | None = None,
        out: ArrayBase | HostArray | None = None,
        ddof: float = 0,
        keepdims: bool = False,
    ) -> Self: ...
    def std(
        self,
        axis: Axis = None,
        dtype: DTypeLike | None = None,
        out: ArrayBase | HostArray | None = None,
        ddof: float = 0,
        keepdims: bool = False,
    ) -> Self: ...
    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray: ...
    def __getattr__(self, name: str) -> Any: ...
    def __getitem__(self, key: Key, /) -> Self: ...
    def __bool__(self) -> bool: ...
    def __int__(self) -> int: ...
    def __float__(self) -> float: ...
    def __complex__(self) -> complex: ...
    def __index__(self) -> int: ...
    def __neg__(self) -> Self: ...
    def __pos__(self) -> Self: ...
    def __abs__(self) -> Self: ...
    def __invert__(self) -> Self: ...
    def __eq__(self, other: object, /) -> Self: ...  # type: ignore[override]
    def __ne__(self, other: object, /) -> Self: ...  # type: ignore[override]
    def __lt__(self, other: ArrayLike, /) -> Self: ...
    def __le__(self, other: ArrayLike, /) -> Self: ...
    def __gt__(self, other: ArrayLike, /) -> Self: ...
    def __ge__(self, other: ArrayLike, /) -> Self: ...
    def __add__(self, other: ArrayLike, /) -> Self: ...
    def __radd__(self, other: ArrayLike, /) -> Self: ...
    def __sub__(self, other: ArrayLike, /) -> Self: ...
    def __rsub__(self, other: ArrayLike, /) -> Self: ...
    def __mul__(self, other: ArrayLike, /) -> Self: ...
    def __rmul__(self, other: ArrayLike, /) -> Self: ...
    def __truediv__(self, other: ArrayLike, /) -> Self: ...
    def __rtruediv__(self, other: ArrayLike, /) -> Self: ...
    def __floordiv__(self, other: ArrayLike, /) -> Self: ...
    def __rfloordiv__(self, other: ArrayLike, /) -> Self: ...
    def __mod__(self, other: ArrayLike, /) -> Self: ...
    def __rmod__(self, other: ArrayLike, /) -> Self: ...
    def __divmod__(self, other: ArrayLike, /) -> tuple[Self, Self]: ...
    def __rdivmod__(self, other: ArrayLike, /) -> tuple[Self, Self]: ...
    def __pow__(self, other: ArrayLike, /) -> Self: ...
    def __rpow__(self, other: ArrayLike, /) -> Self: ...
    def __matmul__(self, other: ArrayLike, /) -> Self: ...
    def __rmatmul__(self, other: ArrayLike, /) -> Self: ...
    def __and__(self, other: ArrayLike, /) -> Self: ...
    def __rand__(self, other: ArrayLike, /) -> Self: ...
    def __or__(self, other: ArrayLike, /) -> Self: ...
    def __ror__(self, other: ArrayLike, /) -> Self: ...
    def __xor__(self, other: ArrayLike, /) -> Self: ...
    def __rxor__(self, other: ArrayLike, /) -> Self: ...
    def __lshift__(self, other: ArrayLike, /) -> Self: ...
    def __rlshift__(self, other: ArrayLike, /) -> Self: ...
    def __rshift__(self, other: ArrayLike, /) -> Self: ...
    def __rrshift__(self, other: ArrayLike, /) -> Self: ...

class Array(ArrayBase):
    """An array that can be written to, as opposed to a lazy scalar."""

    __hash__: ClassVar[None]  # type: ignore[assignment]
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Self]: ...
    def __reversed__(self) -> Iterator[Self]: ...
    def setflags(self, write: bool) -> None: ...
    def __class_getitem__(cls, item: object, /) -> GenericAlias: ...
    def __contains__(self, value: object, /) -> bool: ...
    def __setitem__(self, key: Key, value: ArrayLike, /) -> None: ...

@final
class ndarray(Array):
    """The array of `frit.numpy`. Its elements lie on the host or a device, and may be pending."""
    def __init__(
        self, shape: Shape, dtype: DTypeLike = ..., *args: object, **kwargs: object
    ) -> None: ...

@final
class cupy_ndarray(Array):
    """The array of `frit.cupy`, which stays on its device."""
    def __init__(
        self, shape: Shape, dtype: DTypeLike = ..., *args: object, **kwargs: object
    ) -> None: ...

class Function:
    """One of NumPy's functions, which runs on the host or on the device as each call requires."""

    __name__: str
    __qualname__: str
    def __call__(self, *args: object, **kwargs: object) -> Any: ...
    def __getattr__(self, name: str) -> Any: ...

class NoFloat64(TypeError):
    """The work needs float64, which the device lacks."""

class Unsupported(TypeError):
    """Raised by a function's body for the device to leave the call to NumPy."""

@final
class scalar(ArrayBase):
    """A number on the device that has not been read yet."""
    def __hash__(self) -> int: ...
    def __round__(self, ndigits: int | None = None, /) -> Any: ...
    def __trunc__(self) -> int: ...

class Device:
    """An OpenCL device, as `devices` lists it and `device=` takes it."""
    @property
    def index(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def platform(self) -> str: ...
    @property
    def type(self) -> str: ...
    @property
    def memory(self) -> int: ...
    @property
    def id(self) -> int: ...
    def use(self) -> CuPyDevice: ...
    def synchronize(self) -> None: ...
    def __enter__(self) -> CuPyDevice: ...
    def __exit__(self, *error: object) -> None: ...

class Span:
    """An interval in a profile: a command on a device, or an activity of the host."""

    name: str
    device: str
    is_kernel: bool
    start: float
    duration: float
    bytes: int

class Profile:
    """The spans of a profile, and the seconds in which commands ran or only were enqueued."""

    spans: list[Span]
    elapsed: float
    device: float
    queued: float

class RandomStream:
    """Threefry's random numbers for one key, as lazy arrays."""
    def __init__(self, key: int, /) -> None: ...
    def sample(self, distribution: int, first: ArrayLike, second: ArrayLike, /) -> ndarray: ...
    def permutation(self, count: int, /) -> ndarray: ...
    def first_of_permutation(self, count: int, wanted: int, /) -> ndarray: ...
    def uniform(self, shape: Shape, dtype: DTypeLike, /) -> ndarray: ...
    def normal(self, shape: Shape, dtype: DTypeLike, /) -> ndarray: ...
    def integers(self, shape: Shape, low: int, last: int, dtype: DTypeLike, /) -> ndarray: ...

class Ziggurat:
    """The tables behind NumPy's normal numbers."""
    @staticmethod
    def measure(generator: Generator, /) -> Ziggurat | None:
        """Finds them by giving a generator of PCG64 chosen states. `None` if that fails."""

def pcg_suits_device(count: int, dtype: DTypeLike, /) -> bool:
    """Counts a seeded draw, and tells whether it is worth making on the device and fits there."""

def pcg_uniform(
    start: float, scale: float, dtype: DTypeLike, shape: Shape, state: Any, /
) -> tuple[ndarray, int] | None:
    """NumPy's numbers for a state of PCG64, or rarely `None`. The shape has at least 8 elements.

    It moves `state` near to the end of the draw, and also says how many numbers are left there.
    """

def pcg_integers(
    low: int, last: int, dtype: DTypeLike, shape: Shape, state: Any, /
) -> tuple[ndarray, int] | None:
    """Like `pcg_uniform`, for integers from `low` to `last`."""

def pcg_normal(
    centre: float, scale: float, ziggurat: Ziggurat, shape: Shape, state: Any, /
) -> tuple[ndarray, int] | None:
    """Like `pcg_uniform`, for normal numbers."""

def compute(*arrays: object) -> None:
    """Starts to compute these arrays, without waiting."""

def explain(*arrays: object, source: bool = False) -> str:
    """Describes the kernels that would compute these arrays, and with `source` their code.

    print(frit.explain((a * b).sum(axis=0)))
    """

def synchronize() -> None:
    """Waits for all work that has been started."""

def flush() -> None:
    """Computes every live array, but for those that are cheap to recompute, and waits."""

def finish() -> None:
    """Waits for the drivers before the process exits."""

def devices() -> list[Device]:
    """All OpenCL devices of this machine."""

def default_device() -> Device:
    """The device of new arrays, which `FRIT_DEVICE` can choose."""

def describe(device: Device, /) -> str:
    """A device's line in `frit devices`."""

def set_spare_cpu_driver(library: bytes, /) -> None:
    """Names a driver's library, to be loaded if no other driver has a CPU device."""

def cache_folders() -> tuple[bytes, bytes]:
    """The folders of Frit's cache of kernels, and of PoCL's."""

def tidy_caches(clears: bool, /) -> tuple[int, int]:
    """Trims or clears both caches, and returns the bytes that are left in each."""

def parse_bytes(name: str, value: str, /) -> int:
    """Reads the value of a setting as a number of bytes, or raises `ValueError`."""

def stats() -> dict[str, int]:
    """Counters of launches, builds, memory and fallbacks."""

def reset_stats() -> None:
    """Sets the counters to zero. `peak_bytes` restarts from `bytes_in_use`."""

def count_fallback() -> None:
    """Adds one to the counter `host_fallbacks`."""

def start_profile() -> None:
    """Starts to time the commands of all queues."""

def stop_profile() -> Profile:
    """Waits for the timed commands, and returns their times."""

def call_on(device: DeviceLike, function: Callable[..., _Result], /, *args: object) -> _Result:
    """Calls `function` with `device` as the device of new arrays."""

def call_as_user(function: Function, /, *args: object) -> ndarray:
    """Calls `function` so that it chooses between host and device as for a user's call."""

def make_function(
    name: str,
    on_host: Callable[..., object],
    on_device: Callable[..., object] | None = None,
    *,
    first_output: int | None = None,
    choose: Callable[..., int | None] | None = None,
    size_place: int | EllipsisType | None = None,
    is_method: bool = False,
) -> Function:
    """Makes a `Function` of NumPy's own and a body for the device.

    `first_output` is the first position that may hold an output. For a random draw, `choose` gives
    its size or None for the host, and `size_place` is the position of `size`.
    """

def earn_device() -> None:
    """Lets medium work use the device, as if earlier work had paid for the driver's start."""

def note_threefry() -> None:
    """Notes that a generator exists whose small draws must run on the device too."""

class LineCost:
    """What one line of the user's source has cost, in counts and seconds."""

    file: str | None
    number: int
    calls: int
    host: float
    device: float
    launches: int
    waiting: float
    waits: int
    copying: float
    bytes_copied: int
    building: float
    builds: int
    fallbacks: int

def start_line_profile() -> None:
    """Starts to count the costs of each line of the user's source."""

def stop_line_profile() -> list[LineCost]:
    """Returns the costs of each line since `start_line_profile`."""

def for_cupy(function: _Result, /) -> _Result:
    """A copy of a `Function` that gives CuPy's arrays. Any other object is returned as it is."""

def runs_on_device(function: object, /) -> bool:
    """Whether it is a `Function` with a body for the device."""

def is_transfer(function: object, /) -> bool:
    """Whether it is a `Function` that only moves data, which is no fallback on the host."""

def classify_callers_with(
    classify: Callable[[Mapping[str, object]], int | Callable[[], bool]], /
) -> None:
    """Sets the function that finds a module's role, and forgets its earlier answers."""

def set_metaclass(kind: type, metaclass: type, /) -> None:
    """Replaces the metaclass of one of the array types."""

def lend_to_calls_of(kind: type, /) -> None:
    """Makes calls of this compiled type's instances get NumPy's arrays for Frit's."""

def watch_classes(member: str, action: Callable[[type], None], /) -> None:
    """Calls `action` with each new class that defines `member`."""

def replace_method(kind: type, name: str, method: object, /) -> None:
    """Sets an attribute of a class, even of a compiled one."""

def to_device(array: _AnyArray, device: DeviceLike, /) -> _AnyArray:
    """The array or lazy scalar on `device`."""

def asnumpy(x: object) -> HostArray:
    """The elements of `x` as one of NumPy's own arrays."""

def lend_all(value: object, into_lists: bool = True, /) -> Any:
    """`value` with NumPy's arrays for Frit's, within tuples and dicts too, and if asked lists."""

def can_lend(array: ArrayBase, /) -> bool:
    """Whether a library may get the array's own memory, and not only a copy."""

def is_on_host(array: ArrayBase, /) -> bool:
    """Whether the array's elements lie on the host."""

def is_shared(array: ArrayBase, /) -> bool:
    """Whether anything but Frit's own views can reach the array's memory."""

def stays_on_device(array: ArrayBase, /) -> bool:
    """Whether work on the array runs on the device at any size."""

def assign_where(target: Array, mask: ArrayLike, source: Array, /) -> None:
    """`target[...] = source` where the mask is true, on the device."""

def keep_on_device(array: _AnyArray, /) -> _AnyArray:
    """Moves the array to the device for good, and returns it."""

def device_is_usable() -> bool:
    """Whether this process can use an OpenCL device."""

def stand_in_for_numpy() -> None:
    """Notes that the program was written for NumPy, where the device "cpu" asks for nothing."""

def check_place(value: str, /) -> None:
    """Raises `ValueError` unless `FRIT_PLACE` may have this value."""

def set_place(value: str, /) -> None:
    """Places work as this value of `FRIT_PLACE` would."""

def before_fork() -> None:
    """Prepares the arrays for a fork of the process."""

def after_fork_in_child() -> None:
    """Keeps a forked child from using its parent's driver."""

def has_float64(device: DeviceLike | None = None) -> bool:
    """Whether the device has float64."""

def bind_torch(module: ModuleType, /) -> None:
    """Fills the module `frit.torch._aten`."""

def bind_cl(module: ModuleType, /) -> None:
    """Defines the types and functions of `frit.cl._cl` in `module`."""

def to_numpy(array: ArrayBase, /) -> Any:
    """A copy of the elements as a NumPy array, or as a NumPy scalar for a lazy one."""

def is_writeable(array: ArrayBase, /) -> bool:
    """Reads the array's flag `writeable`."""

def set_writeable(array: ArrayBase, writeable: bool, /) -> None:
    """Sets the array's flag `writeable`."""

def storage_of(array: ArrayBase, /) -> tuple[int, int, int]:
    """The identity of the array's storage, its size in bytes, and the array's offset in it."""

def view_of_storage(
    array: ArrayBase, dtype: DTypeLike, shape: Sequence[int], strides: Sequence[int], offset: int, /
) -> ndarray:
    """Any view of the array's storage. Strides and offset count elements."""

def is_recording() -> bool:
    """Whether this thread records operations for `backward`."""

def set_recording(on: bool, /) -> None:
    """Sets whether this thread records operations for `backward`."""

def is_recorded(value: object, /) -> TypeGuard[ndarray]:
    """Whether `value` is an array whose operations would be recorded for `backward`."""

def is_leaf(array: ArrayBase, /) -> bool:
    """Whether the array is not the result of a recorded operation."""

def attach(
    name: str,
    inputs: Sequence[ArrayBase],
    outputs: Sequence[ArrayBase],
    backward: Callable[[Sequence[ndarray | None]], Sequence[ArrayLike | None]],
    /,
) -> tuple[ndarray, ...]:
    """Returns `outputs` with `backward` as the rule for the gradients of `inputs`."""

def refuse(name: str, inputs: Sequence[ArrayBase], result: ArrayBase, /) -> None:
    """Makes `backward` raise if it reaches `result`, since the function `name` has no gradient."""

def is_parameter(value: object, /) -> bool:
    """Whether `value` is an array that `nn.Parameter` made."""

def mark_as_parameter(array: ArrayBase, /) -> None:
    """Makes a `Module` count the array among its parameters."""

def call_with_hook(
    function: Callable[[], _Result], hook: Callable[[], None], subject: object, /
) -> _Result:
    """Calls `function`, and runs `hook` at the end of each `backward` through its operations."""

def rebind(array: ArrayBase, other: Array, /) -> None:
    """Gives `array` the elements, the dtype and the device of `other`."""

def all_counters() -> dict[str, int]:
    """`stats`, with the further counters that tests read."""

def pending_count() -> int:
    """The number of operations that are recorded and not computed."""

def present_settings() -> dict[str, list[int]]:
    """The value of each setting that `frit tune` searches, tuned or not."""

def try_tuning(tuning: dict[str, list[int]], /) -> None:
    """Gives these settings those values and the rest their defaults, and turns tensor cores off."""

def neighbouring_values(tuning: dict[str, list[int]], name: str, /) -> list[list[int]]:
    """The values a step from the one that this setting has in `tuning`."""

def stored_tuning() -> dict[str, list[int]]:
    """The settings that an earlier `frit tune` has kept for this device."""

def store_tuning(tuning: dict[str, list[int]], /) -> None:
    """Keeps it in the cache, for later processes."""

def configure(
    style: str = "auto", fusion: str = "auto", compute_units: int = 0, longest_launch: int = 0
) -> None:
    """Forces a style of kernels, fusion, a number of compute units or a watchdog, for tests."""
