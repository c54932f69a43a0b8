import copy
import pickle
import re
import textwrap
from pathlib import Path

import numpy
import pytest

import frit.cupy as cp
from support import assert_same, counting, output_of, run_python, uniform

EXAMPLE = Path(__file__).parents[2] / "examples" / "cupy_mlp.py"


def test_both_packages_are_replaced_with_their_submodules(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        textwrap.dedent("""
        import clpy, clpy.backend, cupy.cuda.runtime, cupy.fft, cupy.testing, numpy
        from cupy import *
        from cupy.cuda.stream import Stream
        from cupy.lib.stride_tricks import sliding_window_view
        from cupy.linalg import norm
        from cupy.random import rand
        assert clpy is cupy and clpy.backend.Stream is Stream is cuda.Stream
        assert type(rand(2)) is ndarray and type(numpy.ones(2)) is numpy.ndarray is not ndarray
        print(norm(array([3.0, 4.0])).get())
        """)
    )
    done = run_python("-m", "frit", "--as", "cupy", script)
    assert (done.stdout, done.stderr) == ("5.0\n", "")


def test_get_gives_a_writeable_host_array():
    host = uniform((3, 4))
    array = cp.asarray(host)
    assert type(array.get()) is numpy.ndarray
    assert array.T.get().flags.c_contiguous
    assert cp.asnumpy(array, order="F").flags.f_contiguous
    assert array.get().flags.writeable
    assert type(array.max().get()) is numpy.ndarray
    assert cp.asnumpy([1, 2]).tolist() == [1, 2]
    out = numpy.empty((4, 3))
    assert array.T.get(out=out) is out
    assert (out == host.T).all()


def test_set_writes_a_view_and_checks_the_host_array():
    array = cp.zeros((2, 3))
    array[1].set(numpy.arange(3.0))
    assert_same(array, numpy.array([[0.0, 0, 0], [0, 1, 2]]))
    with pytest.raises(TypeError, match="float32"):
        array.set(numpy.zeros((2, 3), "float32"))
    with pytest.raises(ValueError, match=r"\(3,\)"):
        array.set(numpy.zeros(3))
    with pytest.raises(TypeError, match="pass a NumPy array"):
        array.set(array)


def test_get_array_module():
    assert cp.get_array_module(1, cp.ones(2)) is cp
    assert cp.get_array_module(cp.ones(2).sum()) is cp
    assert cp.get_array_module(numpy.ones(2)) is numpy


@pytest.mark.parametrize("decorator", [cp.fuse, cp.fuse(), cp.fuse(kernel_name="f")])
def test_a_fused_function_is_one_kernel(kernel_style, decorator):
    host = uniform(100)
    x = cp.asarray(host)
    with counting() as used:
        assert_same(decorator(lambda a, b: (a - b) * (a + b))(x, 2), (host - 2) * (host + 2))
    assert used.kernels_launched == 1


def test_memoize():
    made = cp.memoize(for_each_device=True)(lambda size: cp.ones(size))
    first = made(2)
    assert made(2) is first
    assert made(3) is not first
    cp.clear_memo()
    assert made(2) is not first


@pytest.mark.parametrize(
    "wait",
    [
        lambda: cp.cuda.Stream.null.synchronize(),
        lambda: cp.cuda.Device().synchronize(),
        lambda: cp.cuda.runtime.deviceSynchronize(),
        lambda: cp.cuda.Event().record(),
    ],
)
def test_to_synchronise_computes_what_a_program_would_time(wait):
    result = cp.exp(cp.asarray(uniform(10000))).sum()
    wait()
    with counting() as used:
        float(result)
    assert used.kernels_launched == 0


def test_streams_and_events():
    start = cp.cuda.Event()
    with cp.cuda.Stream(non_blocking=True) as stream:
        assert cp.cuda.get_current_stream() is stream
        with pytest.raises(RuntimeError, match="never recorded"):
            cp.cuda.get_elapsed_time(start, start)
        start.record()
        end = stream.record()
    assert cp.cuda.get_current_stream() is cp.cuda.Stream.null
    assert end.done
    assert cp.cuda.get_elapsed_time(start, end) >= 0


def test_devices():
    array = cp.ones(2)
    assert cp.is_available()
    assert array.device.id == cp.cuda.runtime.getDevice() == 0
    assert array.device == cp.cuda.Device(0)
    free, total = cp.cuda.Device().mem_info
    assert 0 < free <= total == cp.cuda.runtime.getDeviceProperties(0)["totalGlobalMem"]
    with pytest.raises(RuntimeError, match="no device 99, only 0: "):
        cp.cuda.Device(99).use()


def test_new_arrays_and_kernels_follow_the_current_device():
    source = """
        import frit, frit.cupy as cp
        twice = cp.ElementwiseKernel("T x", "T y", "y = 2 * x")
        last = len(frit.devices()) - 1
        with cp.cuda.Device(last):
            there = cp.ones(2)
        here = cp.ones(2)
        with there.device:
            assert cp.zeros(1).device.id == cp.cuda.get_device_id() == last
        print([twice(each).device.id for each in (here, there)] == [0, last], twice(there))
    """
    assert output_of(source, POCL_DEVICES="pthread pthread") == "True [2. 2.]"


