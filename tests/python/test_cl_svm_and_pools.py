import numpy as np
import pytest

import frit.cl as cl
from cl_support import BASIC, bytes_in_use, read, unset_user_event
from frit.cl import tools

READ_WRITE = cl.svm_mem_flags.READ_WRITE


def test_wrapped_shared_memory(build, queue):
    array = cl.csvm_empty(queue.context, (2, 2), np.float32, order="F")
    assert isinstance(array.base, cl.SVMAllocation)
    assert cl.csvm_empty_like(queue.context, array).strides == array.strides == (4, 8)
    shared = cl.SVM(array)
    with shared.map_rw(queue) as mapped:
        assert mapped is array
        mapped[:] = [[1, 3], [2, 4]]
    twice = build(BASIC).twice
    twice(queue, (4,), None, shared)
    twice(queue, (4,), None, shared.as_buffer(queue.context))
    assert read(queue, shared) == [4, 8, 12, 16]


def test_opaque_shared_memory(queue):
    first, second = (cl.SVMAllocation(queue.context, 8, 0, READ_WRITE) for _ in range(2))
    cl.enqueue_svm_memfill(queue, first, np.uint8(7))
    cl.enqueue_copy(queue, first, b"\x01\x02", dst_offset=1)
    cl.enqueue_fill(queue, first, np.uint8(9), 2, offset=6)
    cl.enqueue_copy(queue, second, first)
    with second.map_ro(queue) as mapped:
        assert mapped.tolist() == list(second.buf) == [7, 1, 2, 7, 7, 7, 9, 9]
        assert mapped.ctypes.data == second.svm_ptr
    with pytest.raises(cl.LogicError, match="9 bytes"):
        cl.enqueue_copy(queue, first, bytes(9))
    first.release()
    with pytest.raises(cl.LogicError, match="released"):
        cl.enqueue_copy(queue, second, first)


@pytest.mark.parametrize("user", ["kernel", "fill", "bound queue", "enqueue_release"])
def test_shared_memory_is_freed_only_after_its_commands(build, queue, user):
    before, program = bytes_in_use(), build(BASIC)
    shared = cl.SVMAllocation(queue.context, 64, 0, READ_WRITE)
    with unset_user_event(queue.context) as user_event:
        cl.enqueue_barrier(queue, wait_for=[user_event])
        {
            "kernel": lambda: program.fill(queue, (16,), None, shared, 1),
            "fill": lambda: cl.enqueue_svm_memfill(queue, shared, np.float32(1)),
            "bound queue": lambda: shared.bind_to_queue(queue),
            "enqueue_release": lambda: shared.enqueue_release(queue),
        }[user]()
        shared.release()
        assert bytes_in_use() == before + 64
    queue.finish()
    assert bytes_in_use() == before


def test_an_array_keeps_its_released_allocation(context):
    before = bytes_in_use()
    array = cl.csvm_empty(context, 16, np.float32)
    array.base.release()
    assert bytes_in_use() == before + 64
    del array
    assert bytes_in_use() == before


@pytest.mark.parametrize("kind", ["deferred", "immediate", "shared"])
def test_a_pool_reuses_what_comes_back(queue, kind):
    pool = {
        "deferred": lambda: tools.MemoryPool(tools.DeferredAllocator(queue.context)),
        "immediate": lambda: tools.MemoryPool(tools.ImmediateAllocator(queue)),
        "shared": lambda: tools.SVMPool(tools.SVMAllocator(queue.context)),
    }[kind]()

    def counts():
        return pool.active_blocks, pool.held_blocks, pool.active_bytes, pool.managed_bytes

    before = bytes_in_use()
    first = pool(1000)
    assert counts() == (1, 0, 1000, 1023)
    first.release()
    assert counts() == (0, 1, 0, 1023)
    second = pool(1020)
    cl.enqueue_copy(queue, second, b"\x05")
    assert read(queue, second, "uint8")[0] == 5
    assert bytes_in_use() == before + 1023
    pool(64)
    pool.free_held()
    assert counts() == (1, 0, 1020, 1023)
    pool.stop_holding()
    del second
    assert (counts(), bytes_in_use()) == ((0, 0, 0, 0), before)


def test_a_pooled_buffer_outlives_its_pool(queue):
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))
    assert pool.allocate(0) is None
    buffer = pool.allocate(4)
    del pool
    cl.enqueue_copy(queue, buffer, np.float32(3))
    assert read(queue, buffer) == [3]


@pytest.mark.parametrize("bits", [0, 4, 8])
def test_a_bin_holds_its_sizes_and_wastes_little(context, bits):
    pool = tools.MemoryPool(tools.DeferredAllocator(context), bits)
    for size in [*range(1, 600), *(2**power + step for power in range(9, 63) for step in (-1, 0))]:
        block = pool.alloc_size(pool.bin_number(size))
        assert size <= block < size + max(size >> bits, 1) + 1
        assert pool.bin_number(block) == pool.bin_number(size)
