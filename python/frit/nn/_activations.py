"""The activations of `functional`, as modules."""

from frit._core import ndarray
from frit._types import ArrayLike
from frit.nn import functional
from frit.nn._module import Module


class ReLU(Module):
    """Gives `max(x, 0)` for each element."""

    def __init__(self, inplace: bool = False) -> None:
        self.inplace = inplace

    def forward(self, input: ArrayLike) -> ndarray:
        return functional.relu(input, self.inplace)


class LeakyReLU(Module):
    """Gives `x` where it is positive, and `negative_slope * x` elsewhere."""

    _settings = ("negative_slope",)

    def __init__(self, negative_slope: float = 0.01, inplace: bool = False) -> None:
        self.negative_slope, self.inplace = negative_slope, inplace

    def forward(self, input: ArrayLike) -> ndarray:
        return functional.leaky_relu(input, self.negative_slope, self.inplace)


class Hardtanh(Module):
    """Clips each element to the range from `min_val` to `max_val`."""

    _settings = ("min_val", "max_val")

    def __init__(self, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> None:
        self.min_val, self.max_val, self.inplace = min_val, max_val, inplace

    def forward(self, input: ArrayLike) -> ndarray:
        return functional.hardtanh(input, self.min_val, self.max_val, self.inplace)


class ReLU6(Hardtanh):
    """Clips each element to the range from 0 to 6."""

    def __init__(self, inplace: bool = False) -> None:
        super().__init__(0.0, 6.0, inplace)


class ELU(Module):
    """Gives `x` where it is positive, and `alpha * (exp(x) - 1)` elsewhere."""

    _settings = ("alpha",)

    def __init__(self, alpha: float = 1.0, inplace: bool = False) -> None:
        self.alpha, self.inplace = alpha, inplace

    def forward(self, input: ArrayLike) -> ndarray:
        return functional.elu(input, self.alpha, self.inplace)


class SiLU(Module):
    """Gives `x * sigmoid(x)` for each element."""

    def __init__(self, inplace: bool = False) -> None:
        self.inplace = inplace

    def forward(self, input: ArrayLike) -> ndarray:
        return functional.silu(input, self.inplace)


class GELU(Module):
    """Gives `x` times the normal distribution function at `x`, as `functional.gelu` does."""

    _settings = ("approximate",)

    def __init__(self, approximate: str = "none") -> None:
        self.approximate = approximate

    def forward(self, input: ArrayLike) -> ndarray:
        return functional.gelu(input, self.approximate)


class Sigmoid(Module):
    """Gives `1 / (1 + exp(-x))` for each element."""

    def forward(self, input: ArrayLike) -> ndarray:
        return functional.sigmoid(input)


class LogSigmoid(Module):
    """Gives `log(sigmoid(x))` for each element, without overflow."""

    def forward(self, input: ArrayLike) -> ndarray:
        return functional.logsigmoid(input)


class Tanh(Module):
    """Gives the hyperbolic tangent of each element."""

    def forward(self, input: ArrayLike) -> ndarray:
        return functional.tanh(input)


class Softplus(Module):
    """Gives `log(1 + exp(beta * x)) / beta`, or `x` where `beta * x` exceeds `threshold`."""

    _settings = ("beta", "threshold")

    def __init__(self, beta: float = 1.0, threshold: float = 20.0) -> None:
        self.beta, self.threshold = beta, threshold

    def forward(self, input: ArrayLike) -> ndarray:
        return functional.softplus(input, self.beta, self.threshold)


class _AlongAxis(Module):
    _settings = ("dim",)

    def __init__(self, dim: int | None = None) -> None:
        self.dim = dim


class Softmax(_AlongAxis):
    """Gives `exp(x)`, scaled so that it sums to 1 along the axis `dim`."""

    def forward(self, input: ArrayLike) -> ndarray:
        return functional.softmax(input, self.dim)


class LogSoftmax(_AlongAxis):
    """Gives the logarithm of the softmax along the axis `dim`."""

    def forward(self, input: ArrayLike) -> ndarray:
        return functional.log_softmax(input, self.dim)
