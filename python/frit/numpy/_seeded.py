"""Large draws from NumPy's default bit generator, made on the device with NumPy's bits.

Only plain, valid calls are taken. NumPy makes all others, and so raises its own errors.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

from frit import _core
from frit.numpy import _fused
from frit.numpy._dispatch import core

if TYPE_CHECKING:
    from frit._core import ndarray

# Below these sizes, launches and waits take what a CPU's kernel would gain.
LEAST_COUNT = 1 << 17
LEAST_INTEGERS = 1 << 19
FLOAT64 = numpy.dtype(numpy.float64)
_ANY_SEED = numpy.random.SeedSequence(0)


class Draw(NamedTuple):
    shape: tuple[int, ...]
    dtype: numpy.dtype[Any]
    on_device: Callable[[tuple[int, ...], Any], tuple[ndarray, int] | None]  # of a shape and state
    on_host: Callable[[numpy.random.Generator, Any], Any]  # of a generator and a size
    out: ndarray | None = None

    def make(self, host: numpy.random.Generator) -> ndarray:
        """Leaves `host` in the state that its own call would."""
        bits, twin = host.bit_generator, _scratch_generator()
        # The twin draws in place of `host`, whose lock older NumPy cannot take twice.
        with bits.lock:
            state = bits.state
            numbers, left = self.on_device(self.shape, state) or (None, self.shape)
            twin.bit_generator.state = state
            last = self.on_host(twin, left)
            bits.state = twin.bit_generator.state
        result: ndarray = core.array(last) if numbers is None else numbers
        if self.out is None:
            return result
        self.out[...] = result
        return self.out


def _scratch_generator() -> numpy.random.Generator:
    return numpy.random.Generator(numpy.random.PCG64(_ANY_SEED))


@functools.cache
def _ziggurat() -> _core.Ziggurat | None:
    return _core.Ziggurat.measure(_scratch_generator())


@functools.cache
def _rounds_products() -> bool:
    """Whether NumPy rounds `start + scale * x` twice, as kernels do. Its compiler may fuse that."""
    one, other = _scratch_generator(), _scratch_generator()
    got = [*one.uniform(0.1, 0.8, 64), *one.normal(0.1, 0.7, 64)]
    return got == [*0.1 + (0.8 - 0.1) * other.random(64), *0.1 + 0.7 * other.standard_normal(64)]


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


def _integer(value: Any) -> int:
    _require(type(value) is int or isinstance(value, numpy.integer))
    return int(value)


def _real(value: Any) -> float:
    return float(value if type(value) in (float, numpy.float64, numpy.float32) else _integer(value))


def _shape(size: Any, dtype: numpy.dtype[Any], out: Any = None) -> tuple[int, ...]:
    if out is not None:
        _require(type(out) is _core.ndarray and out.dtype == dtype)
        _require(out.flags.c_contiguous and out.flags.writeable)
        size = out.shape if size is None else size
    shape = tuple(map(_integer, size if type(size) in (tuple, list) else (size,)))
    _require(LEAST_COUNT <= math.prod(shape) < 2**48 and min(shape) > 0 and len(shape) <= 32)
    _require(dtype.isnative and (out is None or shape == out.shape))
    return shape


def _random(size: Any = None, dtype: Any = FLOAT64, out: Any = None) -> Draw:
    dtype = numpy.dtype(dtype)
    shape = _shape(size, dtype, out)
    _require(dtype.char in "fd")
    on_device = functools.partial(_core.pcg_uniform, 0.0, 1.0, dtype)
    return Draw(shape, dtype, on_device, lambda host, size: host.random(size, dtype), out)


def _uniform(low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Draw:
    shape, low, high = _shape(size, FLOAT64), _real(low), _real(high)
    _require(0 < high - low < math.inf and _rounds_products())
    on_device = functools.partial(_core.pcg_uniform, low, high - low, FLOAT64)
    return Draw(shape, FLOAT64, on_device, lambda host, size: host.uniform(low, high, size))


def _integers(
    low: Any, high: Any = None, size: Any = None, dtype: Any = numpy.int64, endpoint: Any = False
) -> Draw:
    dtype = numpy.dtype(dtype)
    shape = _shape(size, dtype)
    _require(dtype.kind in "iu" and type(endpoint) is bool and math.prod(shape) >= LEAST_INTEGERS)
    low, high = (0, _integer(low)) if high is None else (_integer(low), _integer(high))
    last, limits = high if endpoint else high - 1, numpy.iinfo(dtype)
    _require(limits.min <= low < last <= limits.max)
    on_device = functools.partial(_core.pcg_integers, low, last, dtype)
    return Draw(
        shape, dtype, on_device, lambda host, size: host.integers(low, last, size, dtype, True)
    )


def _normal_on_device(centre: float, scale: float, shape: tuple[int, ...], state: Any) -> Any:
    ziggurat = _ziggurat()
    return ziggurat and _core.pcg_normal(centre, scale, ziggurat, shape, state)


def _standard_normal(size: Any = None, dtype: Any = FLOAT64, out: Any = None) -> Draw:
    shape = _shape(size, FLOAT64, out)
    _require(numpy.dtype(dtype) == FLOAT64)
    on_device = functools.partial(_normal_on_device, -0.0, 1.0)  # adding -0 keeps a zero's sign
    return Draw(shape, FLOAT64, on_device, numpy.random.Generator.standard_normal, out)


def _normal(loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Draw:
    shape, loc, scale = _shape(size, FLOAT64), _real(loc), _real(scale)
    _require(math.isfinite(loc) and 0 < scale < math.inf and _rounds_products())
    on_device = functools.partial(_normal_on_device, loc, scale)
    return Draw(shape, FLOAT64, on_device, lambda host, size: host.normal(loc, scale, size))


_READERS: dict[str, Callable[..., Draw]] = {
    "integers": _integers,
    "normal": _normal,
    "random": _random,
    "standard_normal": _standard_normal,
    "uniform": _uniform,
}


def read_call(
    host: numpy.random.Generator, name: str, args: tuple[object, ...], kwargs: dict[str, object]
) -> Draw | None:
    """The draw that a call of a generator's method asks for, if the device can make it."""
    if name not in _READERS or type(host.bit_generator) is not numpy.random.PCG64:
        return None
    try:
        return _READERS[name](*args, **kwargs)
    except (TypeError, ValueError, OverflowError):
        return None


def choose(
    host: numpy.random.Generator, name: str, args: tuple[object, ...], kwargs: dict[str, object]
) -> int | None:
    """For the core: the size of a draw, or `None` for the host."""
    if name not in _READERS:
        return None
    # Most draws are small, and must not pay for reading the whole call.
    place = _fused.SIZE_PLACES[name]
    size = args[place] if place < len(args) else kwargs.get("size")
    if type(size) is int and size < LEAST_COUNT:
        return None
    draw = read_call(host, name, args, kwargs)
    if draw is None or not _core.pcg_suits_device(count := math.prod(draw.shape), draw.dtype):
        return None
    return None if name.endswith("normal") and _ziggurat() is None else count
