"""`Generator` and `RandomState`, whose arrays are Frit's, and the streams that they can give."""

from __future__ import annotations

import copy
import enum
import inspect
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy

from frit import _core
from frit.numpy import _fused, _seeded

if TYPE_CHECKING:
    from frit._types import ArrayLike


class Stream(enum.Enum):
    NUMPYS = enum.auto()  # it was seeded, or its state has been seen
    ANY = enum.auto()  # nobody can tell, so large draws are fused
    THREEFRY = enum.auto()  # every array is fused

    def choose(self, name: str, args: tuple[object, ...], kwargs: dict[str, object]) -> int | None:
        """For the core: the size of a draw, `None` for the host or `True` for the device."""
        if self is Stream.NUMPYS:
            return None
        if name not in _fused.NAMES:
            return 0
        return self is Stream.THREEFRY or _fused.size_of_draw(name, args, kwargs)


class Threefry(numpy.random.PCG64):
    """The bit generator of the fast seeded stream, as in `default_rng(Threefry(seed))`.

    Each array takes one key from it, and Threefry expands that on the device, fused with the work
    that follows. The numbers are the same on every device, and are not NumPy's.
    """

    def __init__(self, seed: int | Sequence[int] | numpy.random.SeedSequence | None = None) -> None:
        super().__init__(seed)
        _core.note_threefry()


class StandsForBase(type):
    """NumPy's own generators, as libraries make them, pass for instances too."""

    def __instancecheck__(cls, value: object) -> bool:
        is_frits = cls in (Generator, RandomState)
        return isinstance(value, cls.__mro__[1]) if is_frits else super().__instancecheck__(value)


# Both classes hold one of NumPy's generators as `_host`, to which the core leaves the draws. The
# compiled code of their base class would call the overridden methods, and expect NumPy's arrays.
class Generator(numpy.random.Generator, metaclass=StandsForBase):
    """NumPy's `Generator`, with NumPy's numbers."""

    def __init__(self, bit_generator: numpy.random.BitGenerator) -> None:
        super().__init__(bit_generator)
        self._host = numpy.random.Generator(bit_generator)
        self._stream = Stream.THREEFRY if isinstance(bit_generator, Threefry) else Stream.NUMPYS

    @property
    def bit_generator(self) -> numpy.random.BitGenerator:
        """The source of random bits. Once it has been read, an unseeded stream is NumPy's."""
        if self._stream is Stream.ANY:
            self._stream = Stream.NUMPYS
        return self._host.bit_generator

    def spawn(self, n_children: int) -> list[Generator]:  # type: ignore[override, unused-ignore]
        """Makes independent generators with the same kind of stream as this one."""
        children = self._host.bit_generator.spawn(n_children)
        return [with_stream(child, self._stream, type(self)) for child in children]

    def __reduce__(self) -> Any:
        if self._stream is Stream.THREEFRY:
            return with_stream, (self.bit_generator, self._stream, type(self))
        return numpy.random.Generator(self.bit_generator).__reduce__()

    def __deepcopy__(self, memo: dict[int, Any]) -> Generator:
        return with_stream(copy.deepcopy(self.bit_generator, memo), self._stream, type(self))


class RandomState(numpy.random.RandomState, metaclass=StandsForBase):
    """NumPy's `RandomState`, with NumPy's numbers."""

    def __init__(self, seed: ArrayLike | numpy.random.BitGenerator | None = None) -> None:
        self._host = numpy.random.RandomState(_core.lend_all(seed))
        super().__init__(self._host._bit_generator)

    def __reduce__(self) -> Any:
        return self._host.__reduce__()

    def __getstate__(self) -> Any:
        return self._host.__getstate__()

    def __setstate__(self, state: Any) -> None:
        self._host.__setstate__(state)


def with_stream(
    bit_generator: numpy.random.BitGenerator, stream: Stream, kind: type[Generator] = Generator
) -> Generator:
    """Pickles name this function, so it must stay here."""
    generator = kind(bit_generator)
    generator._stream = stream
    if stream is Stream.THREEFRY:
        _core.note_threefry()
    return generator


def _numpys_method(kind: type, name: str) -> Any:
    """The method without the wrapper that `shuffle` gets, since the core passes NumPy's arrays."""
    return inspect.unwrap(getattr(kind, name))


def _generator_method(name: str) -> _core.Function:
    def on_device(self: Generator, /, *args: object, **kwargs: object) -> object:
        is_seeded = self._stream is Stream.NUMPYS
        if is_seeded and (draw := _seeded.read_call(self._host, name, args, kwargs)):
            return draw.make(self._host)
        return _fused.draw(self._host, self._stream is Stream.ANY, name, *args, **kwargs)

    def choose(self: Generator, /, *args: object, **kwargs: object) -> int | None:
        if self._stream is Stream.NUMPYS:
            return _seeded.choose(self._host, name, args, kwargs)
        return self._stream.choose(name, args, kwargs)

    return _core.make_function(
        f"random.Generator.{name}",
        _numpys_method(numpy.random.Generator, name),
        on_device if name in _fused.NAMES else None,
        first_output=3 if name == "random" or name.startswith("standard_") else None,
        choose=choose,
        size_place=_fused.SIZE_PLACES.get(name),
        is_method=True,
    )


DRAWS = [n for n in vars(numpy.random.Generator) if n[0] != "_" and n not in vars(Generator)]
for _name in DRAWS:
    setattr(Generator, _name, _generator_method(_name))
for _name in vars(numpy.random.RandomState):
    if not _name.startswith("_"):
        _method = _core.make_function(
            f"random.RandomState.{_name}",
            _numpys_method(numpy.random.RandomState, _name),
            choose=lambda *_, **__: None,
            is_method=True,
        )
        setattr(RandomState, _name, _method)
