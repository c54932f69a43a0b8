"""The accuracy of Frit's own library functions, which the CPU style uses on PoCL."""

import itertools
import platform
from pathlib import Path

import numpy
import pytest

import frit
import frit.numpy as np
from frit import _core
from support import output_of

pytestmark = pytest.mark.skipif(
    not frit.default_device().platform.startswith("Portable"), reason="other drivers keep theirs"
)

COUNT = 20_000
DTYPES = ["float32", "float64"]
# The largest error in ulp. All the others are within one.
ULPS = {"fmod": 0, "expm1": 1.25}
# The driver takes the angles from these sizes on, within OpenCL's bound.
HUGE_ANGLES, DRIVERS_ULPS = {"float32": 2.0**17, "float64": 2.0**40}, 4
# The usual range of each function of one operand.
RANGES = {
    **dict.fromkeys(["expm1", "sinh", "cosh"], (-750, 750)),
    **dict.fromkeys(["log2", "log1p", "arccosh", "cbrt"], (-1, 20)),
    **dict.fromkeys(["sin", "cos", "tan"], (-2e5, 2e5)),
    **dict.fromkeys(["arcsin", "arccos", "arctanh"], (-1, 1)),
    **dict.fromkeys(["arctan", "arcsinh", "tanh"], (-20, 20)),
}
NAMES = [*RANGES, "power", "fmod", "arctan2"]


@pytest.fixture(autouse=True)
def own_kernels(fresh_engine):
    _core.configure(style="cpu", fusion="always")


def special_values(dtype):
    limits = numpy.finfo(dtype)
    whole = 2.0**limits.nmant
    sizes = [0, limits.smallest_subnormal, limits.tiny, 0.5, 1 - limits.epsneg, 1, 1 + limits.eps]
    sizes += [1.5, 2, 3, whole - 0.5, whole - 1, whole + 1, 2 * whole - 1, 2 * whole + 2]
    sizes += [limits.max, numpy.inf]
    return numpy.array([*sizes, *(-numpy.array(sizes)), numpy.nan], dtype)


def operands_for(name, dtype):
    random = numpy.random.default_rng(0)
    limits, specials = numpy.finfo(dtype), special_values(dtype)

    def any_bits():
        return numpy.frombuffer(random.bytes(COUNT * limits.bits // 8), dtype)

    def sized(least, most):
        return random.choice([-1, 1], COUNT) * 2 ** random.uniform(least, most, COUNT)

    if name in RANGES:
        parts = [specials, any_bits(), sized(-60, 45), sized(-3, 3), 1 + sized(-limits.nmant, 0)]
        parts += [random.uniform(*RANGES[name], COUNT), numpy.arange(COUNT) * (numpy.pi / 2)]
        return [numpy.concatenate(parts).astype(dtype)]
    least = limits.minexp - limits.nmant
    pairs = [numpy.array(list(itertools.product(specials, specials))).T, (any_bits(), any_bits())]
    pairs += [(sized(*ends), sized(*ends)) for ends in [(-3, 3), (-30, 30), (least, least + 70)]]
    if name == "power":
        pairs.append((sized(-3, 3), random.integers(-40, 40, COUNT)))
        # The results cover the whole range, where the logarithm's error counts most.
        for base in abs(sized(-0.6, 0.6)), abs(any_bits()), 1 + sized(-limits.nmant, -2):
            pairs.append((base, random.uniform(least, limits.maxexp, COUNT) / numpy.log2(base)))
    return [numpy.concatenate(side).astype(dtype) for side in zip(*pairs, strict=True)]


def errors_of(name, operands, got):
    """In ulp. Infinities, NaN and the signs of zeros must be those of the rounded reference."""
    limits = numpy.finfo(got.dtype)
    wider = numpy.longdouble if got.dtype == "float64" else numpy.float64
    exact = getattr(numpy, name)(*(each.astype(wider) for each in operands))
    rounded = exact.astype(got.dtype)
    size = numpy.maximum(abs(exact), limits.tiny)
    errors = abs(got - exact) / numpy.ldexp(wider(limits.eps), numpy.frexp(size)[1] - 1)
    errors[~numpy.isfinite(rounded)] = numpy.inf
    errors[~numpy.isfinite(rounded) & (got == rounded)] = 0
    errors[numpy.signbit(got) != numpy.signbit(rounded)] = numpy.inf
    errors[numpy.isnan(got) & numpy.isnan(rounded)] = 0
    return numpy.where(numpy.isnan(errors), numpy.inf, errors)


@numpy.errstate(all="ignore")
def inaccurate(names, dtype, slack=0):
    operands = {name: operands_for(name, dtype) for name in names}
    results = {name: getattr(np, name)(*map(np.array, operands[name])) for name in names}
    frit.compute(*results.values())
    found = []
    for name, got in results.items():
        errors = errors_of(name, operands[name], numpy.asarray(got))
        if name in ("sin", "cos", "tan"):
            errors[abs(operands[name][0]) >= HUGE_ANGLES[dtype]] /= DRIVERS_ULPS
        worst, bound = errors.argmax(), ULPS.get(name, 1)
        if errors[worst] > (bound and bound + slack):
            found.append((name, float(errors[worst]), [each[worst] for each in operands[name]]))
    return found


@pytest.mark.parametrize("dtype", DTYPES)
def test_errors_are_about_one_ulp(dtype):
    assert inaccurate(NAMES, dtype) == []


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 processors")
@pytest.mark.parametrize(("library", "processor"), [("sse2", "x86-64"), ("avx2", "haswell")])
def test_older_processors(library, processor):
    """The first has no FMA."""
    source = f"""
        import sys
        sys.path.insert(0, {str(Path(__file__).parent)!r})
        from test_library_functions import DTYPES, NAMES, inaccurate
        print([inaccurate(NAMES, dtype, slack=0.5) for dtype in DTYPES])
    """
    settings = {"POCL_KERNELLIB_NAME": library, "POCL_LLVM_CPU_NAME": processor}
    assert output_of(source, **settings) == "[[], []]"


@pytest.mark.parametrize("dtype", DTYPES)
def test_results_that_fit_are_exact(dtype):
    limits = numpy.finfo(dtype)

    def same(function, operands, expected):
        got = function(*(np.array(numpy.array(each, dtype)) for each in operands))
        numpy.testing.assert_array_equal(numpy.asarray(got), numpy.array(expected, dtype))

    most = 2 ** (limits.nmant + 1)
    powers = [(x, y, x**y) for x in range(-300, 300) for y in range(54) if abs(x**y) <= most]
    powers += [(x * x, 1.5, x**3) for x in range(256)]
    exponents = range(limits.minexp - limits.nmant, limits.maxexp)
    twos = [2.0**k for k in exponents]
    powers += [(2, k, 2.0**k) for k in exponents]
    *operands, expected = zip(*powers, strict=True)
    same(np.power, operands, expected)
    same(np.log2, [twos], exponents)
    same(np.cbrt, [[x**3 for x in range(-255, 256)]], range(-255, 256))


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_lane_does_not_depend_on_its_neighbours(dtype):
    """These functions branch on whole vectors."""
    for name in "sin", "tan", "fmod", "power":
        with numpy.errstate(all="ignore"):
            operands = operands_for(name, dtype)
        order = numpy.random.default_rng(1).permutation(len(operands[0]))
        in_order = getattr(np, name)(*map(np.array, operands))
        shuffled = getattr(np, name)(*(np.array(each[order]) for each in operands))
        numpy.testing.assert_array_equal(numpy.asarray(shuffled), numpy.asarray(in_order)[order])
