"""Frit's lazy arrays as arguments of a user's kernels."""

import threading

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import frit
import frit.cl as cl
import frit.numpy as np
from cl_support import BASIC, buffer_of, read, unset_user_event
from support import assert_same, counting


@pytest.fixture
def program(build):
    return build(BASIC)


def floats(count, np=np):
    return np.arange(count, dtype=np.float32)


def test_a_stored_array_is_used_in_place(program, queue):
    x = np.array(floats(10_000, numpy))
    with counting() as used:
        program.twice(queue, x.shape, None, x)
        program.add(queue, x.shape, None, x, x, x)
    assert (used.kernels_launched, used.peak_bytes) == (2, 0)
    assert_same(x, 4 * floats(10_000, numpy))


def test_a_write_is_seen_by_views_and_not_by_earlier_readers(program, queue):
    x = floats(4) + 1
    frit.compute(x)
    view, pending, copy, element = x[1:], x * 10, x.copy(), x[3]
    program.twice(queue, (4,), None, x)
    assert view.tolist() == [4, 6, 8]
    assert (pending.tolist(), copy.tolist(), element) == ([10, 20, 30, 40], [1, 2, 3, 4], 4)


def test_a_const_parameter_only_reads(program, queue):
    x, out = np.array(floats(10_000, numpy)), np.array(floats(10_000, numpy))
    pending = x + 1
    with counting() as used:
        program.add(queue, x.shape, None, out, x, x)
    assert used.kernels_launched == 1
    assert_same(out + pending, 3 * floats(10_000, numpy) + 1)


def test_kernels_and_lazy_work_interleave_as_on_the_host(program, context):
    queues = [cl.CommandQueue(context) for _ in range(2)]
    views = [np.s_[:], np.s_[::-1], np.s_[1], np.s_[:, 1], np.s_[1:, ::2], np.s_[:1, :1]]
    steps = st.tuples(st.sampled_from(["twice", "add", "lazy", "keep"]), st.sampled_from(views))

    @settings(max_examples=40, derandomize=True, deadline=None, database=None)
    @given(st.lists(steps, min_size=1, max_size=8))
    def check(chosen):
        x, expected = floats(12).reshape(3, 4), floats(12, numpy).reshape(3, 4)
        kept = []
        for turn, (step, view) in enumerate(chosen):
            queue, size = queues[turn % 2], (x[view].size,)
            if step == "twice":
                program.twice(queue, size, None, x[view])
                expected[view] *= 2
            elif step == "add":
                program.add(queue, size, None, x[view], x[view][::-1], np.ones(size, np.float32))
                expected[view] = expected[view][::-1] + 1
            elif step == "lazy":
                x[view] += 3
                expected[view] += 3
            else:
                kept.append((x[view] - 1, expected[view] - 1))
        for got, wanted in [*kept, (x, expected)]:
            assert_same(got, wanted)

    check()


def test_the_kernel_sees_c_order(program, queue):
    x, out = floats(6).reshape(2, 3), buffer_of(queue.context, [0] * 6)
    program.add(queue, (6,), None, out, x.T, np.broadcast_to(np.float32(10) + x[0, :2], (3, 2)))
    assert read(queue, out) == [10, 14, 11, 15, 12, 16]


def test_lazy_work_waits_for_a_kernel_and_its_memory_is_not_reused_early(program, queue):
    out = np.zeros(5000, np.float32)
    frit.compute(out, out + 1, np.full(5000, 9, np.float32))
    with unset_user_event(queue.context) as user_event:
        program.add(queue, out.shape, None, out, floats(5000), floats(5000), wait_for=[user_event])
        later, other = out + 1, np.full(5000, 9, np.float32)
        frit.compute(later, other)
    assert_same(later, 2 * floats(5000, numpy) + 1)


def test_a_bound_array_is_resolved_at_each_launch(program, queue):
    kernel, x = program.twice, np.ones(1, np.float32)
    kernel.set_args(x)
    for _ in range(2):
        x += 1
        cl.enqueue_task(queue, kernel)
    assert x.tolist() == [10]


def test_a_lazy_scalar_is_a_number(program, queue):
    x = np.zeros(2, np.float32)
    program.fill(queue, (2,), None, x, np.arange(4).sum())
    assert x.tolist() == [6, 6]


def test_unsuitable_arrays_are_refused(program, queue):
    x = floats(4)
    for arguments, words in [
        ((np.zeros(4), 1), r"`global float \*out`\) got an array of double; convert"),
        ((np.broadcast_to(x, (2, 4)), 1), "read-only array"),
        ((np.ones(4, "f", device=x.device).sum(), 1), "read-only array"),
        ((x, x), "got an array of float; pass a number"),
    ]:
        with pytest.raises(TypeError, match=words):
            program.fill(queue, (1,), None, *arguments)


def test_written_views_of_one_array_may_not_overlap(build, queue):
    swap = build("kernel void k(global int *a, global int *b) { int t = *a; *a = *b; *b = t; }").k
    x = np.arange(4, dtype=np.int32)
    swap(queue, (1,), None, x[:2], x[2:])
    assert x.tolist() == [2, 1, 0, 3]
    with pytest.raises(TypeError, match="overlapping"):
        swap(queue, (1,), None, x, x[1:])


def test_copies_to_and_from_arrays(queue):
    x, buffer = floats(4), buffer_of(queue.context, [9] * 6)
    cl.enqueue_copy(queue, buffer, x[::-1], dst_offset=4)
    assert read(queue, buffer) == [9, 3, 2, 1, 0, 9]
    cl.enqueue_copy(queue, x[::2], buffer)
    assert x.tolist() == [9, 1, 3, 3]
    assert read(queue, cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=x))[0] == 9
    with pytest.raises(cl.LogicError, match="400 bytes"):
        cl.enqueue_copy(queue, floats(100), buffer)


def test_threads_share_a_kernel_on_arrays(program, queue):
    kernel, results = program.add, {}

    def work(step):
        total = np.zeros(8, np.float32)
        for _ in range(30):
            kernel(queue, (8,), None, total, total, np.full(8, step, np.float32) * 2)
        results[step] = total.tolist()

    threads = [threading.Thread(target=work, args=(step,)) for step in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {step: [60 * step] * 8 for step in range(4)}


def test_copies_are_in_c_order(queue):
    x = floats(6).reshape(2, 3).T
    made = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=x)
    assert read(queue, made) == [0, 3, 1, 4, 2, 5]
    with pytest.raises(ValueError, match="C order"):
        cl.enqueue_copy(queue, numpy.empty((3, 2), "f4", order="F"), x)


def test_results_of_earlier_turns_keep_their_values(program, queue):
    x, sums = np.ones(4, np.float32), []
    for _ in range(3):
        program.add(queue, (4,), None, x, x.copy(), x)
        sums.append(x.sum())
    assert sums == [8, 16, 32]
