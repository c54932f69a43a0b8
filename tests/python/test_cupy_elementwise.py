import sys
import threading

import numpy
import pytest
from numpy.testing import assert_allclose

import frit
import frit.cupy as cp
from support import DTYPES, assert_same, counting, uniform

squared_difference = cp.ElementwiseKernel("T x, T y", "T z", "z = (x - y) * (x - y)", "squared")
add_to = cp.ElementwiseKernel("T x", "T y", "y += x", "add_to")


def whole(*shape, dtype="float32"):
    return numpy.random.default_rng(sum(shape)).integers(0, 9, shape).astype(dtype)


@pytest.mark.parametrize(
    "views",
    [
        "a, a[::-1]",
        "a, a[0, 0]",
        "a[:, :1], a[0]",
        "a.T, a.T[1]",
        "a[1:, ::2, 3:], a[1, 1, 1, ...]",
        "a[0, 0, 0, ...], a[1, 1, 1]",
        "a[:0], a[0]",
        "(a + 1)[2], np.broadcast_to(a[0, 0] * 2, (5, 70))",
    ],
)
def test_views_broadcast(kernel_style, views):
    host = whole(4, 5, 70)
    x, y = eval(views, {"a": host, "np": numpy})
    got = squared_difference(*eval(views, {"a": cp.asarray(host), "np": cp}))
    assert_same(got, numpy.asarray((x - y) ** 2))
    assert got.flags.c_contiguous


def test_many_elements(kernel_style):
    x, y = whole(1001, 303), whole(303)
    assert_same(squared_difference(cp.asarray(x), cp.asarray(y)), (x - y) ** 2)


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_placeholder_takes_any_real_dtype_and_numbers_follow_it(dtype):
    host = whole(50, dtype=dtype)
    kernel = cp.ElementwiseKernel("T x, T y", "T z", "z = x * y + x")
    one = host.dtype.type(1)
    assert_same(kernel(cp.asarray(host), 1), host * one + host)


def test_outputs_decide_placeholders_first_and_numbers_last():
    convert = cp.ElementwiseKernel("X x, Y y", "Z z", "z = x / y")
    out = cp.empty(3, "int16")
    assert convert(cp.array([9.0, 5, 2], "float32"), 2, out) is out
    assert_same(out, numpy.array([4, 2, 1], "int16"))
    fill = cp.ElementwiseKernel("T x", "T y", "y = x + i")
    assert_same(fill(0.5, size=2), numpy.array([0.5, 1.5]))


def test_what_a_call_returns():
    x = cp.arange(4.0)
    low, high = cp.ElementwiseKernel("T x", "T low, bool high", "low = -x; high = x > 1 ? 256 : 0")(
        x
    )
    assert_same(low, -numpy.arange(4.0))
    assert_same(high, numpy.arange(4) > 1)
    assert len(cp.ElementwiseKernel("T x", "T y", "y = x", return_tuple=True)(x)) == 1
    assert cp.ElementwiseKernel("T x", "T y", "y = x", no_return=True)(x, x) is None
    assert (add_to.name, add_to.nin, add_to.nout, add_to.nargs) == ("add_to", 1, 1, 2)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize(
    "views",
    [
        "a, a",
        "a[0], a[1]",
        "a[1:], a[:-1]",
        "a.T, a",
        "a[2], a",
        "a[:, 0], a[::-1, 3]",
        "2, a.T[1:]",
    ],
)
def test_an_output_is_updated_from_the_inputs_as_they_were(kernel_style, views, dtype):
    host = whole(6, 6, dtype=dtype)
    array = cp.asarray(host)
    add_to(*eval(views, {"a": array}))
    x, y = eval(views, {"a": host})
    y += x
    assert_same(array, host)


def test_a_write_is_ordered_with_lazy_work(kernel_style):
    host = whole(10000)
    array = cp.asarray(host) + 1
    twin, doubled, total, view = array.copy(), array * 2, array.sum(), array[5:]
    add_to(doubled, array)
    later = array + 1
    add_to(1, array)
    assert_same(twin, host + 1)
    assert_same(doubled, 2 * (host + 1))
    assert_same(total, (host + 1).sum())
    assert_same(later, 3 * (host + 1) + 1)
    assert_same(view, 3 * (host[5:] + 1) + 1)


