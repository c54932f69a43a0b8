"""Every row of the table of operations, on every dtype that it computes in."""

import itertools

import numpy
import pytest

import frit
import frit.numpy as np
from support import DTYPES, FLOATS, UFUNCS, assert_same, check, uniform

# OpenCL's own bounds on its library functions, and one more for NumPy's. The rest are exact.
ULPS = {
    "arccos": 5, "arccosh": 5, "arcsin": 5, "arcsinh": 5, "arctan": 6, "arctan2": 7, "arctanh": 6,
    "cbrt": 3, "cos": 5, "cosh": 5, "exp": 4, "exp2": 4, "expm1": 4, "hypot": 5, "log": 4,
    "log10": 4, "log1p": 3, "log2": 4, "logaddexp": 8, "logaddexp2": 8, "power": 17, "sin": 5,
    "sinh": 5, "tan": 6, "tanh": 6,
}  # fmt: skip


def notable_values(dtype):
    if dtype == "bool":
        return numpy.array([False, True])
    if dtype in FLOATS:
        limits = numpy.finfo(dtype)
        sizes = [0, limits.smallest_subnormal, limits.tiny, 1e-3, 0.3, 0.5, 1, 1.5, 2, 2.5, 7, 100]
        sizes += [12345.678, limits.max, numpy.inf]
        return numpy.array([*sizes, *(-numpy.array(sizes)), numpy.nan], dtype)
    limits = numpy.iinfo(dtype)
    values = [0, 1, 2, 3, 7, limits.bits - 1, limits.bits, 100, limits.max - 1, limits.max]
    if limits.min < 0:
        values += [-1, -2, -7, -100, limits.min + 1, limits.min]
    return numpy.array(values, dtype)


def operands_for(name, first, second):
    if getattr(numpy, name).nin == 1:
        return (first,)
    return (first, second & 63) if name == "power" and first.dtype.kind == "i" else (first, second)


