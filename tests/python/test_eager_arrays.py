"""What `frit.cl.array` computes."""

import copy

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import frit.cl.array as cla
from frit.cl import Buffer, cltypes
from support import cases, counting, flatten

PAIR = np.dtype([("key", np.int32), ("weight", np.float32), ("flag", np.int32)])


def hosts():
    random = np.random.default_rng(0)
    return {
        "v": random.normal(size=11).astype(np.float32),
        "w": random.normal(size=11),
        "m": random.normal(size=(5, 5)),
        "f": np.asfortranarray(random.normal(size=(5, 5))),
        "c": random.integers(-9, 10, (3, 4, 5), np.int32),
        "i": np.array([2, 0, 4, 1], np.int32),
        "z": (random.normal(size=5) + 1j * random.normal(size=5)).astype(np.complex64),
        "e": np.zeros((0, 5)),
        "p": np.array([(k, k / 2, -k) for k in range(6)], PAIR),
    }


def outcome(source, names):
    *statements, last = source.split("; ")
    given = list(names.values())
    names |= {"np": np, "copy": copy}
    exec("\n".join(statements), names)
    return flatten(eval(f"({last},)", names)) + given


def on_device(queue):
    return {name: cla.to_device(queue, value) for name, value in hosts().items()}


def assert_matches(got, expected):
    for one, other in zip(got, expected, strict=True):
        if isinstance(one, cla.Array):
            one, other = one.get(), np.asarray(other)
            check = assert_allclose if other.dtype.kind in "fc" else assert_array_equal
            check(one, other, **({"rtol": 2e-6} if check is assert_allclose else {}), strict=True)


@cases("""
    v + v, v - 1, 2 * v, 1 / v, v * w, -v, abs(v), v**2, +v
    c + c, c // 4, c % 4, c / 2, c & 5, c | c, c ^ 3, ~c, abs(c) << 1, c >> 1
    z * z, z + 1j, 2 - z, z / m[0], abs(z), z.real, z.imag, z.conj()
    m + m.T, m * f, m[::-1] - f[:, ::-1], m[1:4:2, 2] + 1
    m + m[0], c * m[0], m[:, :1] / f[:1], v[3] * v
    v[1:] += v[:-1]; v
    v[:-1] *= v[1:]; v
    m += m.T; m
    m -= m[0]; m
    v[::-1] = v; v
    m[1:, ::2] = f[:-1, 1:4]; m[0] = 7; c[..., 1] = i[:1]; m
    m.T.reshape(25), f.ravel(), f.ravel("F"), c.reshape(-1, 4), c[:, ::2].reshape(6, 5)
    r = c.reshape(12, 5); r[0] = 0; t = c.transpose((2, 0, 1)); t[1] += 1; t
    c[:1, :, 2:3].squeeze(), c[None, 1, ..., None], m.T.copy(), c.astype("float32")
    v.view("int32"), z.view("float32"), c.view("uint8")
    e + 1, e + m[0], e.T.copy(), e.reshape(5, 0)
    v[i], m[i], m[:, i], m[i, i], p[i]
    v[i] = w[:4]; m[i] = 0; p[i] = p[2:]; v
    v[i] = v[:4]; v
    *m[:2], copy.copy(v), copy.deepcopy(f), v[np.array(2)], m[np.array([1, 0])], w - np.array(2.0)
    p[::2].copy(), p[::-1], p.reshape(2, 3).T.ravel()
    p[1:] = p[:-1]; p
    xp.concatenate([m, f.T, e]), xp.stack([v, v[::-1]], 1), xp.concatenate([p, p[::2]])
    xp.maximum(v, 0), xp.minimum(m, f), xp.diff(v), xp.zeros_like(f), xp.zeros_like(p)
    xp.sum(w), xp.min(m.T), xp.max(c[1:, ::2]), xp.sum(z), xp.cumsum(w), xp.sum(e)
    xp.dot(w, w[::-1]), xp.vdot(z, z[::-1]), xp.take(m, i)
""")
def test_it_gives_numpys_answer(source, styled_queue):
    got = outcome(source, {"xp": cla, **on_device(styled_queue)})
    assert all(isinstance(each, cla.Array) or each is cla for each in got)
    assert_matches(got, outcome(source, {"xp": np, **hosts()}))