def test_the_pool_counts_frees_and_limits():
    pool = cp.get_default_memory_pool()
    cp.cuda.set_allocator(cp.cuda.MemoryPool().malloc)
    pool.free_all_blocks()
    before = pool.used_bytes()
    array = cp.asarray(numpy.ones(1 << 17))
    assert pool.used_bytes() == before + array.nbytes
    del array
    assert (pool.used_bytes(), pool.total_bytes()) == (before, before + (1 << 20))
    pool.free_all_blocks()
    assert (pool.free_bytes(), pool.get_limit()) == (0, 0)
    pool.set_limit(size=before + 1000)
    try:
        assert pool.get_limit() == before + 1000
        with pytest.raises(cp.cuda.memory.OutOfMemoryError):
            cp.asarray(numpy.ones(1 << 17))
    finally:
        pool.set_limit(0)
    with pytest.raises(ValueError, match="fraction=2"):
        pool.set_limit(fraction=2)
    with pytest.raises(TypeError, match="its own pool"):
        cp.cuda.set_allocator(bytearray)


@pytest.mark.parametrize(
    ("draw", "dtype", "shape"),
    [
        ("rand(2, 3, dtype='float32')", "float32", (2, 3)),
        ("randn()", "float64", ()),
        ("random(4, 'float32')", "float32", (4,)),
        ("normal(0, 1, (2, 2), 'float32')", "float32", (2, 2)),
        ("uniform(size=3, dtype='float32')", "float32", (3,)),
        ("poisson(3.0, 5, dtype='int32')", "int32", (5,)),
        ("randint(0, 1000, 5, 'int32')", "int32", (5,)),
        ("randint(1000)", "int64", ()),
        ("choice(100, 3)", "int64", (3,)),
        ("permutation(9)", "int64", (9,)),
    ],
)
def test_random_numbers_take_a_dtype_and_a_seed(draw, dtype, shape):
    results = []
    for seed in (1, 1, 2):
        cp.random.seed(seed)
        results.append(eval(f"cp.random.{draw}"))
    first, again, other = results
    assert (type(first), first.dtype, first.shape) == (cp.ndarray, dtype, shape)
    assert first.tolist() == again.tolist() != other.tolist()


def test_a_random_state_draws_on_the_device():
    draws = cp.random.RandomState(0).normal(5, 2, 100_000)
    assert type(draws) is cp.ndarray
    assert (float(draws.mean()), float(draws.std())) == pytest.approx((5, 2), abs=0.05)


def test_assertions_take_arrays_of_both_sides():
    cp.testing.assert_allclose(cp.ones(2), numpy.ones(2) + 1e-9)
    with pytest.raises(AssertionError):
        cp.testing.assert_array_list_equal([cp.ones(2)], [cp.zeros(2)])


def test_the_example_trains_as_numpy_does(tmp_path):
    (tmp_path / "cupy.py").write_text(
        textwrap.dedent("""
        from unittest.mock import MagicMock
        from numpy import *
        cuda = MagicMock()
        def bias_relu(x, bias): return maximum(x + bias, 0)
        def relu_gradient(y, gy): return gy * (y > 0)
        def momentum_step(gradient, rate, momentum, weight, velocity):
            velocity[...] = momentum * velocity - rate * gradient
            weight += velocity
        def ElementwiseKernel(inputs, outputs, operation, name): return globals()[name]
        """)
    )
    arguments = (EXAMPLE, "--epochs=3", "--steps=10")
    runs = (
        run_python("-m", "frit", "--as", "cupy", *arguments),
        run_python(*arguments, PYTHONPATH=tmp_path),
    )
    assert [run.stderr for run in runs] == ["", ""]
    got, expected = ([*map(float, re.findall(r"loss (\S+)", run.stdout))] for run in runs)
    assert got == pytest.approx(expected, rel=1e-3)
    assert got[2] < got[0]


@pytest.mark.parametrize("again", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_kernels_can_be_copied(again):
    code = "__global__ void k(double *x) { *x += N; }"
    switches = {"jitify": False, "translate_cucomplex": False, "enable_cooperative_groups": False}
    x = cp.asarray(numpy.ones(2), blocking=True)
    again(cp.RawKernel(code, "k", ("-DN=2",), **switches))((1,), (1,), (x,))
    module = again(cp.RawModule(code=code, options=("-DN=2",), **switches))
    module.get_function("k")((1,), (1,), (x,))
    (x,) = again(cp.ElementwiseKernel("T x", "T y", "y = 2 * x", return_tuple=True))(x)
    assert again(cp.ReductionKernel("T x", "T y", "x", "a + b", "y = a", "0"))(x) == 12


def test_what_programs_ask_about_cuda():
    pool = cp.get_default_memory_pool()
    with cp.cuda.using_allocator(pool.malloc):
        x = cp.array([1, 2], blocking=True)
    assert x.device.compute_capability == cp.cuda.Device().compute_capability == "60"
    assert x.device.mem_info[1] == cp.cuda.Device().mem_info[1]
    assert (cp.cuda.runtime.runtimeGetVersion(), cp.cuda.Stream().ptr) == (12000, 0)
    assert cp.cuda.OutOfMemoryError is MemoryError
    pool.free_all_blocks()
    assert pool.n_free_blocks() == 0
