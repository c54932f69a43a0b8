"""`frit tune`: every value that it can reach is right, and its search and its store work."""

import math
import random

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import frit
import frit.numpy as np
from frit import _core, _tune
from frit._tune_workloads import KINDS, Kind, Workload
from support import output_of, run_python, uniform


def wander(name, seed):
    """A tuning some random steps from the default."""
    coin, tuning = random.Random(seed), {}
    for _ in range(12):
        tuning[name] = coin.choice(_core.neighbouring_values(tuning, name))
    return tuning


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in (2, 3, 4))]
)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_any_tile_multiplies_rightly(kernel_style, dtype, seed):
    _core.configure(kernel_style, compute_units=1)
    tuning = wander(f"{dtype} tile", seed)
    _core.try_tuning(tuning)
    a, b = uniform((301, 75), dtype), uniform((75, 268), dtype, 1)
    left, right = (
        (np.array(a.T.copy()).T, np.array(b)) if seed % 2 else (np.array(a), np.array(b.T.copy()).T)
    )
    product = left @ right + 1
    rows, columns, depth, *_ = tuning[f"{dtype} tile"]
    source = frit.explain(product, source=True)
    for part, size in {"ROWS": rows, "COLUMNS": columns, "DEPTH": depth}.items():
        assert f"#define TILE_{part} {size}\n" in source
    assert_allclose(numpy.array(product), a @ b + 1, rtol=100 * numpy.finfo(dtype).eps)


@pytest.mark.parametrize("direction", [min, max])
def test_reductions_and_time_steps_are_right_at_the_ends_of_each_setting(kernel_style, direction):
    tuning = {}
    for name, value in _core.present_settings().items():
        while len(value) == 1 and tuning.get(name) != value:
            tuning[name] = value
            value = direction(value, *_core.neighbouring_values(tuning, name))
    _core.try_tuning(tuning)
    host = numpy.arange(531 * 2003, dtype="int32").reshape(531, 2003) % 97
    x = np.array(host)
    for axis in (None, 0, 1):
        assert_array_equal(numpy.array(x.sum(axis)), host.sum(axis))
    steps = KINDS["stencil width"].program
    (field,) = steps(np, np.array(host.astype("float32")))
    assert "stencil_of" in frit.explain(field)
    assert_array_equal(numpy.array(field), steps(numpy, host.astype("float32"))[0])


@pytest.mark.parametrize(
    "tuning", [{"colour": [1]}, {"float32 tile": [7, 7, 7, 7, 7]}, {"stencil tiles": []}]
)
def test_an_impossible_value_is_refused(tuning):
    with pytest.raises(ValueError, match=r"has no setting|cannot have that"):
        _core.try_tuning(tuning)


class Valley:
    """Work that is quickest at a known tile, and wrong where a work-item has 4 columns."""

    BEST = (32, 64, 8, 4, 8)

    def seconds(self):
        tile = _core.present_settings()["float32 tile"]
        distance = sum(abs(math.log2(a / b)) for a, b in zip(tile, self.BEST, strict=True))
        return 1 + distance if self.is_right() else 0.1

    def is_right(self):
        return _core.present_settings()["float32 tile"][4] != 4


def test_the_search_finds_the_quickest_tile_that_is_right():
    _core.configure("gpu")
    shares = []
    outcome = _tune.climb(["float32 tile"], {}, Valley(), shares.append)
    assert outcome.tuning == {"float32 tile": list(Valley.BEST)}
    assert (outcome.gain, len(shares)) == (5, outcome.trials)
    assert outcome.faults > 0


def test_the_search_gets_far_within_its_trials():
    _core.configure("cpu")
    far = _core.present_settings()["float32 tile"]
    rows, columns = far[3:]

    class Slope:
        def seconds(self):
            tile = _core.present_settings()["float32 tile"]
            return math.prod(max(a / b, b / a) for a, b in zip(tile, far, strict=True))

        def is_right(self):
            return True

    start = {"float32 tile": [2, columns // 2, columns // 2, 2, columns // 2]}
    found = _tune.climb(["float32 tile"], start, Slope(), lambda _: None).tuning["float32 tile"]
    assert found[2:] == [far[2], rows, columns]
    assert found[:2] == pytest.approx(far[:2], rel=0.5)


def test_the_search_takes_two_steps_that_only_pay_together():
    names = ["stencil width", "stencil tiles"]
    _core.configure("cpu")
    (width,), (tiles,) = map(_core.present_settings().get, names)
    seconds = {(width, tiles): 2, (width // 2, tiles * 2): 1}

    class Ridge:
        def seconds(self):
            return seconds.get(tuple(_core.present_settings()[name][0] for name in names), 3)

        def is_right(self):
            return True

    outcome = _tune.climb(names, {}, Ridge(), lambda _: None)
    assert outcome.tuning == {"stencil width": [width // 2], "stencil tiles": [tiles * 2]}


@pytest.mark.parametrize(
    "kind", dict.fromkeys(KINDS.values()), ids=lambda kind: kind.program.__name__
)
def test_a_workload_tells_right_results_from_wrong_ones(kind):
    smallest = [next(iter(kind.sizes))]
    assert Workload(Kind(kind.program, kind.shapes, smallest, kind.dtype)).is_right()

    def faulty(module, *inputs):
        return [each * (1 + 1e-3 * (module is numpy)) for each in kind.program(module, *inputs)]

    assert not Workload(Kind(faulty, kind.shapes, smallest, kind.dtype)).is_right()


def test_the_command_stores_what_later_processes_use_until_the_cache_is_cleared(tmp_path):
    def tiles():
        show = "from frit import _core; print(_core.present_settings()['stencil tiles'])"
        return output_of(show, FRIT_CACHE_DIR=tmp_path)

    # With this setting alone, and a clock by which fewer tiles are quicker.
    tune = """
        import sys
        from frit import _cli, _core, _tune
        _tune.KINDS = {"stencil tiles": _tune.KINDS["stencil tiles"]}
        _tune.Workload.seconds = lambda _: _core.present_settings()["stencil tiles"][0]
        sys.argv = ["frit", "tune"]
        sys.exit(_cli.main())
    """
    usual = tiles()
    assert "times as fast" in output_of(tune, FRIT_CACHE_DIR=tmp_path)
    assert tiles() == ("[1]" if frit.default_device().type == "cpu" else "[2]") != usual
    run_python("-m", "frit", "cache", "clear", FRIT_CACHE_DIR=tmp_path, POCL_CACHE_DIR=None)
    assert tiles() == usual


def test_without_a_cache_the_command_says_so_before_it_searches():
    done = run_python("-m", "frit", "tune")
    assert (done.returncode, len(done.stdout.splitlines())) == (1, 1)
    assert "set FRIT_CACHE_DIR" in done.stderr
