"""Importing this gives PyTorch the device "frit", which is Frit's default device.

    import torch
    import frit.torch

    y = torch.nn.Linear(3, 2).to("frit")(torch.ones(3, device="frit"))

A process has only one accelerator, so this one takes the place of CUDA in `torch.accelerator`.
"""

from frit._extras import extra as _extra

with _extra("torch"):
    import torch as _torch

if not hasattr(_torch.Tensor, "__dlpack_c_exchange_api__"):
    raise ImportError(f"frit.torch needs PyTorch 2.10 or newer, and this is {_torch.__version__}")

from frit.torch import _attention, _autocast, _backend, _distributed, _operators, _storage, _views

__all__: list[str] = []

for _part in (_backend, _operators, _views, _storage, _attention, _autocast, _distributed):
    _part.register()
