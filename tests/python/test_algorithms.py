"""`frit.cl.algorithm` and `frit.cl.bitonic_sort`."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import frit.cl.array as cla
from frit.cl import algorithm
from frit.cl.bitonic_sort import BitonicSort

SIZES = [0, 1, 1000, 70_001]


def numbers(size, most=1000):
    return np.random.default_rng(size).integers(0, most, size, np.int32)


def kept(out, count, event):
    return out.get()[: count.get()]


def test_selections_keep_their_order(styled_queue):
    limit = [("limit", np.int32(300))]
    for size in SIZES:
        host = numbers(size)
        x = cla.to_device(styled_queue, host)
        low, high = host[host < 300], host[host >= 300]
        assert_array_equal(kept(*algorithm.copy_if(x, "ary[i] < limit", limit)), low)
        assert_array_equal(kept(*algorithm.remove_if(x, "ary[i] < limit", limit)), high)
        chosen, rest, count, _ = algorithm.partition(x, "ary[i] < limit", limit)
        assert count.get() == low.size
        assert_array_equal(chosen.get()[: low.size], low)
        assert_array_equal(rest.get()[: high.size], high)


def test_unique_drops_equal_neighbours(styled_queue):
    for size in SIZES:
        host = numbers(size, 6)
        got = algorithm.unique(cla.to_device(styled_queue, host), "a / 2 == b / 2")
        assert_array_equal(kept(*got), host[np.diff(host // 2, prepend=-1) != 0])


@pytest.mark.parametrize("key_bits", [5, None])
def test_radix_sort_is_stable_by_the_keys_low_bits(context, styled_queue, key_bits):
    sort = algorithm.RadixSort(context, "int *x, float *y, int k", "x[i] ^ k", ["x", "y"])
    for size in SIZES:
        host, places = numbers(size, 2**30), np.arange(size, dtype=np.float32)
        given = [cla.to_device(styled_queue, each) for each in (host, places)]
        (x, y), _ = sort(*given, 21, key_bits=key_bits)
        order = np.argsort((host ^ 21) % 2 ** (key_bits or 30), kind="stable")
        assert_array_equal(x.get(), host[order])
        assert_array_equal(y.get(), order)
        assert_array_equal(given[0].get(), host)


def test_values_are_grouped_by_their_keys(context, queue):
    keys = cla.to_device(queue, np.array([3, 0, 3, 1, 0], np.int32))
    values = cla.arange(queue, 5, dtype=np.float32)
    starts, lists, _ = algorithm.KeyValueSorter(context)(queue, keys, values, 5, np.int32)
    assert (starts.get().tolist(), lists.get().tolist()) == ([0, 2, 3, 3, 5, 5], [1, 4, 3, 0, 2])


@pytest.mark.parametrize("axis", [0, 1])
def test_bitonic_sort_works_in_place_on_any_extent(context, queue, axis):
    host = numbers(35).reshape(5, 7)
    x, places = cla.to_device(queue, host), cla.arange(queue, 35, dtype=np.int32).reshape(5, 7)
    BitonicSort(context)(x, places, axis=axis)
    assert_array_equal(x.get(), np.sort(host, axis))
    assert_array_equal(host.ravel()[places.get()], x.get())


DIVISORS = """
void generate(LIST_ARG_DECL USER_ARG_DECL index_type i) {
    for (int d = 2; d < x[i]; ++d) {
        if (x[i] % d) continue;
        APPEND_divisor(d);
        APPEND_share(1.0f / d);
    }
}"""


@pytest.mark.parametrize("without_empty", [False, True])
def test_lists_of_lists(context, styled_queue, without_empty):
    builder = algorithm.ListOfListsBuilder(
        context,
        [("divisor", np.int32), ("share", np.float32)],
        DIVISORS,
        "const int *x",
        count_sharing={"share": "divisor"},
        eliminate_empty_output_lists=without_empty,
    )
    host = numbers(3000, 40)
    built, _ = builder(styled_queue, host.size, cla.to_device(styled_queue, host))
    expected = [[d for d in range(2, each) if each % d == 0] for each in host]
    divisors = built["divisor"]
    if without_empty:
        assert divisors.nonempty_indices.get().tolist() == [i for i, e in enumerate(expected) if e]
        expected = [each for each in expected if each]
    lists = np.split(divisors.lists.get(), divisors.starts.get()[1:-1])
    assert [each.tolist() for each in lists] == expected
    assert divisors.count == sum(map(len, expected))
    np.testing.assert_allclose(built["share"].lists.get(), 1 / divisors.lists.get(), rtol=1e-6)