def test_outputs_that_are_one_array_see_each_others_writes():
    x = cp.arange(4.0)
    kernel = cp.ElementwiseKernel("", "T a, T b, T idle, raw T c", "a += 1; b *= 2; c[i] += a")
    kernel(x, x, x, x)
    assert x.tolist() == [4, 8, 12, 16]
    with pytest.raises(ValueError, match="`a` and `b` may overlap"):
        kernel(*[x.astype("float16")] * 4)


def test_an_array_of_indices_subscripts_a_raw_array():
    kernel = cp.ElementwiseKernel("S t, raw T x", "T y", "int at[] = {i, t}; y = x[at]", "printf")
    x = cp.arange(12.0).reshape(3, 4)
    assert kernel(cp.array([3, 0, 2]), x).tolist() == [3, 4, 10]
    assert x.reduced_view().shape == (12,)


def test_parts_of_complex_arrays_are_arguments():
    host = whole(9) + 1j * whole(9)[::-1]
    array = cp.asarray(host)
    add_to(array.real, array.imag)
    assert_same(array, host + 1j * host.real)


def test_elements_that_are_skipped_keep_their_values(kernel_style):
    kernel = cp.ElementwiseKernel(
        "T x", "T y", "if (x == 0) continue; y = 7; if (x == 1) return; y = 9;"
    )
    assert_same(kernel(cp.arange(4), cp.full(4, 5)), numpy.array([5, 7, 9, 9]))


def test_raw_arguments_count_elements_in_c_order(kernel_style):
    reverse = cp.ElementwiseKernel("T x, raw T y", "T z", "z = x + y[_ind.size() - i - 1]")
    host = whole(4, 6)
    array = cp.asarray(host)
    assert_same(reverse(array, array.T), host + host.T.ravel()[::-1].reshape(4, 6))
    reverse(array[0], array[2], array[2])
    assert_same(array[2], host[0] + host[2, ::-1])


def test_raw_arguments_alone_need_a_size(kernel_style):
    kernel = cp.ElementwiseKernel("raw T x", "raw T y", "y[i] = x[x.size() - 1] + x.shape()[1] + i")
    out = cp.zeros(10, "int32")
    kernel(cp.arange(6, dtype="int32").reshape(2, 3), out[::2], size=3)
    assert out.tolist() == [8, 0, 9, 0, 10, 0, 0, 0, 0, 0]
    assert kernel(cp.ones((1, 1)), size=2).tolist() == [2, 3]
    with pytest.raises(ValueError, match="pass size="):
        kernel(out, out)


@pytest.mark.parametrize("dtype", ["int32", "uint64", "float32", "float64"])
def test_atomic_add(kernel_style, dtype):
    places = whole(100_000, dtype="int64")
    histogram = cp.ElementwiseKernel("int64 place", "raw T counts", "atomicAdd(&counts[place], 1)")
    counts = histogram(cp.asarray(places), cp.zeros(9, dtype))
    assert_same(counts, numpy.bincount(places).astype(dtype))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_cudas_functions_take_mixed_arguments(dtype):
    expressions = {
        "expf(x) + __logf(x) + tanh(x)": "np.exp(x) + np.log(x) + np.tanh(x)",
        "max(x, 0.5) + min(1, x) + fmaxf(x, 0)": "np.maximum(x, 0.5) + 2 * x",
        "pow(x, 2) + pow(2, x) + powf(x, 0.5) + sqrt(4)": "x**2 + 2**x + x**0.5 + 2",
        "abs(-x) + abs(-3) * -1 + std::fabs(x)": "2 * x - 3",
        "T(1) / 4 + float(i) + static_cast<int>(x * 2) + T()": "0.25 + i + (x >= 0.5)",
        "fma(x, 2, 1) + rsqrtf(x) + (1LL << 33 >> 32)": "2 * x + 1 + x**-0.5 + 2",
        "isnan(x) + isinf(CUDART_INF_F) + max(0.0f / 0.0f, x)": "1 + x",
        "normcdf(x - x) + lroundf(2.5) + __ffs(8) + __popc(7)": "10.5 + 0 * x",
    }
    names = [f"y{number}" for number in range(len(expressions))]
    kernel = cp.ElementwiseKernel(
        "T x",
        ", ".join(f"T {name}" for name in names),
        "".join(f"{name} = {each};" for name, each in zip(names, expressions, strict=True)),
    )
    x = uniform(40, dtype)
    for got, source in zip(kernel(cp.asarray(x)), expressions.values(), strict=True):
        expected = eval(source, {"np": numpy, "x": x, "i": numpy.arange(40)})
        assert_allclose(got.get(), expected, 1e-5, 1e-6, err_msg=source)


