"""The eager array. Its attributes, operators and basic indexing are in C++."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, Self, cast, overload

import numpy as np

import frit.numpy as lazy
from frit._core import ndarray
from frit._types import ArrayLike, DTypeLike, HostArray, Number
from frit.cl import _cl
from frit.cl._array_transfers import download, upload
from frit.cl._array_views import SAME, Strided, moved
from frit.cl._cl import CommandQueue, Event, _apply, _dense_strides, _memory_order
from frit.cl._types import Allocator, Memory, Waits

_NUMBERS = (int, float, complex, np.number, np.bool_)


class ArrayHasOffsetError(ValueError):
    """`data` was read of an array that does not begin at the start of its memory."""

    def __init__(self, val: str = "the array has an offset; use base_data and offset") -> None:
        super().__init__(val)


@dataclass(frozen=True)
class Flags:
    """Whether the elements of an array lie without gaps, in C order and in Fortran order."""

    c_contiguous: bool
    f_contiguous: bool

    @property
    def forc(self) -> bool:
        """Whether they do in either order."""
        return self.c_contiguous or self.f_contiguous


class Array(Strided):
    """An array in a buffer, whose operations are enqueued at once.

    x = cl.array.to_device(queue, np.arange(4.0))
    print((2 * x).get())
    """

    __array_ufunc__ = None
    __hash__ = None  # type: ignore[assignment]

    @property
    def flags(self) -> Flags:
        """Tells whether the array is contiguous."""
        return Flags(self._is_c_contiguous, self._is_f_contiguous)

    @property
    def nbytes(self) -> int:
        """The bytes of the elements. A subclass may assign another number, as to its buffer's."""
        assigned: int = vars(self).get("nbytes", self._nbytes)
        return assigned

    @nbytes.setter
    def nbytes(self, value: int) -> None:
        vars(self)["nbytes"] = value

    @property
    def data(self) -> Memory:
        """The memory, as a kernel takes it. Raises `ArrayHasOffsetError` if `offset` is not 0."""
        if self.offset:
            raise ArrayHasOffsetError
        return self.base_data

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    def __copy__(self) -> Self:
        return self.with_queue(self.queue)

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(f"an array of {self.size} elements is not true or false; use any()")
        return bool(self.get())

    def __str__(self) -> str:
        return repr(self) if self.queue is None else str(self.get())

    def __repr__(self) -> str:
        name = "cl.Array" if type(self) is Array else type(self).__name__
        if self.queue is None:
            return f"<{name} {self.shape} of {self.dtype} without a queue>"
        return name + repr(self.get()).removeprefix("array")

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        if copy is False:
            raise ValueError("an Array cannot become a NumPy array without a copy")
        return np.asarray(self.get(), dtype)

    def finish(self) -> None:
        """Waits for the array's events."""
        waited = self.events[:]
        _cl.wait_for_events(waited)
        del self.events[: len(waited)]
        _cl._raise_late_errors(self.queue)

    def get(
        self, queue: CommandQueue | None = None, ary: HostArray | None = None, async_: bool = False
    ) -> HostArray:
        """Copies the elements to the host, into `ary` if that is given. It always waits."""
        ary = download(self, self._queue_or(queue), ary, True)[0]
        _cl._raise_late_errors(queue)
        _cl._raise_late_errors(self.queue)
        return ary

    def get_async(
        self, queue: CommandQueue | None = None, ary: HostArray | None = None
    ) -> tuple[HostArray, Event]:
        """As `get`, without the wait. The elements have arrived when the event has ended."""
        ary, event = download(self, self._queue_or(queue), ary, False)
        self.add_event(event)
        return ary, event

    def set(self, ary: HostArray, queue: CommandQueue | None = None, async_: bool = False) -> None:
        """Copies from the host. With `async_`, leave `ary` unchanged until the events end."""
        upload(self, ary, self._queue_or(queue), async_)

    @overload
    def map_to_host(
        self,
        queue: CommandQueue | None = None,
        flags: int | None = None,
        is_blocking: Literal[True] = True,
        wait_for: Waits = None,
    ) -> HostArray: ...
    @overload
    def map_to_host(
        self,
        queue: CommandQueue | None = None,
        flags: int | None = None,
        *,
        is_blocking: Literal[False],
        wait_for: Waits = None,
    ) -> tuple[HostArray, Event]: ...
    def map_to_host(
        self,
        queue: CommandQueue | None = None,
        flags: int | None = None,
        is_blocking: bool = True,
        wait_for: Waits = None,
    ) -> HostArray | tuple[HostArray, Event]:
        """Maps the memory as a NumPy array. Unless it blocks, it also returns the event."""
        flags = _cl.map_flags.READ | _cl.map_flags.WRITE if flags is None else flags
        mapped, event = _cl.enqueue_map_buffer(
            self._queue_or(queue),
            cast(_cl.MemoryObject, self.base_data),
            flags,
            self.offset,
            self.shape,
            self.dtype,
            strides=self.strides,
            wait_for=[*(wait_for or ()), *self.events],
            is_blocking=is_blocking,
        )
        return mapped if is_blocking else (mapped, event)

    def fill(
        self, value: Array | ArrayLike, queue: CommandQueue | None = None, wait_for: Waits = None
    ) -> Self:
        """Sets all elements to a number, or to an array that broadcasts, and returns this array."""
        if not isinstance(value, Array) and not (self._is_numeric and isinstance(value, _NUMBERS)):
            value = to_device(self._queue_or(queue), np.array(value, self.dtype), async_=True)
        _cl._assign(self, value, queue, wait_for)
        return self

    def setitem(
        self,
        subscript: object,
        value: Array | ArrayLike,
        queue: CommandQueue | None = None,
        wait_for: Waits = None,
    ) -> None:
        """`self[subscript] = value`, with a choice of the queue and the events to wait for."""
        indices, key_of = _split_key(self._on_device(subscript))
        if not indices:
            self[subscript].fill(value, queue, wait_for)
            return
        queue = self._queue_or(queue or self.queue or indices[0].queue)
        if not isinstance(value, Array):
            value = to_device(queue, np.array(value, self.dtype), async_=True)
        _cl._check_assignable(self, value)

        def put(target: ndarray, source: ndarray, *places: ndarray) -> ndarray:
            target[key_of(places, not self._is_numeric)] = source
            return target

        if any(index.dtype == np.bool_ for index in indices):
            operands = (self, value, *indices)
            _apply(lambda a, *rest: put(a.copy(), *rest), operands, queue, None, self, wait_for)
        else:
            _cl._modify(put, self, (value, *indices), queue, wait_for)

    def __setitem__(self, subscript: object, value: Array | ArrayLike) -> None:
        self.setitem(subscript, value)

    def _on_device(self, key: object) -> object:
        if isinstance(key, tuple):
            return tuple(map(self._on_device, key))
        if not isinstance(key, np.ndarray):
            return key
        return to_device(self._queue_or(None), key) if key.ndim else key[()]

    def _gather(self, subscript: object) -> Self:
        key = self._on_device(subscript)
        indices, key_of = _split_key(key)
        items = subscript if isinstance(subscript, tuple) else (subscript,)
        if not indices and any(isinstance(item, np.ndarray) for item in items):
            return self[key]
        if not indices:
            raise IndexError(f"an Array's index holds integers, slices and Arrays: {subscript!r}")
        return moved(lambda a, *places: a[key_of(places, not self._is_numeric)], self, *indices)

    def reverse(self, queue: CommandQueue | None = None) -> Self:
        """A copy that is reversed along every axis."""
        return self[(slice(None, None, -1),) * self.ndim].copy(queue or SAME)

    def _mapped(self, function: Callable[..., object], *others: object, **how: Any) -> Self:
        return computed(function, self, *others, **how)  # type: ignore[no-any-return]

    def astype(self, dtype: DTypeLike, queue: CommandQueue | None = None) -> Self:
        """A copy with another dtype."""
        if np.dtype(dtype) == self.dtype:
            return self.copy(queue or SAME)
        return self._mapped(lambda a: a.astype(dtype), queue=queue)

    def mul_add(
        self, selffac: Operand, other: Operand, otherfac: Operand, queue: CommandQueue | None = None
    ) -> Self:
        """`selffac * self + otherfac * other`, in one kernel."""
        return self._mapped(lambda x, a, y, b: a * x + b * y, selffac, other, otherfac, queue=queue)

    def any(self, queue: CommandQueue | None = None, wait_for: Waits = None) -> Self:
        """An array without axes that holds 1 if any element is not zero, and otherwise 0."""
        return self._mapped(lambda a: a.any().astype(np.int8), queue=queue, wait_for=wait_for)

    def all(self, queue: CommandQueue | None = None, wait_for: Waits = None) -> Self:
        """An array without axes that holds 1 if no element is zero, and otherwise 0."""
        return self._mapped(lambda a: a.all().astype(np.int8), queue=queue, wait_for=wait_for)

    @property
    def real(self) -> Self:
        """A copy of the real parts, or this array itself if it is not complex."""
        return self._mapped(lazy.real) if self.dtype.kind == "c" else self

    @property
    def imag(self) -> Self:
        """A copy of the imaginary parts, which are zeros if this array is not complex."""
        return self._mapped(lazy.imag if self.dtype.kind == "c" else lazy.zeros_like)

    def conj(self) -> Self:
        """The complex conjugates, or this array itself if it is not complex."""
        return self._mapped(lazy.conjugate) if self.dtype.kind == "c" else self

    conjugate = conj


