import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import frit
import frit.numpy as np
from frit import _core
from support import DTYPES, agree, assert_same, cases, check, counting, uniform


@cases("""
    v[i], v[[1, 1, -9]], v[[]], v[np.array([[0, 1], [2, 3]], "uint8")], v[np.array(2)]
    c[i], c[:, i], c[..., i], c[i, i], c[i, :, i], c[1, :, i], c[:, i, i], c[None, i, None, 1]
    c[i[:, None], i], c[::-1, 1:3, [0, 4]], c.T[i], c[[0, 1], ..., [2, 3]], c[:, [0], ..., [1]]
    v[v > 0], c[c > 0], c[c[..., 0] > 0], c[:, m > 0], m[:, m[0] > 0], c[c > 99], c.T[c.T > 0]
    c[[True, False, True], 1, [0, 2]], v[True], v[False], v[np.array(True), 1:3], m[m[:, 0] > 0, 1]
    z[[1, 0], [2, 2]], z[z.real > 0], z.imag[[1, 1]], e[:, [0, 1]], e[e > 0], e[[]]
    v[i] = [1, 2, 3, 4]; c[i, :, i] = np.arange(4); m[:, [0, 0]] = m[:, 1:3]; 0
    v[i] += 1; c[c > 0] *= 2; m[[0, 1]] = m[[1, 0]]; z[[0, 1], [1, 1]] = 1j, 2; 0
    v[v > 0] = 0; c[:, m > 0] = 7; m[m[:, 0] > 0] = np.arange(5); f[f < 0] = f.max(); 0
    w = v[::-2]; old = v * 1; w[[0, 1]] = 9.5; k[k > 2] = k[k > 2][::-1]; old
    z.real[[0], [1]] = 5; z.imag[z.imag > 0] = 0; k[[1]] = 2.9; v[True] = 1; v[False] = 2; 0
    v[[9]]
    v[np.array([-10])]
    v[np.array([0, 9])] = 1; 0
    c[[0, 1], [0, 1, 2]]
    v[np.array([0.5])]
    v[1.5]
    v[np.ones(3, bool)]
    v[i, i]
    v[i] = [1, 2]; 0
    m[m > 0] = m; 0
    k[[0]] = 2**40; 0
    np.broadcast_to(v, (2, 9))[[0]] = 1; 0
    np.take(m, [1, 7]), m.take([[1], [0]], 1), np.take(v, [11, -20], mode="wrap"), v.take(2)
    np.take_along_axis(m, np.argsort(m, 0), 0), np.compress([1, 0, 1], c, 1), np.extract(m > 0, m)
    np.put(m, [0, 7], [5]); np.put_along_axis(c, c.argmax(1)[:, None], 0, 1); v.put(-1, 0); 0
    np.copyto(m, v[:5], where=m > 0); np.putmask(k, k > 3, [1, 2]); m.T.flat[::3] = 1, 2; m.flat[7]
    np.nonzero(c), np.where(m > 0), np.flatnonzero(k > 3), np.argwhere(c > 5), np.nonzero(e)
    np.choose(i % 2, [i, 7]), np.select([v > 3, v < 0], [v, -v], 0.5), np.count_nonzero(c, 1)
    np.delete(m, 1, 1), np.delete(v, [0, -1]), np.insert(m, 1, 5, 0), np.insert(v, 2, [1, 2])
    np.unravel_index(k, (3, 4)), np.ravel_multi_index((k % 3, k % 4), (3, 4)), c[np.ix_(i, i > 0)]
    np.add.at(v, i, 1); np.maximum.at(m, (i, i), i); np.subtract.at(z, 0, 1j);
        np.add.at(f, 1, v[:6]); 0
""")
def test_indexing_is_numpys(source):
    agree(source, rtol=1e-7 if ".at(" in source else 0)


