"""Where work runs, and when elements cross between the host and the device."""

import ctypes
import inspect
import threading
import warnings

import numpy
import pytest

import frit
import frit.cupy as cp
import frit.numpy as np
from frit import _core, nn, optim
from support import assert_same, cases, counting, output_of, run_python, uniform

pytestmark = pytest.mark.usefixtures("by_size")

LARGE = 700_000
HOST = uniform(LARGE)


def names():
    small = np.arange(800.0)
    return {"np": np, "numpy": numpy, "HOST": HOST, "small": small, "large": np.array(HOST) + 0}


@cases("""
    np.sort(np.cos(small) + np.random.normal(size=800))[small > 3]
    np.linalg.inv(np.eye(3) + small[:9].reshape(3, 3))
    np.array([[1, 2], [3, 4]]) @ np.ones((2, 2))
    numpy.concatenate([small, small])
    np.random.default_rng(0).random(700_000)
    np.asarray(HOST)[[1, 2]] * 2
""")
def test_small_work_runs_on_the_host_and_is_no_fallback(source):
    given = names()
    with counting() as used:
        result = eval(source, given)
    assert type(result) is np.ndarray
    assert _core.is_on_host(result)
    assert used.kernels_launched == used.host_fallbacks == used.waits == 0


@cases("""
    small[:, None] - small
    np.where(small[:, None] > 2, small, 0)
    np.outer(small, small)
    np.subtract.outer(small, small)
    small.astype(int)[:, None] @ small.astype(int)[None]
    np.tile(small, 800)
    np.meshgrid(small, small)[0]
    np.concatenate([small] * 800)
    np.ones((800, 800))
    np.zeros((800, 800)) + 1
    np.arange(0, 1, 1e-6)
    np.linspace(0, 1, 700_000)
    np.eye(800)
    np.mgrid[:800, 0:1:800j]
    np.random.rand(800, 800)
    np.random.default_rng().normal(size=(800, 800))
    np.sin(HOST)
    np.exp(np.asarray(HOST))
    large**1.4
    large.reshape(-1, 7).max(axis=0) * 2
    small[np.zeros(700_000, int)]
""")
def test_large_work_is_lazy_on_the_device(source):
    result = eval(source, names())
    assert not _core.is_on_host(result)


def test_a_script_with_only_small_arrays_starts_no_driver():
    program = """
        import frit.numpy as np
        print(np.linalg.norm(np.arange(5.0)[3:] * np.random.rand(2) ** 0))
        print("pocl" in open("/proc/self/maps").read())
    """
    assert output_of(program).split() == ["5.0", "False"]


def test_a_mistyped_place_is_an_error():
    done = run_python("-c", "import frit.numpy as np; np.ones(1)", FRIT_PLACE="gpu")
    assert "ValueError: FRIT_PLACE=gpu is not one of auto, device" in done.stderr


def test_a_small_operand_is_uploaded_again_only_after_a_change():
    large, small = np.array(HOST).reshape(-1, 7) + 0, np.arange(7.0)
    with counting() as used:
        first, second = large * small, large + small[::-1]
    assert used.bytes_in_use <= 128
    small[0] = 5
    view = numpy.asarray(small)
    third = large * small
    view[1] = 9
    assert _core.is_on_host(small)
    rows = HOST.reshape(-1, 7)
    assert_same(large * small, rows * [5, 9, 2, 3, 4, 5, 6])
    assert_same(third, rows * [5, 1, 2, 3, 4, 5, 6])
    assert_same(first + second, rows * numpy.arange(7) + (rows + numpy.arange(7)[::-1]))


def test_an_array_returns_to_the_device_when_its_last_loan_ends():
    x = np.array(HOST) * 2
    part = x[::2]
    with counting() as used:
        lent = numpy.asarray(part)
    assert used.bytes_in_use <= 0
    lent[0] = -1
    x += 1
    assert _core.is_on_host(x)
    assert lent[0] == 0
    del lent
    x += 1
    assert not _core.is_on_host(part)
    assert_same(part[:2], numpy.array([1, HOST[2] * 2 + 1 + 1]))


def test_a_loop_over_elements_brings_an_array_to_the_host_and_a_few_pokes_do_not():
    x = np.array(HOST)
    for _ in range(20):
        x[5] += 1
        x *= 0.5
    assert not _core.is_on_host(x)
    with counting() as used:
        total = sum(x[i] for i in range(2000))
    assert used.waits < 20
    assert total == pytest.approx(x[:2000].sum())


def test_sharing_that_costs_many_copies_is_pointed_out_once():
    x = np.asarray(HOST)
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        for _ in range(80):
            np.exp(x)
    assert ["np.array()" in str(each.message) for each in heard] == [True]


def test_only_large_work_is_a_fallback():
    assert np.unwrap(np.arange(3.0)).tolist() == [0, 1, 2]
    with pytest.raises(frit.FallbackWarning, match="unwrap"):
        np.unwrap(np.array(HOST))


