"""Runs the same call on `frit.cupyx.scipy` and on SciPy."""

import numpy
import scipy.sparse

import frit
import frit.cupy as cp
from frit import _core
from frit.cupyx.scipy import sparse
from support import flatten


def to_device(value):
    if scipy.sparse.issparse(value):
        return getattr(sparse, f"{value.format}_matrix")(value)
    return cp.asarray(value) if isinstance(value, numpy.ndarray) else value


def to_dense(value):
    if sparse.issparse(value):
        assert isinstance(value.data, cp.ndarray)
        return value.get().toarray()
    if scipy.sparse.issparse(value):
        return value.toarray()
    assert not isinstance(value, _core.Array) or isinstance(value, cp.ndarray)
    return cp.asnumpy(value)


def compare(program, own, theirs, *inputs, tolerance=0):
    """`program(module, *inputs)` gives the same results with each module, in the same dtypes.

    `tolerance` is in units of the dtype's precision times the largest finite element of a result.
    """
    got = flatten(program(own, *map(to_device, inputs)))
    frit.compute(*(each for each in got if isinstance(each, _core.ArrayBase)))
    with numpy.errstate(all="ignore"):
        expected = flatten(program(theirs, *(each.copy() for each in inputs)))
    for place, (one, other) in enumerate(zip(got, expected, strict=True)):
        label = f"result {place}"
        assert sparse.issparse(one) == scipy.sparse.issparse(other), label
        assert not isinstance(one, numpy.ndarray) or isinstance(one, cp.ndarray), label
        one, other = to_dense(one), numpy.asarray(to_dense(other))
        assert (one.dtype, one.shape) == (other.dtype, other.shape), label
        if other.dtype.kind not in "fc":
            numpy.testing.assert_array_equal(one, other, err_msg=label)
            continue
        unit = numpy.finfo(other.dtype).eps * abs(other[numpy.isfinite(other)]).max(initial=0)
        numpy.testing.assert_allclose(one, other, rtol=0, atol=tolerance * unit, err_msg=label)


def noise(shape, dtype="float64", seed=0):
    random = numpy.random.default_rng(seed)
    kind = numpy.dtype(dtype).kind
    if kind in "biu":
        return random.integers(-100 if kind == "i" else 0, 2 if kind == "b" else 120, shape, dtype)
    values = random.normal(size=shape)
    return (values + 1j * random.normal(size=shape) if kind == "c" else values).astype(dtype)
