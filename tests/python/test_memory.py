"""Running out of device memory, and not leaking it."""

import gc
import os
from pathlib import Path

import numpy
import pytest
from numpy.testing import assert_array_equal

import frit
import frit.cl as cl
import frit.cl.array as cla
import frit.numpy as np
import shim
from cl_support import BASIC
from frit import nn, optim
from shim import on_shim

MIB = 2**20


def new_queue():
    return cl.CommandQueue(cl.create_some_context(interactive=False))


def stored(mebibytes, value=1):
    array = np.full(mebibytes * MIB // 4, value, "int32")
    frit.compute(array)
    return array


@on_shim(FRIT_MEMORY_LIMIT="40M")
def test_all_levels_share_one_limit():
    queue = new_queue()
    makers = [
        lambda: stored(16),
        lambda: cl.Buffer(queue.context, 0, 16 * MIB),
        lambda: cl.SVMAllocation(queue.context, 16 * MIB, 0, cl.svm_mem_flags.READ_WRITE),
        lambda: cla.arange(queue, 4 * MIB, dtype="int32"),
    ]
    for first in makers:
        for second in makers:
            held = [first(), second()]
            for third in makers:
                with pytest.raises(
                    MemoryError, match=r"16\.0 MiB .* 32\.0 MiB of 40\.0 MiB in use"
                ):
                    third()
            queue.finish()
            frit.synchronize()
            assert shim.read("bytes") <= 40 * MIB
            del held


@on_shim(FRIT_MEMORY_LIMIT="40M")
def test_what_a_recipe_holds_is_freed_for_any_level():
    queue = new_queue()
    for make in (cla.empty, cla.arange):
        total = stored(24).sum()
        make(queue, 6 * MIB, dtype="int32")
        assert int(total) == 6 * MIB


@on_shim(FRIT_MEMORY_LIMIT="40M")
def test_a_pending_array_that_cannot_fit_holds_up_no_other_work():
    factor = np.ones((5000, 20), "float32")
    big, x, weight = factor @ factor.T, np.zeros(10), nn.Parameter(np.ones(3))
    for _ in range(5000):
        x = x + 1
    weight.sum().backward()
    optim.SGD([weight], 0.5).step()
    assert (float(x[0]), weight.tolist()) == (5000, [0.5] * 3)
    with pytest.raises(MemoryError, match="matmul"):
        frit.compute(big)


@on_shim({"memory": 30 * MIB})
def test_a_refusal_at_first_use_comes_before_anything_is_overwritten():
    grid = stored(16)
    grid[::2] += 1
    with pytest.raises(MemoryError, match=r"multiply: .*16\.0 MiB .* refused, with 16\.0 MiB"):
        frit.compute(grid, grid * 2)
    assert int(grid.sum()) == 6 * MIB


@on_shim({"memory": 30 * MIB})
def test_idle_memory_is_given_up_for_any_level():
    queue = new_queue()
    stored(20)
    assert int(stored(24, 2)[-1]) == 2
    buffer = cl.Buffer(queue.context, 0, 16 * MIB)
    cl.enqueue_fill_buffer(queue, buffer, numpy.int32(0), 0, buffer.size).wait()
    with pytest.raises(MemoryError):
        cla.zeros(queue, 20 * MIB, "int8")


@on_shim({"memory": 30 * MIB})
def test_memory_that_work_in_flight_holds_is_waited_for():
    queue = new_queue()
    spin = cl.Program(queue.context, BASIC).build().spin
    stored(1)
    with cl.Buffer(queue.context, 0, 20 * MIB) as busy:
        spin(queue, (1,), None, busy, 10**8)
    assert int(stored(20)[0]) == 1


@on_shim(FRIT_MEMORY_LIMIT="24M")
def test_a_training_step_without_memory_changes_no_weight():
    model = nn.Sequential(*(nn.Linear(256, 256) for _ in range(10)))
    optimiser = optim.Adam(model.parameters())
    before = [numpy.array(each.detach()) for each in model.parameters()]

    def step():
        optimiser.zero_grad()
        model(np.ones((8, 256), "float32")).sum().backward()
        optimiser.step()

    ballast = stored(16)
    with pytest.raises(MemoryError, match="FRIT_MEMORY_LIMIT"):
        step()
    for parameter, value in zip(model.parameters(), before, strict=True):
        assert_array_equal(parameter.detach(), value)
    del ballast
    step()
    assert not numpy.array_equal(model[-1].bias.detach(), before[-1])
    assert {state["step"] for state in optimiser.state_dict()["state"].values()} == {1}


@pytest.mark.parametrize("make", [np.empty, np.zeros, np.ones, lambda shape: np.full(shape, 2.0)])
def test_an_array_that_no_buffer_can_hold_is_refused_at_the_call(make):
    with pytest.raises(MemoryError, match=r"8\.0 TiB .* largest buffer"):
        make(2**40)
    with pytest.raises(ValueError, match="too big"):
        make((2**40, 2**40))


def test_other_requests_that_are_too_large_are_refused(queue):
    with pytest.raises(MemoryError, match="largest buffer"):
        frit.compute(np.arange(2**40) * 2)
    with pytest.raises(cl.LogicError, match="largest buffer"):
        cla.zeros(queue, 2**40, "int8")
    with pytest.raises(ValueError, match="too big"):
        cla.zeros(queue, (2**40, 2**40), "int8")


def assert_flat(work, turns):
    """A leak of 8 bytes in each of a million turns shows."""

    def held():
        gc.collect()
        frit.synchronize()
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        host = pages * os.sysconf("SC_PAGE_SIZE")
        return numpy.array(
            [host, frit.stats()["bytes_in_use"], *map(shim.read, ["bytes", "events"])]
        )

    work(turns // 4)
    before = held()
    work(turns)
    growth = held() - before
    assert (growth <= [6 * MIB, 4096, MIB, 8]).all(), growth


@pytest.mark.slow
@on_shim()
def test_a_million_small_operations_leave_memory_and_events_flat():
    x = np.ones(100)

    def work(operations):
        for turn in range(operations // 5):
            x[1:] = (x[1:] * 0.5 + 1) / 2 - 0.25
            if turn % 50 == 0:
                float(x[3])

    assert_flat(work, 1_000_000)


@pytest.mark.slow
@on_shim()
def test_many_objects_that_come_and_go_leave_memory_and_events_flat():
    queue = new_queue()
    program = cl.Program(queue.context, BASIC).build()
    host = numpy.zeros(4, "float32")
    eager = cla.to_device(queue, host)

    def work(cycles):
        for turn in range(cycles):
            with cl.Buffer(queue.context, 0, 16) as buffer:
                program.fill(queue, (4,), None, buffer, 1.0)
                cl.enqueue_copy(queue, host, buffer, is_blocking=turn % 100 == 0)
            eager + eager
            if turn % 100 == 0:
                eager.with_queue(cl.CommandQueue(queue.context)).copy().finish()
        queue.finish()

    assert_flat(work, 100_000)
