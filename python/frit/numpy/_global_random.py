"""NumPy's global generator, which Frit shares with every library, and which stream it gives."""

from typing import Any

import numpy

from frit import _core
from frit.numpy import _fused, _global_state
from frit.numpy._generators import Stream, Threefry

_random: Any = numpy.random


def stream() -> Stream:
    """Which numbers the global functions, such as `np.random.normal`, must give."""
    bits: numpy.random.BitGenerator = _random.get_bit_generator()
    if bits is _global_state.unseen and bits.seed_seq is not None:  # `seed` clears `seed_seq`
        return Stream.ANY
    is_threefry = isinstance(bits, Threefry) or _global_state.is_marked()
    return Stream.THREEFRY if is_threefry else Stream.NUMPYS


def generator() -> numpy.random.Generator:
    """A `Generator` that advances the global state."""
    return numpy.random.Generator(_random.get_bit_generator())


def key_stream() -> _core.RandomStream:
    """A stream with a key from the global state. Layers always draw Threefry's numbers."""
    return _fused.Fused(generator()).stream()
