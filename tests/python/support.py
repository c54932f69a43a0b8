import contextlib
import os
import subprocess
import sys
import textwrap
from types import SimpleNamespace

import numpy

import frit
import frit.numpy
from frit import _core

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "float32", "float64"]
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


def flatten(results):
    if isinstance(results, tuple | list):
        return [leaf for result in results for leaf in flatten(result)]
    return [results]


def assert_same(got, expected, ulps=0, label=""):
    """The same dtype, shape and kind of object, and elements at most `ulps` apart."""
    assert isinstance(got, frit.numpy.ndarray) == isinstance(expected, numpy.ndarray), label
    got, expected = numpy.asarray(got), numpy.asarray(expected)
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
