"""`torch.autocast`, with the choices that PyTorch documents for CUDA."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from frit.torch._backend import ATEN, EVERY_OPERATOR, KEY, NAME, is_on_device, overload

IN_HALVES = """
    addbmm addmm addmv addr baddbmm bmm chain_matmul conv1d conv1d.padding conv2d conv2d.padding
    conv3d conv3d.padding conv_transpose1d conv_transpose2d.input conv_transpose3d.input convolution
    einsum gru_cell linalg_multi_dot linalg_vecdot linear lstm_cell matmul mm mv prelu rnn_relu_cell
    rnn_tanh_cell scaled_dot_product_attention
"""
IN_FLOAT32 = """
    acos asin binary_cross_entropy binary_cross_entropy_with_logits cdist cosh cosine_embedding_loss
    cosine_similarity dist erfinv exp expm1 group_norm hinge_embedding_loss huber_loss kl_div
    l1_loss layer_norm log log10 log1p log2 logsumexp margin_ranking_loss mse_loss
    multi_margin_loss multilabel_margin_loss nll_loss nll_loss2d pdist poisson_nll_loss pow.Scalar
    pow.Tensor_Scalar pow.Tensor_Tensor reciprocal renorm rsqrt sinh smooth_l1_loss
    soft_margin_loss softplus tan triplet_margin_loss
"""
IN_FLOAT32_UNLESS_TOLD = """
    cumprod cumsum linalg_vector_norm log_softmax.int prod prod.dim_int softmax.int sum
    sum.dim_IntList
"""
IN_THE_WIDEST = """
    addcdiv addcmul atan2 bilinear cross dot grid_sampler index_put scatter_add tensordot vdot
"""
AUTOCAST = torch._C.DispatchKeySet(torch._C.DispatchKey.AutocastPrivateUse1)
NARROW = (torch.float16, torch.bfloat16, torch.float32)

Choice = Callable[[tuple[Any, ...], dict[str, Any]], torch.dtype | None]


def _cast(value: Any, dtype: torch.dtype) -> Any:
    if type(value) is list:
        return [_cast(each, dtype) for each in value]
    return value.to(dtype) if is_on_device(value) and value.dtype in NARROW else value


def _widest(args: tuple[Any, ...], kwargs: dict[str, Any]) -> torch.dtype | None:
    dtypes = {each.dtype for each in args if is_on_device(each) and each.dtype in NARROW}
    return torch.float32 if len(dtypes) > 1 else None


def _unless_told(args: tuple[Any, ...], kwargs: dict[str, Any]) -> torch.dtype | None:
    is_told = "dtype" in kwargs or isinstance(args[-1], torch.dtype)
    return None if is_told else torch.float32


def _kernel(op: Any, choose: Choice) -> Callable[..., object]:
    def kernel(*args: Any, **kwargs: Any) -> object:
        with torch._C._ExcludeDispatchKeyGuard(AUTOCAST):
            dtype = choose(args, kwargs)
            return op(*(args if dtype is None else _cast(list(args), dtype)), **kwargs)

    return kernel


def register() -> None:
    choices: dict[str, Choice] = {
        IN_HALVES: lambda args, kwargs: torch.get_autocast_dtype(NAME),
        IN_FLOAT32: lambda args, kwargs: torch.float32,
        IN_FLOAT32_UNLESS_TOLD: _unless_told,
        IN_THE_WIDEST: _widest,
    }
    for names, choose in choices.items():
        for op in map(overload, names.split()):
            ATEN.impl(op, _kernel(op, choose), f"Autocast{KEY}")
    EVERY_OPERATOR.fallback(torch.library.fallthrough_kernel, f"Autocast{KEY}")
