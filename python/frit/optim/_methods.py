"""SGD, Adam, AdamW and RMSprop. The core makes their updates."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import frit.numpy as np
from frit import _core
from frit._core import ndarray
from frit._recording import with_recording
from frit.optim._base import Optimizer

_Group = Mapping[str, Any]


class _Fused(Optimizer):
    def _method(self, group: _Group) -> tuple[str | float, ...]:
        """The name and the fields of the core's method."""
        raise NotImplementedError

    def _state_names(self, group: _Group) -> list[str]:
        raise NotImplementedError

    def _steps_taken(self, state: _Group) -> int:
        return int(state.get("step", 0))

    def _check(self, group: _Group) -> None:
        for name in ("lr", "momentum", "weight_decay", "eps", "alpha"):
            if not group.get(name, 0) >= 0:
                raise ValueError(f"{type(self).__name__}: {name} is {group[name]}, below 0")

    def step(self, closure: Callable[[], ndarray] | None = None) -> ndarray | None:
        """Updates the parameters that have gradients, and returns what `closure` returns.

        This starts the pending forward and backward passes and the update on the device, and does
        not wait for them.
        """
        loss = with_recording(True, closure) if closure else None
        groups, stepped = [], []
        for group in self.param_groups:
            names, members = self._state_names(group), []
            for parameter in group["params"]:
                if parameter.grad is None:
                    continue
                state = self.state[parameter]
                step = self._steps_taken(state) + 1
                for name in names:
                    if state.get(name) is None:
                        state["step"] = step - 1  # in case this one fails
                        state[name] = _core.keep_on_device(np.zeros_like(parameter, order="C"))
                members.append((parameter, [state[name] for name in names], step))
                stepped.append((state, step))
            groups.append((self._method(group), members))
        _core.nn.update(groups)
        for state, step in stepped:
            state["step"] = step
        return loss


class SGD(_Fused):
    """Stochastic gradient descent, with optional momentum and weight decay.

    optimizer = SGD(model.parameters(), lr=0.1, momentum=0.9)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    """

    def __init__(
        self,
        params: Iterable[ndarray] | Iterable[dict[str, Any]],
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        settings = {"lr": lr, "momentum": momentum, "dampening": dampening}
        settings |= {"weight_decay": weight_decay, "nesterov": nesterov, "maximize": maximize}
        super().__init__(params, settings)

    def _check(self, group: _Group) -> None:
        super()._check(group)
        if group["nesterov"] and (group["momentum"] <= 0 or group["dampening"] != 0):
            raise ValueError("SGD: nesterov needs a momentum, and no dampening")

    def _method(self, group: _Group) -> tuple[str | float, ...]:
        names = ("lr", "momentum", "dampening", "weight_decay", "nesterov", "maximize")
        return "sgd", *map(group.__getitem__, names)

    def _state_names(self, group: _Group) -> list[str]:
        return ["momentum_buffer"] if group["momentum"] != 0 else []

    # SGD needs the count only to tell its first step, which starts the velocity.
    def _steps_taken(self, state: _Group) -> int:
        return 0 if state.get("momentum_buffer") is None else int(state.get("step", 1))


class Adam(_Fused):
    """Steps by the running mean of the gradient, over the root of that of its square.

    `betas` are the decay rates of those two means. With `amsgrad` the second is replaced by its
    maximum so far. `weight_decay` adds a multiple of the parameter to its gradient.
    """

    _is_decoupled = False

    def __init__(
        self,
        params: Iterable[ndarray] | Iterable[dict[str, Any]],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        settings: dict[str, Any] = {"lr": lr, "betas": betas, "eps": eps}
        settings |= {"weight_decay": weight_decay, "amsgrad": amsgrad, "maximize": maximize}
        super().__init__(params, settings)

    def _check(self, group: _Group) -> None:
        super()._check(group)
        if len(group["betas"]) != 2 or not all(0 <= beta < 1 for beta in group["betas"]):
            raise ValueError(
                f"{type(self).__name__}: betas are {group['betas']}, not two in [0, 1)"
            )

    def _method(self, group: _Group) -> tuple[str | float, ...]:
        numbers = (group["lr"], *group["betas"], group["eps"], group["weight_decay"])
        is_decoupled = self._is_decoupled or group.get("decoupled_weight_decay", False)
        return "adam", *numbers, is_decoupled, group["amsgrad"], group["maximize"]

    def _state_names(self, group: _Group) -> list[str]:
        return ["exp_avg", "exp_avg_sq", *["max_exp_avg_sq"] * bool(group["amsgrad"])]


class AdamW(Adam):
    """`Adam` with a weight decay that shrinks the parameters directly, and not by the gradient."""

    _is_decoupled = True

    def __init__(
        self,
        params: Iterable[ndarray] | Iterable[dict[str, Any]],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(params, lr, betas, eps, weight_decay, amsgrad, maximize=maximize)

    def add_param_group(self, param_group: _Group) -> None:
        super().add_param_group({**param_group, "decoupled_weight_decay": True})


class RMSprop(_Fused):
    """Steps by the gradient, over the root of the running mean of its square.

    `alpha` is the decay rate of that mean. With `centered` the running variance takes its place.
    """

    def __init__(
        self,
        params: Iterable[ndarray] | Iterable[dict[str, Any]],
        lr: float = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        settings = {"lr": lr, "alpha": alpha, "eps": eps, "weight_decay": weight_decay}
        settings |= {"momentum": momentum, "centered": centered, "maximize": maximize}
        super().__init__(params, settings)

    def _method(self, group: _Group) -> tuple[str | float, ...]:
        names = ("lr", "alpha", "eps", "weight_decay", "momentum", "centered", "maximize")
        return "rmsprop", *map(group.__getitem__, names)

    def _state_names(self, group: _Group) -> list[str]:
        wanted = {
            "square_avg": True,
            "momentum_buffer": group["momentum"],
            "grad_avg": group["centered"],
        }
        return [name for name, is_wanted in wanted.items() if is_wanted]
