"""PyTorch's schedules. Each scales the rate that it finds, so several can be combined."""

import math
from collections.abc import Mapping
from typing import Any

from frit.nn import _module
from frit.optim._base import Optimizer

__all__ = ["CosineAnnealingLR", "LRScheduler", "StepLR"]


class LRScheduler:
    """The base of schedules. A subclass defines `get_lr`."""

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        for group in optimizer.param_groups:
            if last_epoch == -1:
                group.setdefault("initial_lr", group["lr"])
            elif "initial_lr" not in group:
                raise ValueError("to resume with last_epoch, load the optimiser's state first")
        self.optimizer, self.last_epoch = optimizer, last_epoch
        self.base_lrs = [group["initial_lr"] for group in optimizer.param_groups]
        self._step_count = 0
        self.step()

    def get_lr(self) -> list[float]:
        """Computes the rate of each parameter group for the epoch `last_epoch`."""
        raise NotImplementedError(f"{type(self).__name__} has no get_lr()")

    def get_last_lr(self) -> list[float]:
        """The present rate of each parameter group."""
        return [group["lr"] for group in self.optimizer.param_groups]

    def step(self) -> None:
        """Advances by one epoch, and sets the optimiser's rates."""
        self.last_epoch += 1
        self._step_count += 1
        for group, rate in zip(self.optimizer.param_groups, self.get_lr(), strict=False):
            group["lr"] = rate

    def state_dict(self) -> dict[str, Any]:
        """The attributes of the schedule, without its optimiser."""
        return {name: value for name, value in vars(self).items() if name != "optimizer"}

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Restores what `state_dict` gave. The present rates are in the optimiser's state."""
        if lacking := self.state_dict().keys() - state_dict.keys():
            raise _module.StateError(
                f"the state is not {type(self).__name__}'s: it lacks {sorted(lacking)}"
            )
        vars(self).update(state_dict)


class StepLR(LRScheduler):
    """Multiplies the rates by `gamma` after every `step_size` epochs."""

    def __init__(
        self, optimizer: Optimizer, step_size: int, gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        if step_size < 1:
            raise ValueError(f"StepLR: step_size is {step_size}, below 1")
        self.step_size, self.gamma = step_size, gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        drops = self.last_epoch > 0 and self.last_epoch % self.step_size == 0
        return [rate * self.gamma if drops else rate for rate in self.get_last_lr()]


class CosineAnnealingLR(LRScheduler):
    """Lowers the rates to `eta_min` in `T_max` epochs, along half a period of a cosine."""

    def __init__(
        self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1
    ) -> None:
        if T_max < 1:
            raise ValueError(f"CosineAnnealingLR: T_max is {T_max}, below 1")
        self.T_max, self.eta_min = T_max, eta_min
        super().__init__(optimizer, last_epoch)

    def _height(self, epoch: int) -> float:
        return (1 + math.cos(math.pi * epoch / self.T_max)) / 2

    def get_lr(self) -> list[float]:
        if self.last_epoch == 0:
            return self.get_last_lr()
        # At the bottom of the curve, or on resuming, there is no rate to scale.
        if self._step_count == 1 or (self.last_epoch - 1) % (2 * self.T_max) == self.T_max:
            rates, factor = self.base_lrs, self._height(self.last_epoch)
        else:
            rates = self.get_last_lr()
            factor = self._height(self.last_epoch) / self._height(self.last_epoch - 1)
        return [self.eta_min + (rate - self.eta_min) * factor for rate in rates]
