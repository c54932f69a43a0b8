import queue as queues

import numpy as np
import pytest

import frit
import frit.cl as cl
from cl_support import BASIC, COMPLETE, buffer_of, read, unset_user_event
from support import counting

SHAPES = """
// PoCL 7.1 cannot link an offset whose axis is a variable.
#define TELL(axis) out[axis] = get_global_size(axis), out[3 + axis] = get_local_size(axis), \\
    out[6 + axis] = get_global_offset(axis)
kernel void shape(global int *out) { TELL(0), TELL(1), TELL(2); }
kernel __attribute__((reqd_work_group_size(2, 1, 1))) void pairs() {}
"""
PROFILING = cl.command_queue_properties.PROFILING_ENABLE
OUT_OF_ORDER = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE


@pytest.mark.parametrize(
    ("sizes", "keywords", "expected"),
    [
        (((4, 6), (2, 3)), {}, [4, 6, 1, 2, 3, 1, 0, 0, 0]),
        (([np.int32(4), 6], np.array([2, 3])), {}, [4, 6, 1, 2, 3, 1, 0, 0, 0]),
        (((2, 2), (2, 3)), {"g_times_l": True}, [4, 6, 1, 2, 3, 1, 0, 0, 0]),
        (((2,), (2, 3)), {"g_times_l": True}, [4, 3, 1, 2, 3, 1, 0, 0, 0]),
        (((4, 6), (2, 3)), {"global_offset": (7, 9)}, [4, 6, 1, 2, 3, 1, 7, 9, 0]),
        (((3, 0), None), {"allow_empty_ndrange": True}, [-1] * 9),
    ],
)
def test_a_range_reaches_the_kernel(build, queue, sizes, keywords, expected):
    out = buffer_of(queue.context, [-1] * 9, "int32")
    build(SHAPES).shape(queue, *sizes, out, **keywords).wait()
    assert read(queue, out, "int32") == expected


@pytest.mark.parametrize(
    ("global_size", "local_size", "words"),
    [
        ((4,), (3,), "3 does not divide 4"),
        ((2**20,), (2**20,), "hold at most"),
        ((4, 4), (2,), r"\(4, 4\), local size \(2,\)"),
        ((4,), (0,), r"local size \(0,\)"),
        ((), None, "one to three axes"),
        ((1, 1, 1, 1), None, "three axes"),
        ((-4,), None, "-4, which is negative"),
    ],
)
def test_a_wrong_range_is_explained(build, queue, global_size, local_size, words):
    with pytest.raises(cl.LogicError, match=words):
        build(SHAPES).shape(queue, global_size, local_size, buffer_of(queue.context, [0] * 9))


def test_a_wrong_call_is_explained(build, queue):
    pairs = build(SHAPES).pairs
    with pytest.raises(cl.LogicError, match=r"requires the local size \(2, 1, 1\)"):
        pairs(queue, (4,), (4,))
    for arguments, keywords, words in [
        ((queue, (4.0,), None), {}, "global size got a float"),
        (((4,), (2,), None), {}, "pass a CommandQueue"),
        ((queue, (4,)), {}, "the local size or None"),
        ((queue, (4,), (2,)), {"waitfor": []}, "waitfor"),
        ((queue, (4,), (2,)), {"wait_for": [None]}, "list of events"),
    ]:
        with pytest.raises(TypeError, match=words):
            pairs(*arguments, **keywords)


@pytest.mark.parametrize("properties", [0, OUT_OF_ORDER])
def test_events_order_commands_across_queues(build, context, properties):
    program, x = build(BASIC), buffer_of(context, [0])
    first, second = (cl.CommandQueue(context, properties=properties) for _ in range(2))
    with unset_user_event(context) as user_event:
        filled = program.fill(first, (1,), None, x, 3, wait_for=[user_event])
        cl.enqueue_barrier(second, wait_for=[cl.enqueue_marker(first, wait_for=[filled])])
        doubled = program.twice(second, (1,), None, x)
        assert doubled.command_execution_status > COMPLETE
    cl.wait_for_events([filled, doubled])
    assert read(first, x) == [6]
    assert (doubled.command_queue, doubled.context) == (second, context)
    assert doubled.command_type == cl.command_type.NDRANGE_KERNEL


