"""Sums into bins: `add.at`, `bincount`, `histogram`, and what is made of them."""

import itertools
import math

import numpy
import pytest

import frit
import frit.numpy as np
from frit import _core
from support import DTYPES, FLOATS, assert_same, check, counting, elements, uniform

SIZE = 70_001  # enough for two tables on a CPU


def integers(end, shape=SIZE, seed=0):
    return numpy.random.default_rng(seed).integers(0, end, shape)


def added_at(np, totals, places, values):
    np.add.at(totals, places, values)
    return totals


def binned(*inputs):
    totals = added_at(np, *map(np.array, inputs))
    assert "bins of (" in frit.explain(totals)
    return elements(totals)


@pytest.mark.parametrize("dtype", [*DTYPES[:2], "int32", "uint64", *FLOATS, "complex64"])
def test_sums_that_are_exact_are_numpys(kernel_style, dtype):
    values = integers(7, seed=1) - 3
    if dtype in ("int32", "uint64"):
        values *= 0x1234_5678_9ABC_DEF  # which carries and wraps round
    values = values.astype(dtype)
    for spread, added in itertools.product((1, 50, 600), (values, values[1])):
        totals, places = integers(2, 300 * spread).astype(dtype), integers(290) * spread
        expected = added_at(numpy, totals.copy(), places, added)
        assert_same(added_at(np, *map(np.array, (totals, places, added))), expected)


