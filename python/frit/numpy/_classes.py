"""`ndarray` as a class: it makes arrays, counts NumPy's as instances, and can be a base."""

from __future__ import annotations

from abc import ABCMeta
from collections.abc import Sequence
from types import GenericAlias, WrapperDescriptorType
from typing import TYPE_CHECKING, Any

import numpy

from frit import _core
from frit.numpy._dispatch import Unsupported, core, routed

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import DTypeLike, Shape


def _construct(
    shape: Shape,
    dtype: DTypeLike = float,
    buffer: object = None,
    offset: int = 0,
    strides: Sequence[int] | None = None,
    order: str | None = None,
) -> ndarray:
    if buffer is not None or strides is not None:
        raise Unsupported
    return core.zeros(shape, dtype, order)


CONSTRUCTOR = routed("ndarray", _construct)


def _as_numpys(value: object) -> Any:
    return numpy.ndarray if value is _core.ndarray else value


class Derived(numpy.ndarray):  # type: ignore[type-arg, unused-ignore]
    """The true base of a class that is derived from Frit's `ndarray`."""

    def view(self, *args: Any, **kwargs: Any) -> Any:
        named = {key: _as_numpys(value) for key, value in kwargs.items()}
        return super().view(*map(_as_numpys, args), **named)


def _for_any_array(name: str, own: Any) -> Any:
    """A subclass calls `np.ndarray.__getitem__(self, key)` and the like."""

    def method(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        is_own = isinstance(self, _core.ArrayBase) and not isinstance(self, numpy.ndarray)
        return (own if is_own else getattr(numpy.ndarray, name))(self, *args, **kwargs)

    return method


def _new(kind: type, /, *args: Any, **kwargs: Any) -> Any:
    return numpy.ndarray.__new__(_as_numpys(kind), *args, **kwargs)


class NumPysClass(ABCMeta):
    """The type of `frit.numpy.ndarray`. As an ABCMeta it lets a subclass have abstract bases."""

    __call__ = CONSTRUCTOR
    __eq__ = _core.is_same_type
    __hash__ = type.__hash__

    def __new__(cls, name: str, bases: tuple[type, ...], names: dict[str, Any], **kw: Any) -> Any:
        bases = tuple(Derived if base is _core.ndarray else base for base in bases)
        maker = ABCMeta if any(isinstance(base, ABCMeta) for base in bases) else type
        return maker(name, bases, names, **kw)

    def __instancecheck__(cls, value: object) -> bool:
        return issubclass(type(value), numpy.ndarray)

    def __subclasscheck__(cls, kind: type) -> bool:
        return kind is cls or issubclass(kind, numpy.ndarray)

    def __getitem__(cls, item: object) -> GenericAlias:
        return GenericAlias(cls, item)

    def __getattribute__(cls, name: str) -> Any:
        if name == "__new__":
            return _new
        try:
            own = type.__getattribute__(cls, name)
        except AttributeError:
            return getattr(numpy.ndarray, name)
        is_tied = type(own) is WrapperDescriptorType or name in TIED_METHODS
        return _for_any_array(name, own) if is_tied else own


TIED_METHODS = {"__complex__", "__dlpack__", "__format__", "__reduce__", "resize", "tolist"}


class CuPysClass(type):
    """The type of `frit.cupy.ndarray`."""

    __call__ = _core.for_cupy(CONSTRUCTOR)

    def __getitem__(cls, item: object) -> GenericAlias:
        return GenericAlias(cls, item)


def complete_classes() -> None:
    _core.set_metaclass(_core.ndarray, NumPysClass)
    _core.set_metaclass(_core.cupy_ndarray, CuPysClass)
