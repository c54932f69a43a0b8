"""The solvers and decompositions of `linalg`.

The kernels mark the matrices that are nearly singular or have extreme elements. LAPACK takes those
few again, so their values and the errors are NumPy's own.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy

from frit import _core
from frit._recording import no_grad
from frit.numpy._dispatch import Unsupported, as_array, core, on_device

if TYPE_CHECKING:
    from frit._core import ndarray
    from frit._types import ArrayLike, HostArray

Kernel = Callable[..., Sequence["ndarray"]]
NOT_GIVEN: Any = object()
LEAST_AGREEMENT = 1e-4


def _parts(results: Any) -> Sequence[Any]:
    return results if isinstance(results, tuple) else (results,)


def _is_near(own: ndarray, answer: HostArray) -> bool:
    sizes = abs(answer).max(tuple(range(1, answer.ndim)), keepdims=True)
    with numpy.errstate(invalid="ignore"):
        return bool((abs(_core.to_numpy(own) - answer) <= LEAST_AGREEMENT * sizes).all())


def _settle(
    name: str,
    numpys: Callable[..., object],
    stacks: list[ndarray],
    results: list[ndarray],
    doubtful: ndarray,
) -> None:
    recorded = [each for each in stacks if _core.is_recorded(each)]
    with no_grad():
        answers = _parts(numpys(*(_core.to_numpy(each[doubtful]) for each in stacks)))
        pairs = list(zip(results, answers, strict=True))
        # A gradient is made of the kernel's own results.
        is_sound = not recorded or all(_is_near(own[doubtful], answer) for own, answer in pairs)
        for result, answer in pairs:
            result[doubtful] = answer
    for result in [] if is_sound else results:
        _core.refuse(f"linalg.{name} of a nearly singular or extreme matrix", recorded, result)


def _in_order(stack: ndarray, leading: list[int]) -> ndarray:
    return stack.transpose(*leading, *range(len(leading), stack.ndim))


def _leading_axes(stacks: list[ndarray]) -> tuple[tuple[int, ...], list[int]]:
    """Their shape, and the order in memory that NumPy gives any result of these operands."""
    corners = core.add(stacks[0][..., :1, :1], stacks[-1][..., :1, :1])
    shape = corners.shape[:-2]
    return shape, sorted(range(len(shape)), key=lambda axis: -corners.strides[axis])


def _each(name: str, kernel: Kernel, *given: ArrayLike, **options: object) -> Any:
    """NumPy's function of that name. `kernel` gives its results, and then the doubtful matrices."""
    numpys = functools.partial(getattr(numpy.linalg, name), **options)
    stacks = [as_array(each) for each in given]
    # With empty stacks, NumPy checks the arguments and shows the types of the results.
    shapes = [(0, *each.shape[-2:]) if each.ndim > 1 else each.shape for each in stacks]
    model = numpys(*map(numpy.zeros, shapes, (each.dtype for each in stacks)))
    dtype = numpy.result_type(
        *(each.dtype if each.dtype.kind in "fc" else float for each in stacks)
    )
    stacks = [each.astype(dtype, copy=False) for each in stacks]
    leading, order = _leading_axes(stacks)
    stacks = [
        _in_order(core.broadcast_to(each, (*(leading or (1,)), *each.shape[-2:])), order)
        for each in stacks
    ]
    *results, doubtful = kernel(*stacks)
    if doubtful.any():
        _settle(name, numpys, stacks, results, doubtful)
    back = sorted(order, key=order.__getitem__)
    results = [_in_order(each, back) if leading else each[0] for each in results]
    return type(model)(*results) if isinstance(model, tuple) else results[0]


def _adjoint(a: ndarray) -> ndarray:
    return a.mT.conj() if a.dtype.kind == "c" else a.mT


def solve(a: ArrayLike, b: ArrayLike) -> ndarray:
    b = as_array(b)
    solution: ndarray = _each("solve", core._solve, a, b[:, None] if b.ndim == 1 else b)
    return solution[..., 0] if b.ndim == 1 else solution


def inv(a: ArrayLike) -> Any:
    return _each("inv", core._inv, a)


