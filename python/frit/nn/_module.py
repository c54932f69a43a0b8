"""`Module` and `Parameter`. Parameters, buffers and children are a module's plain attributes."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Self, TypeVar, cast

import numpy

import frit.numpy as np
from frit import _core
from frit._core import ndarray
from frit._recording import no_grad
from frit._types import ArrayLike, DeviceLike, DTypeLike, Shape

_Member = TypeVar("_Member")


class _MarkedArrays(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return _core.is_parameter(instance)


def _unshared(data: ArrayLike) -> ndarray:
    """The array, or a copy if the host can see its memory, since writes would then have to wait."""
    array: ndarray = np.asarray(data)
    return array.copy("K") if _core.is_shared(array) else array


class Parameter(metaclass=_MarkedArrays):
    """Makes a view of `data` that a `Module` counts among its parameters.

    The result is an ordinary array, for which `isinstance(array, Parameter)` is true.

        self.scale = Parameter(np.ones(8, np.float32))
    """

    def __new__(cls, data: ArrayLike, requires_grad: bool = True) -> Any:
        with no_grad():
            array = _unshared(data).detach()
        array.requires_grad = requires_grad
        _core.mark_as_parameter(array)
        return array


class IncompatibleKeys(NamedTuple):
    """The keys that a state lacked, and those that the module had no use for."""

    missing_keys: list[str]
    unexpected_keys: list[str]


class StateError(ValueError, RuntimeError):
    """A state does not suit what it is loaded into. PyTorch raises either of these."""


def _distinct(named: Iterable[tuple[str, _Member]]) -> Iterator[tuple[str, _Member]]:
    seen = set()
    for name, value in named:
        if id(value) not in seen:
            seen.add(id(value))
            yield name, value


def _joined(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name


def copy_like(value: ArrayLike, model: ndarray, key: str) -> ndarray:
    """`value` with the dtype and the device of `model`, whose shape it must have."""
    with no_grad():
        array = np.asarray(value, device=model.device)
        if not isinstance(array, _core.Array) or array.dtype.kind == "c":
            raise StateError(f"{key} holds {array.dtype}, and not real numbers")
        if array.shape != model.shape:
            raise StateError(f"{key} has the shape {array.shape}, and {model.shape} is needed")
        return cast(ndarray, _core.keep_on_device(array.astype(model.dtype, order="C")))


class Module:
    """The base of layers and models. A subclass sets its attributes and defines `forward`.

    class Residual(Module):
        def __init__(self, width):
            self.linear = Linear(width, width)

        def forward(self, x):
            return x + functional.relu(self.linear(x))
    """

    training = True
    _buffers: Mapping[str, bool] = {}  # whether each is in the state
    _settings: tuple[str, ...] = ()  # the attributes that `repr` shows

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        """Computes the module's output from its inputs. Calling the module calls this."""
        raise NotImplementedError(f"{type(self).__name__} has no forward()")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Calls `forward`."""
        return self.forward(*args, **kwargs)

    def __setattr__(self, name: str, value: Any) -> None:
        replaces_parameter = _core.is_parameter(vars(self).get(name))
        if replaces_parameter and value is not None and not _core.is_parameter(value):
            raise TypeError(
                f"{name} is a parameter; assign an nn.Parameter, or write to {name}[...]"
            )
        if name in self._buffers and value is not None:
            value = _core.keep_on_device(_unshared(value))
        elif vars(self).get(name, self) is None:
            delattr(self, name)  # as in PyTorch, a placeholder has no place in the order
        super().__setattr__(name, value)

    def register_buffer(self, name: str, tensor: ArrayLike | None, persistent: bool = True) -> None:
        """Adds an array that moves with the module but is not trained.

        If it is `persistent`, it is part of `state_dict()`.
        """
        self._buffers = {**self._buffers, name: persistent}
        setattr(self, name, tensor)

    def register_parameter(self, name: str, param: ndarray | None) -> None:
        """Sets the attribute `name` to a `Parameter` or to `None`."""
        if param is not None and not _core.is_parameter(param):
            raise TypeError(f"{name} must be an nn.Parameter or None, not {type(param).__name__}")
        setattr(self, name, param)

    def add_module(self, name: str, module: Module | None) -> None:
        """Sets the attribute `name` to a child module or to `None`."""
        if module is not None and not isinstance(module, Module):
            raise TypeError(f"{name} must be a Module, not {type(module).__name__}")
        setattr(self, name, module)

    def _children(self) -> list[tuple[str, Module]]:
        return [(name, value) for name, value in vars(self).items() if isinstance(value, Module)]

    def _tree(self, prefix: str, recurse: bool = True) -> Iterator[tuple[str, Module]]:
        yield prefix, self
        for name, child in self._children() if recurse else ():
            yield from child._tree(_joined(prefix, name))

    def _own_parameters(self, prefix: str) -> Iterator[tuple[str, ndarray]]:
        members = vars(self).items()
        return ((_joined(prefix, k), v) for k, v in members if _core.is_parameter(v))

    def _own_buffers(self, prefix: str, all_of_them: bool = True) -> Iterator[tuple[str, ndarray]]:
        for name, persistent in self._buffers.items():
            if (persistent or all_of_them) and getattr(self, name, None) is not None:
                yield _joined(prefix, name), getattr(self, name)

    def named_children(self) -> Iterator[tuple[str, Module]]:
        """The modules that are attributes of this one, with their names."""
        return _distinct(self._children())

    def named_modules(self, prefix: str = "") -> Iterator[tuple[str, Module]]:
        """This module and all within it, with dotted names such as "encoder.0"."""
        return _distinct(self._tree(prefix))

    def named_parameters(
        self, prefix: str = "", recurse: bool = True
    ) -> Iterator[tuple[str, ndarray]]:
        """The parameters with their dotted names. One that is shared comes once."""
        tree = self._tree(prefix, recurse)
        return _distinct(each for path, module in tree for each in module._own_parameters(path))

    def named_buffers(
        self, prefix: str = "", recurse: bool = True
    ) -> Iterator[tuple[str, ndarray]]:
        """The buffers with their dotted names. One that is shared comes once."""
        tree = self._tree(prefix, recurse)
        return _distinct(each for path, module in tree for each in module._own_buffers(path))

    def children(self) -> Iterator[Module]:
        """The modules that are attributes of this one."""
        return (child for _, child in self.named_children())

    def modules(self) -> Iterator[Module]:
        """This module and all within it."""
        return (module for _, module in self.named_modules())

    def parameters(self, recurse: bool = True) -> Iterator[ndarray]:
        """The parameters of this module, and with `recurse` those of all within it."""
        return (parameter for _, parameter in self.named_parameters("", recurse))

    def buffers(self, recurse: bool = True) -> Iterator[ndarray]:
        """The buffers of this module, and with `recurse` those of all within it."""
        return (buffer for _, buffer in self.named_buffers("", recurse))

    def apply(self, fn: Callable[[Module], object]) -> Self:
        """Calls `fn` with each module within this one, and then with this one."""
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    def train(self, mode: bool = True) -> Self:
        """Sets `training` here and in all modules within. Dropout and batch norm depend on it."""
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Self:
        """The same as `train(False)`."""
        return self.train(False)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        """Sets whether `backward` computes the gradients of the parameters."""
        for parameter in self.parameters():
            parameter.requires_grad = requires_grad
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Sets the gradients of the parameters to `None`, or else fills them with zeros."""
        clear_gradients(self.parameters(), set_to_none)

    def to(
        self, device: DeviceLike | DTypeLike | None = None, dtype: DTypeLike | None = None
    ) -> Self:
        """Moves parameters and buffers, and casts those of floats. A dtype may come first."""
        if isinstance(device, numpy.dtype | type):
            device, dtype = None, device
        if dtype is not None and numpy.dtype(dtype).kind != "f":
            raise TypeError(f"to: parameters are floats, not {numpy.dtype(dtype)}")

        @no_grad()
        def converted(array: ndarray) -> ndarray:
            wanted = dtype if array.dtype.kind == "f" else None
            moved: ndarray = np.asarray(array, wanted, device=device or array.device)
            return moved

        for parameter in self.parameters():
            trained, gradient, new = parameter.requires_grad, parameter.grad, converted(parameter)
            if new is not parameter:
                _core.rebind(parameter, new)
                parameter.requires_grad = trained
                parameter.grad = None if gradient is None else converted(gradient)
        for module in self.modules():
            for name, buffer in list(module._own_buffers("")):
                setattr(module, name, converted(buffer))
        return self

    def _state(self) -> dict[str, ndarray]:
        state: dict[str, ndarray] = {}
        for path, module in self._tree(""):
            state.update(module._own_parameters(path))
            state.update(module._own_buffers(path, all_of_them=False))
        return state

    def state_dict(self) -> dict[str, ndarray]:
        """Views of the parameters and buffers by name, which go on changing with them."""
        return {key: array.detach() for key, array in self._state().items()}

    def load_state_dict(
        self, state_dict: Mapping[str, ArrayLike], strict: bool = True
    ) -> IncompatibleKeys:
        """Copies a state into the parameters and buffers, or raises and changes nothing.

        With `strict`, the state must have exactly the keys of `state_dict()`.
        """
        own = self.state_dict()
        keys = IncompatibleKeys(
            # PyTorch's older files lack that count.
            [k for k in own if k not in state_dict and not k.endswith("num_batches_tracked")],
            [key for key in state_dict if key not in own],
        )
        if strict and any(keys):
            raise StateError(
                f"the state does not suit {type(self).__name__}: it lacks {keys.missing_keys}, "
                f"and has {keys.unexpected_keys} too many"
            )
        copies = {k: copy_like(state_dict[k], own[k], k) for k in own if k in state_dict}
        _core.compute(*copies.values())
        for key, copy in copies.items():
            own[key][...] = copy
        return keys

    def extra_repr(self) -> str:
        """The text that `repr` shows for this module's own settings."""
        return ", ".join(f"{name}={getattr(self, name)!r}" for name in self._settings)

    def __repr__(self) -> str:
        lines = [f"({name}): {child!r}" for name, child in self._children()]
        if not lines:
            return f"{type(self).__name__}({self.extra_repr()})"
        body = "\n".join(filter(None, [self.extra_repr(), *lines]))
        return f"{type(self).__name__}(\n{textwrap.indent(body, '  ')}\n)"

    def double(self) -> Self:
        """Casts the parameters and the buffers of floats to float64."""
        return self.to(dtype=numpy.float64)

    def float(self) -> Self:
        """Casts the parameters and the buffers of floats to float32."""
        return self.to(dtype=numpy.float32)


def clear_gradients(parameters: Iterable[ndarray], set_to_none: bool) -> None:
    for parameter in parameters:
        if set_to_none:
            parameter.grad = None
        elif parameter.grad is not None:
            parameter.grad[...] = 0


def new_parameter(shape: Shape, device: DeviceLike, dtype: DTypeLike | None) -> ndarray:
    return cast(ndarray, Parameter(np.zeros(shape, dtype or numpy.float32, device=device)))
