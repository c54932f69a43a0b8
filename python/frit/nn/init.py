"""PyTorch's `torch.nn.init`. Each fills its array and returns it; `np.random.seed` seeds them."""

import math

import frit.numpy as np
from frit import _core
from frit._core import ndarray
from frit._types import ArrayLike
from frit.numpy import _global_random

_GAINS = {"sigmoid": 1.0, "tanh": 5 / 3, "relu": math.sqrt(2), "selu": 0.75}


def _filled(tensor: ndarray, values: ArrayLike) -> ndarray:
    tensor.detach()[...] = values
    _core.compute(tensor)  # or it would fuse with the first step, whose kernels no other could use
    return tensor


def _draw(tensor: ndarray, distribution: str) -> ndarray:
    dtype = np.float64 if tensor.dtype == np.float64 else np.float32
    draw = getattr(_global_random.key_stream(), distribution)
    values: ndarray = _core.call_on(tensor.device, draw, tensor.shape, dtype)
    return values


def _fans(tensor: ndarray) -> dict[str, int]:
    if tensor.ndim < 2:
        raise ValueError(f"an array of shape {tensor.shape} has no fan in and fan out")
    taps = math.prod(tensor.shape[2:])
    return {"fan_in": max(tensor.shape[1] * taps, 1), "fan_out": max(tensor.shape[0] * taps, 1)}


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """The factor for initial weights that keeps the variance through an activation.

    `param` is the slope of "leaky_relu".
    """
    if nonlinearity == "leaky_relu":
        return math.sqrt(2 / (1 + (0.01 if param is None else param) ** 2))
    if nonlinearity == "linear" or nonlinearity.startswith("conv"):
        return 1.0
    if nonlinearity not in _GAINS:
        raise ValueError(f"there is no gain for the nonlinearity {nonlinearity!r}")
    return _GAINS[nonlinearity]


def constant_(tensor: ndarray, val: float) -> ndarray:
    """Fills the array with `val`."""
    return _filled(tensor, val)


def zeros_(tensor: ndarray) -> ndarray:
    """Fills the array with zeros."""
    return _filled(tensor, 0)


def ones_(tensor: ndarray) -> ndarray:
    """Fills the array with ones."""
    return _filled(tensor, 1)


def eye_(tensor: ndarray) -> ndarray:
    """Fills a matrix with ones on its diagonal and zeros elsewhere."""
    rows, columns = tensor.shape
    return _filled(tensor, np.eye(rows, columns, dtype=tensor.dtype, device=tensor.device))


def uniform_(tensor: ndarray, a: float = 0.0, b: float = 1.0) -> ndarray:
    """Fills the array with uniform random numbers between `a` and `b`."""
    return _filled(tensor, _draw(tensor, "uniform") * float(b - a) + float(a))


def normal_(tensor: ndarray, mean: float = 0.0, std: float = 1.0) -> ndarray:
    """Fills the array with normal random numbers."""
    return _filled(tensor, _draw(tensor, "normal") * float(std) + float(mean))


def trunc_normal_(
    tensor: ndarray, mean: float = 0.0, std: float = 1.0, a: float = -2.0, b: float = 2.0
) -> ndarray:
    """Fills the array with normal random numbers, drawn again until they lie from `a` to `b`."""
    from statistics import NormalDist  # slow to import

    if not NormalDist(mean, std).cdf(b) - NormalDist(mean, std).cdf(a) > 1e-3:
        raise ValueError(f"trunc_normal_: [{a}, {b}] is too small a part of the distribution")
    values = np.full(tensor.shape, np.nan, tensor.dtype, device=tensor.device)
    while (outside := ~((values >= a) & (values <= b))).any():
        values = np.where(outside, normal_(np.empty_like(values), mean, std), values)
    return _filled(tensor, values)


def xavier_normal_(tensor: ndarray, gain: float = 1.0) -> ndarray:
    """Fills the array with normal numbers of the variance `2 * gain**2 / (fan_in + fan_out)`."""
    return normal_(tensor, 0, gain * math.sqrt(2 / sum(_fans(tensor).values())))


def xavier_uniform_(tensor: ndarray, gain: float = 1.0) -> ndarray:
    """Fills the array with uniform numbers of the variance `2 * gain**2 / (fan_in + fan_out)`."""
    bound = gain * math.sqrt(6 / sum(_fans(tensor).values()))
    return uniform_(tensor, -bound, bound)


def _kaiming_deviation(tensor: ndarray, a: float, mode: str, nonlinearity: str) -> float:
    if mode not in ("fan_in", "fan_out"):
        raise ValueError(f"mode is 'fan_in' or 'fan_out', not {mode!r}")
    return calculate_gain(nonlinearity, a) / math.sqrt(_fans(tensor)[mode])


def kaiming_normal_(
    tensor: ndarray, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu"
) -> ndarray:
    """Fills the array with normal numbers of the variance `gain**2 / fan`.

    `mode` names the fan, and the gain is `calculate_gain(nonlinearity, a)`.
    """
    return normal_(tensor, 0, _kaiming_deviation(tensor, a, mode, nonlinearity))


def kaiming_uniform_(
    tensor: ndarray, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu"
) -> ndarray:
    """As `kaiming_normal_`, with uniform numbers of the same variance."""
    bound = math.sqrt(3) * _kaiming_deviation(tensor, a, mode, nonlinearity)
    return uniform_(tensor, -bound, bound)


def _reset_layer(weight: ndarray, bias: ndarray | None) -> None:
    bound = 1 / math.sqrt(_fans(weight)["fan_in"])
    uniform_(weight, -bound, bound)
    if bias is not None:
        uniform_(bias, -bound, bound)
