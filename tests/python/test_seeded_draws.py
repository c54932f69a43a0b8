"""Large draws of a seeded `default_rng` are made on the device, with NumPy's bits and state."""

import copy
import pickle
import threading

import numpy
import pytest

import frit
import frit.numpy as np
from frit import _core
from frit.numpy import _seeded
from support import counting, elements, output_of, run_python, threefry

SIZE = _seeded.LEAST_COUNT + 5


@pytest.fixture(autouse=True)
def one_least_size(monkeypatch):
    monkeypatch.setattr(_seeded, "LEAST_INTEGERS", _seeded.LEAST_COUNT)


def twins(seed=0):
    return np.random.default_rng(seed), numpy.random.default_rng(seed)


def assert_same_draw(pair, draw, on_device=True):
    got, expected = map(draw, pair)
    assert _core.is_on_host(got) != on_device
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    assert elements(got).tobytes() == expected.tobytes()
    assert pair[0].bit_generator.state == pair[1].bit_generator.state


def check_draws(draws):
    """Each draw starts with and without a spare half, and has an odd and an even size."""
    pair = twins()
    for draw in draws:
        for spare, size in [(0, SIZE), (1, SIZE), (1, 2 * SIZE), (0, (2, 2**16))]:
            for each in pair:
                while each.bit_generator.state["has_uint32"] != spare:
                    each.random(dtype="float32")
                each.random()
            assert_same_draw(pair, lambda generator: draw(generator, size))  # noqa: B023


def test_floats(kernel_style):
    check_draws([
        lambda g, size: g.random(size),
        lambda g, size: g.random(size, "float32"),
        lambda g, size: g.uniform(-0.3, numpy.float32(7.1), size),
        lambda g, size: g.uniform(high=5, size=size),
    ])  # fmt: skip


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "int64", "uint64"])
def test_integers(dtype, kernel_style):
    least, most = int(numpy.iinfo(dtype).min), int(numpy.iinfo(dtype).max)
    # These reject no words, hardly any, and up to half of them.
    ranges = [2, 100, 2**7 + 1, 2**15 + 1, 10**9, 2**32 - 1, 2**32, 2**32 + 1, 2**40, 2**63 + 1]
    check_draws([
        lambda g, size: g.integers(least, most, size, dtype, endpoint=True),
        *(
            lambda g, size, low=most - count + 1: g.integers(low, most + 1, size, dtype)
            for count in ranges
            if count <= most - least
        ),
    ])  # fmt: skip


def test_a_rejected_spare_half_is_skipped():
    for dtype, spare in [("int8", 0x51005200), ("int16", 0x51520000), ("int32", 0)]:
        pair = twins()
        for each in pair:
            each.bit_generator.state |= {"has_uint32": 1, "uinteger": spare}
        assert_same_draw(pair, lambda g: g.integers(100, size=SIZE, dtype=dtype))  # noqa: B023


def test_normal_numbers(kernel_style):
    check_draws([
        lambda g, size: g.standard_normal(size),
        lambda g, size: g.normal(1.3, 0.7, size),
    ])  # fmt: skip


def test_a_draw_may_end_anywhere_in_a_chunk(kernel_style):
    pair = twins(1)
    for size in range(2**17, 2**17 + 3):
        assert_same_draw(pair, lambda g: g.integers(3, size=size, dtype="int32"))  # noqa: B023
    for size in numpy.random.default_rng(2).integers(SIZE, 2 * SIZE, 8):
        assert_same_draw(pair, lambda g: g.standard_normal(size))  # noqa: B023


