import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy
import pytest

import frit.cl as cl
import frit.numpy as np
from support import counting, uniform

FOLDER = Path(__file__).parents[2] / "examples/cl"


def example(name):
    return SimpleNamespace(**runpy.run_path(str(FOLDER / f"{name}.py")))


@pytest.mark.parametrize("script", sorted(FOLDER.glob("*.py")), ids=lambda path: path.stem)
def test_it_runs_as_a_script(script, capsys):
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out


def test_task():
    signal = uniform(100, "float32")
    expected = [signal[0]]
    for value in signal[1:]:
        expected.append(expected[-1] + 0.25 * (value - expected[-1]))
    assert example("task").smooth(signal, 0.25) == pytest.approx(expected, rel=1e-5)


def test_radix_sort():
    keys = numpy.random.default_rng(0).integers(0, 2**32, (200, 8), numpy.uint32)
    keys[::2] %= 4
    got = example("radix_sort").sort_lanes(keys.view(cl.cltypes.uint8).ravel())
    numpy.testing.assert_array_equal(got.view(numpy.uint32).reshape(-1, 8), numpy.sort(keys))


def test_dense_network_has_the_gradients_of_its_loss():
    network = example("dense_network").Network([3, 5, 4, 2])
    x, wanted = uniform((7, 3), "float32"), uniform((7, 2), "float32", seed=1)
    loss, gradients = network.gradients(np.array(x), np.array(wanted))
    parameters = [numpy.array(each, float) for layer in network.layers for each in layer]

    def host_loss():
        y = x @ parameters[0] + parameters[1]
        for weights, bias in zip(parameters[2::2], parameters[3::2], strict=True):
            y = numpy.tanh(y) @ weights + bias
        return ((y - wanted) ** 2).mean()

    start = host_loss()
    assert float(loss) == pytest.approx(start, rel=1e-5)
    got = [numpy.array(each) for layer in gradients for each in layer]
    for parameter, gradient in zip(parameters, got, strict=True):
        for place in numpy.ndindex(parameter.shape):
            parameter[place] += 1e-7
            assert gradient[place] == pytest.approx((host_loss() - start) / 1e-7, abs=1e-5)
            parameter[place] -= 1e-7


def test_reduction_builds_each_kernel_once(queue):
    reduce = example("reduction").reduce
    with counting() as used:
        for count in (1, 4097, 100_000):
            assert reduce(queue, numpy.arange(count), "a + b", 0) == count * (count - 1) // 2
            values = uniform(count, "float32")
            assert reduce(queue, values, "min(a, b)", numpy.inf) == values.min()
    assert (used.kernels_compiled, used.kernels_launched) == (2, 12)


@pytest.mark.parametrize("waits", [True, False])
def test_launch_loop_is_told_about_its_waits(waits):
    count, profile = example("launch_loop").run(50, waits)
    assert count == profile.kernels[0].count == 50
    assert ("51 waits for 50 launches" in str(profile)) == waits
