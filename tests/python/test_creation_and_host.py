import copy
import numbers
import pickle

import numpy
import pytest

import frit.numpy as np
from support import DTYPES, assert_same, check, counting, uniform


def test_fills():
    def program(np):
        model = np.ones((2, 3), "float32", order="F")
        return [
            (np.zeros(3), np.ones((), bool), np.full((2, 2), 7), np.full(2, 2.7, int), model),
            (
                np.full((2, 2), [1.5, 2]),
                np.zeros_like(model),
                np.full_like(model, 3, "int8", shape=4),
            ),
            (np.eye(3, 4, k=1), np.identity(2, int), np.eye(0)),
            (np.eye(3, k=2**63), np.eye(3, k=-(2**70))),
        ]

    check(program)


def test_ranges():
    def program(np):
        return [
            (np.arange(5), np.arange(2, 11, 3), np.arange(5, 0, -2, "uint8"), np.arange(3, 1)),
            (
                np.arange(0.1, 1, 0.1),
                np.arange(4, dtype="float32"),
                np.arange(0, 5, 1.5, dtype=int),
            ),
            (
                np.arange(2**62, 2**62 + 3),
                np.linspace(0, 1, 7),
                np.linspace(-3, 3, 4, False, dtype=int),
            ),
            (np.linspace(2, 3, 1), np.linspace(2, 3, 0), np.linspace(np.float32(0), 4, 5)),
        ]

    check(program)


def test_array_copies_and_asarray_does_not():
    a = np.arange(3)
    copied = np.array(a)
    a += 1
    assert np.asarray(a) is a
    assert np.array(a, copy=None) is a
    assert copied.tolist() == [0, 1, 2]
    assert np.array(a, ndmin=3).shape == (1, 1, 3)
    with pytest.raises(ValueError, match="copy"):
        np.asarray(a, float, copy=False)


@pytest.mark.parametrize("dtype", DTYPES)
def test_round_trip(dtype):
    host = (uniform((3, 4, 5)) * 100).astype(dtype)
    for variant in (host, host.T, host[::-1, 1:, ::2], host[0, 0, 0, ...], host[:0]):
        with counting() as used:
            assert_same(np.array(variant), variant)
        assert used.kernels_launched == 0


@pytest.mark.parametrize("size", [2**20 - 1, 2**20 + 1, 5 * 2**24 + 3])
def test_round_trip_of_more_than_a_staging_page(size):
    host = numpy.random.default_rng(0).integers(0, 256, size, "uint8")
    assert_same(np.array(host)[1:], host[1:])


def test_many_uploads_in_flight_keep_their_own_values():
    uploaded = [np.array(numpy.full(100_000, i)) for i in range(200)]
    assert [int(a[0]) + int(a[-1]) for a in uploaded] == list(range(0, 400, 2))


def test_printing_and_conversion_are_numpys():
    def observations(np):
        a = np.array([[1.5, 2], [3, 4]], "float32")
        total, count = a.sum(), (a > 2).sum()
        return [
            (str(a), repr(a), str(total), repr(total), f"{total:.2f}", round(total), hash(total)),
            (float(total), int(total), complex(total), bool(total), a.item(3), a.tolist(), len(a)),
            ([0, 1, 2][count], "-" * count, [row.tolist() for row in a], 4 in a, 5 in a),
            (
                a.nbytes,
                a.strides,
                a.itemsize,
                np.shape(a),
                np.result_type(a, 1),
                np.isscalar(total),
            ),
        ]

    assert observations(np) == observations(numpy)


def test_an_array_of_many_elements_is_no_number():
    with counting() as used:
        with pytest.raises(ValueError, match="ambiguous"):
            bool(np.ones(3) * 2)
        with pytest.raises(TypeError):
            float(np.ones(3))
    assert used.kernels_launched == 0


def test_copies_and_pickles_are_independent():
    a = np.arange(3)
    twins = copy.copy(a), copy.deepcopy(a), pickle.loads(pickle.dumps(a))
    a[0] = 9
    assert [twin.tolist() for twin in twins] == [[0, 1, 2]] * 3


@pytest.mark.parametrize(
    ("shape", "words"), [(-1, "negative"), ((2**40, 2**40), "too big"), ((1,) * 65, "at most 64")]
)
def test_impossible_shapes_are_refused(shape, words):
    with pytest.raises(ValueError, match=words):
        np.zeros(shape)


def test_more_elements_than_32_bits_count(kernel_style):
    size = 2**31 + 8
    assert int(np.arange(size).max()) == size - 1


def test_lists_of_arrays_are_joined_on_the_device():
    def program(np, x):
        return np.array([x, x * 0.5]), np.array([[x, [1, 2]], (x, x)], "int8"), np.sum([x, x], 0)

    check(program, numpy.array([3, 4]))
    with counting() as used:
        np.array([np.ones(3) * 2] * 2)
    assert used.kernels_launched == 0
    with pytest.raises(ValueError, match=r"\(1,\) and \(2,\)"):
        np.array([np.ones(1), np.ones(2)])


def test_host_numbers_stay_on_the_host():
    assert type(np.sqrt(2)) is type(np.add(np.float32(1), 2.5 + np.float64(0))) is numpy.float64
    assert isinstance(np.ones(2).sum(), numbers.Real)


@pytest.mark.filterwarnings("ignore:Setting the shape")
def test_flags_shape_and_bytes():
    def observations(np):
        a = np.arange(6, dtype="int16")
        a.shape = 2, 3
        seen = [
            bytes(a),
            [row.tolist() for row in reversed(a)],
            a.flags["C"],
            a.T.flags.c_contiguous,
        ]
        a.flags.writeable = False
        with pytest.raises(ValueError, match="read-only"):
            a[0] += 1
        a.setflags(write=True)
        a[0] += 1
        with pytest.raises(ValueError, match="NaN"):
            a[0, 0] = np.float64("nan")
        with pytest.raises(TypeError):
            np.ndarray.__iter__(3)
        return seen, a.tolist()

    assert observations(np) == observations(numpy)
