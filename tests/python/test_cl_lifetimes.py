import gc
import itertools
import weakref

import numpy as np
import pytest

import frit.cl as cl
from cl_support import BASIC, COMPLETE, buffer_of, bytes_in_use, read, unset_user_event
from support import output_of, run_python

PRELUDE = f"""
import os, signal, threading, time
import numpy as np
import frit.cl as cl
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, {BASIC!r}).build()
out = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(4, np.float32))
"""
PIXEL = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)


def test_dropping_the_last_reference_frees(context):
    before = bytes_in_use()
    whole = cl.Buffer(context, 0, 4096)
    part = whole[:128]
    del whole
    assert bytes_in_use() == before + 4096
    del part
    assert bytes_in_use() == before


def test_a_bound_argument_lives_until_it_is_replaced_or_released(build, queue):
    kernel, out = build(BASIC).add, buffer_of(queue.context, [0])
    before = bytes_in_use()
    kernel.set_args(out, buffer_of(queue.context, [1]), buffer_of(queue.context, [2]))
    assert bytes_in_use() == before + 8
    cl.enqueue_task(queue, kernel)
    assert read(queue, out) == [3]
    kernel.set_arg(1, out)
    assert bytes_in_use() == before + 4
    out.release()
    assert bytes_in_use() == before
    with pytest.raises(cl.LogicError, match=r"`global float \*out`.*released"):
        cl.enqueue_task(queue, kernel)
    kernel.release()
    assert bytes_in_use() == before - 4


@pytest.mark.parametrize(
    "make",
    [
        lambda context, build: cl.Context(context.devices),
        lambda context, build: cl.Buffer(context, 0, 16),
        lambda context, build: cl.Image(context, 0, PIXEL, shape=(2, 2)),
        lambda context, build: cl.Sampler(
            context, False, cl.addressing_mode.NONE, cl.filter_mode.NEAREST
        ),
        lambda context, build: build(BASIC),
        lambda context, build: build(BASIC).fill,
    ],
)
def test_with_releases_and_later_use_raises(context, build, make):
    with make(context, build) as thing:
        members = {thing}
        assert thing.reference_count >= 1
    thing.release()
    assert thing in members
    assert repr(thing)
    for attribute in ("reference_count", "int_ptr"):
        with pytest.raises(cl.LogicError, match="was released"):
            getattr(thing, attribute)


def test_a_queue_is_finished_by_with_and_released_by_release(build, context):
    with cl.CommandQueue(context) as queue:
        done = build(BASIC).spin(queue, (1,), None, buffer_of(context, [0]), 10**6)
    assert done.command_execution_status == COMPLETE
    with pytest.warns(cl.CommandQueueUsedAfterExit):
        queue.flush()
    with cl.CommandQueue(context) as queue:
        queue.release()
    with pytest.raises(cl.LogicError, match="CommandQueue was released"):
        queue.get_info(cl.command_queue_info.DEVICE)


def test_release_in_any_order_with_work_pending(context, tmp_path):
    for order in itertools.islice(itertools.permutations(range(5)), 0, None, 7):
        own = cl.Context(context.devices)
        queue, x = cl.CommandQueue(own), buffer_of(own, [21])
        program = cl.Program(own, BASIC).build(cache_dir=tmp_path)
        kernel, result = program.twice, np.zeros(1, np.float32)
        with unset_user_event(own) as user_event:
            kernel(queue, (1,), None, x, wait_for=[user_event])
            done = cl.enqueue_copy(queue, result, x, is_blocking=False)
            for index in order:
                (own, queue, x, program, kernel)[index].release()
        done.wait()
        assert result[0] == 42, order


def test_what_depends_on_a_released_object_goes_on_working(build, context, queue):
    program, whole = build(BASIC), buffer_of(context, [1, 2])
    kernel, part = program.twice, whole[:4]
    for thing in (program, whole, context, queue.context, kernel.program):
        thing.release()
    kernel(queue, (1,), None, part)
    assert read(queue, part) == [2]


def test_host_memory_outlives_its_dropped_event_and_no_longer(queue):
    target, host = buffer_of(queue.context, [0] * 1000), np.full(1000, 7, np.float32)
    alive = weakref.ref(host)
    with unset_user_event(queue.context) as user_event:
        cl.enqueue_copy(queue, target, host, is_blocking=False, wait_for=[user_event])
        del host
        gc.collect()
        assert alive() is not None
    queue.finish()
    assert alive() is None
    assert read(queue, target) == [7] * 1000


