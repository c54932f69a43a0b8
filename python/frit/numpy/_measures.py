"""NumPy's functions that are a line or two of others."""

from __future__ import annotations

import math
import operator
from typing import TYPE_CHECKING, Any, cast

import numpy
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from frit import _core
from frit.numpy import _shapes
from frit.numpy._dispatch import Unsupported, as_array, common_dtype, core, on_device

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import ArrayLike, Axis, DTypeLike


@on_device
def iterable(y: object) -> bool:
    return y.ndim > 0 if isinstance(y, _core.ArrayBase) else bool(numpy.iterable(y))


@on_device
def real(val: Any) -> ndarray:
    return val.real if hasattr(val, "real") else as_array(val).real


@on_device
def imag(val: Any) -> ndarray:
    return val.imag if hasattr(val, "imag") else as_array(val).imag


@on_device
def angle(z: ArrayLike, deg: bool = False) -> ndarray:
    radians = core.arctan2(imag(z) if common_dtype(z).kind == "c" else 0, real(z))
    return radians * (180 / math.pi) if deg else radians


@on_device
def isreal(x: ArrayLike) -> ndarray:
    return imag(x) == 0


@on_device
def iscomplex(x: ArrayLike) -> ndarray:
    found = core.not_equal(imag(x), 0)
    return found if common_dtype(x).kind == "c" else found.copy()


def _is_infinity(x: ArrayLike, infinity: float) -> ndarray:
    if common_dtype(x).kind == "c":
        raise TypeError("the sign of a complex infinity is ambiguous")
    return core.equal(x, infinity)


@on_device
def isposinf(x: ArrayLike) -> ndarray:
    return _is_infinity(x, math.inf)


@on_device
def isneginf(x: ArrayLike) -> ndarray:
    return _is_infinity(x, -math.inf)


@on_device
def fix(x: ArrayLike, out: ndarray | None = None) -> ndarray:
    return core.trunc(x, out)


@on_device
def divmod(x1: ArrayLike, x2: ArrayLike, /) -> tuple[ndarray, ndarray]:
    return core.floor_divide(x1, x2), core.remainder(x1, x2)


@on_device
def modf(x: Any, /) -> tuple[ndarray, ndarray]:
    whole = core.trunc(core.copysign(x, x))
    return core.copysign(core.where(core.isinf(x), 0, x - whole), x), whole


