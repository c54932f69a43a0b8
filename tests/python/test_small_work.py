"""The short ways for small arrays give NumPy's bits, types, warnings and errors."""

import gc
import itertools
import operator
import random
import warnings
import weakref

import numpy
import pytest

import frit.numpy
from support import UFUNCS, assert_same, cases, flatten, output_of, uniform

pytestmark = pytest.mark.usefixtures("by_size")


def bits_of(x):
    host = numpy.asarray(x)
    return repr(host) if host.dtype == object else host.tobytes()


def outcome(np, action, *operands):
    given = [np.array(each) if isinstance(each, numpy.ndarray) else each for each in operands]
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        try:
            results = [*flatten(action(np, *given)), *given]
        except (ArithmeticError, IndexError, TypeError, ValueError) as error:
            return type(error), str(error)
    described = [
        (type(x) is np.ndarray or type(x), np.shape(x), numpy.asarray(x).dtype, bits_of(x))
        for x in results
    ]
    return described, [str(each.message) for each in heard]


LIBRARIES = frit.numpy, numpy
VALUES = uniform(24) * 6 - 3
OPERANDS = [
    VALUES, VALUES.reshape(4, 6), VALUES.astype("f4"), (VALUES * 3).astype(int),
    numpy.resize([0, -0.0, 1e308, -1e-320, numpy.inf, numpy.nan], 24),
    0.75, 3, 2**70, True, numpy.float64(-1.5), numpy.float32(2),
    VALUES + 1j * VALUES[::-1], (VALUES * (1 - 2j)).astype("c8"), 0.5 - 2j, numpy.complex128(1j),
]  # fmt: skip


@pytest.mark.parametrize("name", UFUNCS)
def test_ufuncs(name):
    def call(np, *operands):
        return getattr(np, name)(*operands)

    for operands in itertools.product(OPERANDS, repeat=getattr(numpy, name).nin):
        assert outcome(frit.numpy, call, *operands) == outcome(numpy, call, *operands), operands


@cases("""
    a + b, a - b, a * b, a / b
    a // b, a % b, a**b, -a, abs(b), a < b
    a @ b
    np.asarray(a).__imul__(b) is a
    np.exp(np.ravel(a)[::-1]), np.log(np.ravel(b)[::2]), np.ravel(a)[::3] @ np.ravel(a)[:8]
    np.sum(a), np.max(b), np.mean(a), np.dot(a, b), np.outer(a, b)
    a**2, a.min(), a.T, a.copy(), a.argmax(), np.argmin(a[::2]), (a > b).any(), np.all(a > b)
    a[:1].sum(), a[:0] + a[:0], np.ravel(a)[::5].sum(), (a * 0).sum(), (a * -0.0).max()
    a.sum(0), np.max(a, axis=-1, keepdims=True), np.prod(a), a.any(axis=0), (a > b).sum()
    a.T @ a, a[::2] @ a[::2].T, a[1] @ a[2], a[:, 1] @ a, a @ a[3]
    a[1:].__iadd__(a[:-1]), a[::2].__isub__(b), np.array([b, 1.5]), np.zeros(3), np.asarray((0.5,))
    np.append(a, b), np.hstack((a, b)), np.array(a), np.ones((2, 3)), np.zeros([2, 0])
    np.concatenate([a, b]), np.concatenate(a.reshape(2, -1)), np.concatenate((a[::2], a[:0]))
    a.reshape(-1, 2), np.reshape(a, (2, 3, 4)), a.ravel().base is a, a.T.ravel(), a.reshape(24)
    a.reshape(-1, 5)
    np.roll(a, 5), np.roll(a, -1, 0), np.roll(a.reshape(2, 3, 4), 7, axis=-2), np.roll(a.T, shift=0)
    np.roll(a, 1, 2)
    np.sort(a), np.sort(a[::2]), a.sort(), a.ravel()[:1] * b, a.ravel()[::3] * a.ravel()[:8]
    np.ones((3, 1), order="F").size, np.ones((3, 1)).strides, a[None].reshape(1, *a.shape).strides
    np.broadcast_arrays(a, np.ones((2, *a.shape)))[0][0].__iadd__(1)
    a.reshape(-1, -1)
    a.dot(a.T), np.dot(a.reshape(3, 8), a.reshape(8, 3)), np.dot(a[:1], a[1:2].T)
    np.outer(a.ravel()[::-2], np.ravel(b)), np.outer(a.ravel()[:1], a.ravel())
""")
def test_operators_and_reductions(source):
    def run(np, a, b):
        return eval(source, {"np": np, "a": a, "b": b})

    for operands in itertools.product(OPERANDS[:5] + OPERANDS[11:13], OPERANDS[:7] + OPERANDS[8:]):
        assert outcome(frit.numpy, run, *operands) == outcome(numpy, run, *operands), operands


