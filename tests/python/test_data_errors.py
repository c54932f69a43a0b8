"""An error in data is raised by its call, which waits only if no known range settles it."""

import contextlib
import operator

import numpy
import pytest

import frit
import frit.cl as cl
import frit.cl.array as cla
import frit.cupy as cp
import frit.numpy as np
from cl_support import unset_user_event
from frit import nn, optim
from frit.cl.algorithm import RadixSort
from frit.nn import functional as F
from support import INTEGERS, agree, assert_same, cases, counting, uniform


def unknown(host):
    """A stored array whose range nothing has told."""
    host = numpy.asarray(host)
    array = np.array(host.view(f"u{host.itemsize}")) ^ 0
    array = array.view(host.dtype)
    frit.compute(array + 0)
    return array


def waits_of(function, *arguments):
    with counting() as used:
        function(*arguments)
    return used.waits


def names():
    return {
        "np": np,
        "F": F,
        "x": np.arange(10.0),
        "u": unknown(numpy.array([7, -3, 2**40, 0, 5, 1])),
        "f": unknown(uniform(6)),
        "h": np.array([3, -10, 9]),
        "lazy": np.asarray(unknown([7, 2**40]), device=frit.default_device()),
    }


@cases("""
    x[h], x[h.astype("int8")], x[h[::-1]], x[h[[0, 0]]], x[abs(h) - 1], x[-h - 1]
    x[np.arange(10)], x[np.arange(9, -11, -1)], x[np.arange(11)[1:] - 1], x[np.arange(99)[:9] + 1]
    x[u % 10], x[u & 7], x[u.clip(0, 9)], x[np.where(u > 0, 9, h[:1])], x[(u > 0) * 9]
    x[u % 100 // 10], x[u % 80 >> 3], x[u.astype("uint8") // 26], x[(u % 10).max(keepdims=True)]
    x[np.argsort(u)], x[u.reshape(2, 3).argmax(1)], x[np.searchsorted(f, f)], x[np.sort(h)]
    x[np.random.permutation(10)], x[np.random.default_rng().integers(-10, 10, 50)]
    x[(np.random.default_rng().random(50) * 10).astype(int)], x[np.concatenate([h, u % 10])]
    x.take(u, mode="wrap"), x.take(u, mode="clip"), np.take_along_axis(f, f.argsort(), 0)
    np.nanargmax(x, keepdims=True), x.put(h, 1), np.add.at(x, h, 1), 2 ** np.arange(5), u ** (u & 3)
    F.embedding(u % 10, x[:, None]), F.one_hot(np.arange(4), 4)
    F.binary_cross_entropy(F.sigmoid(f), u > 0), F.binary_cross_entropy(F.softmax(f, 0), 1 - u % 2)
    F.binary_cross_entropy(F.sigmoid(f[:, None])[:, 0], u.astype("uint8") / 255)
    F.cross_entropy(np.ones((6, 3)), np.where(u > 0, u % 3, -100))
    F.cross_entropy(np.ones((3, 3)), np.array([0, 255, 2]), ignore_index=255)
    u.__setitem__(0, lazy.sum()), h.astype("int8").__setitem__(0, (lazy > 0).sum())
""")
def test_a_known_range_spares_the_wait(source):
    assert waits_of(eval, source, names()) == 0


def test_a_range_outlasts_the_recipe():
    x, given = np.arange(10.0), names()
    arrays = [given["u"] % 10, given["h"][given["u"] % 3], *np.nonzero(np.ones((3, 10)))]
    frit.compute(*arrays)
    assert [waits_of(x.take, each) for each in arrays] == [0] * 4


@pytest.mark.parametrize("dtype", INTEGERS)
def test_an_unknown_range_is_measured_once(dtype):
    x, indices = np.arange(10.0), unknown(numpy.array([9, 0, 3], dtype))
    assert [waits_of(x.take, indices) for _ in range(3)] == [1, 0, 0]
    with pytest.raises(IndexError, match="index 9 is out of bounds for axis 0 with size 9"):
        x[:9][indices]


@pytest.mark.parametrize("ignored", [-100, 255])
@pytest.mark.parametrize("shuffles", [False, True])
def test_only_the_first_two_batches_of_unknown_labels_wait(ignored, shuffles):
    labels, logits = unknown(numpy.tile([0, 2, ignored, 1], 6)), np.ones((4, 3))
    order = np.random.permutation(24)

    def step(start):
        batch = labels[order[start : start + 4]] if shuffles else labels[start : start + 4]
        F.cross_entropy(logits, batch, ignore_index=ignored)

    assert [waits_of(step, start) for start in range(0, 24, 4)] == [1, 1, 0, 0, 0, 0]


@pytest.mark.parametrize("make", [np.array, unknown])
@pytest.mark.parametrize("bad", [-101, -1, 3])
def test_an_ignored_label_hides_no_bad_one(make, bad):
    labels = make(numpy.array([0, -100, 2, bad]))
    for _ in range(3):
        F.cross_entropy(np.ones((3, 3)), labels[:3])
        with pytest.raises(IndexError, match=f"target {bad} is"):
            F.cross_entropy(np.ones((3, 3)), labels[1:])


