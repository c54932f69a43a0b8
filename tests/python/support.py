import contextlib
import os
import subprocess
import sys
import textwrap
import warnings
from types import SimpleNamespace

import numpy
import pytest

import frit
import frit.numpy
from frit import _core

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "float32", "float64"]
# The CPU style keeps large arrays for each work-item, for which a GPU would set gigabytes aside.
KERNEL_STYLES = ["cpu", "gpu"] if frit.default_device().type == "cpu" else ["gpu"]
UFUNCS = [
    name for name, f in vars(_core.numpy).items() if isinstance(f, numpy.ufunc) and name != "matmul"
]
DTYPES = ["bool", *INTEGERS, *FLOATS]


@contextlib.contextmanager
def counting():
    """Afterwards, the counters of what happened inside; `peak_bytes` is the extra memory."""
    used = SimpleNamespace()
    frit.reset_stats()
    before = frit.stats()["bytes_in_use"]
    yield used
    vars(used).update(_core.all_counters())
    used.peak_bytes -= before
    used.bytes_in_use -= before


def uniform(shape, dtype="float64", seed=0):
    return numpy.random.default_rng(seed).random(shape, dtype)


def threefry(seed):
    """A seeded generator that draws on the device."""
    return frit.numpy.random.default_rng(frit.numpy.random.Threefry(seed))


def flatten(results):
    if isinstance(results, tuple | list):
        return [leaf for result in results for leaf in flatten(result)]
    return [results]


def elements(value):
    """As a NumPy array, without moving one of Frit's to the host."""
    return numpy.asarray(_core.to_numpy(value) if isinstance(value, _core.ArrayBase) else value)


def assert_same(got, expected, ulps=0, label=""):
    """The same dtype, shape and kind of object, and elements at most `ulps` apart."""
    assert isinstance(got, _core.Array) == isinstance(expected, numpy.ndarray), label
    got, expected = elements(got), elements(expected)
    if ulps == 0 or expected.dtype.kind != "f":
        numpy.testing.assert_array_equal(got, expected, strict=True, err_msg=label)
        return
    limits = numpy.finfo(expected.dtype)
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape), label
    numpy.testing.assert_allclose(
        got.astype(float),
        expected.astype(float),
        rtol=ulps * float(limits.eps),
        atol=ulps * float(limits.smallest_subnormal),
        err_msg=label,
    )


def check(program, *inputs, ulps=0):
    """`program(np, *inputs)` gives NumPy's results. They are computed together, in one build."""
    got = flatten(program(frit.numpy, *map(frit.numpy.array, inputs)))
    frit.compute(*got)
    with numpy.errstate(all="ignore"):
        expected = flatten(program(numpy, *map(numpy.array, inputs)))
    for place, (one, other) in enumerate(zip(got, expected, strict=True)):
        assert_same(one, other, ulps, f"result {place}")


def run_python(*arguments, cwd=None, **environment):
    """Another interpreter; a value of `None` unsets a variable."""
    variables = {k: str(v) for k, v in {**os.environ, **environment}.items() if v is not None}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=variables, capture_output=True, text=True, timeout=300
    )


def output_of(source, **environment):
    done = run_python("-c", textwrap.dedent(source), **environment)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


# Open MPI in a container: perhaps as root, on few cores, and through shared memory alone.
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


def on_two_ranks(script):
    # `-m mpi4py` ends both ranks if one raises.
    command = ["mpiexec", "--oversubscribe", "-n", "2", sys.executable, "-m", "mpi4py", script]
    done = subprocess.run(
        command, env=os.environ | MPI_SETTINGS, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def inputs():
    """Host arrays by name, for `agree`."""
    random = numpy.random.default_rng(0)
    cube = random.integers(-9, 10, (3, 4, 5))
    return {
        "v": numpy.array([3.5, -1, 4, 1, -5, 9, 2, 6, 3.5]),
        "m": random.normal(size=(4, 5)),
        "c": cube,
        "i": numpy.array([2, 0, -1, 2]),
        "k": numpy.array([3, 1, 4, 1, 5, 9, 2, 6, 5, 3], "int32"),
        "n": numpy.array([[1, numpy.nan, 3, -2], [numpy.nan] * 4, [0, 5, numpy.nan, numpy.nan]]),
        "z": (random.normal(size=(2, 3)) + 1j * random.normal(size=(2, 3))),
        "f": random.normal(size=(2, 6)).astype("float32"),
        "e": numpy.zeros((0, 3)),
    }


def agree(source, rtol=0):
    """The statements give NumPy's last value or type of error, and leave the same inputs."""
    *statements, last = source.split("; ")
    outcomes = []
    for np in (numpy, frit.numpy):
        given = {name: np.array(value) for name, value in inputs().items()}
        names = {"np": np, "numpy": numpy, **given}
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                exec("\n".join(statements), names)
                results = flatten(eval(last, names))
        except (ValueError, TypeError, IndexError, OverflowError, ZeroDivisionError) as error:
            results = error
        outcomes.append((results, list(given.values())))
    (expected, expected_inputs), (got, got_inputs) = outcomes
    if isinstance(expected, Exception):
        kinds = [kind for kind in type(expected).__mro__ if kind.__module__ == "builtins"]
        assert isinstance(got, kinds[0]), f"{expected!r} was expected, not {got!r}"
        got = expected = []
    elif isinstance(got, Exception):
        raise got
    for one, other in zip([*got, *got_inputs], [*expected, *expected_inputs], strict=True):
        assert isinstance(one, _core.Array) == isinstance(other, numpy.ndarray)
        one, other = elements(one), elements(other)
        if rtol and other.dtype.kind in "fc":
            numpy.testing.assert_allclose(one, other, rtol, rtol / 10, strict=True)
        else:
            numpy.testing.assert_array_equal(one, other, strict=True)


def cases(text):
    """One case for each line, with the lines beneath it that are indented further."""
    lines = textwrap.dedent(text).strip().replace("\n    ", " ").splitlines()
    return pytest.mark.parametrize("source", lines, ids=[line[:40] for line in lines])