def random_view(pick, np, shape, dtype):
    """Of some shape that broadcasts to that one."""
    shape = [pick.choice([n, n, n, 1]) for n in shape][pick.choice([0, 0, 0, 1]) :] or shape
    values = numpy.resize([*VALUES * 9, 0, *pick.choice([[], [], [3e38]])], [2 * n for n in shape])
    with numpy.errstate(all="ignore"):
        whole = np.array(values.astype(dtype, order=pick.choice("CCCCF")))
    cuts = [[slice(n), slice(n, None), slice(0, None, 2), slice(None, None, -2)] for n in shape]
    return whole[tuple(map(pick.choice, cuts))]


@pytest.mark.parametrize("seed", range(8))
def test_arithmetic_on_slices_and_broadcasts(seed):
    def calculate(np, case):
        pick = random.Random(case)
        shape = [pick.choice([1, 2, 3, 5, 30]) for _ in range(pick.randint(1, 3))]
        shape[-1] = pick.choice([shape[-1], 40])
        dtype = pick.choice(["f8", "f8", "f4", "i8", "i2", "?"])
        a, b = (random_view(pick, np, shape, dtype) for _ in range(2))
        name = pick.choice(["add", "sub", "mul", "truediv", "lt", "and_", "iadd", "itruediv"])
        result = getattr(operator, name)(a, pick.choice([b, b, b, a, a[::-1], 2, 0.0]))
        steps = [step for step, n in zip(result.strides, result.shape, strict=True) if n > 1]
        return result, a.base, np.sqrt(a), abs(b), *steps

    for case in range(300 * seed, 300 * seed + 300):
        assert outcome(frit.numpy, calculate, case) == outcome(numpy, calculate, case), case


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_dot_has_numpys_bits(dtype):
    for n in [2, 3, 7, 16, 31]:
        operands = uniform(n, dtype), uniform((n, n), dtype), uniform((n, n), dtype) - 0.5
        for pair in itertools.product(operands, repeat=2):
            got, expected = (outcome(np, lambda np, *x: np.dot(*x), *pair) for np in LIBRARIES)
            assert got == expected


def test_an_array_that_has_died_leaves_no_trace_in_the_next():
    np = frit.numpy
    x = np.arange(6.0)
    lent, shown = numpy.asarray(x + 1), memoryview(x + 2)
    watcher, numpys_watcher = weakref.ref(x + 3), weakref.ref(numpy.asarray(x + 4))
    (x + 5).setflags(write=False)
    (x + 6).resize(9, refcheck=False)
    (x * 0).requires_grad_()
    gc.collect()
    later = [x * 10 for _ in range(20)]
    assert (watcher(), numpys_watcher()) == (None, None)
    assert (lent[0], shown[0]) == (1, 2)
    assert all(each.flags.writeable and not each.requires_grad for each in later)
    assert_same(np.stack(later), numpy.tile(numpy.arange(6.0) * 10, (20, 1)))


def test_a_flag_from_earlier_work_causes_no_warning():
    def overflow_first(np, x):
        return float(x[0]) * 1e308 * 1e308, x + 1, x[:, None] + x, x.sum()

    assert outcome(frit.numpy, overflow_first, VALUES) == outcome(numpy, overflow_first, VALUES)


KEYS = [3, -24, 24, -25, 2**70, (1, 2), (-1, -6), (4, 0), numpy.int8(2), True, numpy.s_[1:5:2], ...]
KEYS += [
    numpy.s_[::-1],
    numpy.s_[7:3],
    numpy.s_[::0],
    numpy.s_[None, 1:],
    numpy.s_[:, numpy.int64(2)],
]
KEYS += [(..., 2), (1, ...), (1, ..., None, 2), (1, 2, ...), (..., 1, 2, 3), (..., ...)]
KEYS += [(), (1, 2, 3), numpy.arange(24)[::-1] % 7 - 3, numpy.array([1, 24])]


