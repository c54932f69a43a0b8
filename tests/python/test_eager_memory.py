"""Where eager arrays lie, what their work waits for, and their sharing with lazy arrays."""

import gc
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import frit.cl as cl
import frit.cl.array as cla
import frit.numpy as lazy
from cl_support import BASIC, COMPLETE, buffer_of, bytes_in_use, read, unset_user_event
from frit.cl import tools
from support import counting

RAMP = np.arange(10_000, dtype=np.float32)


def test_data_and_offset_reach_a_users_kernel(build, queue):
    x = cla.to_device(queue, RAMP) + 1
    tail = x[8:]
    assert (tail.base_data, tail.offset, x.data.size) == (x.data, 32, RAMP.nbytes)
    x.add_event(build(BASIC).twice(queue, x.shape, None, x.data))
    assert_array_equal(tail.get(), (RAMP[8:] + 1) * 2)


def test_an_array_over_a_users_buffer_writes_only_its_part(context, queue):
    memory = buffer_of(context, range(6))
    part = cla.Array(queue, 2, np.float32, data=memory, offset=8)
    part *= 10
    assert read(queue, memory) == [0, 1, 20, 30, 4, 5]
    memory.release()
    with pytest.raises(cl.LogicError):
        part + 1


def test_a_sub_buffer_overlaps_its_parent(context, queue):
    step = context.devices[0].mem_base_addr_align // 8
    x, host = cla.to_device(queue, RAMP), RAMP.copy()
    later = cla.Array(queue, RAMP.size - step // 4, np.float32, data=x.data[step:])
    later += x[: later.size]
    host[step // 4 :] += RAMP[: later.size]
    assert_array_equal(x.get(), host)


def test_results_come_from_the_arrays_allocator(queue):
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))
    x = cla.to_device(queue, RAMP, allocator=pool)
    results = [x + x, cla.max(x), x[::2].copy()]
    assert pool.active_blocks == 4
    assert all(each.allocator is pool for each in results)
    assert_array_equal(results[0].get(), 2 * RAMP)
    del results
    assert pool.active_blocks == 1


def test_a_running_sum_in_a_pools_memory_copies_nothing(queue):
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))
    x = cla.to_device(queue, RAMP[:5001], allocator=pool)
    with counting() as used:
        sums = cla.cumsum(x)
    assert used.peak_bytes < 1.5 * x.nbytes
    assert_array_equal(sums.get(), RAMP[:5001].cumsum())


def test_arrays_in_shared_virtual_memory(context, queue):
    allocator = tools.SVMAllocator(context, alignment=128, queue=queue)
    x = cla.to_device(queue, RAMP, allocator=allocator)
    x[1:] += x[:-1]
    y = x * 2
    assert isinstance(y.data, cl.SVMPointer)
    assert_array_equal(y.get()[1:], 2 * (RAMP[1:] + RAMP[:-1]))


def test_a_loop_of_results_holds_no_more_memory(queue):
    x = cla.to_device(queue, RAMP)
    gc.collect()
    before = bytes_in_use()
    for _ in range(300):
        y = x + x
        x += 0
    del y
    queue.finish()
    assert bytes_in_use() == before
    assert len(x.events) < 20


def test_a_result_outlives_its_queue(context):
    with cl.CommandQueue(context) as queue:
        x = cla.to_device(queue, RAMP) + 1
    x = x.with_queue(None)
    del queue
    gc.collect()
    assert_array_equal(x.get(cl.CommandQueue(context)), RAMP + 1)


def test_work_on_another_queue_waits_for_the_arrays_events(context, queue):
    x = cla.zeros(queue, 100, np.float32)
    other = cl.CommandQueue(context)
    x.with_queue(other) + 1
    with unset_user_event(context) as user_event:
        x.fill(5, wait_for=[user_event])
        y = x[10:].with_queue(other) + 1
        other.flush()
        assert y.events[-1].command_execution_status != COMPLETE
    assert_array_equal(y.get(), np.full(90, 6))


def test_no_operation_waits_for_the_arrays_events(context, queue):
    x, places = cla.to_device(queue, RAMP), cla.arange(queue, 2, dtype=np.int32)
    with unset_user_event(context) as user_event:
        x.events = [user_event]
        x[places] = cla.take(x, places + 5)
        total = cla.sum(cla.cumsum(x[:3]))
    assert total.get() == 5 + 11 + 13