Operand = Array | Number | HostArray
"""An eager array, or a number. A NumPy array without axes counts as a number."""


def computed(function: Callable[..., object], *operands: object, **how: Any) -> Any:
    """Runs a function of lazy arrays on eager arrays of numbers, and enqueues its result."""
    for operand in (*operands, how.get("out")):
        if isinstance(operand, Array) and not operand._is_numeric:
            raise TypeError(f"this takes arrays of numbers, and got one of {operand.dtype}")
    return _apply(function, operands, **how)


def _split_key(key: object) -> tuple[list[Array], Callable[[Iterable[Any], bool], tuple[Any, ...]]]:
    """The arrays in a key, and a function that gives the key with others in their place."""
    items = key if isinstance(key, tuple) else (key,)

    def key_of(others: Iterable[Any], has_parts: bool) -> tuple[Any, ...]:
        given = iter(others)
        replaced = [next(given) if isinstance(item, Array) else item for item in items]
        return (*replaced, slice(None)) if has_parts else tuple(replaced)

    return [item for item in items if isinstance(item, Array)], key_of


def to_device(
    queue: CommandQueue,
    ary: ArrayLike,
    allocator: Allocator = None,
    async_: bool = False,
    array_queue: CommandQueue | None = SAME,
) -> Array:
    """Copies a host array to the device, with its axes in the same order in memory.

    With `async_` it does not wait. The result has `array_queue` as its queue, by default `queue`.
    """
    ary = np.asarray(ary)
    strides = None
    if not ary.flags.c_contiguous:
        strides = _dense_strides(ary.shape, _memory_order(ary.strides), ary.itemsize)
    owner = queue if array_queue is SAME else array_queue or queue.context
    result = Array(owner, ary.shape, ary.dtype, allocator=allocator, strides=strides)
    result.set(ary, queue, async_)
    return result