def test_only_the_first_of_a_loops_large_uploads_waits():
    x, batch = np.arange(10.0), numpy.arange(71_003) % 10
    assert [waits_of(x.take, np.array(batch)) for _ in range(3)] == [1, 0, 0]


@cases("""
    v[np.arange(12)[::-1][3:]], v[np.array([20, 1])[1:]], v[k - k], v[np.where(k < 9, k, 0)]
    v[np.array([2**64 - 1], "uint64")]
    v[np.array([127], "int8") + 1 >> 3]
    v[(np.array([1], "uint8") - 2) // 16]
    v[np.array([256, 300]).astype("uint8")]
    v[np.array([-1]).astype("uint32")]
    v[abs(np.array([-128], "int8")) // 8]
    v[np.array([2**62]) * 2 // 2**58]
    v[k % -20]
    v[k & -1]
    v[np.array([1.0, np.nan]).clip(0, 5).astype(int)]
    v[np.array([8.9999999999]).astype("float32").astype(int)]
    v[np.searchsorted(np.sort(v), v + 9)]
    k[k] = 0; v[k + 9] = 1; 0
    e[np.array([0])]
    np.add.at(v, k, 1); 0
    np.take(v, k)
    np.power(k, k - 2, out=k)
    np.power.at(k, [0, 1], k[:2] - 2); 0
    np.power.accumulate(k - 2)
    np.nanargmax(n, 1)
    np.nanargmin(n[1])
    np.nanargmax(n, 0), np.nanargmin(n)
    k[0] = n.max(); 0
    k[1:] = (v * np.inf).max(); 0
    k[0] = (c * 2**40).max(); 0
    c[0] = (v * 1e30).sum(); 0
    k[0] = v.sum(); k[1:3] = c.sum(); c[0] = m.max(); k.view("uint32")[5] = c.min(); 0
""")
def test_the_call_raises_where_numpys_does(source):
    agree(source)


def test_a_scalar_that_needs_gradients_can_be_stored_as_an_integer():
    counts = np.zeros(2, int)
    counts[0] = np.array([1.5, 2]).requires_grad_().sum()
    assert counts.tolist() == [3, 0]


def test_a_refused_put_writes_nothing():
    x = np.zeros(3)
    with pytest.raises(IndexError):
        x.put(np.array([0, 3]), 1)
    assert not x.any()


def test_the_first_bad_index_is_named():
    with pytest.raises(IndexError, match=r"^index 11 is out of bounds for axis 1 with size 5$"):
        np.ones((2, 5))[:, unknown([0, 11, -20, 30])]


@pytest.mark.slow
def test_no_inferred_range_is_too_narrow():
    """Each expression is an index into an array that is too short for it by one."""
    random = numpy.random.default_rng(0)
    binary = ["add", "subtract", "multiply", "floor_divide", "remainder", "right_shift"]
    binary += ["bitwise_and", "minimum", "maximum"]
    for _ in range(300):
        dtype = random.choice(["int8", "uint8"])
        ends = numpy.sort(random.integers(-12, 13, (3, 2)) * random.choice([1, 1, 10], (3, 1)))
        a, b, c = (random.integers(low, high + 1, 8).astype(dtype) for low, high in ends)
        first, second = random.choice(binary, 2)
        with numpy.errstate(all="ignore"):
            host, lazy = (
                getattr(xp, second)(getattr(xp, first)(xp.array(a), xp.array(b)), xp.array(c))
                for xp in (numpy, np)
            )
        for sign in (1, -1):  # shifted, so that each end in turn is just outside
            shift = 1000 - int((sign * host.astype(int)).max())
            with pytest.raises(IndexError, match="index 1000 "):
                np.ones(1000)[sign * lazy.astype(int) + shift]


SOURCE = "kernel void spoil(global long *x) { x[1] = 99; }"


def by_kernel(indices, queue):
    cl.Program(queue.context, SOURCE).build().spoil(queue, (1,), None, indices)


def by_raw_kernel(indices, queue):
    source = 'extern "C" __global__ void spoil(long long *x) { x[1] = 99; }'
    cp.RawKernel(source, "spoil")((1,), (1,), (indices,))


def by_optimiser(indices, queue):
    parameter = indices.view(float).requires_grad_()
    parameter.grad = np.array([0, -1.0, 0])
    optim.SGD([parameter], lr=1).step()


WRITES = {
    "element": lambda a, _: a.__setitem__(1, 99),
    "operator": lambda a, _: a.__iadd__(99),
    "scatter": lambda a, _: a.__setitem__([1], 99),
    "at": lambda a, _: np.add.at(a, [1], 99),
    "other dtype": lambda a, _: a.view("uint8").__setitem__([9], 1),
    "kernel": by_kernel,
    "kernel on a view": lambda a, queue: by_kernel(a[::2], queue),
    "raw kernel": by_raw_kernel,
    "elementwise kernel": lambda a, _: cp.ElementwiseKernel("", "int64 y", "y = 99")(a),
    "optimiser": by_optimiser,
}


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("make", [np.array, unknown])
def test_a_write_leaves_no_stale_range(write, make, queue):
    x, indices = np.arange(10.0), make(numpy.array([0, 1, 2]))
    assert x[indices].tolist() == [0, 1, 2]
    WRITES[write](indices, queue)
    for _ in range(2):
        with pytest.raises(IndexError):
            x[indices]
        frit.compute(indices)


