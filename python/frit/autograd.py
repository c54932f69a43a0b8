"""Functions with gradients of their own."""

from collections.abc import Sequence
from typing import Any, TypeGuard

import numpy

import frit.numpy as np
from frit import _core
from frit._core import ndarray
from frit._recording import no_grad

__all__ = ["Function"]


def _is_array(value: object) -> TypeGuard[ndarray]:
    return isinstance(value, _core.ArrayBase)


def _on_device(value: Any) -> Any:
    is_host = not _is_array(value) and isinstance(value, numpy.ndarray | numpy.generic)
    return np.asarray(value) if is_host else value


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


class _Context:
    """What `forward` leaves for `backward`. It takes any other attribute too."""

    def __init__(self, needs_input_grad: tuple[bool, ...]) -> None:
        self.needs_input_grad = needs_input_grad
        self.saved_tensors: tuple[Any, ...] = ()

    def save_for_backward(self, *arrays: object) -> None:
        """Keeps arrays as `saved_tensors`. Later writes do not change what is saved."""
        self.saved_tensors = tuple(a.detach().copy("K") if _is_array(a) else a for a in arrays)


class Function:
    """A function with a gradient of your own.

    Give a subclass the static methods `forward` and `backward`, and call its `apply`.

        class RoundThrough(Function):
            @staticmethod
            def forward(ctx, x):
                return np.rint(x)

            @staticmethod
            def backward(ctx, gradient):
                return gradient
    """

    @staticmethod
    def forward(ctx: Any, *args: Any) -> Any:
        """Computes the outputs. It may leave anything for `backward` in attributes of `ctx`."""
        raise NotImplementedError("a Function needs a static method forward(ctx, ...)")

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> Any:
        """Takes the gradient of each output, and returns that of each input or `None`."""
        raise NotImplementedError("a Function needs a static method backward(ctx, ...)")

    @classmethod
    def apply(cls, *args: object) -> Any:
        """Calls `forward`, and records `backward` as the rule for its gradient."""
        context = _Context(tuple(map(_core.is_recorded, args)))
        with no_grad():
            returned = cls.forward(context, *args)
        outputs = [_on_device(each) for each in _as_tuple(returned)]
        if not any(context.needs_input_grad):
            return tuple(outputs) if isinstance(returned, tuple) else outputs[0]
        places = [place for place, output in enumerate(outputs) if _is_array(output)]
        if not places:
            raise TypeError(f"{cls.__name__}.forward returned no array")
        forms = [(a.shape, a.dtype, a.device) if _is_array(a) else None for a in outputs]

        def backward(known: Sequence[ndarray | None]) -> list[Any]:
            gradients = dict(zip(places, known, strict=True))
            for place, form in enumerate(forms):
                if form and gradients[place] is None:
                    gradients[place] = np.zeros(form[0], form[1], device=form[2])
            given = _as_tuple(cls.backward(context, *map(gradients.get, range(len(forms)))))
            while len(given) > len(context.needs_input_grad) and given[-1] is None:
                given = given[:-1]  # for arguments that were left to their defaults
            if len(given) != len(context.needs_input_grad):
                raise ValueError(
                    f"{cls.__name__}.backward returned {len(given)} gradients "
                    f"for {len(context.needs_input_grad)} inputs"
                )
            return [g for g, needs in zip(given, context.needs_input_grad, strict=True) if needs]

        inputs: list[Any] = [
            arg for arg, needs in zip(args, context.needs_input_grad, strict=True) if needs
        ]
        results = _core.attach(cls.__name__, inputs, [outputs[at] for at in places], backward)
        for place, result in zip(places, results, strict=True):
            outputs[place] = result
        return tuple(outputs) if isinstance(returned, tuple) else outputs[0]
