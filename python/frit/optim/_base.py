"""Parameter groups and state, which all optimisers share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from typing import Any

from frit import _core
from frit._core import ndarray
from frit.nn._module import StateError, clear_gradients, copy_like


class _ByIdentity(MutableMapping[ndarray, dict[str, Any]]):
    """A dict whose keys are arrays, which have no hash. A new key gets an empty dict."""

    def __init__(self, pairs: Iterable[tuple[ndarray, dict[str, Any]]] = ()) -> None:
        self._pairs = {id(key): (key, value) for key, value in pairs}

    def __getitem__(self, key: ndarray) -> dict[str, Any]:
        return self._pairs.setdefault(id(key), (key, {}))[1]

    def __setitem__(self, key: ndarray, value: dict[str, Any]) -> None:
        self._pairs[id(key)] = (key, value)

    def __delitem__(self, key: ndarray) -> None:
        del self._pairs[id(key)]

    def __contains__(self, key: object) -> bool:
        return id(key) in self._pairs

    def __iter__(self) -> Iterator[ndarray]:
        return (key for key, _ in self._pairs.values())

    def __len__(self) -> int:
        return len(self._pairs)

    def __reduce__(self) -> tuple[object, ...]:
        return _ByIdentity, (list(self._pairs.values()),)


def _listed(parameters: Any) -> list[Any]:
    if isinstance(parameters, set):
        raise TypeError(
            "parameters need an order that is the same in every run, and a set has none"
        )
    return [parameters] if isinstance(parameters, _core.ArrayBase) else list(parameters)


class Optimizer:
    """The base of optimisers. A subclass defines `step`.

    `params` holds arrays, or dicts that each have "params" and the settings of that group.
    `defaults` has the settings that a group leaves out.
    """

    def __init__(
        self, params: Iterable[ndarray] | Iterable[dict[str, Any]], defaults: dict[str, Any]
    ) -> None:
        self.defaults = defaults
        self.state = _ByIdentity()
        self.param_groups: list[dict[str, Any]] = []
        given = _listed(params)
        if not given:
            raise ValueError(f"{type(self).__name__} got no parameters")
        for group in given if isinstance(given[0], dict) else [{"params": given}]:
            self.add_param_group(group)

    def _parameters(self) -> list[ndarray]:
        return [parameter for group in self.param_groups for parameter in group["params"]]

    def _check(self, group: Mapping[str, Any]) -> None:
        """Raises if a setting is out of range."""

    def add_param_group(self, param_group: Mapping[str, Any]) -> None:
        """Adds the parameters under the key "params". The other keys are their settings."""
        parameters = _listed(param_group["params"])
        for each in parameters:
            if not isinstance(each, _core.Array):
                raise TypeError(f"parameters are Frit's arrays, not {type(each).__name__}")
            if not _core.is_leaf(each):
                raise ValueError(f"a parameter of shape {each.shape} is no leaf; detach() it")
        everyone = [*self._parameters(), *parameters]
        if len(set(map(id, everyone))) < len(everyone):
            raise ValueError("a parameter is given twice")
        group = {**self.defaults, **param_group, "params": parameters}
        self._check(group)
        self.param_groups.append(group)

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Sets the gradients of the parameters to `None`, or else fills them with zeros."""
        for group in self.param_groups:
            clear_gradients(group["params"], set_to_none)

    def step(self, closure: Callable[[], ndarray] | None = None) -> ndarray | None:
        """Updates the parameters from their gradients."""
        raise NotImplementedError(f"{type(self).__name__} has no step()")

    def state_dict(self) -> dict[str, Any]:
        """The state and the settings in PyTorch's form, with the parameters numbered in order.

        The arrays are not copies, and so go on changing.
        """
        numbers = {id(parameter): number for number, parameter in enumerate(self._parameters())}
        return {
            "state": {
                numbers[id(p)]: dict(self.state[p]) for p in self._parameters() if p in self.state
            },
            "param_groups": [
                {**group, "params": [numbers[id(p)] for p in group["params"]]}
                for group in self.param_groups
            ],
        }

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Copies in what `state_dict` gave, or raises and changes nothing."""
        if not {"state", "param_groups"} <= state_dict.keys():
            raise StateError("an optimiser's state has the keys 'state' and 'param_groups'")
        saved = state_dict["param_groups"]
        sizes = [[len(group["params"]) for group in each] for each in (saved, self.param_groups)]
        if sizes[0] != sizes[1]:
            raise StateError(f"param_groups has groups of {sizes[0]} parameters, not {sizes[1]}")
        groups = [
            {**own, **group, "params": own["params"]}
            for own, group in zip(self.param_groups, saved, strict=True)
        ]
        for group, given in zip(groups, saved, strict=True):
            if lacking := self.defaults.keys() - given.keys():
                raise StateError(
                    f"the state is not {type(self).__name__}'s: it lacks {sorted(lacking)}"
                )
            self._check(group)
        numbers = [number for group in saved for number in group["params"]]
        state = _ByIdentity()
        for number, parameter in zip(numbers, self._parameters(), strict=True):
            for name, value in state_dict["state"].get(number, {}).items():
                if name == "step":
                    value = int(value)
                elif getattr(value, "ndim", 0) > 0 or (
                    hasattr(value, "ndim") and not parameter.ndim
                ):
                    value = copy_like(value, parameter, f"state.{number}.{name}")
                state[parameter][name] = value
        self.state = state
        for own, group in zip(self.param_groups, groups, strict=True):
            own.update(group)