def trained():
    model = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2))
    optimiser = optim.Adam(model.parameters())
    model(np.eye(2, dtype="f4")).sum().backward()
    optimiser.step()
    weight = model[0].weight
    return [weight.detach(), weight.grad, model[1].running_mean, optimiser.state[weight]["exp_avg"]]


def test_some_arrays_stay_on_the_device_at_any_size_with_lazy_scalars():
    for x in (*trained(), np.ones(2, device=frit.default_device()), cp.ones(2), cp.asarray([1.0])):
        with counting() as used:
            results = x * np.ones(1, "f4"), (x + 1).sum(), x.ravel()[0]
        assert used.waits == 0
        assert not any(map(_core.is_on_host, results))
        assert type(results[1]) is type(results[2]) is _core.scalar


def test_the_state_of_training_is_lent_as_a_read_only_copy():
    for x in trained():
        before, lent = x.tolist(), numpy.asarray(x)
        x += 1
        assert (lent.tolist(), lent.flags.writeable) == (before, False)
        assert not _core.is_on_host(x)


def test_a_training_step_on_host_batches_has_no_wait():
    model, total = nn.Linear(4, 3), np.zeros(())
    optimiser = optim.SGD(model.parameters(), lr=0.1)
    x, labels = np.random.default_rng(0).random((40, 4), "f4"), np.arange(40) % 3
    with counting() as used:
        for start in range(0, 40, 10):
            loss = nn.functional.cross_entropy(model(x[start:][:10]), labels[start:][:10])
            total += loss.detach()
            loss.backward()
            optimiser.step()
    assert used.waits == 0
    assert total > 0


def test_a_parameter_does_not_train_the_memory_that_it_was_made_from():
    host = numpy.ones(2, "f4")
    parameter = nn.Parameter(np.asarray(host))
    parameter.sum().backward()
    optim.SGD([parameter], lr=1).step()
    assert (parameter.tolist(), host.tolist()) == ([0, 0], [1, 1])


def test_a_leaf_on_shared_memory_has_gradients_and_shares_its_writes():
    host = numpy.ones(3)
    leaf = np.asarray(host).requires_grad_()
    host[0] = 4
    (leaf[:2] ** 2).sum().backward()
    optim.SGD([leaf], lr=0.5).step()
    assert (leaf.grad.tolist(), host.tolist()) == ([8, 2, 0], [0, 0, 1])


def test_cupys_arrays_never_pass_for_numpys(monkeypatch):
    monkeypatch.setenv("FRIT_FALLBACK", "allow")
    x = cp.arange(3)
    assert not isinstance(x, np.ndarray | numpy.ndarray)
    assert not isinstance(np.ones(1), cp.ndarray)
    assert not isinstance(numpy.ones(1), cp.ndarray)
    made = cp.r_[1:3], cp.add.outer(x, x), cp.linalg.inv(cp.eye(2)), cp.random.rand(2), np.sin(x)
    assert {type(each) for each in made} == {cp.ndarray}


@pytest.mark.parametrize("size", [8, LARGE])
def test_a_kernel_writes_to_shared_memory_before_its_call_returns(size, build, queue):
    kernel = build("kernel void twice(global double *x) { x[get_global_id(0)] *= 2; }").twice
    host = numpy.ones(size)
    x = np.asarray(host)
    kernel(queue, x.shape, None, x)
    host[0] = 5
    frit.cl.enqueue_nd_range_kernel(queue, kernel, x.shape, None)
    cp.ElementwiseKernel("", "T y", "y += 1")(x)
    assert (host[0], host[-1]) == (11, 5)


def test_a_bound_argument_follows_its_array_to_the_host_and_back(build, queue):
    kernel = build("kernel void twice(global double *x) { x[get_global_id(0)] *= 2; }").twice
    x = np.ones(LARGE)
    kernel.set_args(x)
    numpy.asarray(x)[0] = 5
    frit.cl.enqueue_nd_range_kernel(queue, kernel, x.shape, None)
    assert (x[0], x[1]) == (10, 2)


