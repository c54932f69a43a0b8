"""Gradient clipping, as in `torch.nn.utils`."""

from typing import Any

import frit.numpy as np
from frit import _core


def _gradients(parameters: Any) -> list[Any]:
    given = [parameters] if isinstance(parameters, _core.ArrayBase) else parameters
    return [gradient for each in given if (gradient := each.grad) is not None]


def clip_grad_norm_(parameters: Any, max_norm: float, norm_type: float = 2.0) -> Any:
    """Returns the joint norm that the gradients had, without waiting for it."""
    return _core.nn.clip_norm(_gradients(parameters), max_norm, float(norm_type))


def clip_grad_value_(parameters: Any, clip_value: float) -> None:
    for gradient in _gradients(parameters):
        gradient[...] = np.clip(gradient, -float(clip_value), float(clip_value))
