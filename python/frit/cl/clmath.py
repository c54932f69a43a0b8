"""OpenCL's mathematical functions on eager arrays. Integers become floats, as in NumPy."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

import frit.numpy as _lazy
from frit._core import ndarray
from frit._types import DType
from frit.cl._arguments import ScalarArg, VectorArg
from frit.cl._array import Array, computed
from frit.cl._cl import CommandQueue, Context
from frit.cl._memoize import first_arg_dependent_memoize
from frit.cl.elementwise import ElementwiseKernel

_Queue = CommandQueue | None
_COMPLEX = np.dtype(np.complex128)


class _Unary(Protocol):
    def __call__(self, array: Array, queue: _Queue = None) -> Array: ...


@first_arg_dependent_memoize
def _kernel(
    context: Context, dtype: DType, results: int, statement: str, header: str
) -> ElementwiseKernel:
    outputs = [VectorArg(dtype, name) for name in "yz"[:results]]
    arguments = [VectorArg(dtype, "x", const=True), ScalarArg(np.int32, "order"), *outputs]
    preamble = f"#include <{header}>" if header else ""
    return ElementwiseKernel(context, arguments, statement, "clmath", preamble=preamble)


def _by_snippet(
    x: Array, queue: _Queue, statement: str, header: str = "", order: int = 0, results: int = 1
) -> list[Array]:
    """`statement` makes `y[i]`, and maybe `z[i]`, of `x[i]`. Headers need complex128."""
    dtype = np.result_type(x.dtype, np.float16)
    computed_in = _COMPLEX if "complex" in header else np.result_type(dtype, np.float32)
    source = x if x.dtype == computed_in else x.astype(computed_in, queue)
    outputs = [source._new_like_me(queue=queue) for _ in range(results)]
    _kernel(x.context, computed_in, results, statement, header)(
        source, order, *outputs, queue=queue
    )
    dtype = np.result_type(dtype, np.complex64) if computed_in.kind == "c" else dtype
    return [each if each.dtype == dtype else each.astype(dtype) for each in outputs]


def _named(name: str, function: Callable[..., Array]) -> _Unary:
    function.__name__ = function.__qualname__ = name
    return function


def _of_numpy(name: str, numpys: str = "") -> _Unary:
    own = getattr(_lazy, numpys or name)

    def function(array: Array, queue: _Queue = None) -> Array:
        """Applies the mathematical function of this name to each element."""
        return array._mapped(own, queue=queue)

    return _named(name, function)


def _of_opencl(name: str) -> _Unary:
    def function(array: Array, queue: _Queue = None) -> Array:
        """Applies OpenCL's function of this name to each element."""
        if array.dtype.kind not in "biuf":
            raise TypeError(f"{name} takes real numbers, and got {array.dtype}")
        return _by_snippet(array, queue, f"y[i] = {name}(x[i])")[0]

    return _named(name, function)


acos = _of_numpy("acos", "arccos")
acosh = _of_numpy("acosh", "arccosh")
asin = _of_numpy("asin", "arcsin")
asinh = _of_numpy("asinh", "arcsinh")
atan = _of_numpy("atan", "arctan")
atanh = _of_numpy("atanh", "arctanh")
fabs = _of_numpy("fabs", "absolute")
cbrt, sqrt = map(_of_numpy, ["cbrt", "sqrt"])
ceil, floor, rint, trunc = map(_of_numpy, ["ceil", "floor", "rint", "trunc"])
cos, cosh, sin, sinh, tan, tanh = map(_of_numpy, ["cos", "cosh", "sin", "sinh", "tan", "tanh"])
exp, exp2, expm1 = map(_of_numpy, ["exp", "exp2", "expm1"])
log, log10, log1p, log2 = map(_of_numpy, ["log", "log10", "log1p", "log2"])
acospi, asinpi, atanpi = map(_of_opencl, ["acospi", "asinpi", "atanpi"])
cospi, sinpi, tanpi = map(_of_opencl, ["cospi", "sinpi", "tanpi"])
erf, erfc, lgamma, tgamma = map(_of_opencl, ["erf", "erfc", "lgamma", "tgamma"])
exp10, ilogb, logb, round = map(_of_opencl, ["exp10", "ilogb", "logb", "round"])


