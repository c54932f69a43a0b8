"""Chooses between the fused kernels and PyTorch's own composition for attention."""

from __future__ import annotations

import math
from typing import Any

import torch

from frit.torch import _aten
from frit.torch._backend import ATEN, KEY, is_on_device, overload

COMPOSED = overload("scaled_dot_product_attention")
FUSED = overload("_scaled_dot_product_fused_attention_overrideable")


def _may_fuse() -> bool:
    """`sdpa_kernel(SDPBackend.MATH)` and `torch.func` ask for derivatives that only the composition
    has."""
    cuda = torch.backends.cuda
    is_allowed = (
        cuda.flash_sdp_enabled() or cuda.mem_efficient_sdp_enabled() or cuda.cudnn_sdp_enabled()
    )
    return (
        is_allowed or torch._C._get_overrideable_sdp_enabled()
    ) and not torch._C._are_functorch_transforms_active()


def _attend(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attn_mask: torch.Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    mask = attn_mask
    suits_mask = mask is None or (
        is_on_device(mask)
        and mask.dtype in (torch.bool, torch.float32, query.dtype)
        and not (is_causal or (mask.requires_grad and torch.is_grad_enabled()))
    )
    if not (
        suits_mask
        and _may_fuse()
        and all(type(each) is torch.Tensor and is_on_device(each) for each in (query, key, value))
        and _aten.suits_fused_attention(query, key, value, mask, dropout_p)
        and (enable_gqa or query.size(1) == key.size(1))
    ):
        options = {"scale": scale, "enable_gqa": enable_gqa}
        return COMPOSED.decompose(query, key, value, mask, dropout_p, is_causal, **options)
    if mask is not None and mask.dtype == torch.bool:
        stored = mask[tuple(slice(None if step else 1) for step in mask.stride())]
        mask = torch.where(stored, 0.0, -math.inf)
    return FUSED(query, key, value, mask, dropout_p, is_causal, scale=scale)[0]


def register() -> None:
    for key in (KEY, f"Autograd{KEY}"):
        ATEN.impl(COMPOSED, _attend, key)
