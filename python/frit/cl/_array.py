"""The eager array. Its attributes, operators and basic indexing are in C++."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

import frit.numpy as lazy
from frit.cl import _cl
from frit.cl._array_transfers import download, upload
from frit.cl._array_views import SAME, Strided, moved
from frit.cl._cl import CommandQueue, Event, _apply, _dense_strides, _memory_order
from frit.cl._types import Allocator, Waits

_NUMBERS = (int, float, complex, np.number, np.bool_)


class ArrayHasOffsetError(ValueError):
    def __init__(self, val: str = "the array has an offset; use base_data and offset") -> None:
        super().__init__(val)


@dataclass(frozen=True)
class Flags:
    c_contiguous: bool
    f_contiguous: bool

    @property
    def forc(self) -> bool:
        return self.c_contiguous or self.f_contiguous


class Array(Strided):
    """An array in a buffer, whose operations are enqueued at once."""

    __array_ufunc__ = None
    __hash__ = None  # type: ignore[assignment]

    @property
    def flags(self) -> Flags:
        return Flags(self._is_c_contiguous, self._is_f_contiguous)

    @property
    def data(self) -> Any:
        if self.offset:
            raise ArrayHasOffsetError
        return self.base_data

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    def __iter__(self) -> Iterator[Self]:
        return (self[place] for place in range(len(self)))

    def __copy__(self) -> Self:
        return self.with_queue(self.queue)

    def __deepcopy__(self, memo: Any) -> Self:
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

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an Array cannot become a NumPy array without a copy")
        return np.asarray(self.get(), dtype)

    def finish(self) -> None:
        """Wait for the array's events."""
        waited = self.events[:]
        _cl.wait_for_events(waited)
        del self.events[: len(waited)]
        _cl._raise_late_errors(self.queue)

    def get(
        self, queue: CommandQueue | None = None, ary: NDArray[Any] | None = None
    ) -> NDArray[Any]:
        """The elements on the host, in `ary` if that is given."""
        ary = download(self, self._queue_or(queue), ary, True)[0]
        _cl._raise_late_errors(queue)
        _cl._raise_late_errors(self.queue)
        return ary

    def get_async(
        self, queue: CommandQueue | None = None, ary: NDArray[Any] | None = None
    ) -> tuple[NDArray[Any], Event]:
        """As `get`; the elements are there when the event has ended."""
        ary, event = download(self, self._queue_or(queue), ary, False)
        self.add_event(event)
        return ary, event

    def set(
        self, ary: NDArray[Any], queue: CommandQueue | None = None, async_: bool = False
    ) -> None:
        """Copy from the host. With `async_`, leave `ary` as it is until the array's events end."""
        upload(self, ary, self._queue_or(queue), async_)

    def map_to_host(
        self,
        queue: CommandQueue | None = None,
        flags: int | None = None,
        is_blocking: bool = True,
        wait_for: Waits = None,
    ) -> Any:
        """A NumPy array in the mapped memory; unless it blocks, also the event of the map."""
        flags = _cl.map_flags.READ | _cl.map_flags.WRITE if flags is None else flags
        mapped, event = _cl.enqueue_map_buffer(
            self._queue_or(queue),
            self.base_data,
            flags,
            self.offset,
            self.shape,
            self.dtype,
            strides=self.strides,
            wait_for=[*(wait_for or ()), *self.events],
            is_blocking=is_blocking,
        )
        return mapped if is_blocking else (mapped, event)

    def fill(self, value: Any, queue: CommandQueue | None = None, wait_for: Waits = None) -> Self:
        if not isinstance(value, Array) and not (self._is_numeric and isinstance(value, _NUMBERS)):
            value = to_device(self._queue_or(queue), np.array(value, self.dtype), async_=True)
        _cl._assign(self, value, queue, wait_for)
        return self

    def setitem(
        self, subscript: Any, value: Any, queue: CommandQueue | None = None, wait_for: Waits = None
    ) -> None:
        indices, key_of = _split_key(self._on_device(subscript))
        if not indices:
            self[subscript].fill(value, queue, wait_for)
            return
        queue = self._queue_or(queue or self.queue or indices[0].queue)
        if not isinstance(value, Array):
            value = to_device(queue, np.array(value, self.dtype), async_=True)
        _cl._check_assignable(self, value)

        def put(target: Any, source: Any, *places: Any) -> Any:
            target[key_of(places, not self._is_numeric)] = source
            return target

        if any(index.dtype == np.bool_ for index in indices):
            operands = (self, value, *indices)
            _apply(lambda a, *rest: put(a.copy(), *rest), operands, queue, None, self, wait_for)
        else:
            _cl._modify(put, self, (value, *indices), queue, wait_for)

    def __setitem__(self, subscript: Any, value: Any) -> None:
        self.setitem(subscript, value)

    def _on_device(self, key: Any) -> Any:
        if isinstance(key, tuple):
            return tuple(map(self._on_device, key))
        if not isinstance(key, np.ndarray):
            return key
        return to_device(self._queue_or(None), key) if key.ndim else key[()]

    def _gather(self, subscript: Any) -> Self:
        key = self._on_device(subscript)
        indices, key_of = _split_key(key)
        items = subscript if isinstance(subscript, tuple) else (subscript,)
        if not indices and any(isinstance(item, np.ndarray) for item in items):
            return self[key]
        if not indices:
            raise IndexError(f"an Array's index holds integers, slices and Arrays: {subscript!r}")
        return moved(lambda a, *places: a[key_of(places, not self._is_numeric)], self, *indices)  # type: ignore[no-any-return]

    def reverse(self, queue: CommandQueue | None = None) -> Self:
        """A copy that is reversed along every axis."""
        return self[(slice(None, None, -1),) * self.ndim].copy(queue or SAME)

    def _mapped(self, function: Callable[..., Any], *others: Any, **how: Any) -> Self:
        return computed(function, self, *others, **how)  # type: ignore[no-any-return]

    def astype(self, dtype: DTypeLike, queue: CommandQueue | None = None) -> Self:
        if np.dtype(dtype) == self.dtype:
            return self.copy(queue or SAME)
        return self._mapped(lambda a: a.astype(dtype), queue=queue)

    def mul_add(
        self, selffac: Any, other: Any, otherfac: Any, queue: CommandQueue | None = None
    ) -> Self:
        """`selffac * self + otherfac * other`, in one kernel."""
        return self._mapped(lambda x, a, y, b: a * x + b * y, selffac, other, otherfac, queue=queue)

    def any(self, queue: CommandQueue | None = None, wait_for: Waits = None) -> Self:
        return self._mapped(lambda a: a.any().astype(np.int8), queue=queue, wait_for=wait_for)

    def all(self, queue: CommandQueue | None = None, wait_for: Waits = None) -> Self:
        return self._mapped(lambda a: a.all().astype(np.int8), queue=queue, wait_for=wait_for)

    @property
    def real(self) -> Self:
        return self._mapped(lazy.real) if self.dtype.kind == "c" else self

    @property
    def imag(self) -> Self:
        return self._mapped(lazy.imag if self.dtype.kind == "c" else lazy.zeros_like)

    def conj(self) -> Self:
        return self._mapped(lazy.conjugate) if self.dtype.kind == "c" else self

    conjugate = conj