@pytest.mark.parametrize("downloads", [True, False])
def test_dropping_the_event_of_a_copy_waits_for_it(build, queue, downloads):
    memory, host = buffer_of(queue.context, [0]), np.zeros(1, np.float32)
    with unset_user_event(queue.context):  # it holds up nothing, and so changes nothing
        slow = build(BASIC).spin(queue, (1,), None, memory, 3 * 10**7)
        cl.enqueue_copy(queue, *(host, memory)[:: 1 if downloads else -1], is_blocking=False)
        assert host[0] == (2 if downloads else 0)
        host[0] = 5
        assert slow.command_execution_status == COMPLETE
    assert read(queue, memory) == [2 if downloads else 0]


def test_a_dropped_copy_does_not_wait_for_a_user_event_behind_another_queue(queue):
    other, host = cl.CommandQueue(queue.context), np.zeros(1, np.float32)
    with unset_user_event(queue.context) as user_event:
        cl.enqueue_barrier(queue, wait_for=[cl.enqueue_marker(other, wait_for=[user_event])])
        cl.enqueue_copy(queue, host, buffer_of(queue.context, [3]), is_blocking=False)
        assert host[0] == 0
    queue.finish()
    assert host[0] == 3


def test_a_copy_lets_go_of_host_memory_when_it_has_been_waited_for(queue):
    target, host = buffer_of(queue.context, [0]), bytearray(4)
    cl.enqueue_copy(queue, host, target)
    host.append(0)
    with unset_user_event(queue.context) as user_event:
        done = cl.enqueue_copy(
            queue, host, target, byte_count=4, is_blocking=False, wait_for=[user_event]
        )
        assert done.get_ward() is host
        with pytest.raises(BufferError):
            host.append(0)
    done.wait()
    host.append(0)
    assert done.get_ward() is None


def test_used_host_memory_outlives_its_buffer_while_work_is_pending(queue):
    host, target = np.full(1000, 7, np.float32), buffer_of(queue.context, [0] * 1000)
    source = cl.Buffer(queue.context, cl.mem_flags.USE_HOST_PTR, hostbuf=host)
    assert source.hostbuf is host
    alive = weakref.ref(host)
    with unset_user_event(queue.context) as user_event:
        cl.enqueue_copy(queue, target, source, wait_for=[user_event])
        source.release()
        del host
        gc.collect()
        others = [np.zeros(1000, np.float32) for _ in range(10)]
    assert read(queue, target) == [7] * 1000
    assert not any(other is alive() for other in others)


@pytest.mark.parametrize(
    "wait", ["held.wait()", "queue.finish()", "cl.enqueue_copy(queue, np.empty(2), out)"]
)
def test_ctrl_c_interrupts_a_wait_and_the_process_goes_on(wait):
    script = f"""
user_event = cl.UserEvent(context)
held = cl.enqueue_marker(queue, wait_for=[user_event])
try:
    threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
    {wait}
except KeyboardInterrupt:
    user_event.set_status(0)
    queue.finish()
    print("interrupted")
"""
    assert output_of(PRELUDE + script) == "interrupted"


def test_a_forked_child_gets_an_error_and_can_exit():
    script = """
if os.fork() == 0:
    try:
        program.twice(queue, (4,), None, out)
    except cl.Error as error:
        print("spawn" in str(error))
else:
    print(os.wait()[1])
"""
    assert output_of(PRELUDE + script).split() == ["True", "0"]


@pytest.mark.parametrize(
    "pending",
    [
        "program.spin(cl.CommandQueue(context), (1,), None, out, 10**7)",
        "cl.enqueue_copy(queue, np.empty(2), out, is_blocking=False).set_callback(0, id)",
        "for _ in range(99): cl.enqueue_marker(queue).set_callback(0, time.sleep)",
        "program.twice(queue, (4,), None, out, wait_for=[cl.UserEvent(context)])",
        "kept = cl.enqueue_map_buffer(queue, out, cl.map_flags.READ, 0, 4, 'f4')",
    ],
)
def test_exit_with_work_pending_is_clean(pending):
    done = run_python("-c", PRELUDE + pending)
    assert (done.returncode, done.stderr) == (0, "")