@pytest.mark.parametrize("key", KEYS, ids=str)
def test_elements_and_slices(key):
    def write(np, array, value):
        array[key] = value
        return array[key], list(array)

    for operands in itertools.product(OPERANDS[:5], [*OPERANDS, numpy.int64(7), numpy.nan]):
        assert outcome(frit.numpy, write, *operands) == outcome(numpy, write, *operands), operands


@cases("""
    x[1:] = x[:-1]
    x[::-1] = x
    x[:4] = x[20:]
    x[np.arange(24)[::-1]] = x
    places[np.arange(24)[::-1]] = places
    x[2:] *= x[:-2]
""")
def test_writes_that_overlap_their_source(source):
    def write(np, x, places):
        exec(source, {"np": np, "x": x, "places": places})

    operands = VALUES, numpy.arange(24) * 5 % 24
    assert outcome(frit.numpy, write, *operands) == outcome(numpy, write, *operands)


def test_a_write_that_overlaps_its_indices():
    # NumPy 2.1 itself reads indices that it has already overwritten, so it gets copies.
    expected = numpy.arange(24) * 5 % 24
    places = frit.numpy.array(expected)
    expected[expected[::-1].copy()] = expected.copy()
    places[places[::-1]] = places
    assert places.tolist() == expected.tolist()


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_sums_of_every_length_have_numpys_bits(dtype):
    host = uniform(9000, dtype)
    own = frit.numpy.array(host)
    for length in [*range(1, 300), 4097, 8192, 8193]:
        assert (own[:length].sum(), own[:length].mean()) == (
            host[:length].sum(),
            host[:length].mean(),
        )


@cases("""
    np.sin(x), np.concatenate([x, x]), np.where(x > 0, x, 0), x.sum(axis=0), x.reshape(4, 6).T
    number * x, host + x, np.sqrt(2.0), np.mean(x), np.zeros((2, 2))
    np.random.rand(3), np.random.normal(), generator.integers(5, size=3), generator.random()
""")
def test_small_calls_run_no_python(source):
    # A process that has made a Threefry generator must ask each draw's stream.
    program = f"""
        import sys, numpy, frit, frit.numpy as np
        x, host, number = np.arange(24.0), numpy.ones(24), numpy.float64(2)
        generator, files = np.random.default_rng(), set()
        {source}
        sys.setprofile(lambda frame, *_: files.add(frame.f_code.co_filename))
        {source}
        sys.setprofile(None)
        print([file for file in files if file.startswith(frit.__path__[0])])
    """
    assert output_of(program) == "[]"


def test_a_large_temporary_takes_the_result_and_a_named_array_does_not():
    def addresses(x):
        seen = []

        def noted(array):
            seen.append(numpy.asarray(array).ctypes.data)
            return array

        named = noted(x * 2)
        results = noted(3 - noted(x * 2)), noted(named + 1), noted(operator.add(*[noted(x * 2), 1]))
        return seen, named, results

    host = uniform(100_000)
    seen, named, results = addresses(frit.numpy.array(host))
    assert seen[1] == seen[2]
    assert seen[0] != seen[3]
    assert seen[4] != seen[5]
    assert_same(named, host * 2)
    assert_same(results[0], 3 - host * 2)


def test_a_temporary_that_a_weak_reference_can_reach_keeps_its_elements():
    cache = weakref.WeakValueDictionary()

    def ones():
        return cache.setdefault("ones", frit.numpy.ones(70_000))

    result = 1 - ones()
    assert (result[0], ones()[0]) == (0, 1)


def test_an_error_state_is_heeded():
    with numpy.errstate(under="raise"), pytest.raises(FloatingPointError):
        frit.numpy.full(3, 1e-300) * 1e-300


def test_an_array_that_a_library_has_used_can_be_made_read_only():
    array = frit.numpy.zeros(2)
    numpy.ma.masked_array(array)
    assert isinstance(array, numpy.ndarray)
    array.setflags(write=False)
    with pytest.raises(ValueError, match="read-only"):
        array[0] = 1.0


def test_a_read_only_array_is_not_written():
    array = frit.numpy.zeros(2)
    array.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        array[0] = 1.0