@on_device
def float_power(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    return core.power(x1, x2, dtype=numpy.result_type(common_dtype(x1, x2), float))


@on_device
def lcm(x1: Any, x2: Any, /) -> ndarray:
    return core.absolute(x1 // core.gcd(x1, x2) * x2)


@on_device
def sinc(x: ArrayLike) -> ndarray:
    turns = math.pi * as_array(x)
    return core.where(turns == 0, 1, core.sin(turns) / turns)[()]


@on_device
def nan_to_num(
    x: ArrayLike,
    copy: bool = True,
    nan: ArrayLike = 0.0,
    posinf: ArrayLike | None = None,
    neginf: ArrayLike | None = None,
) -> ndarray:
    if not copy and not isinstance(x, _core.ArrayBase):
        raise Unsupported
    result = core.array(as_array(x)) if copy or isinstance(x, _core.scalar) else cast("ndarray", x)
    if result.dtype.kind in "fc":
        limits = numpy.finfo(result.dtype)
        highest = limits.max if posinf is None else posinf
        lowest = limits.min if neginf is None else neginf
        nan, highest, lowest = (core.asarray(each, limits.dtype) for each in (nan, highest, lowest))
        for part in (result.real, result.imag)[: 1 + (result.dtype.kind == "c")]:
            finite = core.where(core.isinf(part), core.where(part > 0, highest, lowest), part)
            part[...] = core.where(core.isnan(part), nan, finite)
    return result if result.ndim else result[()]


@on_device
def allclose(
    a: ArrayLike,
    b: ArrayLike,
    rtol: ArrayLike | None = None,
    atol: ArrayLike | None = None,
    equal_nan: bool = False,
) -> bool:
    return bool(core.isclose(a, b, rtol, atol, equal_nan).all())


@on_device
def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> bool:
    a, b = as_array(a1), as_array(a2)
    if a.shape != b.shape:
        return False
    return bool(((a == b) | (core.isnan(a) & core.isnan(b)) if equal_nan else a == b).all())


@on_device
def ptp(
    a: ArrayLike, axis: Axis = None, out: ndarray | None = None, keepdims: bool = False
) -> ndarray:
    a = as_array(a)
    return core.subtract(a.max(axis, keepdims=keepdims), a.min(axis, keepdims=keepdims), out)


@on_device
def average(
    a: ArrayLike,
    axis: Axis = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    a = as_array(a)
    if weights is None:
        result = a.mean(axis, keepdims=keepdims)
        total = result.dtype.type(a.size / max(result.size, 1))
    else:
        weights = as_array(weights)
        dtype = numpy.result_type(a.dtype, weights.dtype, *[float] * (a.dtype.kind in "biu"))
        if weights.shape != a.shape:
            if not isinstance(axis, int | numpy.integer) or weights.shape != (a.shape[axis],):
                raise Unsupported
            weights = _shapes.moveaxis(weights[(None,) * (a.ndim - 1)], -1, axis)
        total = weights.sum(axis, dtype, keepdims=keepdims)
        if (total == 0).any():
            raise ZeroDivisionError("Weights sum to zero, can't be normalized")
        result = core.multiply(a, weights, dtype=dtype).sum(axis, keepdims=keepdims) / total
    return (result, core.zeros_like(result)[()] + total) if returned else result


def _cumulative(
    fold: _core.Function,
    x: ArrayLike,
    axis: int | None,
    dtype: DTypeLike | None,
    include_initial: bool,
) -> ndarray:
    x = _shapes.atleast_1d(as_array(x))
    if axis is None and x.ndim > 1:
        raise ValueError(f"an array of shape {x.shape} needs an axis")
    axis = normalize_axis_index(axis or 0, x.ndim)
    result: ndarray = fold.accumulate(x, axis, dtype)
    if not include_initial:
        return result
    shape = [extent + (i == axis) for i, extent in enumerate(x.shape)]
    longer = core.full_like(x, fold.identity, result.dtype, shape=shape)
    longer[_shapes.along(axis, slice(1, None))] = result
    return longer


@on_device
def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> ndarray:
    return _cumulative(core.add, x, axis, dtype, include_initial)


@on_device
def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> ndarray:
    return _cumulative(core.multiply, x, axis, dtype, include_initial)


@on_device
def gradient(
    f: ArrayLike, *varargs: ArrayLike, axis: Axis = None, edge_order: int = 1
) -> ndarray | tuple[ndarray, ...]:
    f = as_array(f)
    axes = tuple(range(f.ndim)) if axis is None else normalize_axis_tuple(axis, f.ndim)
    if not varargs or (len(varargs) == 1 and not numpy.ndim(varargs[0])):
        varargs = (varargs or (1.0,)) * len(axes)
    if len(varargs) != len(axes):
        raise TypeError(f"gradient: {len(varargs)} spacings for {len(axes)} axes")
    slopes = [core._gradient(f, *each, edge_order) for each in zip(varargs, axes, strict=True)]
    return slopes[0] if len(slopes) == 1 else tuple(slopes)


@on_device
def trapezoid(
    y: ArrayLike, x: ArrayLike | None = None, dx: ArrayLike = 1.0, axis: int = -1
) -> ndarray:
    y = as_array(y)
    place = normalize_axis_index(axis, y.ndim)
    if x is not None and numpy.ndim(x) == 1:
        dx = core.diff(x)[(..., *[None] * (y.ndim - 1 - place))]
    elif x is not None:
        dx = core.diff(x, axis=axis)
    later, earlier = (y[_shapes.along(place, part)] for part in (slice(1, None), slice(-1)))
    return ((later + earlier) * dx / 2.0).sum(axis)


@on_device
def correlate(a: ArrayLike, v: ArrayLike, mode: str = "valid") -> ndarray:
    a, v = as_array(a), as_array(v)
    if v.size > a.size:
        return correlate(v, a, mode)[::-1].conj()
    return core.convolve(a, v[::-1].conj() if v.dtype.kind == "c" else v[::-1], mode)


@on_device
def polyval(p: ArrayLike, x: ArrayLike) -> ndarray:
    if isinstance(x, numpy.poly1d):
        raise Unsupported
    x = as_array(x)
    result = core.zeros_like(x)[()]
    for coefficient in p if isinstance(p, _core.Array) else numpy.asarray(p):
        result = result * x + coefficient
    return result


@on_device
def histogram_bin_edges(
    a: ArrayLike,
    bins: Any = 10,
    range: tuple[float, float] | None = None,
    weights: ArrayLike | None = None,
) -> ndarray:
    a = as_array(a)
    if isinstance(bins, str) or a.dtype.kind in "bc":
        raise Unsupported
    if range is None and not numpy.ndim(bins):
        # NumPy needs no more of the data than its ends.
        ends = [a.min(), a.max()] if a.size else []
        _core.compute(*ends)
    else:
        ends = []
    if not numpy.ndim(bins):
        bins = operator.index(bins)
    sample = numpy.array([_core.to_numpy(end) for end in ends], a.dtype)
    edges = core.asarray(numpy.histogram_bin_edges(sample, numpy.asarray(bins)[()], range))
    _core.refuse("histogram_bin_edges", [end for end in ends if _core.is_recorded(end)], edges)
    return edges


@on_device
def histogram(
    a: ArrayLike,
    bins: Any = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[ndarray, ndarray]:
    a = as_array(a)
    if numpy.ndim(bins) and numpy.isnan(numpy.asarray(bins, float)).any():
        raise Unsupported
    edges = histogram_bin_edges(a, bins, range)
    counts = core._histogram(a, edges, weights)
    return counts / core.diff(edges).astype(float) / counts.sum() if density else counts, edges