def computed(function: Callable[..., Any], *operands: Any, **how: Any) -> Any:
    """`_apply` for a function of numbers."""
    for operand in (*operands, how.get("out")):
        if isinstance(operand, Array) and not operand._is_numeric:
            raise TypeError(f"this takes arrays of numbers, and got one of {operand.dtype}")
    return _apply(function, operands, **how)


def _split_key(key: Any) -> tuple[list[Array], Callable[[Iterable[Any], bool], tuple[Any, ...]]]:
    """The arrays in a key, and a function that gives the key with others in their place."""
    items = key if isinstance(key, tuple) else (key,)

    def key_of(others: Iterable[Any], has_parts: bool) -> tuple[Any, ...]:
        given = iter(others)
        replaced = [next(given) if isinstance(item, Array) else item for item in items]
        return (*replaced, slice(None)) if has_parts else tuple(replaced)

    return [item for item in items if isinstance(item, Array)], key_of


def to_device(
    queue: CommandQueue,
    ary: NDArray[Any],
    allocator: Allocator = None,
    async_: bool = False,
    array_queue: CommandQueue | None = SAME,
) -> Array:
    """A copy of a host array, whose axes lie in the same order."""
    ary = np.asarray(ary)
    strides = None
    if not ary.flags.c_contiguous:
        strides = _dense_strides(ary.shape, _memory_order(ary.strides), ary.itemsize)
    owner = queue if array_queue is SAME else array_queue or queue.context
    result = Array(owner, ary.shape, ary.dtype, allocator=allocator, strides=strides)
    result.set(ary, queue, async_)
    return result
