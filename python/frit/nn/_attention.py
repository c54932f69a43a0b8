"""`MultiheadAttention`."""

from typing import cast

import frit.numpy as np
from frit._core import ndarray
from frit._core import nn as core
from frit._types import ArrayLike, DeviceLike, DTypeLike
from frit.nn import functional, init
from frit.nn._layers import Linear
from frit.nn._module import Module, new_parameter


def _as_mask(
    name: str, given: ArrayLike, beside: ndarray, shapes: dict[tuple[int, ...], tuple[int, ...]]
) -> ndarray:
    """Reshapes a mask as `shapes` says. True means "leave out" here, "attend" in the core."""
    mask: ndarray = np.asarray(given, device=beside.device)
    if mask.shape not in shapes:
        raise ValueError(f"{name} has the shape {mask.shape}, not {' or '.join(map(str, shapes))}")
    return (~mask if mask.dtype == bool else mask).reshape(shapes[mask.shape])


class MultiheadAttention(Module):
    """Projects queries, keys and values, attends with `num_heads` heads, and projects the result.

    Inputs have the axes (position, batch, feature), or with `batch_first` (batch, position,
    feature). The batch axis may be missing. `kdim` and `vdim` are the numbers of features of keys
    and values.

        attention = MultiheadAttention(64, 4, batch_first=True)
        output, weights = attention(x, x, x)
    """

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
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        if embed_dim < 1 or num_heads < 1 or embed_dim % num_heads:
            raise ValueError(f"MultiheadAttention: {num_heads} heads do not divide {embed_dim}")
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.kdim, self.vdim = kdim or embed_dim, vdim or embed_dim
        self.dropout, self.batch_first = dropout, batch_first

        def weight(rows: int, columns: int) -> ndarray:
            return init.xavier_uniform_(new_parameter((rows, columns), device, dtype))

        packed = self.kdim == self.vdim == embed_dim
        self.in_proj_weight = weight(3 * embed_dim, embed_dim) if packed else None
        self.q_proj_weight, self.k_proj_weight, self.v_proj_weight = (
            None if packed else weight(embed_dim, n) for n in (embed_dim, self.kdim, self.vdim)
        )
        self.in_proj_bias = new_parameter(3 * embed_dim, device, dtype) if bias else None
        self.out_proj = Linear(embed_dim, embed_dim, bias, device, dtype)
        if self.out_proj.bias is not None:
            init.zeros_(self.out_proj.bias)

    def _projected(self, which: int, input: ndarray) -> ndarray:
        """Projects the query (0), key (1) or value (2) to the axes (batch, position, feature)."""
        rows = slice(which * self.embed_dim, (which + 1) * self.embed_dim)
        weight = (self.q_proj_weight, self.k_proj_weight, self.v_proj_weight)[which]
        if self.in_proj_weight is not None:
            weight = self.in_proj_weight[rows]
        bias = None if self.in_proj_bias is None else self.in_proj_bias[rows]
        result = functional.linear(input, cast(ndarray, weight), bias)
        if result.ndim == 2:
            return result[None]
        return result if self.batch_first else result.swapaxes(0, 1)

    def forward(
        self,
        query: ndarray,
        key: ndarray,
        value: ndarray,
        key_padding_mask: ArrayLike | None = None,
        need_weights: bool = True,
        attn_mask: ArrayLike | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[ndarray, ndarray | None]:
        """Returns the output, and with `need_weights` the weights of the attention.

        A boolean mask is true where a key is to be left out, and a mask of floats is added to the
        scores. `average_attn_weights` takes the mean of the weights over the heads.
        """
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
        values, *weights = core.attend(
            q, k, v, heads, masks, causal, None, dropout, stream, need_weights
        )
        if average_attn_weights:
            weights = [each.mean(1) for each in weights]
        if query.ndim == 2:
            values, weights = values[0], [each[0] for each in weights]
        elif not self.batch_first:
            values = values.swapaxes(0, 1)
        return self.out_proj(values), weights[0] if need_weights else None