def computes_in(name, dtype):
    ufunc = getattr(numpy, name)
    try:
        return ufunc.resolve_dtypes((numpy.dtype(dtype),) * ufunc.nin + (None,))[0] == dtype
    except TypeError:
        return False


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_operation_on_notable_values(kernel_style, dtype):
    values = notable_values(dtype)
    host = numpy.repeat(values, len(values)), numpy.tile(values, len(values))
    device = [np.array(operand) for operand in host]
    names = [name for name in UFUNCS if computes_in(name, dtype) or name == "signbit"]
    results = {name: getattr(np, name)(*operands_for(name, *device)) for name in names}
    frit.compute(*results.values())
    wrong = []
    for name, got in results.items():
        with numpy.errstate(all="ignore"):
            expected = getattr(numpy, name)(*operands_for(name, *host))
        if name == "reciprocal" and dtype not in FLOATS:
            expected[host[0] == 0] = 0  # NumPy's is whatever the processor makes of infinity
        try:
            assert_same(got, expected, ULPS.get(name, 0), name)
        except AssertionError as error:
            wrong.append(str(error))
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("dtype", FLOATS)
def test_zeros_have_numpys_signs(dtype):
    def program(np, a, b):
        results = [a + b, a - b, a * b, -a, abs(a), a // b, a % b, np.sqrt(a), np.ceil(a - 0.5)]
        return [np.signbit(np.where(result == 0, result, 0)) for result in results]

    values = numpy.array([0.0, -0.0, 1, -1, 2], dtype)
    check(program, values[:, None], values)


@pytest.mark.parametrize("source", DTYPES)
def test_casts(kernel_style, source):
    values = notable_values(source)

    def program(np, everything, in_range):
        # Out of range, the result of casting a float to an integer is the processor's business.
        truncates = source in FLOATS
        return [(in_range if truncates and "int" in to else everything).astype(to) for to in DTYPES]

    check(program, values, values[(values >= 0) & (values <= 100)])


def test_negative_and_large_floats_truncate():
    values = numpy.array([-0.9, -1.5, -100.7, 3e9, 2.0**62])
    check(lambda np, x: [x.astype("int64"), x[:3].astype("int8"), x[3:4].astype("uint32")], values)
    check(lambda np, x: x.astype("uint64"), numpy.array([0.5, 2.0**63, 1.5 * 2.0**63]))


def test_float64_is_rounded_to_float16_once():
    just_past_a_tie = numpy.array([1 + 2**-11 + 2**-40, 2**-25 + 2**-60, 65519.999999999])
    check(
        lambda np, x: [x.astype("float16"), np.full(1, 1 + 2**-11 + 2**-40, "float16")],
        just_past_a_tie,
    )


@pytest.mark.parametrize("dtype", FLOATS)
def test_fused_arithmetic_has_numpys_bits(kernel_style, dtype):
    def program(np, a, b, c):
        return a * b + c, np.sqrt(a / b - c * 0.1), a / 4 * 2, (a + 1) - 1

    check(program, *uniform((3, 20011)).astype(dtype))


def test_narrow_integers_wrap_at_each_step(kernel_style):
    def program(np, a):
        return (a + a) // 2, (a * 3).astype("int64"), a + 1 > a, abs(a) >= 0

    for dtype in ("int8", "int32"):
        check(program, notable_values(dtype))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_library_functions_give_the_same_bits_in_every_position(kernel_style, dtype):
    """Whole vectors, tails, strides, broadcasts and other neighbours all compute one function."""
    host = (uniform(1003) * 20).astype(dtype)
    host[::7] *= 1e6
    host[::31] = numpy.inf

    def function(x):
        return [np.sin(x), np.cos(x), np.tan(x), np.exp(-x), np.tanh(x), np.log(x), x**0.37]

    x = np.array(host)
    order = numpy.argsort(host)
    variants = [
        (x[::-1], slice(None, None, -1)),
        (x[1000:], slice(1000, None)),
        (np.array(host[order]), order),
    ]
    whole = function(x)
    others = [function(operand) for operand, _ in variants]
    frit.compute(*whole, *itertools.chain(*others))
    for results, (_, places) in zip(others, variants, strict=True):
        for result, reference in zip(results, whole, strict=True):
            assert_same(result, numpy.asarray(reference)[places])


def test_a_huge_neighbour_does_not_spoil_a_periodic_function():
    x = numpy.tile(numpy.array([1e-30, 5e-4, 3e7, 1, numpy.nan, -0.01, 1e30], "float32"), 9)
    check(lambda np, x: [np.sin(x), np.cos(x), np.tan(x)], x, ulps=ULPS["tan"])


def test_a_recomputed_value_equals_itself(kernel_style):
    x = np.arange(1, 100001, dtype=np.float32)
    y = np.sin(x * 0.37 + 0.1) * x + 0.3
    assert (y == float(y.max())).any()


def test_small_powers(fusion):
    x = numpy.array([-numpy.inf, -2.5, -0.0, 0.0, 0.3, 7.0, numpy.nan])
    check(lambda np, x: [x**2, x**0.5, x**-1, x**1, x**0], x)
    check(lambda np, x: [x**3, x**4.0, x**5, 2**x], x, ulps=2)
    check(lambda np, n: [n**2, n**3, n**4, n**7, n**2.0, 3**n], numpy.arange(9, dtype="int16"))


def test_a_negative_integer_power_is_refused_at_once():
    with pytest.raises(ValueError, match="negative integer powers"):
        np.arange(3) ** -1


def test_a_negative_exponent_in_an_array_is_refused_by_the_call():
    base = np.arange(3)
    with pytest.raises(ValueError, match="power: integers to negative"):
        base ** np.array([1, -1, 2])
    assert base.tolist() == [0, 1, 2]


def test_out_and_in_place_operators(fusion):
    def program(np, a, b):
        view = a[1:]
        a += b
        a **= 2
        assert np.multiply(a, 0.5, out=b) is b
        np.negative(b[::-1], b)
        return a, b, view

    check(program, uniform(5), uniform(5, "float32", seed=1))


def test_bad_operands_raise_and_change_nothing():
    a = np.arange(3)
    with pytest.raises(ValueError, match=r"add: .* \(3,\) \(4,\)"):
        a += np.arange(4)
    with pytest.raises(ValueError, match=r"\(3,\) cannot hold .* \(2, 3\)"):
        a += np.ones((2, 3), int)
    with pytest.raises(TypeError, match="float64 to int64"):
        a += 0.5
    with pytest.raises(TypeError, match="bitwise_and: not supported for float64"):
        a * 1.0 & 1
    assert a.tolist() == [0, 1, 2]
