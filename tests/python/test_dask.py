"""Frit arrays as Dask's chunks. The elements are small whole numbers, so that sums are exact."""

import os
import re
import signal

import dask
import dask.array as da
import distributed
import numpy
import pytest
from dask.array.dispatch import percentile_lookup
from dask.sizeof import sizeof
from dask.tokenize import tokenize

import frit
import frit.numpy as np
from frit import _core
from support import assert_same, counting, output_of

HOST = numpy.random.default_rng(0).integers(-9, 10, (160, 160)).astype(float)
PATIENCE = 120  # seconds; only a failing test waits that long


def chunked():
    return da.from_array(np.array(HOST), chunks=80)


def stencil(block):
    result = block.copy()
    result[1:-1] = block[:-2] + block[2:]
    return result


def overlapped(x):
    return x.map_overlap(stencil, depth={0: 1}, boundary="periodic")


def rolled(host):
    return numpy.roll(host, 1, 0) + numpy.roll(host, -1, 0)


class Witness(distributed.WorkerPlugin):
    """Notes the type of each result that a worker comes to hold."""

    name = "witness"

    def setup(self, worker):
        self.worker, self.types = worker, set()

    def transition(self, key, start, finish, **_):
        # A rechunk's transfers and its barrier give the number of its run.
        if finish == "memory" and not re.search("rechunk-transfer|shuffle-barrier", str(key)):
            value = self.worker.data[key]
            # A partial mean is a total, with a count that Dask takes from the shape.
            self.types.add(type(value["total"] if type(value) is dict else value))


def account_of(dask_worker):
    types, dask_worker.plugins["witness"].types = dask_worker.plugins["witness"].types, set()
    return types, frit.stats()


def assert_all_was_on_devices(client):
    types, stats = zip(*client.run(account_of).values(), strict=True)
    assert set.union(*types) - {_core.scalar} == {np.ndarray}
    assert [each["host_fallbacks"] for each in stats] == [0, 0]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    # Fallbacks are counted and not raised, since Dask swallows some exceptions.
    shared = {"POCL_DEVICES": "pthread pthread", "FRIT_FALLBACK": "allow"}
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "dashboard": False}
    folder = tmp_path_factory.mktemp("dask")
    workers = {
        index: {
            "cls": distributed.Nanny,
            "options": {"nthreads": 1, "env": {**shared, "FRIT_DEVICE": index}, **local},
        }
        for index in range(2)
    }
    environment = dict(os.environ)
    with (
        dask.config.set(temporary_directory=str(folder)),
        distributed.SpecCluster(workers, {"cls": distributed.Scheduler, "options": local}) as made,
    ):
        yield made
    os.environ.clear()  # a nanny sets variables in its own process too
    os.environ.update(environment)


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster) as client:
        client.wait_for_workers(2, PATIENCE)
        client.register_plugin(Witness())
        yield client


def devices_of(client):
    return sorted(client.run(lambda: np.ones(1).device.index).values())


def test_each_worker_has_its_own_device(client):
    assert devices_of(client) == [0, 1]


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        pytest.param(lambda x: x * x + 1, HOST * HOST + 1, id="elementwise"),
        pytest.param(lambda x: x.sum(0), HOST.sum(0), id="sum"),
        pytest.param(lambda x: x.mean(), HOST.mean(), id="mean"),
        pytest.param(lambda x: x @ x, HOST @ HOST, id="matmul"),
        pytest.param(overlapped, rolled(HOST), id="map_overlap"),
        pytest.param(lambda x: x.rechunk((160, 40), method="p2p"), HOST, id="rechunk"),
    ],
)
def test_chunks_stay_on_the_devices(client, program, expected):
    assert_same(program(chunked()).compute(), expected)
    assert_all_was_on_devices(client)


def test_a_chunk_reaches_the_other_workers_device(client):
    made = client.submit(np.array, HOST, workers=[0])
    seen = client.submit(lambda x: (x.device.index, x), made, workers=[1])
    index, chunk = seen.result()
    assert index == 1
    assert_same(chunk, HOST)


def test_a_finished_task_holds_no_recipe(client):
    total = client.submit(lambda: np.array(HOST).sum(0), workers=[0])
    distributed.wait(total, PATIENCE)
    assert set(client.run(lambda: _core.pending_count()).values()) == {0}
    assert_same(total.result(), HOST.sum(0))