def test_preamble_options_and_the_texts_around_the_loop(kernel_style):
    kernel = cp.ElementwiseKernel(
        "raw T kernel, T half",
        "T y, raw int32 count",
        "T own[2] = {half, SCALE}; const T *row = &kernel[2 * i]; y = dot(row, own); ++mine;//end",
        "dot",
        preamble="__device__ T dot(const T *a, const T *b) { return a[0] * b[0] + a[1] * b[1]; }",
        options=("-DSCALE=10", "--use_fast_math", "--std=c++14"),
        loop_prep="int mine = 0",
        after_loop="atomicAdd(&count[0], mine)",
    )
    host = whole(300, 2)
    y, count = kernel(cp.asarray(host), 3, cp.empty(300, "float32"), cp.zeros(1, "int32"))
    assert_same(y, host @ numpy.float32([3, 10]))
    assert count.item() == 300


def test_a_warm_call_is_one_launch_in_place_and_runs_no_python():
    x, y = cp.asarray(whole(3, 5000)), cp.asarray(whole(3, 5000))
    add_to(x[0], y[1])
    views = [(x[1, :77], y[2, 5:82]), (y[0], y[1]), (y, y)]
    calls = []
    with counting() as used:
        sys.setprofile(lambda frame, event, _: calls.append(frame) if event == "call" else None)
        for source, target in views:
            add_to(source, target)
        cp.ElementwiseKernel("T x", "T y", "y += x", "add_to")(x, y)
        sys.setprofile(None)
    assert (used.kernels_launched, used.kernels_compiled, used.peak_bytes) == (4, 0, 0)
    assert calls == []


def test_threads_share_a_kernel():
    kernel = cp.ElementwiseKernel("T x", "T y", "y += 2 * x", "of_threads")
    totals = [cp.zeros(100, dtype) for dtype in ("int32", "int32", "float32")]

    def work(total):
        for _ in range(50):
            kernel(cp.ones_like(total) + 1, total)

    threads = [threading.Thread(target=work, args=(total,)) for total in totals]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert all((total == 200).all() for total in totals)


def test_a_kernel_has_no_gradient():
    x = cp.ones(3).requires_grad_()
    with pytest.raises(RuntimeError, match="squared"):
        squared_difference(x, 2).sum().backward()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("k(a)", TypeError, "takes 2 arguments, or 3 with its outputs, and got 1"),
        ("k(a, a.astype('f4'))", TypeError, "`T y` needs float64 and got an array of float32"),
        ("k(a, a.get())", TypeError, "argument 2 is a numpy.ndarray"),
        ("k(a, a[:2])", ValueError, r"`y` of shape \(2,\) does not broadcast"),
        ("k(a, a, a[:1])", ValueError, r"the output `z` has the shape \(1,\) and needs \(3,\)"),
        ("k(a, a, 1)", TypeError, "the output `z` got a number"),
        ("k(1, 1, a[0])", ValueError, "the output `z` is a scalar"),
        ("k(a, a, size=2)", ValueError, "size=2"),
        ("k(a * 1j, 1)", TypeError, "complex128"),
        ("k(a.astype('i1'), 300)", OverflowError, "300"),
        ("K('T x', 'U y', 'y = x')(a)", TypeError, "nothing decides the type `U`"),
        ("K('T i', 'T y', '')", ValueError, "`i` is taken"),
        ("K('real x', 'T y', '')", ValueError, "`real` is neither"),
        ("K('T x T z', 'T y', '')", ValueError, "cannot read"),
        ("K('T x', 'T y', '', 'a b')", ValueError, "cannot name a kernel"),
        ("K('T x', 'T y', 'y = x;\\ny = nope;')(a)", RuntimeError, "operation:2:.*nope"),
        ("K('raw T x', 'T y', 'atomicAdd(&x[0], y)')(a, a)", RuntimeError, "operation:1"),
        ("K('T x', 'T y', 'y = x.real()')(a)", RuntimeError, "operation, line 1: .*`x.real`"),
    ],
)
def test_errors_say_what_is_wrong(call, error, message):
    with pytest.raises(error, match=message):
        eval(call, {"k": squared_difference, "K": cp.ElementwiseKernel, "a": cp.ones(3)})
    frit.synchronize()
