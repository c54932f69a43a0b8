"""Everything is bounded, and past a bound Frit evaluates by itself."""

import numpy
import pytest

import frit
import frit.numpy as np
from frit import _core
from support import assert_same, counting, output_of


@pytest.mark.parametrize("size", [2, 5000])
def test_a_long_loop_without_reads_holds_steady_and_stops_compiling(size):
    def run(np):
        x, y = np.arange(size), np.ones(size, int)
        for step in range(5000):
            if step == 1000:
                frit.reset_stats()
            x = (x * 3 + y) & 1023
            y = y ^ x
            y[0] += 1
            assert _core.pending_count() < 2100
        return x, y

    expected, got = run(numpy), run(np)
    used = _core.all_counters()
    assert used["kernels_launched"] > 0
    assert used["kernels_compiled"] == used["plans_made"] == used["driver_allocations"] == 0
    assert_same(got[0], expected[0])
    assert_same(got[1], expected[1])


def test_a_very_long_chain():
    x = np.zeros(2, np.float32)
    for _ in range(200_000):
        x = x + 1
    assert x.tolist() == [200_000] * 2


def test_a_partial_flush_leaves_cheap_recipes_alone():
    x = np.array(numpy.ones(100_000))
    with counting() as used:
        recipes = [x * i for i in range(5000)]
    assert used.kernels_launched == 0
    assert float(recipes[4321].max()) == 4321


def test_more_inputs_than_a_kernel_has_arguments(kernel_style):
    assert sum(np.array([i, -i], np.float32) for i in range(600)).tolist() == [179700, -179700]


def test_more_results_than_a_kernel_has_arguments():
    x = np.array(numpy.arange(5000))
    results = [x + i for i in range(300)]
    frit.compute(*results)
    assert [int(result[1]) for result in results] == list(range(1, 301))


def test_recipes_do_not_retain_memory_past_the_limit():
    program = """
        import numpy, frit, frit.numpy as np
        total = np.zeros(2**17)
        for i in range(200):
            total = total + np.array(numpy.full(2**17, float(i)))
        print(float(total.max()), frit.stats()["peak_bytes"] < 8 * 2**20)
    """
    assert output_of(program, FRIT_MEMORY_LIMIT="16M") == "19900.0 True"


def test_running_out_of_memory_names_the_sizes_and_loses_nothing():
    program = """
        import frit, frit.numpy as np
        kept = np.ones(2**20)
        frit.compute(kept)
        kept[0] += 1
        try:
            frit.compute(kept, np.ones(2**21))
        except MemoryError as error:
            print(error)
        print(float(kept.sum()) - 2**20)
    """
    message, excess = output_of(program, FRIT_MEMORY_LIMIT="20M").splitlines()
    assert message.startswith("copy: cannot allocate 16.0 MiB on ")
    assert message.endswith("8.0 MiB of 20.0 MiB in use (FRIT_MEMORY_LIMIT)")
    assert excess == "1.0"


@pytest.mark.parametrize("growth", [-1, 1])
def test_arrays_that_change_size_in_a_loop_share_buffers(growth):
    def run(np, v):
        for _ in range(100):
            if growth > 0:
                v, old = np.zeros(len(v) + 2), v
                v[1:-1] = old
            v = 0.5 * (v[1:] + v[:-1])
        return v

    host = numpy.arange(100_000.0)
    with counting() as used:
        assert_same(run(np, np.array(host)), run(numpy, host))
    assert used.peak_bytes < 6 * host.nbytes


def test_memory_that_recipes_hold_is_freed_before_any_is_refused():
    program = """
        import frit, frit.numpy as np
        x = np.ones(5_000_000)
        frit.compute(x)
        total = x.sum()
        x = np.full(5_000_000, 2.0)
        frit.compute(x)
        print(float(total), float(x[0]))
    """
    assert output_of(program, FRIT_MEMORY_LIMIT="64M") == "5000000.0 2.0"


def test_a_partial_flush_does_not_store_random_temporaries():
    with counting() as used:
        noise = np.random.rand(1_000_000)
        x = np.zeros(1)
        for _ in range(3000):
            x = x + 1
    assert used.kernels_launched > 0
    assert used.peak_bytes < noise.nbytes // 100
