"""PyTorch's `torch.optim`, on `frit.numpy` arrays."""

from frit.optim import lr_scheduler
from frit.optim._base import Optimizer
from frit.optim._methods import SGD, Adam, AdamW, RMSprop

__all__ = ["SGD", "Adam", "AdamW", "Optimizer", "RMSprop", "lr_scheduler"]
