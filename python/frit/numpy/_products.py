"""NumPy's other spellings of sums of products, in its main namespace and in `linalg`."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy
from numpy.lib.array_utils import normalize_axis_tuple

from frit import _core
from frit.numpy import _grids, _matrices, _measures, _shapes
from frit.numpy._dispatch import Unsupported, as_array, common_dtype, core, on_device

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import ArrayLike, Axis, DTypeLike


def _letters(labels: Sequence[Any]) -> str:
    letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
    if not all(label is ... or 0 <= label < len(letters) for label in labels):
        raise ValueError(f"einsum: the subscripts {labels} are not all from 0 to 51")
    return "".join("..." if label is ... else letters[label] for label in labels)


@on_device
def einsum(
    *operands: Any,
    out: ndarray | None = None,
    dtype: DTypeLike | None = None,
    optimize: object = False,
) -> ndarray:
    if operands and isinstance(operands[0], str):
        subscripts, arrays = operands[0], operands[1:]
    else:
        arrays = operands[: len(operands) // 2 * 2 : 2]
        subscripts = ",".join(map(_letters, operands[1::2]))
        subscripts += "->" + _letters(operands[-1]) if len(operands) % 2 else ""
    if not arrays or (len(arrays) == 1 and isinstance(arrays[0], numpy.ndarray)):
        raise Unsupported  # a view of a host array must be NumPy's
    if out is not None and not isinstance(out, _core.Array):
        raise Unsupported
    arrays = tuple(map(as_array, arrays))
    if dtype is None and (out is not None or len(arrays) > 2):
        dtype = common_dtype(*arrays) if out is None else common_dtype(out, *arrays)
    if dtype is not None:
        arrays = tuple(each.astype(dtype, casting="safe", copy=False) for each in arrays)
    if out is not None and not numpy.can_cast(numpy.dtype(dtype), out.dtype):
        raise TypeError(f"einsum: cannot cast the output from {dtype} to {out.dtype} safely")
    return core._einsum(subscripts, arrays, out)


def _widened(x: ndarray) -> ndarray:
    return x.astype(numpy.float32) if x.dtype == numpy.float16 else x


@on_device
def vdot(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    return core.dot(as_array(a).conj().reshape(-1), as_array(b).reshape(-1))


@on_device
def outer(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    return core.multiply(as_array(a).reshape(-1, 1), as_array(b).reshape(1, -1), out)


@on_device
def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> ndarray:
    a, b = (_shapes.moveaxis(as_array(x), axis, -1) for x in (x1, x2))
    return (a.conj()[..., None, :] @ b[..., None])[..., 0, 0][()]


def matvec(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    return (as_array(x1).mT.mT @ as_array(x2)[..., :, None])[..., 0]


def vecmat(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    return (as_array(x1).conj()[..., None, :] @ as_array(x2).mT.mT)[..., 0, :]


if hasattr(numpy, "matvec"):  # from NumPy 2.2 on
    on_device(matvec)
    on_device(vecmat)


@on_device
def cross(
    a: ArrayLike,
    b: ArrayLike,
    axisa: int = -1,
    axisb: int = -1,
    axisc: int = -1,
    axis: int | None = None,
) -> ndarray:
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = _shapes.moveaxis(as_array(a), axisa, -1), _shapes.moveaxis(as_array(b), axisb, -1)
    if a.shape[-1] != 3 or b.shape[-1] != 3:
        raise Unsupported
    parts = [a[..., i] * b[..., j] - a[..., j] * b[..., i] for i, j in ((1, 2), (2, 0), (0, 1))]
    return _shapes.moveaxis(_shapes.stack(parts, -1).copy(), -1, axisc)


def _variables(data: ndarray, rowvar: bool, dtype: DTypeLike) -> ndarray:
    rows = core.array(data, dtype, ndmin=2)
    return rows if rowvar or data.ndim < 2 else rows.T


def _weights(name: str, given: ArrayLike, count: int) -> ndarray:
    weights = core.asarray(given, float)
    if weights.shape != (count,):
        raise RuntimeError(f"cov: {name} of shape {weights.shape} for {count} samples")
    if name == "fweights" and (weights != core.rint(weights)).any():
        raise TypeError("cov: fweights must be integers")
    if (weights < 0).any():
        raise ValueError(f"cov: {name} cannot be negative")
    return weights


@on_device
def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: ArrayLike | None = None,
    aweights: ArrayLike | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> ndarray:
    given = [as_array(each) for each in (m, y) if each is not None]
    if any(each.ndim > 2 or each.size == 0 for each in given) or ddof not in (None, int(ddof or 0)):
        raise Unsupported
    dtype = dtype or numpy.result_type(common_dtype(*given), float)
    # NumPy leaves a second array of one row as it is.
    turned = [rowvar or (place == 1 and each.shape[:1] == (1,)) for place, each in enumerate(given)]
    rows = core.concatenate([_variables(*each, dtype) for each in zip(given, turned, strict=True)])
    count, ddof = rows.shape[1], int(not bias) if ddof is None else ddof
    if fweights is None and aweights is None:
        scaled = centred = rows - rows.mean(1, keepdims=True)
        freedom: ndarray | int = max(count - ddof, 0)
    else:
        repeats = 1 if fweights is None else _weights("fweights", fweights, count)
        trust = 1 if aweights is None else _weights("aweights", aweights, count)
        weights: Any = repeats * trust
        centred = (rows - _measures.average(rows, 1, weights, keepdims=True)).astype(dtype)
        scaled = centred * weights
        freedom = core.maximum(weights.sum() - ddof * (weights * trust).sum() / weights.sum(), 0)
    products = centred @ scaled.conj().T
    return (_widened(products) / freedom).astype(products.dtype, copy=False).squeeze()


@on_device
def corrcoef(
    x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, *, dtype: DTypeLike | None = None
) -> ndarray:
    result = cov(x, y, rowvar, dtype=dtype)
    if result.ndim == 0:
        return result / result
    spread = core.sqrt(result.diagonal().real)
    result = result / spread[:, None] / spread
    for part in (result.real, result.imag)[: 1 + (result.dtype.kind == "c")]:
        part.clip(-1, 1, out=part)
    return result


def _inexact(x: ArrayLike) -> ndarray:
    x = as_array(x)
    return x if x.dtype.kind in "fc" else x.astype(float)


def _squared_size(x: ndarray) -> ndarray:
    return x.real**2 + x.imag**2 if x.dtype.kind == "c" else x**2


def _root(sums: ndarray, power: ndarray | float) -> ndarray:
    """As in PyTorch, the gradient of a norm of zero is zero."""
    return (core.where(sums == 0, 0, sums) if _core.is_recorded(sums) else sums) ** (1 / power)


def _vector_norm(x: ndarray, ord: Any, axis: Axis, keepdims: bool) -> ndarray:
    if isinstance(ord, str):
        raise ValueError(f"Invalid norm order {ord!r} for vectors")
    if ord is None or ord == 2:
        return _root(_squared_size(x).sum(axis, keepdims=keepdims), 2)
    if ord == math.inf:
        return abs(x).max(axis, keepdims=keepdims, initial=0)
    if ord == -math.inf:
        return abs(x).min(axis, keepdims=keepdims)
    if ord == 0:
        return (x != 0).sum(axis, x.real.dtype, keepdims=keepdims)
    power = ord if _core.is_recorded(ord) else float(ord)
    return _root((abs(x) ** power).sum(axis, keepdims=keepdims), power)


def _matrix_norm(x: ndarray, ord: Any, axes: tuple[int, ...], keepdims: bool) -> ndarray:
    if ord in (None, "fro", "f"):
        return _vector_norm(x, 2, axes, keepdims)
    if ord in (2, -2, "nuc"):
        values = _matrices.svdvals(_shapes.moveaxis(x, axes, (-2, -1)))
        norms: ndarray = values.sum(-1) if ord == "nuc" else values.take(0 if ord == 2 else -1, -1)
        return core.expand_dims(norms, axes) if keepdims else norms
    if ord not in (1, -1, math.inf, -math.inf):
        raise ValueError(f"Invalid norm order {ord!r} for matrices")
    sums = abs(x).sum(axes[abs(ord) != 1], keepdims=True)
    return _vector_norm(sums, math.copysign(math.inf, ord), axes, keepdims)


def norm(x: ArrayLike, ord: Any = None, axis: Axis = None, keepdims: bool = False) -> ndarray:
    x = _inexact(x)
    is_whole = ord is None or (x.ndim, ord) in ((1, 2), (2, "fro"), (2, "f"))
    if axis is None and is_whole:  # NumPy takes a dot product, which sums halves as floats
        squares = _squared_size(_widened(x)).sum(keepdims=keepdims)
        return _root(squares.astype(x.real.dtype, copy=False), 2)
    axes = tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(axis, x.ndim)
    if len(axes) not in (1, 2):
        raise ValueError(f"norm: needs one axis or two, not {axes}")
    return (_vector_norm if len(axes) == 1 else _matrix_norm)(x, ord, axes, keepdims)


def vector_norm(
    x: ArrayLike, /, *, axis: Axis = None, keepdims: bool = False, ord: Any = 2
) -> ndarray:
    return _vector_norm(_inexact(x), ord, axis, keepdims)


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: Any = "fro") -> ndarray:
    return norm(x, ord, (-2, -1), keepdims)


def matrix_power(a: ArrayLike, n: SupportsIndex) -> ndarray:
    a, n = as_array(a), operator.index(n)
    if a.ndim < 2 or a.shape[-1] != a.shape[-2]:
        raise numpy.linalg.LinAlgError(f"matrix_power: the shape {a.shape} is not square")
    if n < 0:
        a, n = _matrices.inv(a), -n
    if n == 0:
        result = core.empty_like(a)
        result[...] = core.eye(a.shape[-1], dtype=a.dtype)
        return result
    return a if n == 1 else core._matrix_power(a, n)


def multi_dot(arrays: Iterable[ArrayLike], *, out: ndarray | None = None) -> ndarray:
    arrays = [as_array(each) for each in arrays]
    ranks = [each.ndim for each in arrays]
    if len(arrays) == 2:
        return core.dot(*arrays, out)
    if not 2 < len(arrays) < 50 or {*ranks[1:-1]} != {2} or not {*ranks} <= {1, 2}:
        raise Unsupported
    labels = [[place, place + 1] for place in range(len(arrays))]
    labels[0], labels[-1] = labels[0][-ranks[0] :], labels[-1][: ranks[-1]]
    if any(a.shape[-1] != b.shape[0] for a, b in itertools.pairwise(arrays)):
        raise ValueError(f"multi_dot: the shapes {[each.shape for each in arrays]} do not align")
    result = einsum(*(part for pair in zip(arrays, labels, strict=True) for part in pair), out=out)
    return result.copy() if out is None and result.ndim == 2 else result


def _outer_of_vectors(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    if numpy.ndim(x1) != 1 or numpy.ndim(x2) != 1:
        raise ValueError(f"outer: needs vectors, not {numpy.shape(x1)} and {numpy.shape(x2)}")
    return outer(x1, x2)


for _function in (norm, vector_norm, matrix_norm, matrix_power, multi_dot, vecdot):
    on_device(_function, f"linalg.{_function.__name__}")
on_device(_outer_of_vectors, "linalg.outer")
on_device(lambda x1, x2, /, *, axis=-1: cross(x1, x2, axis=axis), "linalg.cross")
on_device(lambda x, /, *, offset=0: core.diagonal(x, offset, -2, -1), "linalg.diagonal")
on_device(
    lambda x, /, *, offset=0, dtype=None: _grids.trace(x, offset, -2, -1, dtype), "linalg.trace"
)
on_device(lambda x1, x2, /: core.matmul(x1, x2), "linalg.matmul")
on_device(lambda a, b, /, *, axes=2: core.tensordot(a, b, axes), "linalg.tensordot")
on_device(_shapes.matrix_transpose, "linalg.matrix_transpose")
