"""The operators, against the CPU's."""

import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

import frit
import opinfo
from frit import _core
from frit.torch import _operators
from torch_support import agree, counting, on

TIES = "PyTorch leaves the order of equal elements open"
NOT_COMPARED = {
    torch.int64: {"topk": TIES},
    torch.bfloat16: {
        **dict.fromkeys(["argsort", "msort", "sort"], TIES),
        **dict.fromkeys(
            ["native_batch_norm", "native_group_norm", "native_layer_norm"],
            "statistics are float32, as on CUDA",
        ),
        "nn.functional.normalize": "its gradient is composed in halves, and cancels",
    },
}


@pytest.mark.parametrize("name", [name for name in opinfo.CLAIMED if name in opinfo.BY_NAME])
@pytest.mark.parametrize(
    "dtypes", ["float32", pytest.param("int64 bfloat16", marks=pytest.mark.slow)]
)
@pytest.mark.filterwarnings("ignore")
def test_pytorchs_own_samples(name, dtypes, allowed):
    _core.configure(fusion="never")
    for dtype in (getattr(torch, each) for each in dtypes.split()):
        if name not in NOT_COMPARED.get(dtype, ()):
            counts = opinfo.run(name, dtype)
            assert dtype != torch.float32 or not counts or counts["on the device"] > 0


def test_no_kernel_hides_an_operators_gradient():
    key = "CompositeImplicitAutograd"
    has_it = torch._C._dispatch_has_kernel_for_dispatch_key
    assert [
        name for name in _operators.ON_DEVICE if has_it(name, key) and not has_it(name, "CPU")
    ] == []


DTYPES = [torch.bool, torch.uint8, torch.int8, torch.int64, torch.float16, torch.bfloat16]
DTYPES += [torch.float32, torch.float64]


@pytest.mark.parametrize("dtype", DTYPES)
def test_promotion(dtype):
    def dtypes_on(device):
        x = torch.ones(2, dtype=dtype, device=device)
        others = [
            torch.ones(shape, dtype=each, device=device) for each in DTYPES for shape in (2, ())
        ]
        others += [True, 2, 2.5, torch.tensor(2.5, dtype=torch.float64)]
        return [(x * y).dtype for y in others], [(x[0] / y).dtype for y in others], x.sum().dtype

    assert dtypes_on("frit") == dtypes_on("cpu")


def test_integers_become_the_default_float():
    torch.set_default_dtype(torch.float64)
    try:
        agree(lambda x: (x / 3, x * 0.1, x.sqrt(), torch.ones(2, device=x.device)), torch.arange(3))
    finally:
        torch.set_default_dtype(torch.float32)


def test_results_lie_in_memory_as_on_the_cpu():
    def strides(x):
        turned, last = x.transpose(0, 2), x.contiguous(memory_format=torch.channels_last)
        results = [turned + 1, turned * turned.contiguous(), turned.contiguous() * turned]
        results += [last.relu(), last.double(), last.clone(), turned.sum(1), turned.softmax(0)]
        return [
            each.stride() for each in (*results, torch.cat([last, last], 1), x[0, 0].T @ x[0, 0])
        ]

    x = torch.randn(2, 3, 4, 5)
    assert strides(x.to("frit")) == strides(x)


def test_views_see_each_others_writes():
    def program(x):
        old, rows, flat = x * 2, x.t()[1:], x.view(-1)
        rows[0] += 10
        flat[::5] = -1
        x.diagonal().mul_(3)
        x[1:] = x[:-1].clone()
        x.view(torch.int32)[0, 0] = 0x3F800000
        x[:1].expand(4, 4).fill_(2)
        return (
            old,
            rows,
            flat,
            x.unfold(1, 2, 1),
            torch.view_as_complex(x[:, :2].clone()).conj() * 1,
        )

    agree(program, torch.randn(3, 4))


def test_writes_through_views_that_repeat_elements():
    def program(x):
        x[0].unfold(0, 3, 1)[torch.tensor([0]), torch.tensor([2])] = x[1, :1].clone()
        x[2].expand(2, 4).masked_fill_(torch.eye(2, 4, device=x.device).bool(), 7)
        x[1].unfold(0, 2, 1).index_fill_(0, torch.tensor([1], device=x.device), -0.0)
        return x.signbit()

    agree(program, torch.randn(3, 4))


def test_lazy_conjugates_and_negations():
    def program(z, a):
        negated = z.conj().imag
        results = [negated.clone(), negated + 1, negated.double(), on("cpu", negated), z.conj() @ z]
        negated.add_(1)
        z.conj().mul_(2j)
        loss = (torch.complex(a, a.requires_grad_() * 2).conj() * z).real.sum()
        return results, torch.autograd.grad(loss, a)

    agree(program, torch.randn(3, dtype=torch.complex64), torch.randn(3))


