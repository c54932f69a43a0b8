import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import frit.cl as cl
from cl_support import buffer_of, read

READ, WRITE = cl.map_flags.READ, cl.map_flags.WRITE


@pytest.fixture
def digits(context):
    return buffer_of(context, range(8), "uint8")


def test_offsets_and_counts(queue, digits):
    host = np.zeros(2, np.uint8)
    for keyword in ("src_offset", "device_offset"):
        cl.enqueue_copy(queue, host, digits, **{keyword: 5})
        assert host.tolist() == [5, 6]
    cl.enqueue_copy(queue, digits, b"\x09", dst_offset=1)
    other = buffer_of(queue.context, [0] * 4, "uint8")
    cl.enqueue_copy(queue, other, digits)
    assert read(queue, other, "uint8") == [0, 9, 2, 3]
    cl.enqueue_copy(queue, other, digits, src_offset=6, dst_offset=1, byte_count=1)
    cl.enqueue_copy(queue, other, digits, src_offset=7, dst_offset=3, byte_count=-1)
    cl.enqueue_copy(queue, other, b"").wait()
    assert read(queue, other, "uint8") == [0, 6, 2, 7]


def test_the_older_names(queue, digits):
    host = np.zeros(3, np.uint8)
    cl.enqueue_write_buffer(queue, digits, np.array([9], np.uint8), 3).wait()
    cl.enqueue_read_buffer(queue, digits, host, device_offset=2).wait()
    assert host.tolist() == [2, 9, 4]


def test_boxes_in_every_direction(queue):
    source = np.arange(5 * 6 * 7, dtype=np.uint8).reshape(5, 6, 7)
    on_device = buffer_of(queue.context, source, "uint8")
    triples = st.tuples(*[st.integers(0, 2)] * 3)

    @settings(max_examples=25, derandomize=True, deadline=None, database=None)
    @given(triples, triples, triples)
    def check(start, place, more):
        region = [extent + 1 for extent in more]

        def box(origin):
            return tuple(slice(a, a + n) for a, n in zip(origin, region, strict=True))[::-1]

        expected = np.zeros((6, 5, 8), np.uint8)
        targets = [expected.copy(), *(buffer_of(queue.context, expected, "uint8") for _ in "ab")]
        expected[box(place)] = source[box(start)]
        for target, origin, to, by in zip(
            targets,
            [on_device, source, on_device],
            ["host", "buffer", "dst"],
            ["buffer", "host", "src"],
            strict=True,
        ):
            keywords = {f"{to}_origin": place, f"{to}_pitches": (8, 40)}
            keywords |= {f"{by}_origin": start, f"{by}_pitches": (7, 42)}
            cl.enqueue_copy(queue, target, origin, region=region, **keywords)
            got = target.ravel().tolist() if to == "host" else read(queue, target, "uint8")
            assert got == expected.ravel().tolist()

    check()


@pytest.mark.parametrize(
    ("keywords", "host_bytes", "words"),
    [
        ({}, 400, "400 bytes at offset 0 do not fit the .* of 8 bytes"),
        ({"device_offset": 5}, 4, "4 bytes at offset 5"),
        ({"device_offset": 2**63 - 1}, 4, "do not fit"),
        ({"region": (2, 2), "host_pitches": (4,)}, 4, "needs 6 bytes"),
        ({"region": (2, 2), "buffer_origin": (0, 3)}, 4, "needs 10 bytes"),
        ({"region": (2, 3), "host_pitches": (2**63 - 1,)}, 4, "needs"),
        ({"buffer_pitches": (4,)}, 4, "needs a region"),
    ],
)
def test_neither_end_is_overrun(queue, digits, keywords, host_bytes, words):
    host = np.zeros(host_bytes, np.uint8)
    for ends in [(host, digits), (digits, host)]:
        with pytest.raises(cl.LogicError, match=words):
            cl.enqueue_copy(queue, *ends, **keywords)