def test_a_queues_first_scan_can_be_behind_a_user_event(context, queue):
    x = cla.to_device(queue, RAMP)
    with unset_user_event(context) as user_event:
        x.events = [user_event]
        totals = cla.cumsum(x[:3])
    assert_array_equal(totals.get(), [0, 1, 3])


def test_memory_that_another_queue_reads_is_not_used_again(context, queue):
    x = cla.to_device(queue, RAMP)
    other = cl.CommandQueue(context)
    target = cla.empty(other, x.shape, x.dtype)
    result = x + 1
    result.finish()
    with unset_user_event(context) as user_event:
        cl.enqueue_copy(other, target.data, result.data, wait_for=[user_event])
        del result
        (x + 2).finish()
    assert_array_equal(target.get(), RAMP + 1)


def test_a_queue_that_is_out_of_order(context):
    wanted = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    queue = cl.CommandQueue(context, properties=wanted & context.devices[0].queue_properties)
    x = cla.to_device(queue, RAMP.astype(np.int64))
    for _ in range(20):
        x = cla.cumsum(cla.diff(x)) + 1
    assert_array_equal(x.get(), np.arange(2, RAMP.size - 18))


def test_threads_share_a_queue(queue):
    def work(number):
        x = cla.zeros(queue, 1000, np.int32)
        for _ in range(50):
            x = x + number
        totals[number] = int(cla.sum(x).get())

    totals = {}
    threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert totals == {number: 50_000 * number for number in range(4)}


def test_map_to_host_shows_and_takes_elements(queue):
    x = cla.to_device(queue, RAMP)
    mapped = x[2:5].map_to_host()
    assert mapped.tolist() == [2, 3, 4]
    mapped[:] = -1
    mapped.base.release(queue)
    assert x.get()[:6].tolist() == [0, 1, -1, -1, -1, 5]


@pytest.fixture(params=["from lazy", "from eager"])
def twins(request, queue):
    """An eager and a lazy array of one memory."""
    if request.param == "from lazy":
        lazy_one = lazy.array(RAMP)
        with counting() as used:
            eager = cla.asarray(queue, lazy_one)
    else:
        eager = cla.to_device(queue, RAMP)
        with counting() as used:
            lazy_one = lazy.asarray(eager)
    assert (used.kernels_launched, used.peak_bytes) == (0, 0)
    return eager, lazy_one


def test_each_twin_sees_the_others_writes_in_order(twins):
    eager, lazy_one = twins
    eager += 1
    lazy_one[::2] *= 2
    eager[1:] += eager[:-1]
    lazy_one -= 3
    expected = RAMP + 1
    expected[::2] *= 2
    expected[1:] += expected[:-1].copy()
    assert_array_equal(eager.get(), expected - 3)
    assert_array_equal(lazy_one, expected - 3)


def test_pending_work_keeps_the_elements_that_it_was_made_of(twins, build, queue):
    eager, lazy_one = twins
    first = lazy_one + 1
    eager.fill(5)
    second = lazy_one.copy()
    build(BASIC).twice(queue, eager.shape, None, eager.data)
    assert_array_equal(first, RAMP + 1)
    assert_array_equal(second, np.full(RAMP.size, 5))
    assert_array_equal(lazy_one, np.full(RAMP.size, 10))


def test_views_are_shared_and_either_twin_may_go_first(queue):
    before = bytes_in_use()
    base = lazy.arange(12.0).reshape(3, 4)
    eager = cla.asarray(queue, base.T[::-1, 1:])
    eager *= -1
    back = lazy.asarray(eager[0])
    assert base.tolist() == [[0, 1, 2, 3], [-4, -5, -6, -7], [-8, -9, -10, -11]]
    del base
    back += 1
    assert eager.get()[0].tolist() == [-6, -10]
    del eager
    assert back.tolist() == [-6, -10]
    del back
    queue.finish()
    gc.collect()
    assert bytes_in_use() <= before


def test_what_cannot_be_shared_is_refused(queue):
    with pytest.raises(TypeError, match="vector or struct"):
        lazy.asarray(cla.zeros(queue, 3, cl.cltypes.float4))
    with pytest.raises(ValueError, match="read-only"):
        cla.asarray(queue, lazy.broadcast_to(lazy.ones(3), (2, 3)))