def test_lists_are_updated_in_turn_and_autograd_hears_of_it():
    def program(a, b):
        torch._foreach_add_([a, a], 1)
        torch._foreach_add_([a, b], [b, a])
        doubled = b.clone().requires_grad_() * 2
        square = doubled * doubled
        with torch.no_grad():
            torch._foreach_mul_([doubled], 3)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            square.sum().backward()
        return functional.channel_shuffle(a.view(1, 3, 1), 1).add_(1)

    agree(program, torch.randn(3), torch.randn(3))


@pytest.mark.parametrize("mode", ["nearest", "bilinear"])
def test_a_factor_that_hardly_changes_an_image(mode, allowed):
    agree(
        lambda x: [functional.interpolate(x, None, f, mode) for f in (1.2, 2.2, 1.7)],
        torch.randn(1, 1, 4, 4),
    )


def test_integers_are_counted_as_on_cuda():
    counts = torch.histc(torch.tensor([0, 3, 3, 1, 9], dtype=torch.int32, device="frit"), 4, 0, 3)
    assert_close(counts.cpu(), torch.tensor([1, 1, 0, 2], dtype=torch.int32))


def test_out_forms_resize_and_cast():
    def program(x):
        grown, wide, pair = x.new_empty(0), x.double(), (x.new_empty(0), x.new_empty(0).long())
        assert torch.add(x, 1, out=grown) is grown
        torch.mul(x, x, out=wide)
        torch.max(x, 1, out=pair)
        torch.mm(x[:, :2].clone(), x[:2, :3].clone(), out=x[:, 1:])
        return grown, wide, pair, x.clone().resize_(20)[:12], x.clone().resize_(2, 2)

    agree(program, torch.randn(3, 4))


ERRORS = [
    lambda x: x + x.t(),
    lambda x: x @ x,
    lambda x: x.sum(2),
    lambda x: x[torch.tensor([3], device=x.device)],
    lambda x: x.long().add_(0.5),
    lambda x: x.long() // 0,
    lambda x: x[:0].max(),
    lambda x: x.gather(1, x.long() - 9),
    lambda x: functional.embedding(x.long().abs() + 3, x),
    lambda x: functional.cross_entropy(x, torch.tensor([0, 4, 1], device=x.device)),
    lambda x: torch.multinomial(x, 1),
    lambda x: functional.conv1d(x, x[None, :2]),
    lambda x: x.to(torch.uint8).fill_(300),
    lambda x: x.int().clamp(max=2**31),
    lambda x: x.char().clamp_max(200),
    lambda x: x.char().pow(256),
    lambda x: x.char().index_fill(0, x[0].long() * 0, 300),
    lambda x: torch.rsub(x > 0, 1),
    lambda x: torch.argmax(x, out=x.new_empty(0, dtype=torch.int8)),
    lambda x: functional.layer_norm(x, (4,), x[0].double()),
    lambda x: torch.nn.grad.conv1d_weight(x[None], (3, 3, 2), x[None]),
    lambda x: x.half().masked_fill(x > 0, -1e9),
]


@pytest.mark.parametrize("call", ERRORS)
def test_an_error_is_pytorchs_own_and_comes_at_the_call(call):
    x = torch.randn(3, 4)
    with pytest.raises((RuntimeError, IndexError)) as expected:
        call(x)
    with pytest.raises(expected.type) as got:
        call(x.to("frit"))
    assert str(got.value) == str(expected.value)


def test_tensors_of_two_devices_do_not_mix():
    x = torch.ones(3, device="frit")
    for call in (
        lambda: x + torch.ones(3),
        lambda: torch.ones(()).add_(x[0]),
        lambda: x.igamma(x.cpu()),
    ):
        with pytest.raises(RuntimeError, match="on the same device"):
            call()
    assert (x * torch.tensor(2) + x[torch.tensor([0, 0, 1])]).tolist() == [3, 3, 3]
    with pytest.raises(RuntimeError, match="single memory location"):
        x[:1].expand(3).add_(x)


def test_a_sparse_gradient_gets_a_short_refusal():
    rows = torch.nn.Embedding(3, 2, sparse=True).to("frit")(torch.tensor([1], device="frit"))
    with pytest.raises(NotImplementedError, match=r'^the device "frit" has no sparse'):
        rows.sum().backward()


def test_the_fallback_is_counted_and_writes_back(monkeypatch):
    x = torch.rand(3, 3)
    with pytest.raises(frit.FallbackWarning, match=r"aten::igamma.*forbids the CPU"):
        x.to("frit").igamma_(x.to("frit"))
    monkeypatch.setenv("FRIT_FALLBACK", "allow")
    with counting() as used:
        agree(
            lambda x: (x[0].igamma_(x[1]), x.median(1), torch.logspace(0, 1, 3, device=x.device)), x
        )
    assert used.host_fallbacks == 3


def test_operators_fuse():
    x = torch.randn(300, 500, device="frit")
    torch.frit.synchronize()
    with counting() as used:
        y = (functional.gelu(x * 2 + 1) - x.mean(1, keepdim=True)).softmax(1)
        y.cpu()
    assert used.kernels_launched == 1