def test_an_attempt_that_touches_the_curve_is_left_to_numpy():
    def starting_with(second):
        """A state below 2**64 is its own output. The first is at the edge of layer 9."""
        bits = numpy.random.PCG64(0)
        bits.state |= {"state": {"state": 1, "inc": 1}}
        bits.random_raw()
        factor, first = bits.state["state"]["state"] - 1, (2**52 - 2**44) << 9 | 9
        step = ((second << 11) - first * factor) % 2**128
        bits.state |= {"state": {"state": first, "inc": step}}
        return bits.advance(-1)

    def is_kept(second):
        generator = numpy.random.Generator(starting_with(second))
        generator.standard_normal()
        return generator.bit_generator.state["state"]["state"] == second << 11

    low, high = 0, 2**53
    while high - low > 1:
        low, high = (middle, high) if is_kept(middle := (low + high) // 2) else (low, middle)
    for second, is_close in [(low, True), (high, True), (low - 2**30, False), (low + 2**30, False)]:
        pair = [each.random.Generator(starting_with(second)) for each in (np, numpy)]
        with counting() as used:
            assert_same_draw(pair, lambda g: g.standard_normal(SIZE))
        assert used.kernels_launched == (1 if is_close else 2)


def test_another_ziggurat_is_refused():
    class Other(numpy.random.Generator):
        def standard_normal(self):
            number = super().standard_normal()
            return numpy.nextafter(number, 0) if abs(number) > 4 else number

    assert _core.Ziggurat.measure(Other(numpy.random.PCG64(0))) is None


@pytest.mark.parametrize("name", ["random", "standard_normal"])
def test_out_is_written_through_its_views(name):
    generator, twin = twins()
    got, expected = np.ones((2, SIZE)), numpy.ones((2, SIZE))
    row = got[1]
    assert getattr(generator, name)(out=row) is row
    assert not _core.is_on_host(got)
    getattr(twin, name)(out=expected[1])
    numpy.testing.assert_array_equal(elements(got), expected)


@pytest.mark.parametrize(
    "call",
    [
        "random(SIZE, 'float16')", "random(SIZE, out=np.ones(SIZE + 1))", "random((-SIZE, -1))",
        "random(out=np.ones(2 * SIZE)[::2])", "random(out=np.ones(SIZE, 'f4'))", "random(1e6)",
        "random(out=np.ones((SIZE, 2), order='F'))", "random(out=numpy.ones(SIZE))",
        "random(out=np.broadcast_to(np.ones(SIZE), (1, SIZE)))", "random(2**47)",
        "uniform(1, 0, SIZE)", "uniform(-1e308, 1e308, SIZE)", "uniform([0, 1], 2, (SIZE, 2))",
        "uniform(0, 10**400, SIZE)", "integers(0, size=SIZE)", "integers(1, size=SIZE)",
        "integers(257, size=SIZE, dtype='u1')", "integers(2, size=SIZE, dtype=bool)",
        "integers(9.5, size=SIZE)", "integers(9, size=SIZE, dtype='>i4')", "normal(0, -1, SIZE)",
        "normal(0, -0.0, SIZE)", "standard_normal(SIZE, 'float32')", "normal(size=SIZE, other=1)",
    ],
)  # fmt: skip
def test_unusual_calls_are_numpys(call):
    def outcome(np):
        generator = np.random.default_rng(0)
        try:
            result = elements(eval(f"generator.{call}", globals() | locals())).tobytes()
        except Exception as error:
            result = type(error)
        return result, generator.bit_generator.state

    assert outcome(np) == outcome(numpy)


def test_other_bit_generators_and_small_draws_stay_on_the_host():
    assert_same_draw(twins(), lambda g: g.random(SIZE // 2), on_device=False)
    pair = [each.random.Generator(numpy.random.PCG64DXSM(0)) for each in (np, numpy)]
    assert_same_draw(pair, lambda g: g.random(SIZE), on_device=False)


def test_draws_move_to_the_device_once_they_pay_for_a_build(by_size):
    _core.configure(compute_units=8)
    generator = np.random.default_rng(0)
    sides = [_core.is_on_host(generator.integers(256, size=2**23, dtype="u1")) for _ in range(5)]
    assert sides == [True, True, True, False, False]


def test_a_draw_that_the_device_cannot_hold_stays_on_the_host():
    program = """
        import numpy, frit, frit.numpy as np
        drawn = np.random.default_rng(0).random(2**21)
        print(drawn[-1] == numpy.random.default_rng(0).random(2**21)[-1])
    """
    assert output_of(program, FRIT_MEMORY_LIMIT=2**23) == "True"


def test_kernels_build_without_a_word_from_the_compiler(tmp_path):
    program = f"""if True:
        import frit, frit.numpy as np
        g = np.random.default_rng(0)
        frit.compute(g.random({SIZE}), g.integers(9, size=2**19), g.standard_normal({SIZE}))
    """
    done = run_python("-c", program, POCL_CACHE_DIR=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")


def test_copies_children_and_libraries_go_on_from_the_same_state():
    pair = twins()
    pending = pair[0].integers(7, size=SIZE)
    expected = pair[1].integers(7, size=SIZE)
    assert_same_draw([copy.deepcopy(each) for each in pair], lambda g: g.random(SIZE))
    assert_same_draw([each.spawn(1)[0] for each in pair], lambda g: g.random(SIZE))
    unpickled = pickle.loads(pickle.dumps(pair[0]))
    shared = numpy.random.Generator(pair[0].bit_generator)
    assert unpickled.bytes(12) == shared.bytes(12) == pair[1].bytes(12)
    assert_same_draw(pair, lambda g: g.random(SIZE, "float32"))
    numpy.testing.assert_array_equal(elements(pending), expected)


def test_threads_take_whole_draws_in_turn():
    (generator, twin), drawn = twins(), []
    threads = [
        threading.Thread(target=lambda: drawn.append(generator.integers(10**9, size=SIZE)))
        for _ in range(4)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    expected = [twin.integers(10**9, size=SIZE).tobytes() for _ in threads]
    assert sorted(elements(each).tobytes() for each in drawn) == sorted(expected)


def test_a_dropped_draw_takes_no_memory():
    generator = np.random.default_rng(0)
    with counting() as used:
        generator.random(10**8)
        generator.integers(64, size=10**8)
    assert (used.kernels_launched, used.peak_bytes) == (0, 0)
    with counting() as used:
        generator.integers(100, size=10**6)
        generator.standard_normal(10**6)
    assert (used.kernels_launched, used.waits) == (2, 2)
    assert used.peak_bytes < 10**6


def test_a_loop_does_not_hold_all_its_draws_at_once():
    generator, total = np.random.default_rng(0), np.zeros(2**21)
    with counting() as used:
        for _ in range(40):
            total += generator.random(2**21)
        frit.compute(total)
    assert used.peak_bytes < 16 * total.nbytes


@pytest.mark.parametrize(
    "draw",
    [
        lambda g: g.random(SIZE),
        lambda g: g.integers(10**9, size=SIZE),
        lambda g: g.standard_normal(SIZE),
    ],
)
def test_a_new_state_needs_no_plan(draw):
    generator = np.random.default_rng(0)
    frit.compute(draw(generator))
    with counting() as used:
        for _ in range(20):
            frit.compute(draw(generator))
    assert used.plans_made == 0
    assert used.kernels_launched >= 20


def test_drawn_indices_need_no_check():
    table, places = np.arange(64.0), np.random.default_rng(0).integers(64, size=SIZE)
    with counting() as used:
        table[places]
    assert used.waits == 0


@pytest.mark.parametrize("wanted", [0, 5, 3000])
def test_threefry_chooses_a_few_items_without_sorting_all(wanted):
    count = 200_000
    with counting() as used:
        got = elements(threefry(4).choice(count, wanted, replace=False))
    assert used.peak_bytes < 8 * count
    expected = elements(threefry(4).permutation(count))[:wanted]
    numpy.testing.assert_array_equal(got, expected, strict=True)
