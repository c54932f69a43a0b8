"""The losses of `functional`, as modules."""

from collections.abc import Callable

from frit._core import ndarray
from frit._types import ArrayLike
from frit.nn import functional
from frit.nn._module import Module


class _Loss(Module):
    """A loss that keeps its settings as attributes, and passes them to its function by name."""

    def __init__(self, function: Callable[..., ndarray], **settings: ArrayLike | None) -> None:
        self._function, self._keywords = function, tuple(settings)
        for name, value in settings.items():
            if name.endswith("weight"):
                self.register_buffer(name, value)
            else:
                setattr(self, name, value)

    def forward(self, input: ArrayLike, target: ArrayLike) -> ndarray:
        """The loss of the prediction `input` against `target`."""
        return self._function(input, target, **{k: getattr(self, k) for k in self._keywords})


class MSELoss(_Loss):
    """The squared differences of input and target. `reduction` is "mean", "sum" or "none"."""

    def __init__(self, *, reduction: str = "mean") -> None:
        super().__init__(functional.mse_loss, reduction=reduction)


class L1Loss(_Loss):
    """The absolute differences of input and target."""

    def __init__(self, *, reduction: str = "mean") -> None:
        super().__init__(functional.l1_loss, reduction=reduction)


class SmoothL1Loss(_Loss):
    """A loss that is quadratic for differences below `beta`, and has the slope 1 beyond."""

    def __init__(self, *, reduction: str = "mean", beta: float = 1.0) -> None:
        super().__init__(functional.smooth_l1_loss, reduction=reduction, beta=beta)


class HuberLoss(_Loss):
    """A loss that is quadratic for differences below `delta`, and has the slope `delta` beyond."""

    def __init__(self, reduction: str = "mean", delta: float = 1.0) -> None:
        super().__init__(functional.huber_loss, reduction=reduction, delta=delta)


class KLDivLoss(_Loss):
    """The Kullback-Leibler divergence, for an input of log-probabilities."""

    def __init__(self, *, reduction: str = "mean", log_target: bool = False) -> None:
        super().__init__(functional.kl_div, reduction=reduction, log_target=log_target)


class BCELoss(_Loss):
    """The binary cross entropy, for an input of probabilities."""

    def __init__(self, weight: ArrayLike | None = None, *, reduction: str = "mean") -> None:
        super().__init__(functional.binary_cross_entropy, weight=weight, reduction=reduction)


class BCEWithLogitsLoss(_Loss):
    """The binary cross entropy, for an input of logits."""

    def __init__(
        self,
        weight: ArrayLike | None = None,
        *,
        reduction: str = "mean",
        pos_weight: ArrayLike | None = None,
    ) -> None:
        function = functional.binary_cross_entropy_with_logits
        super().__init__(function, weight=weight, reduction=reduction, pos_weight=pos_weight)


class NLLLoss(_Loss):
    """Minus the log-probability that the input gives each target class."""

    def __init__(
        self, weight: ArrayLike | None = None, *, ignore_index: int = -100, reduction: str = "mean"
    ) -> None:
        function = functional.nll_loss
        super().__init__(function, weight=weight, ignore_index=ignore_index, reduction=reduction)


class CrossEntropyLoss(_Loss):
    """The cross entropy of logits and target classes, as `functional.cross_entropy` gives it."""

    def __init__(
        self,
        weight: ArrayLike | None = None,
        *,
        ignore_index: int = -100,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(
            functional.cross_entropy,
            weight=weight,
            ignore_index=ignore_index,
            reduction=reduction,
            label_smoothing=label_smoothing,
        )