def test_waiting_for_a_failed_event_raises(context):
    failed = cl.UserEvent(context)
    failed.set_status(-5)
    with pytest.raises(cl.RuntimeError) as caught:
        failed.wait()
    assert caught.value.code == cl.status_code.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST


def test_a_callback_runs_after_its_event_is_dropped_and_may_use_the_device(queue):
    x, heard = buffer_of(queue.context, [4]), queues.SimpleQueue()
    with unset_user_event(queue.context) as user_event:
        marker = cl.enqueue_marker(queue, wait_for=[user_event])
        marker.set_callback(COMPLETE, lambda status: heard.put((status, read(queue, x))))
        del marker
        assert heard.empty()
    assert heard.get(timeout=60) == (COMPLETE, [4])


def test_times_need_a_profiling_queue(build, context, queue):
    twice, x = build(BASIC).twice, buffer_of(context, [1])
    timed = twice(cl.CommandQueue(context, properties=PROFILING), (1,), None, x)
    timed.wait()
    assert 0 < timed.profile.queued <= timed.profile.start <= timed.profile.end
    assert timed.profile.end == timed.get_profiling_info(cl.profiling_info.END)
    plain = twice(queue, (1,), None, x)
    plain.wait()
    with pytest.raises(cl.RuntimeError, match="PROFILING_ENABLE"):
        plain.get_profiling_info(cl.profiling_info.END)


@pytest.mark.parametrize("kind", ["plain", "profiling", "out of order", "shared with C"])
def test_a_profile_covers_any_queue_and_keeps_its_order(build, context, kind):
    properties = {"profiling": PROFILING, "out of order": OUT_OF_ORDER}.get(kind, 0)
    queue, program = cl.CommandQueue(context, properties=properties), build(BASIC)
    handle = queue.int_ptr if kind == "shared with C" else None
    x = buffer_of(context, [0])
    program.spin(queue, (1,), None, x, 10**6)  # which reaches 2
    with frit.profile() as profile, counting() as used:
        for _ in range(3):
            cl.enqueue_barrier(queue)
            done = program.twice(queue, (1,), None, x)
    cl.enqueue_barrier(queue)
    assert read(queue, x) == [16]
    assert [(kernel.name, kernel.count) for kernel in profile.kernels] == [("twice", 3)]
    assert used.kernels_launched == 3
    assert done.command_queue == queue
    assert (queue.properties, handle or queue.int_ptr) == (properties, queue.int_ptr)


def test_a_profile_splits_the_elapsed_time(build, queue):
    spin, x = build(BASIC).spin, buffer_of(queue.context, [0])
    with frit.profile() as profile:
        for _ in range(3):
            spin(queue, (1,), None, x, 10**4).wait()
    assert sum(profile.split.values()) == pytest.approx(profile.elapsed)
    assert profile.split["device"] == pytest.approx(profile.kernels[0].seconds, rel=0.1)
    assert min(profile.split.values()) > 0
    assert set(profile.host) == {"launch", "wait", "other"}


def test_one_callback_may_wait_for_another(queue):
    user_event, heard = cl.UserEvent(queue.context), queues.SimpleQueue()
    cl.enqueue_marker(queue).set_callback(COMPLETE, lambda status: heard.put(user_event.wait()))
    cl.enqueue_marker(queue).set_callback(COMPLETE, user_event.set_status)
    assert heard.get(timeout=60) is None


def test_an_event_keeps_its_queue(context):
    assert cl.enqueue_marker(cl.CommandQueue(context)).command_queue.context == context