def test_a_spilled_chunk_frees_device_memory_and_comes_back(client):
    def spill(dask_worker):
        before = frit.stats()["bytes_in_use"]
        while dask_worker.data.fast:
            dask_worker.data.evict()
        return before - frit.stats()["bytes_in_use"]

    chunk = client.submit(np.array, HOST, pure=False)
    distributed.wait(chunk, PATIENCE)
    assert sum(client.run(spill).values()) >= HOST.nbytes
    assert_same(chunk.result(), HOST)


def test_an_error_in_data_fails_its_own_task(client):
    task = client.submit(lambda: 2 ** np.array(HOST.astype(int)))
    with pytest.raises(ValueError, match="negative integer powers"):
        task.result(PATIENCE)


def held_until_the_kill(block):
    killed = distributed.Event("killed")
    if not killed.is_set():
        distributed.Queue("held").put(os.getpid())
        assert killed.wait(PATIENCE)
    return block


def test_a_computation_outlives_a_worker(client):
    held, killed = distributed.Queue("held"), distributed.Event("killed")
    x = chunked()
    squares = (x * x + 1).persist()
    distributed.wait(squares, PATIENCE)
    y = overlapped(squares.map_blocks(held_until_the_kill, meta=x._meta))
    result = client.compute((y @ y).sum(0))

    victim = held.get(PATIENCE)  # it is inside a task, and holds a chunk of `squares`
    assert_all_was_on_devices(client)
    assert victim in client.run(os.getpid).values()
    assert not result.done()
    os.kill(victim, signal.SIGKILL)
    killed.set()

    expected = rolled(HOST * HOST + 1)
    assert_same(result.result(PATIENCE), (expected @ expected).sum(0))
    client.wait_for_workers(2, PATIENCE)
    assert victim not in client.run(os.getpid).values()
    assert devices_of(client) == [0, 1]
    assert_all_was_on_devices(client)


@pytest.mark.parametrize(
    "source",
    [
        "x + a, a + x, np.add(a, x), numpy.add(a, x), numpy.concatenate([a, x])",
        "a @ x, x.dot(x)",
        "x.argmax(0), x[1, 1]",
    ],
)
def test_dask_leads_and_frit_computes(source):
    def results(np):
        a = np.array(HOST)
        lazy = eval(source, {**globals(), "np": np, "a": a, "x": da.from_array(a)})
        assert {type(each) for each in lazy} == {da.Array}
        return dask.compute(*lazy, scheduler="sync")

    for got, expected in zip(results(np), results(numpy), strict=True):
        assert_same(got, expected)


def test_percentile_knows_the_chunks():
    # An empty one, since a whole percentile builds many kernels.
    assert percentile_lookup(np.array([]), [50]) == percentile_lookup(numpy.array([]), [50])


def test_chunks_go_back_to_numpy():
    host = da.from_array(np.array(HOST)).to_backend("numpy").compute(scheduler="sync")
    numpy.testing.assert_array_equal(host, HOST, strict=True)
    assert type(host) is numpy.ndarray


def test_other_records_still_fall_back():
    with pytest.raises(frit.FallbackWarning):
        numpy.empty_like(np.ones(2), dtype=[("a", int), ("b", int)])


def test_a_token_follows_the_elements_and_takes_no_device_memory():
    x = np.array(HOST)
    with counting() as used:
        token = tokenize(x, ensure_deterministic=True)
    assert used.peak_bytes == 0
    assert tokenize(np.array(HOST)) == token != tokenize(HOST)
    x[...] = HOST + 1
    assert tokenize(x) != token


def test_the_size_is_that_of_the_elements_in_memory():
    x = np.array(HOST)
    assert sizeof(x) == sizeof(np.broadcast_to(x, (9, *x.shape))) == HOST.nbytes


def test_frit_does_not_import_dask_and_may_come_first():
    source = """
        import sys, frit.numpy as np
        print("dask" in sys.modules)
        import dask.array as da
        from dask.sizeof import sizeof
        x = np.array([])
        print(type(da.ones(0) + x) is da.Array, sizeof(x))
    """
    assert output_of(source).split() == ["False", "True", "0"]