def det(a: ArrayLike) -> Any:
    return _each("det", lambda stack: core._det(stack, False), a)


def slogdet(a: ArrayLike) -> Any:
    return _each("slogdet", lambda stack: core._det(stack, True), a)


def cholesky(a: ArrayLike, /, *, upper: bool = False) -> Any:
    def of_upper(stack: ndarray) -> tuple[ndarray, ndarray]:
        lower, doubtful = core._cholesky(_adjoint(stack))
        return _adjoint(lower).copy(), doubtful

    return _each("cholesky", of_upper if upper else core._cholesky, a, upper=upper)


def qr(a: ArrayLike, mode: str = "reduced") -> Any:
    if mode not in ("reduced", "complete", "r"):
        raise Unsupported
    return _each("qr", lambda x: core._qr(x, mode == "complete")[mode == "r" :], a, mode=mode)


def _eigh(stack: ndarray, triangle: str, wants_signs: bool) -> Sequence[ndarray]:
    is_upper = triangle.upper() == "U"
    return core._eigh(_adjoint(stack) if is_upper else stack, wants_signs and not is_upper)


def eigh(a: ArrayLike, UPLO: str = "L") -> Any:
    return _each("eigh", lambda stack: _eigh(stack, UPLO, True), a, UPLO=UPLO)


def eigvalsh(a: ArrayLike, UPLO: str = "L") -> Any:
    return _each("eigvalsh", lambda stack: _eigh(stack, UPLO, False)[::2], a, UPLO=UPLO)


def svdvals(x: ArrayLike, /) -> Any:
    return _each("svdvals", core._svdvals, x)


def svd(
    a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    if hermitian:
        raise Unsupported
    if not compute_uv:
        return svdvals(a)
    return _each("svd", lambda x: core._svd(x, full_matrices), a, full_matrices=full_matrices)


def pinv(a: ArrayLike, rcond: Any = None, hermitian: bool = False, *, rtol: Any = NOT_GIVEN) -> Any:
    a = as_array(a)
    if rtol is None and a.dtype.kind in "fc":
        rtol = max(a.shape[-2:], default=0) * numpy.finfo(a.dtype).eps
    cutoffs = [each for each in (rcond, rtol) if each is not None and each is not NOT_GIVEN]
    cutoff, *others = cutoffs or [1e-15]
    if hermitian or others or rtol is None or a.ndim < 2 or not numpy.isscalar(cutoff):
        raise Unsupported
    return _each("pinv", lambda stack: core._pinv(stack, cutoff), a, rcond=cutoff)


def lstsq(a: ArrayLike, b: ArrayLike, rcond: Any = None) -> tuple[Any, ...]:
    a, b = as_array(a), as_array(b)
    dtypes = [each.dtype if each.dtype.kind in "fc" else numpy.dtype(float) for each in (a, b)]
    if a.ndim != 2 or b.ndim not in (1, 2) or len(a) != len(b) or numpy.float16 in dtypes:
        raise Unsupported
    dtype = numpy.result_type(*dtypes)
    cutoff = numpy.finfo(float).eps * max(a.shape) if rcond is None else float(rcond)
    if not 0 < cutoff < 1:
        cutoff = numpy.finfo(float).eps / 2  # as in LAPACK
    wide = (each.astype(numpy.result_type(dtype, float)) for each in (a, b.reshape(len(b), -1)))
    solution, residuals, rank, values, doubtful = core._lstsq(*(x[None] for x in wide), cutoff)
    if doubtful.any():
        raise Unsupported
    count = numpy.int32(rank.item())
    residuals = residuals[0, : None if count == a.shape[1] < len(a) else 0]
    reals = [each.astype(numpy.finfo(dtype).dtype) for each in (residuals, values[0])]
    return solution.reshape(-1, *b.shape[1:]).astype(dtype), reals[0], count, reals[1]


for _function in (
    *(solve, inv, det, slogdet, cholesky, qr),
    *(eigh, eigvalsh, svdvals, svd, pinv, lstsq),
):
    on_device(_function, f"linalg.{_function.__name__}")
