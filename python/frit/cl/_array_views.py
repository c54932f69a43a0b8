"""The views and copies of an eager array, on which its transfers and the rest of it build."""

from collections.abc import Callable, Sequence
from typing import Any, Self, SupportsIndex, TypeVar, cast

import numpy as np

import frit.numpy as lazy
from frit._types import DType, DTypeLike, Shape
from frit.cl import _cl
from frit.cl._cl import CommandQueue, _apply, _dense_strides, _memory_order
from frit.cl._types import Allocator, Memory

SAME: Any = type("Same", (), {"__repr__": lambda self: "<the same>"})()
"""The default of a parameter for which `None` has a meaning of its own."""

Eager = TypeVar("Eager", bound="Strided")


def moved(function: Callable[..., object], first: Eager, *others: object, **how: Any) -> Eager:
    """Runs a lazy function that only moves the elements of `first`, which may have any dtype.

    Vectors and structs reach `function` as integers along one more axis, which it must leave alone.
    """
    operands = (first, *others)
    if first._is_numeric or how.get("out") is not None:
        return cast(Eager, _apply(function, operands, **how))
    parts: Eager = _apply(lambda *each: lazy.ascontiguousarray(function(*each)), operands, **how)
    return parts._new_with_changes(
        parts.base_data, 0, parts.shape[:-1], first.dtype, parts.strides[:-1]
    )


class Strided(_cl._ArrayBase):
    """The part of `Array` that arranges elements. The rules of its layouts are the core's."""

    # Subclasses for PyOpenCL override and call the next two.
    def _new_with_changes(
        self,
        data: Memory,
        offset: int | None,
        shape: Sequence[int] | None = None,
        dtype: DTypeLike | None = None,
        strides: Sequence[int] | None = None,
        queue: CommandQueue | None = SAME,
        allocator: Allocator = None,
    ) -> Self:
        return type(self)(
            None,
            self.shape if shape is None else tuple(shape),
            self.dtype if dtype is None else dtype,
            allocator=self.allocator if allocator is None else allocator,
            data=data,
            offset=self.offset if offset is None else offset,
            strides=self.strides if strides is None else tuple(strides),
            events=self.events if data is not None and data is self.base_data else None,
            _fast=True,
            _context=self.context,
            _queue=self.queue if queue is SAME else queue,
        )

    def _new_like_me(
        self, dtype: DTypeLike | None = None, queue: CommandQueue | None = None
    ) -> Self:
        dtype = self.dtype if dtype is None else np.dtype(dtype)
        strides = self._dense_strides(dtype)
        return self._new_with_changes(None, 0, None, dtype, strides, queue or self.queue)

    def _dense_strides(self, dtype: DType) -> tuple[int, ...]:
        order = range(self.ndim) if self._is_c_contiguous else _memory_order(self.strides)
        return _dense_strides(self.shape, order, dtype.itemsize)

    def _adopt(self, plain: _cl._ArrayBase) -> Self:
        """Makes a result an object of this array's class. The core calls it for subclasses."""
        return type(self)(
            None,
            plain.shape,
            plain.dtype,
            allocator=plain.allocator,
            data=plain.base_data,
            offset=plain.offset,
            strides=plain.strides,
            events=plain.events,
            _fast=True,
            _context=plain.context,
            _queue=plain.queue,
        )

    def _queue_or(self, queue: CommandQueue | None) -> CommandQueue:
        chosen = queue or self.queue
        if chosen is None:
            raise ValueError("the array has no queue; pass one, or use with_queue")
        return chosen

    def reshape(self, *shape: Shape, order: str = "C") -> Self:
        """The elements in another shape: a view where strides allow one, and otherwise a copy."""
        extents: Any = shape[0] if len(shape) == 1 else shape
        if order == "A":
            order = "F" if self._is_f_contiguous and not self._is_c_contiguous else "C"
        if order == "F":
            return self.T.reshape(np.atleast_1d(extents).tolist()[::-1]).T
        if order != "C":
            raise ValueError(f"reshape: the order {order!r} is not 'C', 'F' or 'A'")
        view: Self | None = self._reshaped(extents)
        return self._in_c_order().reshape(extents) if view is None else view

    def ravel(self, order: str = "C") -> Self:
        """The elements along one axis: a view where strides allow one, and otherwise a copy."""
        if order == "K":
            return self.transpose(_memory_order(self.strides)).ravel()
        return self.reshape(-1, order=order)

    def _with_layout(self, shape: Sequence[int], strides: Sequence[int]) -> Self:
        return self._new_with_changes(self.base_data, None, shape, None, strides)

    def transpose(self, axes: Sequence[SupportsIndex] | None = None) -> Self:
        """A view with the axes in the order `axes`, by default reversed."""
        return self._with_layout(*self._transposed_layout(axes))

    @property
    def T(self) -> Self:
        """A view with the axes reversed."""
        return self.transpose()

    def squeeze(self) -> Self:
        """A view without the axes of extent 1."""
        return self._with_layout(*self._squeezed_layout())

    def view(self, dtype: DTypeLike | None = None) -> Self:
        """A view of the same bytes as another dtype. The axis without gaps changes its extent."""
        dtype = self.dtype if dtype is None else np.dtype(dtype)
        shape, strides, old = list(self.shape), list(self.strides), self.dtype.itemsize
        if dtype.itemsize != old:
            dense = [axis for axis in range(self.ndim) if strides[axis] == old]
            dense += [axis for axis in range(self.ndim)[-1:] if shape[axis] <= 1 and not dense]
            if not dense or shape[dense[-1]] * old % dtype.itemsize:
                raise ValueError(
                    f"view: no axis of the shape {self.shape} with strides {self.strides} holds "
                    f"whole elements of {dtype}"
                )
            shape[dense[-1]] = shape[dense[-1]] * old // dtype.itemsize
            strides[dense[-1]] = dtype.itemsize
        return self._new_with_changes(self.base_data, None, shape, dtype, strides)

    def _in_c_order(self) -> Self:
        return self if self._is_c_contiguous else moved(lambda a: a.copy(order="C"), self)

    def copy(self, queue: CommandQueue | None = SAME) -> Self:
        """A copy in new memory. With `queue=None` it is made on the array's queue, and has none."""
        result: Self = moved(lambda a: a, self, queue=None if queue is SAME else queue)
        return result.with_queue(None) if queue is None else result
