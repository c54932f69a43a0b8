"""What is computed, what is stored, and what stays a recipe."""

import numpy
import pytest

import frit
import frit.numpy as np
from frit import _core
from support import assert_same, counting, uniform

HOST = uniform((400, 500))


@pytest.fixture
def a():
    return np.array(HOST)


def is_stored(array):
    return "Nothing to compute" in frit.explain(array)


def test_nothing_runs_until_it_is_asked_for(a):
    with counting() as used:
        unread = np.exp(a).sum(keepdims=True)
        a[0] = 1
        frit.synchronize()
    assert used.kernels_launched == 0
    assert not is_stored(unread)


def test_reading_a_part_computes_that_part(a):
    b = a * 2
    with counting() as used:
        assert_same(b[7], HOST[7] * 2)
    assert used.bytes_moved == 2 * HOST[7].nbytes


def test_a_live_value_is_stored_when_it_is_computed_a_second_time(a):
    b = a * a
    float(b.sum())
    assert not is_stored(b)
    float(b.max())
    assert is_stored(b)


def test_live_reductions_and_small_values_are_stored(a):
    sums, small = a.sum(1), a[0] * 2
    float((sums[:, None] * small).max())
    assert is_stored(sums)
    assert is_stored(small)


def test_a_recipe_does_not_keep_more_memory_than_its_value_takes():
    b = np.array(HOST) * np.array(HOST)
    with counting() as used:
        float(b.sum())
    assert is_stored(b)
    assert used.bytes_in_use <= -HOST.nbytes


def test_a_cheap_expansion_stays_a_recipe():
    x = np.array(HOST[0])
    pairs = x[:, None] - x
    with counting() as used:
        assert [float(pairs.max()) for _ in range(3)] == [numpy.ptp(HOST[0])] * 3
    assert used.peak_bytes < pairs.nbytes // 100


@pytest.mark.parametrize("start", [lambda: np.array(HOST), lambda: np.ones(HOST.shape)])
@pytest.mark.parametrize("keeps_start", [False, True])
def test_a_loop_with_a_read_stays_linear(start, keeps_start):
    u = first = start()
    if not keeps_start:
        del first
    for step in range(30):
        if step == 6:
            frit.reset_stats()
        new = u * 0.5 + 1
        float(abs(new - u).max())
        u = new
    assert frit.stats()["kernels_compiled"] == 0
    assert float(u.min()) == pytest.approx(2)


def test_a_value_that_is_read_through_several_maps_is_computed_once(a):
    u, host = a, HOST
    for _ in range(12):
        u, host = (x[2:] + x[1:-1] + x[:-2] for x in (u, host))
    with counting() as used:
        frit.compute(u)
    assert used.kernels_launched == 12
    assert_same(u, host)


def test_a_costly_value_is_stored_before_it_is_broadcast(a):
    costly, cheap = a * np.exp(a[0]), a * (a[0] + 1)
    assert "costly and broadcast" in frit.explain(costly)
    assert frit.explain(cheap).startswith("1 kernel")


def test_layer_norm_reads_memory_once(a):
    def normalised(np, x):
        return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)

    with counting() as used:
        got = numpy.asarray(normalised(np, a))
    assert (used.kernels_launched, used.bytes_moved) == (1, 2 * a.nbytes)
    numpy.testing.assert_allclose(got, normalised(numpy, HOST), atol=1e-14, rtol=0)


def test_writes_to_a_whole_array_fuse_and_need_no_second_buffer(a):
    with counting() as used:
        a += 1
        a *= 2
        frit.compute(a)
    assert (used.kernels_launched, used.peak_bytes) == (1, 0)
    assert_same(a, (HOST + 1) * 2)


def test_a_write_stores_its_readers_or_copies_its_base_whichever_is_less(a):
    row = a[0] * 2
    a[0] = 0
    assert "reads what a write replaces" in frit.explain(a)
    frit.compute(a)
    wholes = a + 1, a + 2
    a[1] = 0
    assert "a copy to write to" in frit.explain(a)
    frit.compute(a)
    assert_same(row, HOST[0] * 2)
    assert_same(wholes[1][1], HOST[1] + 2)


def test_flush_computes_all_but_cheap_recipes(a):
    cheap, costly, total = a + 1, np.exp(a), a.sum(keepdims=True)
    centred, written = a - a.max(keepdims=True), a * 2
    written[0] = 1
    np.flush()
    assert [is_stored(x) for x in (cheap, costly, total, centred, written)] == [False] + [True] * 4


def test_memory_returns_when_arrays_go(a):
    with counting() as used:
        b = a * 2
        b[0] = a.sum(0)
        frit.compute(b)
        del b
    assert used.bytes_in_use == 0


def test_explain_tells_bytes_reasons_and_source_and_runs_nothing(a):
    with counting() as used:
        text = frit.explain(np.sqrt(a), source=True)
    assert "reads 1.5 MiB, writes 1.5 MiB" in text
    assert "stores float64 (400, 500): asked for" in text
    assert "= sqrt(x_0);" in text
    assert used.kernels_launched == used.kernels_compiled == 0


def test_compute_takes_arrays_one_by_one(a):
    with pytest.raises(TypeError, match=r"got a list.*compute\(\*arrays\)"):
        frit.compute([a])


def test_a_long_chain_from_a_constant_is_not_computed_again_for_each_link():
    links = [np.ones((64, 256), "float32")]
    for _ in range(40):
        links.append(np.tanh(links[-1]))
    joined = np.stack(links)
    del links
    assert frit.explain(joined, source=True).count("tanh(") < 200


def test_a_long_formula_with_shared_parts_is_one_kernel(kernel_style):
    def formula(x, y):
        terms = [x, y, x * y]
        for k in range(70):
            terms.append(terms[-1] * terms[k // 2] + terms[-3] / (terms[k // 3] * terms[k] + y))
            terms[-1] /= terms[-1] + x
        return sum(terms[7::7], x)

    given = uniform(1 << 17) + 1, uniform(1 << 17, seed=1) + 1
    result = formula(*map(np.array, given))
    with counting() as used:
        frit.compute(result)
    assert (used.kernels_launched, used.bytes_moved) == (1, 3 * result.nbytes)
    assert_same(result, formula(*given))


@pytest.mark.parametrize(("style", "starts_early"), [("gpu", True), ("cpu", False)])
def test_a_gpu_starts_on_large_products_while_the_host_records(style, starts_early):
    _core.configure(style=style, compute_units=1)
    x = np.array(numpy.eye(576, dtype="f4"))
    with counting() as few:
        y = x @ x @ x
    with counting() as many:
        y = y @ x @ x @ x @ x
    assert (few.kernels_launched, many.kernels_launched > 0) == (0, starts_early)
    assert float(y.sum()) == 576
