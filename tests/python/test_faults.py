"""A driver that refuses a call, or loses its device."""

import contextlib
import itertools
import signal
import time

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import frit
import frit.cl as cl
import frit.cl.array as cla
import frit.numpy as np
import shim
from cl_support import unset_user_event
from frit import nn, optim
from shim import INVALID_OPERATION, OUT_OF_MEMORY, OUT_OF_RESOURCES, failing, on_shim

GRID = numpy.random.default_rng(0).random((80, 80), numpy.float32)


class Stencil:
    def __init__(self):
        self.arrays = [np.array(GRID), np.array(GRID.T), np.zeros(80, "float32")]

    def steps(self):
        grid, other, totals = self.arrays
        for _ in range(3):
            grid[1:-1] = 0.5 * (grid[:-2] + grid[2:])
            yield
            other[::2] += grid[1::2]
            yield
            totals[:] = other.cumsum(0).max(1)
            yield
            float(totals.sum())


class Training:
    def __init__(self):
        np.random.seed(0)
        self.model = nn.Sequential(nn.Linear(80, 64), nn.ReLU(), nn.Linear(64, 3))
        self.optimiser = optim.Adam(self.model.parameters(), 0.1)
        self.arrays = [parameter.detach() for parameter in self.model.parameters()]
        frit.compute(*self.arrays)

    def steps(self):
        for _ in range(2):
            self.optimiser.zero_grad()
            loss = nn.functional.cross_entropy(self.model(np.array(GRID)), np.arange(80) % 3)
            loss.backward()
            self.optimiser.step()
            yield
            loss.item()


class Eager:
    def __init__(self):
        queue = cl.CommandQueue(cl.create_some_context(interactive=False))
        self.arrays = [cla.to_device(queue, GRID)]

    def steps(self):
        (grid,) = self.arrays
        for _ in range(2):
            grid[1:] += grid[:-1] * cla.max(grid)
            yield
            grid.get()


def states_of(work):
    def state():
        return [numpy.array(array) for array in work.arrays]

    return [state(), *(state() for _ in work.steps())]


def finish(work):
    for _ in work.steps():
        pass


def errors_in_sweep(make, status):
    """Lets each call fail in turn. An array is then as before or after that step, or is lost."""
    states = states_of(make())
    for _ in range(3):
        finish(make())
    errors = []
    for call in itertools.count(1):
        work, taken, error = make(), 0, None
        with failing(call, status):
            try:
                for _ in work.steps():
                    taken += 1
            except (RuntimeError, MemoryError) as caught:
                error = caught
        if shim.read("calls") < call:
            break
        errors.append(error)
        for place, array in enumerate(work.arrays):
            try:
                got = numpy.array(array)
            except RuntimeError as caught:
                if error and "was lost" in str(caught):
                    continue
                raise
            allowed = [state[place] for state in states[taken : taken + 2]]
            assert any(numpy.allclose(got, each, 1e-4, 1e-5) for each in allowed), (call, error)
    return errors


@pytest.mark.slow
@pytest.mark.parametrize("work", ["Stencil", "Training", "Eager"])
@on_shim()
def test_whichever_call_fails_no_array_is_silently_wrong(work):
    errors = errors_in_sweep(globals()[work], INVALID_OPERATION)
    assert sum(error is not None for error in errors) > max(20, len(errors) / 2)


@pytest.mark.parametrize("work", ["Stencil", "Training"])
@on_shim()
def test_a_command_that_is_refused_memory_once_is_tried_again(work):
    errors = errors_in_sweep(globals()[work], OUT_OF_MEMORY)
    assert errors.count(None) > 10
    assert not [each for each in map(str, errors) if "clEnqueue" in each or "Buffer" in each]


@on_shim()
def test_an_array_that_a_failed_plan_overwrote_is_lost_and_the_rest_go_on():
    grid, kept = np.array(GRID), np.array(GRID)
    grid[::2] *= 2
    grid[:, ::2] += grid.sum(keepdims=True)
    with (
        failing(2, name="NDRange"),
        pytest.raises(RuntimeError, match=r"^multiply, .*assignment: "),
    ):
        frit.compute(grid)
    for use in (lambda: grid[0, 0].item(), lambda: grid.sum().item(), grid.tolist):
        with pytest.raises(RuntimeError, match="was lost when an earlier launch failed"):
            use()
    stale = grid + 1
    for _ in range(3000):
        kept = kept * 1
    with pytest.raises(RuntimeError, match="was lost"):
        stale.tolist()
    grid[...] = kept + 1
    assert_array_equal(grid, GRID + 1)