def nan(array: Array, queue: _Queue = None) -> Array:
    """An array of NaNs with the shape of `array`."""
    dtype = np.result_type(array.dtype, np.float16)
    return array._mapped(lambda a: _lazy.full_like(a, np.nan, dtype), queue=queue)


def atan2(y: Array, x: Array, queue: _Queue = None) -> Array:
    """The angle of each point (x, y), in radians."""
    return y._mapped(_lazy.arctan2, x, queue=queue)


def atan2pi(y: Array, x: Array, queue: _Queue = None) -> Array:
    """The angle of each point (x, y), in multiples of pi."""
    return y._mapped(lambda a, b: _lazy.arctan2(a, b) / np.pi, x, queue=queue)


def fmod(arg: Array, mod: Array, queue: _Queue = None) -> Array:
    """The remainders of `arg / mod`, with the sign of `arg`."""
    return arg._mapped(_lazy.fmod, mod, queue=queue)


def ldexp(significand: Array, exponent: Array, queue: _Queue = None) -> Array:
    """`significand * 2**exponent`. An exponent that is no integer is rounded towards zero."""
    dtype = np.result_type(significand.dtype, np.float16)

    def alike(x: ndarray, power: ndarray) -> tuple[ndarray, ...]:
        power = _lazy.asarray(power).astype(np.result_type(dtype, np.float32))
        pair = _lazy.broadcast_arrays(x.astype(power.dtype), _lazy.clip(power, -4096, 4096))
        return tuple(each.copy() for each in pair)

    x, y = computed(alike, significand, exponent, queue=queue)
    _kernel(x.context, x.dtype, 1, "y[i] = ldexp(x[i], (int)y[i])", "")(x, 0, y)
    return y if y.dtype == dtype else y.astype(dtype)  # type: ignore[no-any-return]


def frexp(arg: Array, queue: _Queue = None) -> tuple[Array, Array]:
    """Splits floats into significands and exponents of two."""
    statement = "int power; y[i] = frexp(x[i], &power); z[i] = power"
    significands, exponents = _by_snippet(arg, queue, statement, results=2)
    return significands, exponents.astype(np.int32)


def modf(arg: Array, queue: _Queue = None) -> tuple[Array, Array]:
    """Splits floats into fractions and whole parts."""
    return computed(_lazy.modf, arg, queue=queue)  # type: ignore[no-any-return]


def bessel_jn(n: int, x: Array, queue: _Queue = None) -> Array:
    """Bessel's function of the first kind and the order `n`, of real or complex numbers."""
    if x.dtype.kind != "c":
        return _by_snippet(x, queue, "y[i] = bessel_jv(order, x[i])", "pyopencl-bessel-j.cl", n)[0]
    statement = "cdouble_t j, next; bessel_j_complex(order, x[i], &j, &next); y[i] = j"
    return _by_snippet(x, queue, statement, "pyopencl-bessel-j-complex.cl", n)[0]


def bessel_yn(n: int, x: Array, queue: _Queue = None) -> Array:
    """Bessel's function of the second kind and the order `n`, of real numbers."""
    if x.dtype.kind == "c":
        raise TypeError(f"bessel_yn takes real numbers, and got {x.dtype}")
    return _by_snippet(x, queue, "y[i] = bessel_yn(order, x[i])", "pyopencl-bessel-y.cl", n)[0]


def hankel_01(x: Array, queue: _Queue = None) -> tuple[Array, Array]:
    """Hankel's functions of the first kind, of the orders 0 and 1."""
    statement = "cdouble_t h0, h1; hankel_01_complex(x[i], &h0, &h1, 1); y[i] = h0; z[i] = h1"
    first, second = _by_snippet(x, queue, statement, "pyopencl-hankel-complex.cl", results=2)
    return first, second
