"""Runs on each of two MPI ranks. Every check compares with one process that sees both batches."""

import copy
import gc
import weakref

import numpy
import pytest
from mpi4py import MPI
from numpy.testing import assert_allclose, assert_array_equal

import frit
import frit.numpy as np
from frit import nn, optim
from frit.nn import parallel
from frit.nn.parallel import DistributedDataParallel

WORLD = MPI.COMM_WORLD
RANK = WORLD.Get_rank()
OWN = slice(4 * RANK, 4 * RANK + 4)
loss_of = nn.functional.cross_entropy


def mlp(seed):
    np.random.seed(seed)
    return nn.Sequential(nn.Linear(6, 5), nn.ReLU(), nn.Linear(5, 3))


def batch(seed):
    generator = numpy.random.default_rng(seed)
    return np.asarray(generator.normal(size=(8, 6)), "f4"), np.asarray(generator.integers(0, 3, 8))


def lists(arrays):
    return [None if array is None else array.tolist() for array in arrays]


def gradients(model):
    return lists(parameter.grad for parameter in model.parameters())


def is_same_on_both(value):
    first, second = WORLD.allgather(value)
    return first == second


def assert_close(these, those):
    for this, that in zip(these, those, strict=True):
        assert_allclose(this, that, rtol=1e-5, atol=1e-6)


def two_ranks_train_as_one_process_with_the_doubled_batch():
    alone, together = mlp(0), DistributedDataParallel(mlp(RANK))
    start = lists(alone.parameters())
    assert lists(together.parameters()) == start
    for model, rows in ((alone, slice(None)), (together, OWN)):
        optimiser = optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
        for step in range(10):
            x, labels = batch(step)
            optimiser.zero_grad()
            loss_of(model(x[rows]), labels[rows]).backward()
            optimiser.step()
    assert lists(together.parameters()) != start
    assert is_same_on_both(lists(together.parameters()))
    assert_close(lists(together.parameters()), lists(alone.parameters()))


def gradients_under_no_sync_join_at_the_next_backward():
    alone, together = mlp(0), DistributedDataParallel(mlp(0))
    for step in range(2):
        x, labels = batch(step)
        loss_of(alone(x), labels).backward()
    with together.no_sync():
        x, labels = batch(0)
        loss_of(together(x[OWN]), labels[OWN]).backward()
    assert not is_same_on_both(gradients(together))
    x, labels = batch(1)
    loss_of(together(x[OWN]), labels[OWN]).backward()
    assert_close(gradients(together), gradients(alone))


def the_forward_call_decides_whether_a_backward_averages():
    model = mlp(0)
    x, labels = batch(0)

    def loss(module):
        return loss_of(module(x[OWN]), labels[OWN])

    together = DistributedDataParallel(model)
    first, second = loss(together), loss(together)
    with together.no_sync():
        loss(together).backward()
    del together
    assert not is_same_on_both(gradients(model))
    for each in (first, second):
        each.backward()
        assert is_same_on_both(gradients(model))
        if RANK == 0:
            loss(model).backward()
        assert not is_same_on_both(gradients(model))


def a_backward_through_several_calls_averages_once():
    together = DistributedDataParallel(mlp(0))
    x, labels = batch(0)
    sum(loss_of(together(x[OWN]), labels[OWN]) for _ in range(1 + RANK)).backward()
    assert is_same_on_both(gradients(together))


class Branches(nn.Module):
    def __init__(self):
        self.always, self.sometimes, self.never = (nn.Parameter(np.ones(3, "f4")) for _ in "123")
        self.half = nn.Parameter(np.ones((), "f2"))
        self.register_buffer("calls", np.array(RANK))
        self.register_buffer("mask", np.array([RANK == 0, RANK == 1]))
        self.register_buffer("constant", np.broadcast_to(np.array(7), 2))

    def forward(self, both):
        self.calls += 1 + RANK
        total = (self.always * 4 + self.sometimes if both else self.always * 2).sum()
        return {"loss": total + self.half * 60000}


def unused_parameters_and_buffers_and_long_messages():
    parallel._LONGEST_MESSAGE = 4
    for broadcasts in (True, False):
        model = DistributedDataParallel(Branches(), broadcast_buffers=broadcasts)
        assert lists(model.buffers()) == [0, [True, False], [7, 7]]
        model(both=RANK == 1)["loss"].backward()
        assert gradients(model) == [[3] * 3, [0.5] * 3, None, 60000]
        assert model.module.calls == (1 if broadcasts else 1 + RANK)


def one_rank_may_evaluate_and_train_other_models_alone():
    together = DistributedDataParallel(mlp(0))
    x, labels = batch(0)
    loss_of(together(x[OWN]), labels[OWN]).backward()
    if RANK == 0:
        with frit.no_grad():
            assert_array_equal(together(x[OWN]), together.module(x[OWN]))
        for other in (
            copy.deepcopy(together.module),
            DistributedDataParallel(mlp(0), comm=MPI.COMM_SELF),
        ):
            other.zero_grad()
            loss_of(other(x[OWN]), labels[OWN]).backward()
            assert gradients(other) != gradients(together)
    dropped = weakref.ref(together.module[0].weight)
    del together
    gc.collect()
    assert dropped() is None


def modules_that_differ_are_refused_on_every_rank():
    with pytest.raises(ValueError, match=r"ranks 0 and 1 differ in .*weight: float32 \(2, 4\)"):
        DistributedDataParallel(nn.Linear(3 + RANK, 2))


for check in (
    two_ranks_train_as_one_process_with_the_doubled_batch,
    gradients_under_no_sync_join_at_the_next_backward,
    the_forward_call_decides_whether_a_backward_averages,
    a_backward_through_several_calls_averages_once,
    unused_parameters_and_buffers_and_long_messages,
    one_rank_may_evaluate_and_train_other_models_alone,
    modules_that_differ_are_refused_on_every_rank,
):
    check()
if (finished := WORLD.reduce(1)) is not None:
    print(f"{finished} ranks passed")
