"""Optimisers against their formulas, and schedules."""

import math

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import frit
import frit.numpy as np
from frit import nn, optim
from gradients import normal
from support import counting


def sgd(p, g, s, t, lr, momentum=0, dampening=0, weight_decay=0, nesterov=False):
    g = g + weight_decay * p
    s["v"] = g if t == 1 or not momentum else momentum * s["v"] + (1 - dampening) * g
    return p - lr * (g + momentum * s["v"] if nesterov else s["v"])


def adam(p, g, s, t, lr, betas=(0.9, 0.999), eps=1e-8, weight_decay=0, amsgrad=False):
    g = g + weight_decay * p
    s["m"] = betas[0] * s.get("m", 0) + (1 - betas[0]) * g
    s["v"] = betas[1] * s.get("v", 0) + (1 - betas[1]) * g * g
    s["top"] = numpy.maximum(s.get("top", 0) * amsgrad, s["v"])
    return p - lr * s["m"] / (1 - betas[0] ** t) / ((s["top"] / (1 - betas[1] ** t)) ** 0.5 + eps)


def adamw(p, g, s, t, lr, weight_decay=0.01):
    return adam(p * (1 - lr * weight_decay), g, s, t, lr)


def rmsprop(p, g, s, t, lr, alpha=0.99, weight_decay=0, momentum=0, centered=False):
    g = g + weight_decay * p
    s["v"] = alpha * s.get("v", 0) + (1 - alpha) * g * g
    s["m"] = alpha * s.get("m", 0) + (1 - alpha) * g * centered
    s["b"] = momentum * s.get("b", 0) + g / ((s["v"] - s["m"] ** 2) ** 0.5 + 1e-8)
    return p - lr * s["b"]


METHODS = [
    (optim.SGD, sgd, {}),
    (optim.SGD, sgd, {"momentum": 0.9, "dampening": 0.2, "weight_decay": 0.1}),
    (optim.SGD, sgd, {"momentum": 0.5, "nesterov": True}),
    (optim.Adam, adam, {}),
    (optim.Adam, adam, {"betas": (0.5, 0.6), "eps": 0.1, "weight_decay": 0.1, "amsgrad": True}),
    (optim.AdamW, adamw, {}),
    (optim.RMSprop, rmsprop, {"momentum": 0.5}),
    (optim.RMSprop, rmsprop, {"centered": True, "alpha": 0.9, "weight_decay": 0.1}),
    (optim.RMSprop, rmsprop, {"centered": True, "momentum": 0.5}),
]
# More than one launch takes, and around the lengths of vectors and of units.
SHAPES = [(), (0,), (3,), (4,), (9,), (3, 5), (2047,), (2048,), (5, 821), *[(2,)] * 12]


@pytest.mark.parametrize(("method", "formula", "options"), METHODS)
def test_updates_follow_the_formulas(kernel_style, method, formula, options):
    expected = [normal(*shape, seed=i) for i, shape in enumerate([*SHAPES, (4, 3), (3,), (9,)])]
    parameters = [nn.Parameter(np.array(each)) for each in expected]
    parameters[-3:] = [
        nn.Parameter(np.array(expected[-3], order="F")),
        nn.Parameter(np.repeat(expected[-2], 2)[::2]),
        nn.Parameter(np.array(expected[-1], "float32")),
    ]
    groups = [{"params": parameters[:2], "lr": 0.01, "maximize": True}, {"params": parameters[2:]}]
    optimiser, states = method(groups, lr=0.1, **options), [{"t": 0} for _ in expected]
    for step in range(4):
        optimiser.zero_grad()
        for i, (parameter, state) in enumerate(zip(parameters, states, strict=True)):
            if (i, step) in ((3, 0), (4, 2)):
                continue
            gradient = normal(*parameter.shape, seed=100 * step + i + 50)
            parameter.grad = np.array(gradient, parameter.dtype)
            state["t"] += 1
            gradient, rate = (-gradient, 0.01) if i < 2 else (gradient, 0.1)
            expected[i] = formula(expected[i], gradient, state, state["t"], rate, **options)
        optimiser.step()
    for parameter, values in zip(parameters, expected, strict=True):
        assert_allclose(
            parameter.detach(), values, 1e-12 if parameter.dtype == float else 1e-5, 1e-14
        )


