import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest

import frit
import frit.numpy as np
from support import output_of


def test_threads_share_arrays_and_cold_kernels():
    host = numpy.arange(6000, dtype="int16")
    shared, rows = np.array(host), np.zeros((4, 6000), "int16")

    def work(mine):
        for step in range(100):
            rows[mine] += (shared >> mine) & 1
            assert int(rows[mine].sum()) == (step + 1) * ((host >> mine) & 1).sum()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
    finally:
        sys.setswitchinterval(interval)


def test_another_thread_uses_the_engine_during_a_build_and_a_wait():
    """With a long switch interval, the other thread runs only if this one lets go of both locks."""
    x = np.arange(20000.0)
    go, recorded = threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and recorded.append(x + 1))
    other.start()
    slow = np.hypot(np.arcsinh(x[:, None]), x[:500]).sum(keepdims=True)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        go.set()
        frit.compute(slow)
        frit.synchronize()
        assert len(recorded) == 1
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_a_signal_interrupts_a_wait_and_the_result_is_still_right():
    program = """
        import signal, frit, frit.numpy as np
        def count(size):
            return (np.arange(size)[:, None] % (np.arange(size) + 1) >= 0).sum(keepdims=True)
        size = 40_000 if frit.default_device().type == "cpu" else 1_000_000
        total = count(size)
        frit.compute(total)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        finished = False
        try:
            frit.synchronize()
            finished = True
        except KeyboardInterrupt:
            pass
        print(finished, total.item() == size**2)
    """
    assert output_of(program) == "False True"


@pytest.mark.parametrize(
    "work",
    [
        "int(np.gcd(np.arange(9999), 77).sum()) == 35463",
        "cl.Program(context, 'kernel void k(int x) {}').build().num_kernels == 1",
    ],
)
def test_a_signal_interrupts_a_build_and_the_process_goes_on(work, tmp_path):
    program = f"""
        import signal, frit, frit.cl as cl, frit.numpy as np
        context = cl.create_some_context(interactive=False)
        np.ones(1, "int8")
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.02)
            {work}
        except KeyboardInterrupt:
            print(frit.stats()["kernels_compiled"])
        print({work})
    """
    output = output_of(program, POCL_CACHE_DIR=tmp_path, FRIT_DEVICE="portable")
    assert output.split() == ["0", "True"]


def test_exit_during_an_interrupted_build_is_clean(tmp_path):
    program = """
        import signal, frit.numpy as np
        x = np.arange(9999)
        signal.signal(signal.SIGALRM, lambda *_: exit(print("left")))
        signal.setitimer(signal.ITIMER_REAL, 0.02)
        int(x.sum())
    """
    assert output_of(program, POCL_CACHE_DIR=tmp_path, FRIT_DEVICE="portable") == "left"


def test_a_forked_child_that_leaves_the_device_alone_works():
    program = """
        import multiprocessing, os, sys, frit.numpy as np
        x = np.arange(3) + 1
        x.tolist()
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(abs, [-1, -2]), flush=True)
        if os.fork() == 0:
            del x
            sys.exit(7)
        print(os.waitstatus_to_exitcode(os.wait()[1]), (x * x).tolist())
    """
    assert output_of(program, POCL_CACHE_DIR=None).splitlines() == ["[1, 2]", "7 [1, 4, 9]"]


def test_a_forked_child_that_needs_the_device_gets_an_error_and_no_hang():
    program = """
        import os, frit.cupy as cp
        x = cp.arange(3)
        x.tolist()
        if os.fork() == 0:
            try:
                (x + 1).tolist()
            except RuntimeError as error:
                print("spawn" in str(error))
        else:
            print(os.wait()[1], x.tolist())
    """
    assert output_of(program).splitlines() == ["True", "0 [0, 1, 2]"]


def test_exit_with_work_in_flight_is_clean():
    assert (
        output_of("import frit, frit.numpy as np; frit.compute(np.exp(np.ones(10**7))); print(1)")
        == "1"
    )


@pytest.mark.usefixtures("by_size")
@pytest.mark.parametrize(
    "work", ["x + x", "m[:, 1:] + 1", "np.sort(x)", "x.sum()", "m @ m", "x[:8000] = x[9000:17000]"]
)
def test_exit_while_a_daemon_thread_works_on_the_host_is_clean(work):
    program = f"""
        import threading, frit.numpy as np
        x, m, warm = np.ones(30_000), np.ones((170, 170)), threading.Event()
        def work():
            while True:
                {work}
                warm.set()
        threading.Thread(target=work, daemon=True).start()
        print(warm.wait())
    """
    assert output_of(program) == "True"


def test_exit_while_a_daemon_thread_waits_is_clean():
    program = """
        import threading, frit.numpy as np
        warm = threading.Event()
        def work(x):
            for step in range(10**9):
                float(np.sin(x).sum())
                if step == 5:
                    warm.set()
        threading.Thread(target=work, args=(np.ones(10**6),), daemon=True).start()
        print(warm.wait())
    """
    assert output_of(program) == "True"


def test_threads_that_fetch_one_pending_array_all_get_it():
    def fetch(array, together):
        together.wait()
        return memoryview(array)[-1]

    with ThreadPoolExecutor(4) as pool:
        for depth in range(1, 13):
            pending, together = np.arange(300_000.0), threading.Barrier(4)
            for _ in range(depth):
                pending = abs(pending) + 1
            fetched = [pool.submit(fetch, pending, together) for _ in range(4)]
            assert [each.result() for each in fetched] == [299_999 + depth] * 4