@pytest.mark.parametrize(
    ("source", "numpys"),
    [
        ("v > 0, m == f.T, c != 1", "[a.astype('int8') for a in (v > 0, m == f.T, c != 1)]"),
        ("c.any(), c.all()", "np.int8(c.any()), np.int8(c.all())"),
        ("xp.logical_and(c, c - 1)", "np.logical_and(c, c - 1).astype('int8')"),
        ("xp.dot(m, f)", "(m * f).sum()"),
        ("xp.sum(c), xp.cumsum(c)", "c.sum(dtype='int32'), c.cumsum(dtype='int32')"),
        ("xp.sum(c > 0), xp.cumsum(c > 0)", "(c > 0).sum(), (c > 0).cumsum()"),
        ("xp.cumsum(z), xp.cumsum(f), xp.cumsum(e)", "z.cumsum(), f.cumsum(), e.cumsum()"),
        (
            "xp.cumsum(c[1:, ::2]), xp.cumsum(c.T)",
            "c[1:, ::2].cumsum(dtype='int32'), c.T.cumsum(dtype='int32')",
        ),
        (
            "xp.cumsum(c, bool), xp.cumsum(c, np.complex64)",
            "c.cumsum(dtype=bool), c.cumsum(dtype='complex64')",
        ),
        ("xp.cumsum(c, np.float16)", "c.cumsum(dtype='float16')"),
        ("xp.cumsum(c * 9, np.int8)", "(c * 9).cumsum(dtype=np.int8)"),
        ("v[:4] + v[4:8], v[4:8] - v[:4]", "v[:4] + v[4:8], v[4:8] - v[:4]"),
        ("xp.sum(w, slice=slice(1, 8, 2), initial=5)", "w[1:8:2].sum() + 5"),
        ("xp.if_positive(v, w, 3)", "np.where(v > 0, w, 3)"),
        ("xp.subset_dot(i, w, w), xp.subset_max(i, v)", "w[i] @ w[i], v[i].max()"),
        ("w.mul_add(2, v, 3), v.reverse()", "2 * w + 3 * v, v[::-1]"),
        ("xp.hstack([m, f])", "np.hstack([m, f])"),
        ("xp.multi_take([v, w], i)", "v[i], w[i]"),
        ("xp.multi_put([w[:4]], i, out=[v])", "v[i] = w[:4]; v"),
        ("xp.multi_take_put([w], i, i, out=[v], src_offsets=[3])", "v[i] = w[3 + i]; v"),
        ("xp.arange(v.queue, 3, 20, 4, dtype='uint8')", "np.arange(3, 20, 4, dtype='uint8')"),
        ("xp.arange(v.queue, 0, 1, 0.25, np.float32)", "np.arange(0, 1, 0.25, np.float32)"),
        ("xp.as_strided(v, (9, 3), (4, 4)) * 1", "np.lib.stride_tricks.sliding_window_view(v, 3)"),
    ],
)
def test_it_keeps_pyopencls_own_rules(source, numpys, queue):
    got = outcome(source, {"xp": cla, **on_device(queue)})
    assert_matches(got, outcome(numpys, {"xp": np, **hosts()}))


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("v + m", ValueError),
        ("c += 0.5; c", TypeError),
        ("m[0] += m; m", ValueError),
        ("v + np.ones(11)", TypeError),
        ("p + p", TypeError),
        ("xp.sum(p)", TypeError),
        ("v[11]", IndexError),
        ("v[i + 9]", IndexError),
        ("w[i + 9] = 0; 0", IndexError),
        ("xp.take(v, i + 9)", IndexError),
        ("i ** (i - 9)", ValueError),
        ("v.reshape(3, 4)", ValueError),
        ("v.view('float64')", ValueError),
        ("xp.as_strided(v, (12,), (4,)) + 1", ValueError),
        ("xp.as_strided(v, (3,), (0,)).fill(1)", ValueError),
        ("v.set(np.zeros(11))", TypeError),
        ("v.with_queue(None) + 1", ValueError),
        ("v[1:].data", cla.ArrayHasOffsetError),
        ("bool(v)", ValueError),
        ("xp.max(e)", ValueError),
    ],
)
def test_a_mistake_raises_and_changes_nothing(source, error, queue):
    arrays = on_device(queue)
    with pytest.raises(error):
        outcome(source, {"xp": cla, **arrays})
    assert_matches([arrays[name] for name in "wmcp"], [hosts()[name] for name in "wmcp"])


