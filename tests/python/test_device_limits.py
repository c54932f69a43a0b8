"""Kernels that allow small work-groups, watchdogs, and devices that cannot run arrays."""

import numpy
import pytest
from numpy.testing import assert_array_equal

import frit
import frit.numpy as np
import shim
import tour
from frit import _core, cl
from support import assert_same, counting, uniform

NARROW = {"is_gpu": 1, "kernel_group_size": 48}


@shim.on_shim(NARROW)
def test_a_plan_adapts_to_what_its_kernels_allow():
    host = numpy.arange(70_000) % 97
    x = np.array(host)
    for _ in range(3):
        with counting() as used:
            assert_same((x * x).cumsum(), (host * host).cumsum())
    assert used.plans_made == used.kernels_compiled == 0


@pytest.mark.slow
def test_every_kind_of_kernel_adapts(shim_library):
    assert shim.run(shim_library, "import tour; tour.main()", NARROW)


@pytest.mark.slow
@pytest.mark.parametrize("part", [part for part in tour.PARTS if part is not tour.snippets])
def test_every_kind_of_kernel_runs_in_pieces(part, monkeypatch):
    configure = _core.configure

    def launches(longest):
        def in_pieces(**settings):
            configure("gpu", compute_units=2, longest_launch=longest, **settings)

        monkeypatch.setattr(_core, "configure", in_pieces)
        in_pieces()
        with counting() as used:
            part()
        return used.kernels_launched

    assert launches(1) > launches(1 << 60)


def test_pieces_give_the_bits_of_one_launch():
    a, x = np.array(uniform((200, 300), "float32")), np.array(uniform(3000, "float32"))
    results = []
    for longest in (1 << 60, 100_000):
        _core.configure("gpu", "always", 2, longest)
        with counting() as used:
            results.append([numpy.array(a @ a.T), numpy.array(abs(x[:, None] - x).sum(1))])
        results[-1].append(used.kernels_launched)
    whole, split = results
    assert_array_equal(split[0], whole[0])
    assert_array_equal(split[1], whole[1])
    assert split[2] > 5 * whole[2]


@shim.on_shim({"is_gpu": 1})
def test_a_gpu_gets_long_work_in_pieces_and_short_work_whole():
    def launches(count):
        x = np.arange(count, dtype="float32")
        frit.compute(x)
        with counting() as used:
            nearest = numpy.array(np.sqrt(abs(x[:, None] - x - 0.25)).min(1))
        assert_array_equal(nearest, numpy.full(count, 0.5, "float32"))
        return used.kernels_launched

    _core.configure(fusion="always")
    device = cl.create_some_context(interactive=False).devices[0]
    assert launches(1000) == 1
    assert launches(int(500 * (device.max_compute_units * device.max_clock_frequency) ** 0.5)) > 1


@shim.on_shim({"is_gpu": 1, "no_int64": 1}, FRIT_PLACE="auto")
def test_a_script_runs_on_numpy_if_no_device_can_run_arrays():
    with pytest.warns(RuntimeWarning, match="on NumPy, since it cannot use .* no 64-bit integers"):
        assert (np.arange(1 << 20) * 2)[-1] == (1 << 21) - 2
