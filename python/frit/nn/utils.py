"""Gradient clipping, as in `torch.nn.utils`."""

from collections.abc import Iterable

import frit.numpy as np
from frit import _core
from frit._core import ndarray


def _gradients(parameters: ndarray | Iterable[ndarray]) -> list[ndarray]:
    given = [parameters] if isinstance(parameters, _core.ArrayBase) else parameters
    return [gradient for each in given if (gradient := each.grad) is not None]


def clip_grad_norm_(
    parameters: ndarray | Iterable[ndarray], max_norm: float, norm_type: float = 2.0
) -> ndarray:
    """Scales the gradients of `parameters` so that their joint norm is at most `max_norm`.

    Returns the norm that they had, without waiting for it.
    """
    return _core.nn.clip_norm(_gradients(parameters), max_norm, float(norm_type))


def clip_grad_value_(parameters: ndarray | Iterable[ndarray], clip_value: float) -> None:
    """Clips each element of the gradients to the range from `-clip_value` to `clip_value`."""
    for gradient in _gradients(parameters):
        gradient[...] = np.clip(gradient, -float(clip_value), float(clip_value))