def test_unsuitable_ends_and_keywords(queue, digits):
    for error, dest, src, keywords in [
        (ValueError, np.zeros(8, np.uint8)[::2], digits, {}),
        (BufferError, b"12345678", digits, {}),
        (TypeError, np.empty(1, object), digits, {}),
        (TypeError, np.empty(1, [("a", object)]), digits, {}),
        (TypeError, digits, [1, 2], {}),
        (TypeError, bytearray(8), bytearray(8), {}),
        (TypeError, bytearray(4), digits, {"dst_offset": 4}),
        (TypeError, bytearray(4), digits, {"blocking": True}),
    ]:
        with pytest.raises(error):
            cl.enqueue_copy(queue, dest, src, **keywords)


def test_fills(queue, digits):
    cl.enqueue_fill_buffer(queue, digits, np.array([7, 8], np.uint8), 2, 4)
    cl.enqueue_fill(queue, digits, np.uint8(9), 1, offset=7)
    assert read(queue, digits, "uint8") == [0, 1, 7, 8, 7, 8, 6, 9]
    for pattern, offset, size, words in [
        (b"abc", 0, 6, "3 bytes"),
        (b"ab", 1, 4, "multiples"),
        (b"ab", 2, 8, "do not fit"),
    ]:
        with pytest.raises(cl.LogicError, match=words):
            cl.enqueue_fill_buffer(queue, digits, pattern, offset, size)


def test_a_wrong_buffer_is_refused(context):
    copy, host = cl.mem_flags.COPY_HOST_PTR, np.zeros(2)
    for flags, size, hostbuf, words in [
        (0, 0, None, "size is 0"),
        (copy, 17, host, "17 bytes .* 16 bytes"),
        (copy, 16, None, "need host memory"),
        (0, 0, host, "needs the flag"),
        (cl.mem_flags.USE_HOST_PTR, 0, b"1234", "read-only"),
        (0, context.devices[0].max_mem_alloc_size + 1, None, "largest buffer"),
    ]:
        with pytest.raises(cl.LogicError, match=words):
            cl.Buffer(context, flags, size, hostbuf)


def test_sub_buffers_also_of_sub_buffers(queue):
    step = queue.device.mem_base_addr_align // 8
    whole = buffer_of(queue.context, [0] * (4 * step), "uint8")
    part = whole.get_sub_region(step, 3 * step)[step : step + 2]
    cl.enqueue_copy(queue, part, b"\x01\x02")
    assert read(queue, whole, "uint8")[2 * step - 1 : 2 * step + 3] == [0, 1, 2, 0]
    assert (part.offset, part.size, part.associated_memobject) == (2 * step, 2, whole)
    with pytest.raises(cl.LogicError, match="do not fit"):
        part.get_sub_region(0, 3)
    with pytest.raises(cl.LogicError, match="step of 1"):
        whole[::2]


def test_a_map_shows_the_buffer_until_it_is_released(queue, digits):
    mapped, _ = cl.enqueue_map_buffer(queue, digits, READ | WRITE, 2, (2, 3), np.uint8, order="F")
    with mapped.base:
        assert mapped.tolist() == [[2, 4, 6], [3, 5, 7]]
        mapped[0] = 0
    assert mapped.base.release() is None
    assert read(queue, digits, "uint8") == [0, 1, 0, 3, 0, 5, 0, 7]

    odd, ready = cl.enqueue_map_buffer(
        queue, digits, READ | WRITE, 1, 4, np.uint8, strides=(2,), is_blocking=False
    )
    ready.wait()
    odd += 1
    del odd
    assert read(queue, digits, "uint8") == [0, 2, 0, 4, 0, 6, 0, 8]
    assert digits.map_count == 0
    with pytest.raises(cl.LogicError, match="16 bytes at offset 0"):
        cl.enqueue_map_buffer(queue, digits, READ, 0, 2, np.float64)


def test_the_host_array_of_a_buffer(queue, digits):
    host = np.arange(4.0)
    buffer = cl.Buffer(queue.context, cl.mem_flags.USE_HOST_PTR, hostbuf=host)
    view = buffer.get_host_array((2, 2), np.float64)
    assert view.base is buffer
    assert np.shares_memory(view, host)
    cl.enqueue_migrate_mem_objects(queue, [buffer], cl.mem_migration_flags.HOST).wait()
    buffer.release()
    del host
    assert view.tolist() == [[0, 1], [2, 3]]
    with pytest.raises(cl.LogicError, match="USE_HOST_PTR"):
        digits.get_host_array(8, np.uint8)
