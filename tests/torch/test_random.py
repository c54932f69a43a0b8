"""Random numbers."""

import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

MOMENTS = {
    "rand": (lambda **k: torch.rand(99999, **k), 0.5, 12**-0.5),
    "randn": (lambda **k: torch.randn(99999, **k), 0, 1),
    "halves": (lambda **k: torch.rand(99999, dtype=torch.bfloat16, **k), 0.5, 12**-0.5),
    "randint": (lambda **k: torch.randint(-1, 2, (99999,), **k), 0, (2 / 3) ** 0.5),
    "randperm": (lambda **k: torch.randperm(99999, **k)[:50000] / 99999, 0.5, 12**-0.5),
    "exponential": (
        lambda device, **k: torch.empty(99999, device=device).exponential_(2, **k),
        0.5,
        0.5,
    ),
    "bernoulli": (
        lambda device, **k: torch.full((99999,), 0.1, device=device).bernoulli(**k),
        0.1,
        0.3,
    ),
    "multinomial": (
        lambda device, **k: torch.tensor([9.0, 1, 0], device=device).multinomial(99999, True, **k),
        0.1,
        0.3,
    ),
}


@pytest.mark.parametrize("name", MOMENTS)
def test_random_numbers_follow_their_laws_and_their_seeds(name):
    draw, mean, deviation = MOMENTS[name]
    state, first = torch.frit.get_rng_state(), draw(device="frit")
    assert_close(
        [first.float().mean().item(), first.float().std().item()],
        [float(mean), float(deviation)],
        atol=0.015,
        rtol=0,
    )
    assert not torch.equal(draw(device="frit"), first)
    torch.frit.set_rng_state(state)
    assert torch.equal(draw(device="frit"), first)
    torch.manual_seed(0)
    assert torch.equal(draw(device="frit"), first)
    generators = [torch.Generator("frit").manual_seed(5) for _ in range(2)]
    assert isinstance(generators[0], torch.Generator)
    assert torch.equal(*(draw(device="frit", generator=each) for each in generators))


def test_dropout_and_its_gradient_share_a_mask():
    x = torch.ones(9999, device="frit", requires_grad=True)
    y = functional.dropout(x, 0.2)
    y.sum().backward()
    assert torch.equal(y, x.grad)
    assert sorted(set(y.tolist())) == [0, 1.25]
    assert y.mean().item() == pytest.approx(1, abs=0.02)