@pytest.mark.parametrize("call", ["clCreateProgram", "clBuildProgram", "clCreateKernel"])
@on_shim()
def test_a_failed_build_names_the_operation_and_changes_nothing(call):
    grid = np.array(GRID)
    grid[1:] = np.tanh(grid[1:])
    with failing(1, name=call), pytest.raises(RuntimeError, match=r"^tanh, assignment: cl"):
        frit.compute(grid)
    frit.compute(grid)
    with failing(1, name=call), pytest.raises(RuntimeError, match=r"^sort: cl"):
        frit.compute(np.sort(grid))
    assert_allclose(grid, numpy.vstack([GRID[:1], numpy.tanh(GRID[1:])]), 1e-6)


@pytest.mark.parametrize("work", ["Stencil", "Training", "Eager"])
@on_shim()
def test_a_device_that_is_lost_at_any_call_gives_errors_and_a_clean_exit(work):
    make = globals()[work]
    finish(make())
    for call in range(1, 40):
        started = make()
        with failing(call, OUT_OF_RESOURCES, stays_lost=True):
            with contextlib.suppress(RuntimeError):
                finish(started)
            assert shim.read("calls") >= call
            with pytest.raises(RuntimeError):
                numpy.array(started.arrays[0])
    shim.change(failing_call=1)


@on_shim()
def test_after_a_command_has_failed_on_the_device_nothing_is_read_as_right():
    result = np.array(GRID) + 1
    frit.compute(result)
    shim.change(events_fail=1, status=OUT_OF_RESOURCES)
    with pytest.raises(RuntimeError, match="OUT_OF_RESOURCES"):
        frit.synchronize()
    shim.change(events_fail=0)
    with pytest.raises(RuntimeError, match="are lost, so start the process again"):
        result.tolist()
    with pytest.raises(RuntimeError, match="are lost"):
        np.array(numpy.ones(12345))


@pytest.mark.parametrize("call", [1, 2])
@on_shim()
def test_a_step_whose_build_failed_can_be_taken_again(call):
    weights = [nn.Parameter(np.array(numpy.ones(3, dtype))) for dtype in ("float32", "float64")]
    optimiser = optim.SGD(weights, 0.25, momentum=0.9, dampening=0.5)
    for weight in weights:
        weight.grad = np.ones_like(weight)
        frit.compute(weight.grad, np.zeros_like(weight))
    with failing(call, name="clCreateKernel"), pytest.raises(RuntimeError):
        optimiser.step()
    optimiser.step()
    assert [weight.tolist() for weight in weights] == [[0.75] * 3] * 2


@on_shim({})
def test_a_dropped_out_of_order_queue_outlives_its_commands():
    """Else a thread of Intel's CPU runtime can be its last holder, and wait for itself."""
    context = cl.create_some_context(interactive=False)
    queue, other = cl.CommandQueue(context, properties=1), cl.CommandQueue(context)
    before, start = shim.read("queues"), time.monotonic()
    del queue
    while shim.read("queues") == before and time.monotonic() < start + 60:
        time.sleep(0.1)
        other.finish()
    assert shim.read("queues") == before - 1
    assert time.monotonic() >= start + 2  # a slow machine only makes it later


@on_shim({"is_gpu": 1})
def test_new_memory_is_placed_before_a_user_event_is_set():
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    x = cla.to_device(queue, GRID)
    with failing(0, name="Migrate"):
        kept = x + 1
    assert shim.read("calls") == 1
    signal.alarm(60)
    with unset_user_event(queue.context) as user_event:
        cl.enqueue_barrier(queue, wait_for=[user_event])
        with failing(0, name="Migrate"):
            doubled = x + kept
        assert shim.read("calls") == 1
        with failing(0, name="clFinish"):
            result = doubled - x
        assert shim.read("calls") == 1
    assert_array_equal(result.get(), GRID + (GRID + 1) - GRID)