def test_threads_lose_no_write_while_an_array_moves():
    x, step = np.zeros((2, LARGE)), np.ones(LARGE)

    def on_device():
        for _ in range(60):
            x[0] += step

    def on_host():
        for _ in range(60):
            numpy.asarray(x[1])[0] += 1

    threads = [threading.Thread(target=work) for work in (on_device, on_host)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (x[0].min(), x[0].max(), x[1].sum()) == (60, 60, 60)


def test_a_child_that_was_forked_is_told_of_an_array_that_did_not_come():
    program = """
        import os, frit.numpy as np
        huge, large = np.arange(2**41) % 3, np.arange(700_000) * 2
        if os.fork() == 0:
            try:
                huge[0]
            except RuntimeError as error:
                print((large + 1).max(), "spawn" in str(error), flush=True)
            os._exit(0)
        os.wait()
    """
    assert output_of(program) == "1399999 True"


def in_library(source, *arguments):
    """The result of a lambda, as an installed package would run it."""
    names = {"__name__": "library", "__file__": "/site-packages/library.py", "numpy": numpy}
    return eval(source, names)(*arguments)


@pytest.mark.filterwarnings("ignore:Setting the strides:DeprecationWarning")
@pytest.mark.parametrize("side", [5, 1000])
def test_strides_can_be_assigned(side):
    square = np.arange(side * side).reshape(side, side)
    diagonal = square[0]
    diagonal.strides = (sum(square.strides),)
    diagonal[:] = -1
    expected = numpy.arange(side * side).reshape(side, side)
    numpy.fill_diagonal(expected, -1)
    assert_same(square + 0, expected)


class Simulation:
    def __init__(self):
        self.fields = {"heat": [np.array(HOST)]}

    def sweep(self):
        heat = self.fields["heat"][0]
        heat[1:] += 0.5 * heat[:-1]


def test_a_field_that_a_library_has_looked_at_returns_to_the_device():
    simulation, expected = Simulation(), HOST.copy()
    for _ in range(3):
        assert in_library("lambda x: isinstance(x, numpy.ndarray)", simulation.fields["heat"][0])
        assert _core.is_on_host(simulation.fields["heat"][0])
        for _ in range(2):
            simulation.sweep()
            expected[1:] += 0.5 * expected[:-1]
        assert not _core.is_on_host(simulation.fields["heat"][0])
    assert type(simulation.fields["heat"][0]) is np.ndarray
    assert_same(simulation.fields["heat"][0], expected)


@pytest.mark.parametrize(
    ("keep", "read"),
    [
        ("numpy.ma.array(x)", "kept[1]"),
        ("x.view(numpy.recarray)", "kept[1]"),
        ("numpy.nditer(x[1:])", "kept[0]"),
        ("numpy.broadcast(x)", "kept.iters[0][1]"),
        ("memoryview(x)", "kept[1]"),
        ("x.item", "kept(1)"),
        ("x.ctypes.data", "ctypes.c_double.from_address(kept + 8).value"),
    ],
)
def test_a_field_that_a_library_holds_keeps_its_memory(keep, read):
    x = np.array(HOST)
    kept = in_library(f"lambda x: (x.shape, {keep})[1]", x)
    for _ in range(9):
        x *= 2
    assert _core.is_on_host(x)
    assert eval(read, {"kept": kept, "ctypes": ctypes}) == HOST[1] * 512


@pytest.mark.parametrize("holds", [1, 2, 3, 4])
def test_a_held_array_stays_held_in_the_functions_that_it_is_passed_to(holds):
    def double(x):
        x[:] = x + x

    def double_twice(x):
        double(x)
        double(x)

    x = np.array(HOST)
    kept = in_library(f"lambda x: [x.item for _ in range({holds})]", x)
    for _ in range(4):
        double_twice(x)
        double(x)
        assert type(x) is not np.ndarray
    assert kept[0](1) == HOST[1] * 4096


def test_an_array_that_a_library_holds_cannot_come_to_require_gradients():
    x, y, z = np.ones(2), np.ones(2), np.ones(2)
    held = in_library("lambda x, y, z: (y.shape + z.shape, x.item)", x, y, z)
    y.requires_grad_()
    z.requires_grad = True
    assert y.requires_grad
    assert z.requires_grad
    with pytest.raises(ValueError, match=r"np\.array\(\) of it"):
        x.requires_grad_()
    with pytest.raises(ValueError, match=r"np\.array\(\) of it"):
        x.requires_grad = True
    assert held[1](0) == 1


def test_gradients_pass_through_writes_to_the_host_but_not_through_detach():
    leaf, x, y = np.ones(3).requires_grad_(), np.zeros(3), np.zeros(3)
    detached = x.detach()[1:]
    x[...], y.flat[0] = leaf * 2, leaf[0] * 4
    (detached.sum() + x[0] + y.sum()).backward()
    assert (leaf.grad.tolist(), detached.tolist()) == ([6, 0, 0], [2, 2])


def test_what_numpy_keeps_of_a_gradient_is_a_read_only_copy(monkeypatch):
    monkeypatch.setenv("FRIT_FALLBACK", "allow")
    leaf = np.ones(3).requires_grad_()
    leaf.sum().backward()
    with pytest.raises(ValueError, match="read-only"):
        np.asmatrix(leaf.grad)[...] = 0
    np.place(leaf.grad, [True, False, False], 5)
    optim.SGD([leaf], lr=1).step()
    assert leaf.tolist() == [-4, 0, 0]


def test_an_owner_that_is_resized_takes_its_array_along():
    host = numpy.ones(5_000_000)
    x = np.asarray(host)
    host.resize(10, refcheck=False)
    del host
    x += np.ones(LARGE)[:10]
    assert x.tolist() == [2] * 10


def test_the_methods_of_the_array_api_show_their_keywords():
    for method in (np.ones(2).to_device, np.ones(2).__dlpack__):
        assert "stream" in inspect.signature(method).parameters
