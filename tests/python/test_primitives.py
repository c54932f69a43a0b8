"""What all primitives share: they are lazy nodes of plans."""

import numpy
import pytest

import frit
import frit.numpy as np
from frit import _core
from support import assert_same, counting, elements, output_of, threefry, uniform

SIZE = 20_000
PLACES = numpy.random.default_rng(1).integers(0, 50, SIZE)


def largest_at(np, x):
    totals = np.zeros(50)
    np.maximum.at(totals, np.array(PLACES), np.floor(x * 100))
    return totals


PROGRAMS = {
    "scan": lambda np, x: np.cumsum(np.floor(x * 100)),
    "sort": lambda np, x: np.sort(x),
    "search": lambda np, x: np.searchsorted(np.arange(100) / 128, x),
    "scatter": largest_at,
    "bins": lambda np, x: np.histogram(x, 50, (0, 1))[0],
}
if _core.has_fft:
    PROGRAMS["fft"] = lambda np, x: np.round(np.fft.fft(np.floor(x[:64] * 4)).real[::16]) + 0


@pytest.fixture
def x():
    return np.array(uniform(SIZE))


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_primitive_runs_only_when_its_result_is_read(name, x, kernel_style):
    with counting() as used:
        result = PROGRAMS[name](np, x)
    assert used.kernels_launched == 0
    assert f". {name} of (" in frit.explain(result)
    assert_same(result, PROGRAMS[name](numpy, uniform(SIZE)))


@pytest.mark.parametrize("name", [name for name in PROGRAMS if name != "fft"])
def test_explain_lists_the_launches_that_run(name, x, kernel_style):
    result = PROGRAMS[name](np, x)
    listed = int(frit.explain(result).split()[0])
    with counting() as used:
        frit.compute(result)
    assert used.kernels_launched == listed


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_primitive_sees_its_input_as_it_was_at_the_call(name, x):
    result = PROGRAMS[name](np, x)
    x[::2] = 0.25
    frit.compute(x)
    assert_same(result, PROGRAMS[name](numpy, uniform(SIZE)))


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_warm_primitive_plans_builds_and_allocates_nothing(name, x):
    for _ in range(3):
        frit.compute(PROGRAMS[name](np, x))
    with counting() as used:
        frit.compute(PROGRAMS[name](np, x))
    assert (used.plans_made, used.kernels_compiled, used.driver_allocations) == (0, 0, 0)


def test_sampling_is_lazy_and_a_new_key_needs_no_new_plan(x):
    generator = threefry(3)
    means = np.array(uniform(SIZE) + 5)
    for _ in range(3):
        earlier = elements(generator.poisson(means))
    with counting() as used:
        drawn = generator.poisson(means)
        assert "sample of (" in frit.explain(drawn)
        assert (elements(drawn) != earlier).any()
    assert used.plans_made == 0


def test_a_selection_waits_for_its_size_and_copies_only_when_it_is_read(x):
    chosen = x[x > 0.5]
    assert "compact of (" in frit.explain(chosen)
    x[:] = 0
    assert_same(chosen, uniform(SIZE)[uniform(SIZE) > 0.5])


def test_a_product_is_explained_with_its_epilogue_in_one_launch():
    a = np.array(uniform((600, 32), "float32"))
    assert frit.explain(np.maximum(a @ a.T, 2)).startswith("1 kernel")


def test_a_sort_keeps_track_of_its_order_only_if_that_is_wanted(x):
    assert "WITH_ORDER 0" in frit.explain(np.sort(x), source=True)
    assert "WITH_ORDER 1" in frit.explain(np.argsort(x), source=True)


def test_the_results_of_one_sort_are_computed_together_and_once(x):
    x.requires_grad = True
    values = np.sort(x)  # the tape holds the order
    frit.compute(values)
    (values * np.arange(SIZE)).sum().backward()
    assert "sort of (" not in frit.explain(x.grad)
    assert_same(x.grad, uniform(SIZE).argsort().argsort().astype(float))


def test_many_sorts_in_one_plan_share_their_scratch_memory(x):
    with counting() as used:
        total = sum(np.sort(x * k)[SIZE // 2 :].sum() for k in range(1, 21))
        frit.compute(total)
    assert used.peak_bytes < 8 * x.nbytes
    assert float(total) == pytest.approx(210 * numpy.sort(uniform(SIZE))[SIZE // 2 :].sum())


def test_scatters_write_in_place_and_spare_what_was_made_of_the_old_elements(x):
    expected = uniform(SIZE)
    places = np.array([5, 7, 5])
    first = x[:10] * 2
    with counting() as used:
        for value in range(4):
            x[places + value] = value
        frit.compute(x)
    assert used.peak_bytes < x.nbytes // 4
    assert_same(first, expected[:10] * 2)
    for value in range(4):
        expected[numpy.array([5, 7, 5]) + value] = value
    assert_same(x, expected)


def test_a_scatter_of_an_arrays_own_elements_reads_the_old_ones(kernel_style):
    order = numpy.random.default_rng(0).permutation(SIZE)
    x = np.array(uniform(SIZE))
    x[np.array(order)] = x
    assert_same(x, uniform(SIZE)[order.argsort()])


def test_a_sort_without_memory_changes_nothing_and_can_run_later():
    source = """
        import numpy, frit, frit.numpy as np
        given = numpy.random.default_rng(0).random(1 << 19)
        ballast = np.array(numpy.zeros(1 << 20))
        result = np.sort(np.array(given))
        try:
            frit.compute(result)
        except MemoryError as error:
            print(str(error).split(":")[0])
        del ballast
        print((numpy.asarray(result) == numpy.sort(given)).all())
    """
    assert output_of(source, FRIT_MEMORY_LIMIT="18M").split() == ["sort", "True"]


@pytest.mark.parametrize(
    "loop",
    [
        "for i in range(60): total += np.cumsum(x * i)",
        "for i in range(60): total += np.sort(x * i)",
        "x.requires_grad = True\nsum(x[np.arange(8) + i].sum() for i in range(60)).backward()"
        "\ntotal = x.grad",
        *["for i in range(60): total += abs(np.fft.fft(x * i))"] * _core.has_fft,
    ],
)
def test_a_loop_that_adds_up_results_does_not_hold_them_all(loop):
    start = "import frit, frit.numpy as np\nx = np.ones(1 << 17); total = np.zeros(1 << 17)\n"
    source = f"{start}{loop}\nprint(float(total.sum()) > 0)"
    assert output_of(source, FRIT_MEMORY_LIMIT="24M") == "True"


def test_a_write_of_no_elements_leaves_the_tape_as_it_is():
    nowhere = np.array([], int)
    w = np.ones(3).requires_grad_()
    doubled, plain = w * 2, np.zeros(3)
    np.maximum.at(doubled, nowhere, 1.0)
    doubled.view("int64")[:0] = 1
    plain[:0] = w[:0]
    plain[nowhere] = w[:1]
    doubled.sum().backward()
    assert (w.grad.tolist(), plain.requires_grad) == ([2, 2, 2], False)
