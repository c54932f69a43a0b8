"""Compile rarely, and plan once."""

import os

import numpy
import pytest

import frit
import frit.numpy as np
import workloads
from frit import _core
from support import counting, output_of, uniform


def test_new_shapes_offsets_and_scalars_compile_nothing(kernel_style):
    host = uniform((200, 200))
    x = np.array(host)
    choose = numpy.random.default_rng(0)

    def run(np, x, top, left, rows, columns, factor):
        part = x[top : top + rows, left : left + columns]
        return float(((part * factor + 1) * part.sum(1)[:, None]).max())

    def run_some(count):
        for _ in range(count):
            arguments = *choose.integers(0, 40, 2), *choose.integers(70, 160, 2), choose.random()
            assert run(np, x, *arguments) == pytest.approx(run(numpy, host, *arguments), rel=1e-14)

    run_some(2)
    with counting() as used:
        run_some(300)
    assert used.kernels_compiled == 0


def test_new_offsets_and_scalars_plan_nothing():
    x = np.array(uniform((300, 5000)))
    for i in range(1, 300):
        if i == 5:
            frit.reset_stats()
        x[i] = x[i - 1] * i + x[0]
        frit.compute(x)
    used = _core.all_counters()
    assert used["plans_made"] == used["driver_allocations"] == 0
    assert used["kernels_launched"] == 295


def test_new_parts_of_a_range_plan_nothing():
    t = np.arange(100_000.0)
    for i in range(100):
        if i == 10:
            frit.reset_stats()
        assert float(t[i : i + 2].sum()) == 2 * i + 1
    assert _core.all_counters()["plans_made"] == 0


def test_a_plan_is_not_reused_where_offsets_change_an_overlap():
    host = numpy.arange(40000)
    x = np.array(host)
    for source in (20000, 10000, 9999, 10001, 0, 1, 20000):
        for array in (x, host):
            array[10000:20000] = array[source : source + 10000] * 3 + 1
        assert (numpy.asarray(x) == host).all()


def test_small_work_runs_as_general_kernels_until_it_repeats():
    x = np.array(uniform(100))
    frit.compute(np.cosh(x), np.arctan(x) * x)
    launches, compiled = [], []
    for _ in range(3):
        with counting() as used:
            frit.compute(np.cosh(np.arctan(np.cosh(x)) * x))
        launches.append(used.kernels_launched)
        compiled.append(used.kernels_compiled)
    assert (launches, compiled) == ([4, 1, 1], [0, 1, 0])


def test_the_new_kernels_of_one_evaluation_are_one_program():
    x = np.array(uniform((100, 101)))
    with counting() as used:
        frit.compute(np.sinh(x[1:]).sum(0), np.cbrt(x[:, 1:]).max(1), np.log2(x[::2]))
    # NVIDIA's driver builds several programs at once, on threads.
    programs = min(3, os.cpu_count()) if "NVIDIA" in frit.default_device().platform else 1
    assert (used.kernels_compiled, used.programs_built) == (3, programs)


PROGRAM = f"""
    import sys
    sys.path.insert(0, {workloads.__file__.removesuffix("workloads.py")!r})
    import frit, frit.numpy as np, workloads
    x = np.random.default_rng(0).random((300, 300))
    frit.compute(x)
    results = [workloads.row_sum_expression(np, x), x.max(0).min()]
    frit.compute(*results)
    print(float(results[-1]), frit.stats()["kernels_compiled"])
"""


def test_a_second_process_compiles_nothing_unless_the_cache_is_damaged(tmp_path):
    def run():
        return output_of(PROGRAM, FRIT_CACHE_DIR=tmp_path / "cache").split()

    result, compiled = run()
    assert int(compiled) > 0
    assert run() == [result, "0"]
    assert (tmp_path / "cache").stat().st_mode & 0o077 == 0

    for entry in (tmp_path / "cache").iterdir():
        entry.write_bytes(entry.read_bytes()[:-9])
    assert run() == [result, compiled]
    assert run() == [result, "0"]
