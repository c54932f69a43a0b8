"""`torch.autocast`, with the choices that PyTorch documents for CUDA."""

from __future__ import annotations

import functools

import torch

from frit.torch import _aten
from frit.torch._backend import ATEN, EVERY_OPERATOR, KEY, NAME, overload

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


def register() -> None:
    rules = {
        IN_HALVES: _aten.AutocastRule.HALVES,
        IN_FLOAT32: _aten.AutocastRule.FLOAT32,
        IN_FLOAT32_UNLESS_TOLD: _aten.AutocastRule.FLOAT32_UNLESS_TOLD,
        IN_THE_WIDEST: _aten.AutocastRule.WIDEST,
    }
    half_dtype = functools.partial(torch.get_autocast_dtype, NAME)
    exclude = functools.partial(
        torch._C._dispatch_tls_set_dispatch_key_excluded, torch._C.DispatchKey.AutocastPrivateUse1
    )
    for names, rule in rules.items():
        for op in map(overload, names.split()):
            kernel = _aten.make_autocast_kernel(op._op, rule, half_dtype, torch.float32, exclude)
            ATEN.impl(op, kernel, f"Autocast{KEY}")
    EVERY_OPERATOR.fallback(torch.library.fallthrough_kernel, f"Autocast{KEY}")