@pytest.mark.parametrize("count", [1, 10, 3000, 17_000, 100_000, 500_000])
def test_any_number_of_bins_of_which_one_is_frequent(kernel_style, count):
    def program(np, places, values):
        totals = np.ones(count)
        np.subtract.at(totals[::-1], places - count, values[1:])
        return totals, np.bincount(places), np.bincount(places, values[1:], count + 1)

    places = numpy.where(uniform(SIZE) < 0.3, count // 2, integers(count))
    check(program, places, (integers(2001, SIZE + 1) - 1000) / 8)


@pytest.mark.parametrize("dtype", FLOATS[1:])
def test_a_gpus_sums_are_correctly_rounded_in_each_bin_whatever_the_order(dtype):
    _core.configure(style="gpu")
    random, limits = numpy.random.default_rng(0), numpy.finfo(dtype)
    scales = numpy.linspace(limits.minexp - limits.nmant, limits.maxexp - 30, 40).astype(int)
    places = integers(40, 8000)
    values = numpy.ldexp(random.normal(size=8000), scales[places] + integers(16, 8000, 1))
    values = values.astype(dtype)
    expected = numpy.array([math.fsum(values[places == i]) for i in range(40)], dtype)
    for order in (slice(None), random.permutation(8000)):
        totals = binned(numpy.zeros(40, dtype), places[order], values[order])
        numpy.testing.assert_array_equal(totals, expected)


@pytest.mark.parametrize("dtype", FLOATS)
def test_a_bin_keeps_its_infinities_nan_and_zeros_to_itself(kernel_style, dtype):
    inf, nan, most = numpy.inf, numpy.nan, numpy.finfo(dtype).max
    odd = [[inf, 1], [-inf, -inf], [inf, -inf], [1, nan], [most, most], [-0.0], [0.0], [1, -1], []]
    places, values = numpy.full(SIZE, len(odd)), numpy.zeros(SIZE, dtype)
    spread = slice(0, 14 * 5000, 5000)
    places[spread] = [place for place, some in enumerate(odd) for _ in some]
    values[spread] = [value for some in odd for value in some]
    totals = numpy.full(len(odd) + 1, -0.0, dtype)
    got = binned(totals, places, values)
    with numpy.errstate(all="ignore"):
        expected = added_at(numpy, totals, places, values)
    assert list(map(str, got)) == list(map(str, expected))


@pytest.mark.parametrize("rows", [20, 9000])
def test_rows_are_added_written_and_differentiated(kernel_style, rows):
    def program(np, table, chosen, matrix):
        written, largest = table.copy(), table.copy()
        written[chosen] = matrix
        np.maximum.at(largest.T, (slice(None), chosen), matrix.T)
        return added_at(np, table, chosen, matrix), written, largest

    table, chosen = numpy.ones((rows, 37)), integers(rows, 2000)
    matrix = integers(99, (2000, 37)) / 4
    check(program, table, chosen, matrix)
    leaf = np.array(table)
    leaf.requires_grad = True
    (leaf[np.array(chosen)] * np.array(matrix)).sum().backward()
    assert_same(leaf.grad, added_at(numpy, 0 * table, chosen, matrix))


def test_the_gradient_of_an_embedding_sorts_one_key_for_each_row():
    _core.configure(style="gpu")
    table = np.zeros((9000, 37))
    table.requires_grad = True
    loss = table.take(np.array(integers(9000, 2000)), 0).sum()
    with counting() as used:
        loss.backward()
        frit.compute(table.grad)
    # Each element that was taken has a place and a value, but no key and no order.
    assert used.peak_bytes < 2 * table.nbytes + 3 * 2000 * 37 * 8


def test_overlapping_rows_give_their_gradients_to_the_same_elements(kernel_style):
    x, chosen = np.zeros(5000), integers(50, 200)
    x.requires_grad = True
    np.lib.stride_tricks.sliding_window_view(x, 4)[np.array(chosen)].sum().backward()
    expected = numpy.bincount((chosen[:, None] + range(4)).ravel(), minlength=5000)
    assert_same(x.grad, expected.astype(float))


@pytest.mark.parametrize("dtype", FLOATS)
def test_a_histogram_has_numpys_counts_at_every_edge(kernel_style, dtype):
    for count, ends in (1, (0, 1)), (49, (-0.3, 0.7)), (256, (0.1, 3)), (7, (1000, 1010)):
        edges = numpy.histogram_bin_edges(numpy.zeros(0, dtype), count, ends)
        near = [numpy.nextafter(edges, edges.dtype.type(end)) for end in (-numpy.inf, numpy.inf)]
        x = numpy.concatenate([edges, *near, [numpy.nan, numpy.inf, -numpy.inf]]).astype(dtype)
        assert_same(np.histogram(np.array(x), count, ends)[0], numpy.histogram(x, count, ends)[0])


def test_histograms_with_other_edges_keys_and_weights(kernel_style):
    def program(np, x, pixels):
        weights = np.floor(x * 8)
        return (
            np.histogram(x[5:], [-numpy.inf, 0.1, 0.1, 0.11, 0.5, 0.9, 0.9])[0],
            np.histogram(x, 20_000),
            np.histogram(x, [0.5])[0],
            np.histogram(x, 5, (0.2, 0.7), weights=weights * (1 + 2j))[0],
            np.histogram(pixels, 256, (0, 256))[0],
            np.histogram(pixels, [3, 4, 200, 255])[0],
        )

    check(program, uniform(SIZE), integers(256).astype("uint8"))


def test_a_histogram_reads_its_data_once_and_stores_nothing_of_that_size(kernel_style):
    x = np.array(uniform(1 << 18))
    frit.compute(x)
    with counting() as used:
        frit.compute(np.histogram(x, 256, (0, 1))[0])
    assert used.peak_bytes < x.nbytes // 20
    assert used.kernels_launched <= 5


def test_indices_that_are_their_own_places_are_not_copied(kernel_style):
    totals, places = np.zeros(10), np.array(integers(10).astype("uint8"))
    with counting() as used:
        frit.compute(added_at(np, totals, places, 0.5))
    assert used.peak_bytes < SIZE
    assert_same(totals, numpy.bincount(integers(10)) / 2)


def test_the_weights_of_a_histogram_have_a_gradient():
    weights = np.ones(4)
    weights.requires_grad = True
    totals, _ = np.histogram(np.array([0.1, 2, 0.9, 0.5]), 2, (0, 1), weights=weights)
    (totals * np.array([3, 5])).sum().backward()
    assert weights.grad.tolist() == [3, 0, 5, 5]


def test_a_bincount_whose_length_is_known_does_not_wait():
    keys = np.arange(SIZE) % 10
    with counting() as used:
        counts = np.bincount(keys, minlength=10)
    assert used.kernels_launched == 0
    assert_same(counts, numpy.bincount(numpy.arange(SIZE) % 10))


@pytest.mark.parametrize(
    ("dtype", "first"), [("int8", -128), ("int64", 3), ("int64", -(2**63)), ("uint64", 2**64 - 256)]
)
def test_distinct_integers_that_lie_close_together(kernel_style, dtype, first):
    x = numpy.array([first + 5 * i for i in range(52)], dtype)[integers(52, (2, SIZE // 2))]
    check(lambda np, x: np.unique(x, return_inverse=True, return_counts=True), x)
    inverse = np.unique(np.array(x), return_inverse=True)[1]
    assert ("scatter of (" in frit.explain(inverse)) == (dtype == "uint64")  # as after a sort


@pytest.mark.parametrize(
    ("first", "end", "passes"),
    [(0, 256, 1), (0, 257, 2), (-70_000, -1, 3), (2**40 - 9, 2**40 + 9, 6), (-1, 1, 8)],
)
def test_a_sort_skips_the_bytes_that_its_keys_share(kernel_style, first, end, passes):
    x = integers(end - first, 5000) + first
    x[:2] = first, end - 1
    order = np.argsort(np.clip(np.array(x), first, end - 1), kind="stable")
    assert frit.explain(order).count("move_by_digit") == passes
    assert_same(order, numpy.argsort(x, kind="stable"))


@pytest.mark.skipif(frit.default_device().type != "cpu", reason="a GPU takes all large work")
def test_a_cpu_leaves_only_short_work_and_long_tables_to_numpy(by_size):
    def is_on_device(work):
        with counting() as used:
            frit.compute(work())
        return used.kernels_launched > 0

    keys, values = np.array(integers(10, 1 << 20)), np.array(uniform(1 << 20))
    assert is_on_device(lambda: np.histogram(values, 9, (0, 1))[0])
    assert is_on_device(lambda: np.bincount(keys, values))
    assert is_on_device(lambda: added_at(np, np.zeros(10), keys, values))
    assert not is_on_device(lambda: added_at(np, np.array(uniform(1 << 20)), keys, values))
    assert not is_on_device(lambda: np.bincount(np.array(integers(1 << 20, 1 << 20))))
