"""The headline workloads give NumPy's results, with the launches and memory that make them fast."""

import numpy
import pytest

import frit
import frit.numpy as np
import workloads
from frit import _core
from support import assert_same, check, counting, uniform


@pytest.mark.parametrize("read_inside", [False, True])
def test_both_spellings_of_the_row_sum_are_one_pass(kernel_style, read_inside):
    host = uniform((1000, 1001))
    x = np.array(host)
    for _ in range(3):
        with counting() as used:
            total = workloads.row_sum_expression(np, x, read_inside)
            np.flush()
        assert float(total) == pytest.approx(workloads.row_sum_expression(numpy, host), rel=1e-14)
        assert used.kernels_launched <= 2
        assert used.peak_bytes < x.nbytes // 100
        assert used.bytes_moved < 1.01 * x.nbytes


@pytest.mark.parametrize("finish", [float, lambda total: np.flush()], ids=["read", "flush"])
def test_live_intermediates_cost_nothing_and_are_right_afterwards(finish):
    host = uniform((1000, 1001))
    x = np.array(host)
    with counting() as used:
        square = x**2
        cube = x * square
        scaled = cube * np.sum(x, axis=1)[:, None] - x**3 + 17.2
        total = np.sum(x + square + cube + scaled)
        finish(total)
    assert used.kernels_launched == 2
    assert used.peak_bytes < x.nbytes // 100
    x[0] = 0
    assert_same(cube, host * host**2)
    assert_same(scaled, host**3 * host.sum(1)[:, None] - host**3 + 17.2, ulps=8)


def test_a_sweep_between_two_arrays_is_one_launch_in_place(kernel_style):
    hosts = uniform((2, 100, 301))  # too small to fuse the two sweeps
    u, v = map(np.array, hosts)
    with counting() as used:
        frit.compute(workloads.stencil_sweeps(np, u, v))
    assert (used.kernels_launched, used.peak_bytes) == (2, 0)
    assert_same(u, workloads.stencil_sweeps(numpy, *hosts))


def test_softmax_reads_and_writes_once(kernel_style):
    host = uniform((300, 1001), "float32") * 8
    x = np.array(host)
    with counting() as used:
        result = workloads.softmax(np, x)
        frit.compute(result)
    assert (used.kernels_launched, used.bytes_moved) == (1, 2 * x.nbytes)
    assert_same(result, workloads.softmax(numpy, host), ulps=8)


def test_both_option_prices_share_a_pass(kernel_style):
    hosts = uniform((3, 100_003), "float32") + 0.5
    inputs = [np.array(host) for host in hosts]
    with counting() as used:
        prices = workloads.option_prices(np, *inputs)
        frit.compute(*prices)
    assert (used.kernels_launched, used.bytes_moved) == (1, 5 * inputs[0].nbytes)
    for got, expected in zip(prices, workloads.option_prices(numpy, *hosts), strict=True):
        numpy.testing.assert_allclose(numpy.asarray(got), expected, atol=1e-6, rtol=0, strict=True)


def test_pairs_never_exist(kernel_style):
    hosts = uniform((4, 1009), "float32")
    inputs = [np.array(host) for host in hosts]
    with counting() as used:
        potential = workloads.pairwise_potential(np, *inputs)
        frit.compute(potential)
    assert used.kernels_launched == 1
    assert used.peak_bytes < 2 * potential.nbytes
    assert_same(potential, workloads.pairwise_potential(numpy, *hosts), ulps=4)


def test_relaxation_takes_numpys_steps(kernel_style):
    check(lambda np, u: [workloads.relax_until_still(np, u, 1e-2), u], uniform((70, 83)))


class Iterations:
    """A tolerance that is reached after `last` iterations, and counts the work of each."""

    __array_ufunc__ = None

    def __init__(self, last):
        self.last, self.work = last, []
        frit.reset_stats()

    def __gt__(self, change):
        float(change)
        self.work.append({**_core.all_counters(), "pending": _core.pending_count()})
        frit.reset_stats()
        return len(self.work) == self.last


@pytest.mark.parametrize("shape", [(20, 21), (150, 151)])
def test_relaxation_does_the_same_work_in_its_1000th_iteration_as_in_its_10th(shape):
    u = np.array(uniform(shape))
    iterations = Iterations(1000)
    workloads.relax_until_still(np, u, iterations)
    tenth = iterations.work[9]
    assert iterations.work[999] == tenth
    assert tenth["kernels_compiled"] == tenth["plans_made"] == tenth["driver_allocations"] == 0
    assert tenth["bytes_moved"] < 4.1 * u.nbytes
