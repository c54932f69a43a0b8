"""Result dtypes and refusals are NumPy 2's. Being lazy, most of this launches nothing."""

import itertools
import operator

import numpy
import pytest

import frit.numpy as np
from support import DTYPES, check
from test_elementwise import UFUNCS

NUMBERS = [True, 3, -3, 300, 2**63, 2**70, 0.5, numpy.int8(3), numpy.uint64(3), numpy.float32(2)]


def outcome(module, name, operands):
    arguments = [module.ones(0, o) if isinstance(o, str) else o for o in operands]
    try:
        with numpy.errstate(all="ignore"):
            return getattr(module, name)(*arguments).dtype
    except (TypeError, OverflowError) as error:
        return OverflowError if isinstance(error, OverflowError) else TypeError


@pytest.mark.parametrize("name", UFUNCS)
def test_result_dtype(name):
    if getattr(numpy, name).nin == 1:
        cases = [(dtype,) for dtype in DTYPES]
    else:
        cases = [*itertools.product(DTYPES, DTYPES + NUMBERS), *itertools.product(NUMBERS, DTYPES)]
    outcomes = {case: (outcome(np, name, case), outcome(numpy, name, case)) for case in cases}
    assert {case: pair for case, pair in outcomes.items() if pair[0] != pair[1]} == {}


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "var", "max", "any", "argmin"])
def test_reduction_dtype(name):
    for dtype in DTYPES:
        assert (
            getattr(np.ones(3, dtype), name)().dtype == getattr(numpy.ones(3, dtype), name)().dtype
        )


def test_integers_compare_by_their_true_values():
    def program(np, small, signed, unsigned):
        pairs = [
            (small, 1000),
            (-(2**70), small),
            (unsigned, -1),
            (signed, unsigned),
            (unsigned, signed),
        ]
        return [
            compare(a, b) for a, b in pairs for compare in (operator.lt, operator.eq, operator.ge)
        ]

    signed = numpy.array([-1, 2**63 - 1, 2**53 + 1, 5])
    unsigned = numpy.array([2**64 - 1, 2**63, 2**53, 5], "uint64")
    check(program, numpy.array([-128, 0, 127], "int8"), signed, unsigned)


def test_python_numbers_take_the_arrays_dtype():
    def program(np, single, small):
        return single * 0.1, single == 0.1, small / 3, small + small, np.where(small > 0, single, 2)

    check(program, numpy.array([0.1, 3], "float32"), numpy.array([100, -100], "int8"))


def test_host_operands_are_copied_at_the_call():
    host = numpy.full(1 << 20, 3.0)
    results = np.array(host) * 3, np.ones(1) * host, host + np.zeros(1), numpy.add(host, np.ones(1))
    host[:] = 9
    assert [float(result.max()) for result in results] == [9, 3, 3, 4]
    assert all(isinstance(result, np.ndarray) for result in results)


def test_clip_promotes_its_three_operands_together():
    def program(np, x):
        return np.clip(x, 0.3, np.float64(1)), x.clip(max=0.5), np.clip(x.astype("int8"), 1, 2.5)

    check(program, numpy.array([0.1, 0.7, 3], "float32"))