def test_any_mixture_of_indices():
    host = numpy.arange(3 * 4 * 3 * 3).reshape(3, 4, 3, 3)
    masks = [numpy.array([True, False, True]), numpy.eye(3, dtype=bool), numpy.array(True)]
    arrays = [[2, 0, 2], [[1], [-1]], *masks]
    items = st.sampled_from([0, -1, slice(None), slice(2, 0, -1), None, ..., *arrays])

    @settings(max_examples=120, derandomize=True, deadline=None, database=None)
    @given(st.lists(items, max_size=4).map(tuple))
    def same(key):
        x, expected = np.array(host), host.copy()
        own = tuple(np.array(item) if numpy.ndim(item) else item for item in key)
        try:
            chosen = host[key]
        except IndexError:
            with pytest.raises(IndexError):
                x[own]
            return
        assert_same(x[own], chosen)
        values = -numpy.arange(chosen.size).reshape(chosen.shape)
        x[own] = expected[key] = values
        assert_same(x, expected)

    same()


@pytest.mark.parametrize("dtype", ["bool", "int16", "float16", "float32", "complex128"])
def test_many_places_in_each_kernel_style(kernel_style, dtype):
    def program(np, x, places):
        y, totals = x.copy(), np.zeros(50, x.dtype)
        y[places] = x[::-1][: len(places)]
        np.add.at(totals, places % 50, x[: len(places)])
        return x[places], x[x != 0], y, totals

    places = numpy.random.default_rng(0).integers(-3000, 3000, 5001)
    check(program, (uniform(20_003) * 3).astype(int).astype(dtype), places)


def test_a_gather_fuses_with_its_users(kernel_style):
    x, places = np.array(uniform(10_000)), np.array(numpy.arange(10_000)[::-1])
    with counting() as used:
        frit.compute(x[places] * 2 + x)
    frit.synchronize()
    assert used.kernels_launched == 1


def test_an_array_gathers_from_itself(kernel_style):
    def program(np, x):
        x[1:] = x[x[:-1]]
        x += x[x]
        return x

    check(program, numpy.arange(10_000)[::-1])


def test_a_bad_index_on_the_device_raises_at_the_call_and_writes_nothing():
    x = np.arange(5)
    with pytest.raises(IndexError, match=r"index 7 is out of bounds for axis 0 with size 5$"):
        x[np.array([1, 7])] = 0
    assert x.tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("dtype", DTYPES[:2])
def test_a_masked_scalar_write_launches_nothing(dtype):
    x = np.array(uniform(10_000) * 2, dtype)
    with counting() as used:
        x[x > 0] = 0
    assert (used.kernels_launched, x.any()) == (0, False)


@pytest.mark.parametrize(
    "key", [([3, 1, 3, -5],), (slice(2, 5), [0, 0]), ([1, 1], slice(None), [2, 2])]
)
def test_a_few_rows_that_repeat_are_written_in_order_without_a_sort(kernel_style, key):
    expected = uniform((8, 9, 200))
    x, values = np.array(expected), uniform(expected[key].shape) + 1
    with counting() as used:
        x[key] = values
        np.add.at(x, key, values)
    expected[key] = values
    numpy.add.at(expected, key, values)
    assert_same(x, expected)
    assert used.kernels_launched < 20


@pytest.mark.parametrize("run", [1, 5, 16, 37, 20_000])
@pytest.mark.parametrize("share", [0.02, 0.5, 0.98])
def test_a_mask_with_runs_selects_from_a_later_row(kernel_style, run, share):
    host = uniform((2, 50_003))
    chosen = numpy.repeat(uniform(50_003) < share, run)[:50_003]
    x, mask = np.array(host), np.array(chosen)
    assert_same(x[1][mask], host[1][chosen])
    assert_same(np.flatnonzero(mask), numpy.flatnonzero(chosen))


@pytest.mark.parametrize(
    "step", ["a[i, 3] = s", "a[[i, 9]] = a[[9, i]]", "s += a[i, i]; a[[i], [i]] = 2"]
)
def test_a_small_step_costs_the_same_in_a_larger_array(fusion, step):
    def cost(rows):
        names = {"a": np.array(uniform((rows, 16))), "s": 0.0}
        with counting() as used:
            for names["i"] in range(8):
                exec(step, names)
            float(names["a"][0, 0] + names["s"])
        return used.bytes_moved, used.peak_bytes

    assert cost(100_000) == cost(1000)


def test_indices_that_cannot_be_negative_take_no_kernels_to_wrap_them():
    x = np.array(numpy.arange(12.0))
    _core.configure(fusion="never")
    with counting() as used:
        assert x[[5, 0, 9]].tolist() == [5, 0, 9]
    assert used.kernels_launched == 2