def parts(extent, length):
    def part(step):
        span = (length - 1) * abs(step)
        starts = st.integers(0, extent - 1 - span)
        return starts.map(
            lambda start: (slice(start, start + span + 1, abs(step)), step // abs(step))
        )

    return st.sampled_from([1, -1, 2, -2]).flatmap(part)


@settings(
    max_examples=40,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.tuples(parts(9, 4), parts(9, 4), st.booleans()), min_size=2, max_size=2))
def test_any_two_views_of_one_array_add_in_place(queue, views):
    def view(array, rows, columns, transposed):
        chosen = array[rows[0], columns[0]][:: rows[1], :: columns[1]]
        return chosen.T if transposed else chosen

    host = np.arange(81, dtype=np.int32).reshape(9, 9) ** 2
    device = cla.to_device(queue, host)
    for array in (host, device):
        target = view(array, *views[0])
        target += view(array, *views[1])
    assert_array_equal(device.get(), host)


@pytest.mark.parametrize("key", [np.s_[:], np.s_[1:3], np.s_[:, ::2], np.s_[::-1, 1], np.s_[2, 2]])
@pytest.mark.parametrize("order", "CF")
def test_views_go_to_and_from_the_host(queue, key, order):
    host = np.arange(20.0).reshape(4, 5).copy(order)
    device = cla.to_device(queue, host)
    assert device.strides == host.strides
    host[key] *= -1
    device[key].set(np.array(host[key]))
    assert_array_equal(device.get(), host)
    gapped = np.zeros((*host[key].shape, 2))[..., 1]
    assert device[key].get(ary=gapped) is gapped
    assert_array_equal(gapped, host[key])
    later, event = device[key].get_async()
    event.wait()
    assert_array_equal(later, host[key])


def test_vectors_compute_lane_by_lane(queue):
    lanes = np.arange(20, dtype=np.float32).reshape(5, 4)
    x = cla.to_device(queue, lanes.view(cltypes.float4)[:, 0])
    y = x * x + 1
    y[1:] -= x[:-1]
    y[0].fill(cltypes.make_float4(1, 2, 3, 4))
    expected = lanes * lanes + 1
    expected[1:] -= lanes[:-1]
    expected[0] = 1, 2, 3, 4
    assert y.dtype == cltypes.float4
    assert_array_equal(y.get().view(np.float32).reshape(5, 4), expected)


def test_a_subclass_and_added_methods_reach_results(queue, monkeypatch):
    class Tagged(cla.Array):
        pass

    monkeypatch.setattr(cla.Array, "doubled", lambda self: self * 2, raising=False)
    x = Tagged(queue, 4, np.int32).fill(3)
    x.tag = "own"
    results = [x.doubled(), x[1:], x.astype(float), x.copy(), x.reshape(2, 2), cla.sum(x)]
    assert {type(each) for each in results} == {Tagged}
    assert repr(results[0]) == "Tagged([6, 6, 6, 6], dtype=int32)"


@pytest.mark.parametrize("sizes", [(100_000, 120_000), (5000, 10)])
def test_an_operation_is_one_launch_at_once_and_other_sizes_build_nothing(queue, sizes):
    x, y = (cla.to_device(queue, np.ones(size, np.float32)) for size in sizes)
    x + x
    with counting() as used:
        y + y
        assert queue.finish() is None
    assert (used.kernels_launched, used.kernels_compiled) == (1, 0)


def test_setting_a_view_with_gaps_leaves_the_allocator_alone(queue):
    asked = []

    def allocator(size):
        asked.append(size)
        return Buffer(queue.context, 0, size)

    x = cla.to_device(queue, np.zeros(4, np.float32), allocator)
    x[::2].set(np.ones(2, np.float32))
    assert (x.get().tolist(), asked) == ([1, 0, 1, 0], [16])