def test_updates_are_in_place_and_share_launches():
    parameters = [nn.Parameter(np.ones(10_000 + i, "float32")) for i in range(32)]
    optimiser = optim.Adam(parameters)
    for parameter in parameters:
        parameter.grad = np.ones_like(parameter)
    optimiser.step()
    optimiser.param_groups[0]["lr"] = 0.5
    with counting() as used:
        optimiser.step()
    assert (used.kernels_launched, used.kernels_compiled, used.peak_bytes) == (2, 0, 0)


def test_a_step_changes_views_and_no_earlier_result():
    p = nn.Parameter(np.ones(10_000))
    view, snapshot, doubled, loss = p.detach()[:2], p.detach().copy(), p.detach() * 2, (p * p).sum()
    p.grad = p.detach().copy()
    optim.SGD([p], 0.25).step()
    p.grad = None
    loss.backward()
    assert [each[0].item() for each in (view, snapshot, doubled, p.grad)] == [0.75, 1, 2, 2]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("optim.SGD([])", "no parameters"),
        ("optim.SGD([p, p])", "twice"),
        ("optim.SGD([p * 2])", "no leaf"),
        ("optim.SGD([p], nesterov=True)", "nesterov"),
        ("optim.Adam([{'params': p, 'lr': -1}])", "lr is -1"),
        ("optim.Adam([p], betas=(0.9, 1))", "betas"),
        ("optim.Adam([p]).load_state_dict(optim.SGD([p]).state_dict())", "betas"),
        ("optim.SGD([p]).load_state_dict(optim.SGD([p, p.detach()]).state_dict())", r"\[2\]"),
    ],
)
def test_bad_settings_are_named(source, message):
    with pytest.raises(ValueError, match=message):
        eval(source, {"optim": optim, "p": nn.Parameter(np.ones(2))})


def test_a_wrong_state_is_named_and_changes_nothing():
    def stepped(size, rate):
        parameter = nn.Parameter(np.ones(size))
        parameter.grad = np.ones(size)
        optimiser = optim.Adam([parameter], rate)
        optimiser.step()
        return optimiser, parameter

    optimiser, parameter = stepped(2, 0.1)
    with pytest.raises(ValueError, match=r"state.0.exp_avg has the shape \(3,\)"):
        optimiser.load_state_dict(stepped(3, 0.2)[0].state_dict())
    assert optimiser.param_groups[0]["lr"] == 0.1
    assert_allclose(optimiser.state[parameter]["exp_avg"], [0.1, 0.1])


def test_a_subclass_can_write_its_own_step():
    class Sign(optim.Optimizer):
        @frit.no_grad()
        def step(self):
            for p in self.param_groups[0]["params"]:
                p -= self.defaults["lr"] * np.sign(p.grad)

    p = nn.Parameter(np.array([1.0, -1.0]))
    (p * p).sum().backward()
    Sign([p], {"lr": 0.5}).step()
    assert_array_equal(p.detach(), [0.5, -0.5])


def rates(make, count):
    optimiser = optim.SGD([nn.Parameter(np.ones(1))], 2.0)
    schedule = make(optimiser)
    return [(optimiser.param_groups[0]["lr"], schedule.step())[0] for _ in range(count)]


def test_schedules():
    assert rates(lambda o: optim.lr_scheduler.StepLR(o, 2, 0.5), 5) == [2, 2, 1, 1, 0.5]
    cosine = [0.5 + 0.75 * (1 + math.cos(math.pi * epoch / 4)) for epoch in range(15)]
    assert_allclose(rates(lambda o: optim.lr_scheduler.CosineAnnealingLR(o, 4, 0.5), 15), cosine)


def test_a_schedule_refuses_anothers_state():
    optimiser = optim.SGD([nn.Parameter(np.ones(1))])
    with pytest.raises(ValueError, match="step_size"):
        optim.lr_scheduler.StepLR(optimiser, 2).load_state_dict(optimiser.state_dict())
