"""Medium work, builds and memory under the default placement."""

import random
import threading
import warnings

import numpy
import pytest

import frit
import frit.numpy as np
from frit import _core
from support import assert_same, cases, counting, output_of, uniform

pytestmark = pytest.mark.usefixtures("by_size")

MEDIUM, LARGE = 100_000, 1 << 20
IS_CPU = frit.default_device().type == "cpu"


def relaxed(x, steps):
    for _ in range(steps):
        x = x * 0.5 + 1
    return x


def test_medium_work_moves_to_the_device_once_there_has_been_enough():
    x = relaxed(np.array(uniform(MEDIUM)), 100)
    assert _core.is_on_host(x)
    x = relaxed(x, 3000)
    assert not _core.is_on_host(x)
    assert_same(x, numpy.full(MEDIUM, 2.0))


def test_each_thread_earns_the_device_for_itself():
    _core.earn_device()
    sides = []

    def work():
        sides.append(_core.is_on_host(relaxed(np.array(uniform(MEDIUM)), 5)))

    work()
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    assert sides == [False, True]


def test_medium_work_that_waits_in_every_step_returns_to_the_host():
    _core.earn_device()
    x, largest = relaxed(np.array(uniform(MEDIUM // 2)), 5), 0
    with counting() as used:
        for _ in range(3000):
            x += 1
            largest = max(x.max(), x.min(), x.sum(), x.mean())
    assert used.waits < 3000
    assert largest == pytest.approx(3002 * MEDIUM // 2, rel=1e-4)


def test_the_same_work_runs_on_the_same_side_whatever_is_cached(tmp_path):
    program = """
        import frit, frit.numpy as np
        x, sums = np.linspace(0, 1, 200_000), []
        for _ in range(300):
            x = np.cos(x) + 0.1 * np.exp(-x)
            sums.append(x.sum())
        print(hash(tuple(sums)), frit.stats()["kernels_launched"])
    """
    cold, warm = (output_of(program, FRIT_CACHE_DIR=tmp_path) for _ in range(2))
    assert cold == warm
    assert int(cold.split()[1]) > 0


def test_a_blocked_import_does_not_stop_frits():
    program = "import sys; sys.modules['torch'] = None; import frit.numpy as np; print(np.ones(1))"
    assert output_of(program) == "[1.]"


def test_a_small_loop_after_large_work_runs_on_the_host():
    state = np.arange(LARGE * 1.0).reshape(-1, 4).max(axis=0)
    with counting() as used:
        state = relaxed(state, 5000)
    assert _core.is_on_host(state)
    assert used.kernels_launched < 10
    assert state.tolist() == [2] * 4


def test_a_loop_over_the_rows_of_a_large_array_brings_it_to_the_host():
    x, expected = np.ones((4096, 256)), numpy.ones((4096, 256))
    for each in (x, expected):
        for row in range(1, 4096):
            each[row] += 0.5 * each[row - 1]
    assert _core.is_on_host(x)
    assert_same(x, expected)


def test_boundary_writes_between_sweeps_cause_no_wait():
    x = np.ones((1024, 1024))
    with counting() as used:
        for _ in range(100):
            x[0], x[-1], x[5, 5] = 0, x[-2], 3
            x[1:-1] = 0.5 * (x[2:] + x[:-2])
    assert used.waits == 0
    assert not _core.is_on_host(x)


@cases("""
    np.sort(x)
    np.argsort(x, axis=0)
    x @ x.T
    np.eye(1024, dtype=complex) @ x
    np.fft.rfft(x)
""")
def test_on_a_cpu_numpys_own_routines_run_where_they_are_quicker(source):
    host = uniform((1024, 1024))
    x = np.array(host) + 0
    frit.compute(x)
    with counting() as used:
        got = eval(source, {"np": np, "x": x})
    assert used.host_fallbacks == 0
    assert _core.is_on_host(x) == IS_CPU
    expected = eval(source, {"np": numpy, "x": host})
    assert abs(numpy.asarray(got) - expected).max() <= (
        0 if IS_CPU else 1e-14 * abs(expected).max()
    )


@cases("""
    x[rows]
    x[rows, 8:]
    x[rows % 2 == 0]
    x.take(rows, axis=0)
""")
def test_on_a_cpu_numpy_gathers_whole_rows(source):
    host, rows = uniform((1024, 1024)), numpy.arange(1024)[::-1]
    x = np.array(host) + 0
    got = eval(source, {"x": x, "rows": np.array(rows)})
    assert _core.is_on_host(got) == IS_CPU
    assert_same(got, eval(source, {"x": host, "rows": rows}))


def test_on_a_cpu_a_matrix_that_many_products_use_goes_to_blas():
    matrix, vector = np.arange(LARGE * 1.0).reshape(-1, 64) % 2, np.ones(64)
    for _ in range(3):
        vector = (matrix @ vector) @ matrix / (LARGE // 2)
    assert _core.is_on_host(matrix) == IS_CPU
    assert vector.tolist() == [0, 1] * 32


def test_lapack_is_a_fallback_only_beside_a_gpu(monkeypatch):
    monkeypatch.setenv("FRIT_FALLBACK", "allow")
    with counting() as used:
        eigenvalues = np.linalg.eigvals(np.ones((LARGE // 64, 1, 1)) * np.eye(9))[:, 0]
    assert used.host_fallbacks == (0 if IS_CPU else 1)
    assert eigenvalues.sum() == LARGE // 64


def test_on_a_cpu_an_array_changes_sides_in_its_own_memory():
    expected = uniform(LARGE)
    x, addresses = np.array(expected), set()
    for _ in range(3):
        x[::2] += 1
        expected[::2] += 1
        assert not _core.is_on_host(x)
        addresses.add(numpy.asarray(x).ctypes.data)
    assert len(addresses) == 1 or not IS_CPU
    assert_same(x, expected)


def test_memory_that_a_result_still_reads_is_not_handed_over():
    x = np.arange(LARGE * 1.0)
    frit.compute(x)
    doubled, same = x * 2, x.copy()
    numpy.asarray(x)[:] = -1
    assert (doubled.max(), same.max(), x.max()) == (2 * LARGE - 2, LARGE - 1, -1)


def test_memory_from_the_device_is_numpys_own():
    x = np.arange(LARGE * 1.0)
    x.sort()
    assert (x.flags.owndata, x.base) == (True, None)
    host = frit.asnumpy(np.arange(LARGE * 1.0))
    host.resize(LARGE + 2, refcheck=False)
    assert host[-3:].tolist() == [LARGE - 1, 0, 0]


def test_memory_that_has_gone_to_the_host_does_not_count_as_the_devices():
    program = """
        import numpy, frit, frit.numpy as np
        x = np.arange(2.0**20)
        kept = [numpy.asarray(x * 2 + i) for i in range(20)]
        print(sum(each[0] for each in kept), frit.stats()["bytes_in_use"] >> 24)
    """
    assert output_of(program, FRIT_MEMORY_LIMIT="64M") == "190.0 0"


def test_the_results_of_nonzero_move_to_the_device_together():
    rows, columns = np.nonzero(np.ones((400, 400), bool))
    with warnings.catch_warnings(action="error"):
        for _ in range(100):
            total = (np.arange(8.0)[:, None] * rows + columns).sum()
    assert total == 36 * 400 * sum(range(400))
    assert not _core.is_shared(rows)


def test_a_kernel_gets_aligned_memory_of_an_array_that_numpy_made(build, queue):
    source = "kernel void f(global double *x) { x[0] = (ulong)x % 128; }"
    x = np.asarray(uniform(LARGE))
    frit.compute(x)
    build(source).f(queue, (1,), None, x)
    assert x[0] == 0


def test_a_loop_with_random_branches_builds_few_kernels():
    _core.earn_device()
    coin = random.Random(5)
    x, expected = np.linspace(0, 1, MEDIUM), numpy.linspace(0, 1, MEDIUM)
    with counting() as used:
        for _ in range(4000):
            x, expected = (
                (x * 0.9, expected * 0.9) if coin.random() < 0.5 else (x + 3, expected + 3)
            )
        assert_same(x, expected)
    assert used.kernels_launched > 0
    assert used.kernels_compiled <= 8


def test_a_structure_is_fused_once_it_comes_back():
    _core.earn_device()
    x = np.linspace(1, 2, 4 * MEDIUM)
    frit.compute(x)

    def launches(terms):
        with counting() as used:
            frit.compute(sum(np.cbrt(k * x) / k for k in range(1, terms + 1)))
        return used.kernels_launched

    assert min(launches(terms) for terms in range(12, 24)) > 12
    assert launches(12) == 1


def megabytes_at_most(program):
    """Beyond those of a process that has built and run a kernel."""
    start = "import resource, numpy, frit.numpy as np; (np.ones(1 << 20) + 1).sum()"
    peak = "resource.getrusage(0).ru_maxrss >> 10"
    return int(output_of(f"{start}\nbefore = {peak}\n{program}\nprint(({peak}) - before)"))


@pytest.mark.parametrize(
    "program",
    [
        "x = np.zeros(1 << 20)\nfor _ in range(200): x += np.asarray(numpy.ones(1 << 20))\nx.sum()",
        "x = np.zeros((9999, 40000))\nfor i in range(9): x[i] = i\nassert x[:9].mean() == 4",
        "x = np.empty((200, 1 << 20))\nx[7] = np.ones(1 << 20) * 3\nassert x[7].mean() == 3",
        "assert len(set(np.random.choice(np.int64(10**9), 5, replace=False))) == 5",
        "assert np.random.default_rng().choice(10**9, 10**6, replace=False).max() < 10**9",
    ],
)
def test_memory_stays_near_numpys(program):
    assert megabytes_at_most(program) < 500


def test_zeros_reach_the_device_without_a_copy_unless_they_were_written_to():
    blank, written = np.zeros(LARGE), np.zeros(LARGE)
    written[5] = 2
    with counting() as used:
        result = blank + 1
    assert used.peak_bytes == 0
    assert (result + written).sum() == LARGE + 2
