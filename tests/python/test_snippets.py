"""PyOpenCL's elementwise, reduction and scan kernels, around a user's C."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import frit.cl as cl
import frit.cl.array as cla
from cl_support import COMPLETE, unset_user_event
from frit.cl import tools
from frit.cl.elementwise import ElementwiseKernel, ElementwiseTemplate
from frit.cl.reduction import ReductionKernel, ReductionTemplate
from frit.cl.scan import ExclusiveScanKernel, GenericScanKernel, InclusiveScanKernel, ScanTemplate
from support import counting

SIZES = [1, 2, 255, 1025, 4097, 300_007]


def digits(size, dtype=np.int32):
    return np.random.default_rng(size).integers(0, 10, size).astype(dtype)


def struct(context, name, fields):
    dtype, declaration = tools.match_dtype_to_c_struct(context.devices[0], name, np.dtype(fields))
    return tools.get_or_register_dtype(name, dtype), declaration


def test_elementwise_reaches_every_index_once(context, styled_queue):
    kernel = ElementwiseKernel(
        context, "float a, const int *x, long *y", "y[i] += a * x[i] + n - i"
    )
    for size in [0, *SIZES]:
        y = cla.zeros(styled_queue, size, np.int64)
        kernel(2, cla.to_device(styled_queue, digits(size)), y)
        assert_array_equal(y.get(), 2 * digits(size) + size - np.arange(size))


def test_elementwise_takes_ranges_and_slices(context, queue):
    mark = ElementwiseKernel(context, "int *x", "if (i == 4) PYOPENCL_ELWISE_CONTINUE; x[i] += 1")
    x = cla.zeros(queue, 8, np.int32)
    mark(x, range=slice(2, 7, 2))
    mark(x, slice=slice(None, 4, -1))
    assert x.get().tolist() == [0, 0, 1, 0, 0, 1, 2, 1]


def test_arrays_with_offsets_gaps_and_other_orders_meet_element_by_element(context, queue):
    add = ElementwiseKernel(context, "int *y, const int *x", "y[i] += x[i]")
    host = digits(48).reshape(6, 8)
    y, x = cla.to_device(queue, host), cla.to_device(queue, host * 10)
    add(y[1:3], x[4:])
    add(y[2:, ::2], x[:4, :4].T)
    expected = host.copy()
    expected[1:3] += 10 * host[4:]
    expected[2:, ::2] += 10 * host[:4, :4].T
    assert_array_equal(y.get(), expected)


def test_the_copy_of_an_input_does_not_undo_a_write_to_the_same_array(context, queue):
    add = ElementwiseKernel(context, "int *z, int *x, int *y", "z[i] = x[i] + y[i]")
    host = digits(16).reshape(4, 4)
    m = cla.to_device(queue, host)
    add(m, m, m.T)
    add(m[:, 1], m[:, 1], m[:, 2])
    host += host.T
    host[:, 1] += host[:, 2]
    assert_array_equal(m.get(), host)


def test_return_leaves_one_index(context, styled_queue):
    x = cla.zeros(styled_queue, 100_000, np.int32)
    ElementwiseKernel(context, "int *x", "if (i % 2) return; int one = 1; x[i] = one")(x)
    assert_array_equal(x.get(), 1 - np.arange(x.size) % 2)


def test_a_users_name_and_macros_do_not_reach_frits_code(context, styled_queue):
    total = ReductionKernel(
        context,
        np.int32,
        "0",
        "a + b",
        "in[i] * n + span",
        name="1 (odd) name;\n#error",
        preamble="#define n 3\n#  define line(x) x",
        options=["-D", "span=1"],
    )
    assert total(cla.arange(styled_queue, 4, dtype=np.int32)).get() == 22


def test_complex_numbers_come_with_their_header(context, queue):
    kernel = ElementwiseKernel(
        context, "cfloat_t a, cfloat_t *z", "z[i] = cfloat_mul(a, cfloat_conj(z[i]))"
    )
    z = cla.to_device(queue, np.array([1 + 2j, -3j], np.complex64))
    kernel(np.complex64(2j), z)
    assert z.get().tolist() == [4 + 2j, -6]


def test_a_call_waits_and_tells_the_arrays_that_it_writes(context, queue):
    copy = ElementwiseKernel(context, "int *y, const int *x", "y[i] = x[i]")
    y, x = cla.zeros(queue, 4, np.int32), cla.arange(queue, 4, dtype=np.int32)
    with unset_user_event(context) as user_event:
        event = copy(y, x, wait_for=[user_event], queue=cl.CommandQueue(context))
        assert event.command_execution_status != COMPLETE
        assert (event in y.events, event in x.events) == (True, False)
    assert y.get().tolist() == [0, 1, 2, 3]


def test_mistakes_are_named(context, queue):
    kernel = ElementwiseKernel(context, "float *x, int k", "x[i] = k", "own")
    x = cla.zeros(queue, 4, np.float32)
    with pytest.raises(TypeError, match=r"own\(\) got 1 arguments for 2"):
        kernel(x)
    with pytest.raises(TypeError, match="`x` points to float32, and got an array of float64"):
        kernel(x.astype(float), 1)
    with pytest.raises(TypeError, match="own"):
        kernel(x, "one")
    with pytest.raises(cl.RuntimeError, match="unheard_of"):
        ElementwiseKernel(context, "float *x", "x[i] = unheard_of")(x)


def test_an_equal_kernel_is_not_built_again(context, queue):
    x = cla.zeros(queue, 4, np.float32)
    kernel = ElementwiseKernel(context, "float *x", "x[i] += 7")
    kernel(x)
    with counting() as used:
        kernel(x[1:])
    assert (used.kernels_launched, used.kernels_compiled) == (1, 0)


def test_a_reduction_of_any_size(context, styled_queue):
    dot = ReductionKernel(context, np.int64, "0", "a + b", "x[i] * (i % 3)", "const int *x")
    for size in [0, *SIZES]:
        total = dot(cla.to_device(styled_queue, digits(size)))
        assert (total.shape, total.get()) == ((), digits(size) @ (np.arange(size) % 3))


def test_a_reduction_of_structs(context, styled_queue):
    dtype, declaration = struct(context, "span_t", [("low", "i2"), ("high", "f8")])
    preamble = f"""{declaration}
        span_t span(short low, double high) {{ span_t s = {{low, high}}; return s; }}"""
    kernel = ReductionKernel(
        context,
        dtype,
        "span(999, -1)",
        "span(min(a.low, b.low), max(a.high, b.high))",
        "span(x[i], x[i])",
        "int *x",
        preamble=preamble,
    )
    host = digits(70_001) + 5
    host[[17, 70_000]] = 3, 77
    assert kernel(cla.to_device(styled_queue, host)).get().tolist() == (3, 77)


def test_a_reduction_takes_ranges_and_a_target(context, queue):
    squares = ReductionKernel(context, np.int32, "0", "a + b", "i * i * k", "int k")
    assert squares(2, range=slice(1, 6, 2), queue=queue).get() == 70
    out = cla.zeros(queue, 3, np.int32)
    _, event = squares(1, range=slice(4), out=out[1], return_event=True)
    event.wait()
    assert out.get().tolist() == [0, 14, 0]


def test_a_float_reduction_is_the_same_each_time(context, styled_queue):
    host = np.random.default_rng(0).random(1_000_003, np.float32)
    x = cla.to_device(styled_queue, host)
    total = ReductionKernel(context, np.float32, "0", "a + b")
    assert len({total(x).get().item() for _ in range(5)}) == 1
    assert_allclose(total(x).get(), host.sum(dtype=float), rtol=2e-6)


def test_whole_scans_in_place_and_not(context, styled_queue):
    inclusive = InclusiveScanKernel(context, np.int32, "a + b")
    exclusive = ExclusiveScanKernel(context, np.int32, "a + b", "0")
    for size in [0, *SIZES]:
        host = digits(size)
        x = cla.to_device(styled_queue, host)
        assert_array_equal(exclusive(x, "new").get(), host.cumsum() - host)
        assert_array_equal(inclusive(x).get(), host.cumsum())


def test_a_scan_keeps_the_order_of_its_operands(context, styled_queue):
    """It composes the maps `t -> x * t + y`, modulo 2**32."""
    scan = GenericScanKernel(
        context,
        cl.cltypes.uint2,
        "const uint *x, uint *out",
        "(uint2)(2 * x[i] + 1, i)",
        "(uint2)(a.x * b.x, a.y * b.x + b.y)",
        "(uint2)(1, 0)",
        "out[i] = item.y - prev_item.y + last_item.y + N",
    )
    host = digits(50_001, np.uint32)
    running = [0]
    for i, each in enumerate(host.tolist()):
        running.append((running[-1] * (2 * each + 1) + i) % 2**32)
    out = cla.empty(styled_queue, host.size, np.uint32)
    scan(cla.to_device(styled_queue, host), out)
    assert_array_equal(out.get(), (np.diff(running) + running[-1] + host.size) % 2**32)


def test_a_segmented_scan(context, styled_queue):
    scan = GenericScanKernel(
        context,
        np.int32,
        "const int *x, const char *starts, int *with, int *without",
        "x[i]",
        "across_seg_boundary ? b : a + b",
        "0",
        "with[i] = item; without[i] = prev_item",
        is_segment_start_expr="starts[i]",
    )
    for size in SIZES:
        host = digits(size)
        starts = np.random.default_rng(1).random(size) < 3 / size**0.8
        before = host.cumsum() - host
        expected = host.cumsum() - np.maximum.accumulate(before * starts)
        given = [cla.to_device(styled_queue, each) for each in (host, starts.view(np.int8))]
        results = [cla.empty_like(given[0]) for _ in range(2)]
        scan(*given, *results)
        assert_array_equal([each.get() for each in results], [expected, expected - host])


def test_a_scan_reads_all_before_it_writes_elsewhere(context, styled_queue):
    scan = GenericScanKernel(
        context,
        np.int32,
        "int *x",
        "here - before",
        "a + b",
        "0",
        "x[N - 1 - i] = item",
        input_fetch_exprs=[("here", "x", 0), ("before", "x", -1)],
    )
    host = digits(100_003)
    x = cla.to_device(styled_queue, host)
    scan(x)
    assert_array_equal(x.get(), (host - host[0])[::-1])


def test_templates_take_types_and_values(context, queue):
    x = cla.arange(queue, 5, dtype=np.int16)
    types = {"value_t": np.int16, "reduction_t": np.int64, "scan_t": np.int32}.items()
    scale = ElementwiseTemplate("value_t *x", "x[i] *= ${k}", template_processor="mako")
    scale.build(context, tuple(types), (("k", 3),))(x)
    total = ReductionTemplate("value_t *x", "0", "a + b", "x[i]").build(context, tuple(types))
    assert total(x).get() == 30
    ScanTemplate("value_t *x", "x[i]", "a + b", "0", "x[i] = item").build(context, tuple(types))(x)
    assert x.get().tolist() == [0, 3, 9, 18, 30]