def test_an_optimisers_step_leaves_no_stale_range():
    p = nn.Parameter(np.array([0.5, 0.5]))
    F.binary_cross_entropy(p, np.ones(2)).backward()
    optim.SGD([p], lr=9).step()
    with pytest.raises(ValueError, match="between 0 and 1"):
        F.binary_cross_entropy(p, np.ones(2))


@pytest.mark.parametrize("starts_lazy", [True, False])
def test_a_shared_buffer_keeps_no_range(queue, starts_lazy):
    x, host = np.arange(10.0), numpy.array([0, 1, 2])
    if starts_lazy:
        eager = cla.asarray(queue, indices := np.array(host))
    else:
        indices = np.asarray(eager := cla.to_device(queue, host))
    for _ in range(2):
        eager.set(host)
        earlier = x[indices]
        eager.fill(99)
        with pytest.raises(IndexError, match="index 99"):
            x[indices]
        assert_same(earlier, numpy.arange(3.0))


def test_an_eager_array_is_checked_at_each_use(queue):
    x, indices = cla.zeros(queue, 10, float), cla.to_device(queue, numpy.array([0, 1]))
    x[indices] = 1
    indices += 9
    with pytest.raises(IndexError, match="index 10"):
        x[indices] = 2
    assert x.get().tolist() == [1, 1] + [0] * 8


def test_an_eager_sort_does_not_check_its_own_order(queue):
    sort = RadixSort(queue.context, "int *a", "a[i]", ["a"])
    assert waits_of(sort, cla.to_device(queue, numpy.array([3, 1, 2], "int32"))) == 0


@pytest.fixture(params=["in order", "out of order"])
def either_queue(request, queue):
    if request.param == "in order":
        return queue
    mode = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    if not queue.device.queue_properties & mode:
        pytest.skip("the device has no such queues")
    return cl.CommandQueue(queue.context, properties=mode)


@contextlib.contextmanager
def held_up(queue):
    with unset_user_event(queue.context) as user_event, counting() as used:
        cl.enqueue_barrier(queue, wait_for=[user_event])
        yield
    assert used.waits == 0


def write(x, indices):
    x[indices] = 7
    return x


LATE = {
    "read": (operator.getitem, IndexError, "index -11 .* size 10 .*earlier call"),
    "write": (write, IndexError, "index -11 .* size 10 .*earlier call"),
    "power": (lambda x, k: x[:3] ** k, ValueError, "negative integer powers .*earlier call"),
}


@pytest.mark.parametrize("use", LATE)
@pytest.mark.parametrize("then", ["get", "finish", "checked call", "checked call with an event"])
def test_a_held_up_queue_raises_later_and_once(either_queue, use, then):
    function, error, message = LATE[use]
    x, bad = (cla.to_device(either_queue, numpy.array(a)) for a in (range(10), [1, -11, 12]))
    with held_up(either_queue):
        result = function(x, bad)
    if then.startswith("checked"):
        either_queue.finish()
    next_call = getattr(result, then, lambda: write(x, x))
    user_event = unset_user_event(x.context) if then.endswith("event") else contextlib.nullcontext()
    with user_event, pytest.raises(error, match=message):
        next_call()
    assert x.get().tolist() == list(range(10))


@pytest.mark.parametrize("use", LATE)
def test_a_held_up_queue_raises_nothing_for_good_data(either_queue, use):
    function = LATE[use][0]
    host = numpy.arange(10), numpy.array([9, 0, 2 if use == "power" else -10], "int8")
    x, good = (cla.to_device(either_queue, each) for each in host)
    with held_up(either_queue):
        result = function(x, good)
    assert result.get().tolist() == function(*host).tolist()


def test_finish_does_not_wait_for_a_late_check(queue):
    x, bad = (cla.to_device(queue, numpy.array([0, each])) for each in (1, 2))
    with held_up(queue):
        x[x], x[bad], x[x]
        x.finish()
    with pytest.raises(IndexError, match="index 2 "):
        x.get()


def test_a_held_up_queue_refuses_any_index_of_an_empty_axis(queue):
    x, indices = cla.zeros(queue, 0, float), cla.zeros(queue, 1, int)
    with held_up(queue), pytest.raises(IndexError, match="size 0"):
        x[indices]


def test_late_checks_do_not_pile_up(queue):
    x = cla.to_device(queue, numpy.arange(10))

    def growth(turns):
        with counting() as used:
            for _ in range(turns):
                x[x]
                queue.finish()
        return used.bytes_in_use

    with unset_user_event(queue.context):
        assert growth(1) > 0  # the one answer that nothing has looked at
        assert growth(200) <= 0
