"""Matrices for the tests of `linalg`, and comparisons of their results."""

import numpy
from numpy.linalg import LinAlgError

import frit.numpy as np
from support import elements, flatten


def stack(*shape, dtype="f8", seed=0):
    parts = numpy.random.default_rng(seed).normal(size=(2, *shape))
    return (parts[0] + 1j * parts[1] if dtype[0] == "c" else parts[0]).astype(dtype)


def adjoint(a):
    return a.mT.conj()


def assert_near(got, expected, epsilons):
    """For each matrix, beside its largest element. `epsilons` may have a number for each."""
    got = elements(got)
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    errors, sizes = (abs(x).reshape(len(got), -1).max(1) for x in (got - expected, expected))
    assert (errors <= epsilons * numpy.finfo(got.dtype).eps * sizes).all()


def compare(program, *inputs, epsilons):
    got, expected = program(np.linalg, *map(np.array, inputs)), program(numpy.linalg, *inputs)
    for one, other in zip(flatten(got), flatten(expected), strict=True):
        assert_near(one, other, epsilons)


def outcome(function, *operands):
    try:
        with numpy.errstate(all="ignore"):
            return [elements(each) for each in flatten(function(*operands))]
    except LinAlgError as error:
        return str(error)
