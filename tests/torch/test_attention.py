"""`scaled_dot_product_attention`."""

import math

import pytest
import torch
from torch.nn import functional

import frit
from frit import _core
from torch_support import agree, counting, on

ATTENTION = {
    "causal": {"is_causal": True},
    "grouped": {"enable_gqa": True, "scale": 0.3},
    "padded": {
        "attn_mask": (torch.arange(41) < torch.tensor([[41], [0]]))[:, None, None].expand(
            2, 1, 37, 41
        )
    },
    "biased": {"attn_mask": torch.linspace(-9, 9, 37 * 41).view(37, 41)},
}


@pytest.mark.parametrize("style", ["auto", "gpu"])
@pytest.mark.parametrize("case", ATTENTION)
def test_attention_is_fused(case, style):
    def program(q, k, v):
        leaves = [each.requires_grad_() for each in (q, k, v)]
        y = functional.scaled_dot_product_attention(*leaves, **on(q.device, ATTENTION[case]))
        assert q.is_cpu or "Overrideable" in y.grad_fn.name()
        return y, torch.autograd.grad(y.square().sum(), leaves)

    _core.configure(style=style)
    heads = 2 if case == "grouped" else 4
    agree(
        program, torch.randn(2, 4, 37, 16), *torch.randn(2, 2, heads, 41, 16), atol=2e-5, rtol=1e-4
    )


def test_attention_with_a_learnt_bias_is_composed():
    def program(q, bias):
        y = functional.scaled_dot_product_attention(q, q, q, bias.requires_grad_())
        return torch.autograd.grad(y.square().sum(), bias)

    agree(program, torch.randn(1, 2, 20, 8), torch.randn(20, 20), atol=1e-4, rtol=1e-4)


def test_attention_has_higher_derivatives_where_they_are_asked_for():
    def loss(q):
        return functional.scaled_dot_product_attention(q, q, q).square().sum()

    def program(q):
        with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH):
            (first,) = torch.autograd.grad(loss(q.requires_grad_()), q, create_graph=True)
        return torch.autograd.grad(first.sum(), q), torch.func.grad(loss)(q.detach())

    agree(program, torch.randn(1, 1, 16, 4), atol=1e-4, rtol=1e-4)


def test_attention_stores_no_scores_also_with_dropout():
    x = torch.randn(1, 1, 2048, 8, device="frit", requires_grad=True)
    ones = torch.ones_like(x, requires_grad=True)
    with counting() as used:
        y = functional.scaled_dot_product_attention(x * 0.1, x, ones, dropout_p=0.5)
        y.sum().backward()
        sums = y.sum().item(), ones.grad.sum().item()
    assert used.peak_bytes < 2048 * 2048 // 4
    assert math.isclose(*sums, rel_tol=1e-5)
    assert 0 < abs(sums[0] / y.numel() - 1) < 0.01


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "dtype", "size"),
    [
        ("causal", torch.bfloat16, 16),
        ("grouped", torch.float16, 32),
        ("padded", torch.bfloat16, 80),
    ],
)
def test_attention_on_tensor_cores(case, dtype, size):
    """A device without them emulates their instruction."""

    def program(*operands):
        leaves = [each.requires_grad_() for each in operands]
        y = functional.scaled_dot_product_attention(
            *leaves, **on(leaves[0].device, ATTENTION[case])
        )
        return y, *torch.autograd.grad(y, leaves, operands[0].detach().flip(2))

    _core.configure(style="warps")
    queries, keys = (37, 41) if case == "padded" else (150, 141)
    heads = 1 if case == "grouped" else 2
    halves = [torch.randn(2, 2, queries, size), *torch.randn(2, 2, heads, keys, size)]
    halves = [each.to(dtype) for each in halves]
    with frit.profile() as profile:
        got = on("cpu", program(*on("frit", halves)))
    assert "tensor_attention" in str(profile)
    for one, exact in zip(got, program(*(each.double() for each in halves)), strict=True):
        assert (one - exact).norm() < torch.finfo(dtype).eps * exact.norm()
        assert (one - exact).abs().max() < 2 * torch.finfo(dtype).eps * exact.abs().max()


@pytest.mark.parametrize("keys", [70, 1100])
def test_a_gpu_attends_from_one_query_in_one_kernel_unless_the_walk_is_long(keys):
    _core.configure(style="gpu", compute_units=8)
    with frit.profile() as profile:
        agree(
            functional.scaled_dot_product_attention,
            torch.randn(1, 2, 1, 16),
            *torch.randn(2, 1, 2, keys, 16),
        )
    assert ("tiled_attention" in str(profile)) == (keys == 70)
