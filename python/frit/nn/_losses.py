"""The losses of `functional`, as modules."""

from collections.abc import Callable
from typing import Any

from frit.nn import functional
from frit.nn._module import Module


class _Loss(Module):
    """Its settings are attributes, which are passed on by name."""

    def __init__(self, function: Callable[..., Any], **settings: Any) -> None:
        self._function, self._keywords = function, tuple(settings)
        for name, value in settings.items():
            if name.endswith("weight"):
                self.register_buffer(name, value)
            else:
                setattr(self, name, value)

    def forward(self, input: Any, target: Any) -> Any:
        return self._function(input, target, **{k: getattr(self, k) for k in self._keywords})


class MSELoss(_Loss):
    def __init__(self, *, reduction: str = "mean") -> None:
        super().__init__(functional.mse_loss, reduction=reduction)


class L1Loss(_Loss):
    def __init__(self, *, reduction: str = "mean") -> None:
        super().__init__(functional.l1_loss, reduction=reduction)


class SmoothL1Loss(_Loss):
    def __init__(self, *, reduction: str = "mean", beta: float = 1.0) -> None:
        super().__init__(functional.smooth_l1_loss, reduction=reduction, beta=beta)


class HuberLoss(_Loss):
    def __init__(self, reduction: str = "mean", delta: float = 1.0) -> None:
        super().__init__(functional.huber_loss, reduction=reduction, delta=delta)


class KLDivLoss(_Loss):
    def __init__(self, *, reduction: str = "mean", log_target: bool = False) -> None:
        super().__init__(functional.kl_div, reduction=reduction, log_target=log_target)


class BCELoss(_Loss):
    def __init__(self, weight: Any = None, *, reduction: str = "mean") -> None:
        super().__init__(functional.binary_cross_entropy, weight=weight, reduction=reduction)


class BCEWithLogitsLoss(_Loss):
    def __init__(
        self, weight: Any = None, *, reduction: str = "mean", pos_weight: Any = None
    ) -> None:
        function = functional.binary_cross_entropy_with_logits
        super().__init__(function, weight=weight, reduction=reduction, pos_weight=pos_weight)


class NLLLoss(_Loss):
    def __init__(
        self, weight: Any = None, *, ignore_index: int = -100, reduction: str = "mean"
    ) -> None:
        function = functional.nll_loss
        super().__init__(function, weight=weight, ignore_index=ignore_index, reduction=reduction)


class CrossEntropyLoss(_Loss):
    def __init__(
        self,
        weight: Any = None,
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
