"""The error, gamma, Bessel and logistic functions, which fuse like any other arithmetic."""

from __future__ import annotations

from frit import _core, _types
from frit.cupyx.scipy import _host, _routing
from frit.numpy import _dispatch

_OF_ONE = (
    "digamma entr erf erfc erfcinv erfcx erfinv expit gamma gammaln gammasgn i0 i0e i1 i1e j0 j1 "
    "k0 k0e k1 k1e log_expit log_ndtr loggamma logit ndtr ndtri psi rgamma y0 y1"
)
_OF_TWO = "kl_div rel_entr xlog1py xlogy"

__all__ = ["log_softmax", "logsumexp", "softmax"]
__all__ += f"{_OF_ONE} {_OF_TWO}".split()
__getattr__ = _host.members_of(__name__)


def _real(value: object) -> _core.ndarray:
    array = _dispatch.as_array(value)
    if array.dtype.kind == "c":
        raise _dispatch.Unsupported
    return array


def _define(name: str, arity: int) -> None:
    def of_one(x: _types.ArrayLike, /, out: None = None) -> _core.ndarray:
        return _dispatch.core._special("digamma" if name == "psi" else name, _real(x))

    def of_two(x: _types.ArrayLike, y: _types.ArrayLike, /, out: None = None) -> _core.ndarray:
        is_number = [type(each) in (int, float) for each in (x, y)]
        first = x if is_number[0] and not is_number[1] else _real(x)
        return _dispatch.core._special(name, first, y if is_number[1] else _real(y))

    summary = f"`scipy.special.{name}` of each element. Complex numbers go to the host."
    globals()[name] = _routing.named(of_one if arity == 1 else of_two, name, summary)


for _arity, _names in enumerate([_OF_ONE, _OF_TWO], 1):
    for _name in _names.split():
        _define(_name, _arity)


@_routing.on_device
def softmax(x: _types.ArrayLike, axis: _types.Axis = None) -> _core.ndarray:
    """`exp(x) / exp(x).sum(axis)`, without overflow."""
    return _dispatch.core._softmax(_real(x), axis)


@_routing.on_device
def log_softmax(x: _types.ArrayLike, axis: _types.Axis = None) -> _core.ndarray:
    """The logarithm of `softmax`, without underflow."""
    return _dispatch.core._log_softmax(_real(x), axis)


@_routing.on_device
def logsumexp(
    a: _types.ArrayLike, axis: _types.Axis = None, b: object = None, keepdims: bool = False
) -> _core.ndarray:
    """`log(exp(a).sum(axis))`, without overflow. With the weights `b` it runs on the host."""
    array = _real(a)
    if b is not None or array.size == 0:
        raise _dispatch.Unsupported
    return _dispatch.core._logsumexp(array, axis, keepdims)
