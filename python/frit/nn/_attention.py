"""`MultiheadAttention`."""

from typing import Any

import frit.numpy as np
from frit._core import nn as core
from frit.nn import functional, init
from frit.nn._layers import Linear
from frit.nn._module import Module, new_parameter


def _as_mask(name: str, given: Any, beside: Any, shapes: dict[Any, tuple[int, ...]]) -> Any:
    """Reshaped by the table. Here true means "leave out", and for the core "attend to"."""
    mask = np.asarray(given, device=beside.device)
    if mask.shape not in shapes:
        raise ValueError(f"{name} has the shape {mask.shape}, not {' or '.join(map(str, shapes))}")
    return (~mask if mask.dtype == bool else mask).reshape(shapes[mask.shape])


class MultiheadAttention(Module):
    _settings = ("embed_dim", "num_heads", "dropout", "batch_first")

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        *,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        if embed_dim < 1 or num_heads < 1 or embed_dim % num_heads:
            raise ValueError(f"MultiheadAttention: {num_heads} heads do not divide {embed_dim}")
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.kdim, self.vdim = kdim or embed_dim, vdim or embed_dim
        self.dropout, self.batch_first = dropout, batch_first

        def weight(rows: int, columns: int) -> Any:
            return init.xavier_uniform_(new_parameter((rows, columns), device, dtype))

        packed = self.kdim == self.vdim == embed_dim
        self.in_proj_weight = weight(3 * embed_dim, embed_dim) if packed else None
        self.q_proj_weight, self.k_proj_weight, self.v_proj_weight = (
            None if packed else weight(embed_dim, n) for n in (embed_dim, self.kdim, self.vdim)
        )
        self.in_proj_bias = new_parameter(3 * embed_dim, device, dtype) if bias else None
        self.out_proj = Linear(embed_dim, embed_dim, bias, device, dtype)
        if bias:
            init.zeros_(self.out_proj.bias)

    def _projected(self, which: int, input: Any) -> Any:
        """With the axes batch, position and feature."""
        rows = slice(which * self.embed_dim, (which + 1) * self.embed_dim)
        weight = (self.q_proj_weight, self.k_proj_weight, self.v_proj_weight)[which]
        if self.in_proj_weight is not None:
            weight = self.in_proj_weight[rows]
        bias = None if self.in_proj_bias is None else self.in_proj_bias[rows]
        result = functional.linear(input, weight, bias)
        if result.ndim == 2:
            return result[None]
        return result if self.batch_first else result.swapaxes(0, 1)

    def forward(
        self,
        query: Any,
        key: Any,
        value: Any,
        key_padding_mask: Any = None,
        need_weights: bool = True,
        attn_mask: Any = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Any, Any]:
        if query.ndim not in (2, 3) or not query.ndim == key.ndim == value.ndim:
            shapes = query.shape, key.shape, value.shape
            raise ValueError(f"MultiheadAttention: cannot take inputs of the shapes {shapes}")
        q, k, v = (self._projected(which, each) for which, each in enumerate((query, key, value)))
        batch, heads, plane = len(q), self.num_heads, (q.shape[1], k.shape[1])
        masks = []
        if attn_mask is not None:
            forms = {plane: plane, (batch * heads, *plane): (batch, heads, *plane)}
            masks.append(_as_mask("attn_mask", attn_mask, q, forms))
        if key_padding_mask is not None:
            given = (batch, plane[1]) if query.ndim == 3 else (plane[1],)
            masks.append(
                _as_mask("key_padding_mask", key_padding_mask, q, {given: (batch, 1, 1, plane[1])})
            )
        dropout = self.dropout if self.training else 0.0
        causal, stream = is_causal and attn_mask is None, functional._stream(dropout != 0)
        values, weights = core.attend(q, k, v, heads, masks, causal, None, dropout, stream)
        if need_weights and average_attn_weights:
            weights = weights.mean(1)
        if query.ndim == 2:
            values, weights = values[0], weights[0]
        elif not self.batch_first:
            values = values.swapaxes(0, 1)
        return self.out_proj(values), weights if need_weights else None
