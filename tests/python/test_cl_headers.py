import itertools
import pathlib

import numpy as np
import pytest
from scipy import special

import frit.cl as cl
from cl_support import buffer_of, read

INCLUDE = pathlib.Path(cl.__file__).parent / "include"
OPTIONS = ["-I", INCLUDE, "-Werror", "-cl-std=CL1.2"]

UNARY = ["sqrt", "exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh"]

# What a kernel computes from `a` and `b`, with C for the prefix, and the same in NumPy.
ARITHMETIC = {
    "C_new(C_imag(a), C_real(b))": lambda a, b: a.imag + 1j * b.real,
    "C_new(a.y, b.x)": lambda a, b: a.imag + 1j * b.real,
    "C_fromreal(C_abs(a))": lambda a, b: abs(a),
    "C_fromreal(C_abs_squared(a))": lambda a, b: abs(a) ** 2,
    "C_new(C_eq(a, a), C_eq(a, C_conj(a)))": lambda a, b: np.ones_like(a),
    "C_neg(a)": lambda a, b: -a,
    "C_conj(a)": lambda a, b: a.conj(),
    "C_add(a, b)": lambda a, b: a + b,
    "C_addr(a, b.real)": lambda a, b: a + b.real,
    "C_radd(a.real, b)": lambda a, b: a.real + b,
    "C_sub(a, b)": lambda a, b: a - b,
    "C_mul(a, b)": lambda a, b: a * b,
    "C_mulr(a, b.real)": lambda a, b: a * b.real,
    "C_rmul(a.real, b)": lambda a, b: a.real * b,
    "C_fma(a, b, C_mulr(b, a.real))": lambda a, b: a * b + b * a.real,
    "C_divide(a, b)": lambda a, b: a / b,
    "C_divider(a, b.real)": lambda a, b: a / b.real,
    "C_rdivide(a.real, b)": lambda a, b: a.real / b,
}
POWERS = {
    "C_pow(a, b)": lambda a, b: a**b,
    "C_powr(a, b.real)": lambda a, b: a**b.real,
    "C_rpow(a.real, b)": lambda a, b: (a.real + 0j) ** b,
}
EXPRESSIONS = [*ARITHMETIC, *POWERS, *(f"C_{name}(a)" for name in UNARY)]

COMPLEX = """
#include <pyopencl-complex.h>

kernel void apply(global C_t *out, global const C_t *first, global const C_t *second, int which) {
    const size_t i = get_global_id(0);
    const C_t a = first[i], b = second[i];
    switch (which) { CASES }
}
"""

BESSEL = """
#include <pyopencl-bessel-j.cl>
#include <pyopencl-bessel-y.cl>
#include <pyopencl-bessel-j-complex.cl>
#include <pyopencl-hankel-complex.cl>

kernel void apply(global cdouble_t *out, global const cdouble_t *first,
                  global const cdouble_t *second, int which) {
    const size_t i = get_global_id(0);
    const double v = first[i].real, x = second[i].real;
    cdouble_t a = cdouble_new(0, 0), b = a;
    switch (which) {
        case 0: a.real = bessel_jv(v, x); break;
        case 1: a.real = bessel_yn((int)v, x); break;
        case 2: a.real = bessel_j0(x); b.real = bessel_j1(x); break;
        case 3: a.real = bessel_y0(x); b.real = bessel_y1(x); break;
        case 4: bessel_j_complex((int)v, second[i], &a, &b); break;
        case 5: hankel_01_complex(second[i], &a, &b, (int)v); break;
    }
    out[i] = a;
    out[i + get_global_size(0)] = b;
}
"""
BESSEL_CASES = ["jv", "yn", "j01", "y01", "j_complex", "hankel"]


def launcher(source, cases, dtype, outputs):
    """Builds once for the module, and launches in groups of one size, which compiles once."""
    context = cl.create_some_context(interactive=False)
    queue, kernel = cl.CommandQueue(context), cl.Program(context, source).build(OPTIONS).apply

    def launch(case, first, second=0):
        first, second = np.broadcast_arrays(first, second)
        out = buffer_of(context, np.zeros(outputs * first.size), dtype)
        inputs = [buffer_of(context, each.ravel(), dtype) for each in (first, second)]
        kernel(queue, (first.size,), (1,), out, *inputs, np.int32(cases.index(case)))
        results = np.array(read(queue, out, dtype), dtype).reshape(outputs, *first.shape)
        return results[0] if outputs == 1 else results

    return launch


@pytest.fixture(scope="module", params=[np.complex64, np.complex128])
def dtype(request):
    return request.param


@pytest.fixture(scope="module")
def compute(dtype):
    cases = "".join(f"case {i}: out[i] = {each}; break;\n" for i, each in enumerate(EXPRESSIONS))
    source = COMPLEX.replace("CASES", cases)
    if dtype is np.complex64:
        source = "#define double no_doubles_here\n" + source.replace("C_", "cfloat_")
    else:
        source = "#define PYOPENCL_DEFINE_CDOUBLE\n" + source.replace("C_", "cdouble_")
    return launcher(source, EXPRESSIONS, dtype, 1)


@pytest.fixture(scope="module")
def bessel():
    return launcher(BESSEL, BESSEL_CASES, np.complex128, 2)


def scattered(low, high, seed=0, count=2000):
    """Numbers in every direction, with sizes from 10**low to 10**high."""
    rng = np.random.default_rng(seed)
    return 10 ** rng.uniform(low, high, count) * np.exp(2j * np.pi * rng.random(count))


def grid(parts, dtype):
    return np.array([complex(*pair) for pair in itertools.product(parts, repeat=2)], dtype)


def assert_close(actual, expected, tolerance, size=None):
    size = abs(expected) if size is None else size
    assert np.max(abs(actual - expected) / size) <= tolerance


def assert_parts_match(actual, expected):
    limits = np.finfo(actual.dtype)
    for part in (np.real, np.imag):
        np.testing.assert_allclose(part(actual), part(expected), 8 * limits.eps, limits.tiny)


@pytest.mark.parametrize("expression", ARITHMETIC)
def test_arithmetic_agrees_with_numpy(compute, dtype, expression):
    a, b = (scattered(-3, 3, seed).astype(dtype) for seed in (1, 2))
    expected = ARITHMETIC[expression](a.astype(complex), b.astype(complex))
    assert_close(compute(expression, a, b), expected, 4 * np.finfo(dtype).eps)


@pytest.mark.parametrize("expression", POWERS)
def test_powers_agree_with_numpy(compute, dtype, expression):
    a, b = scattered(-1, 1, 1).astype(dtype), scattered(-2, 0.3, 2).astype(dtype)
    expected = POWERS[expression](a.astype(complex), b.astype(complex))
    assert_close(compute(expression, a, b), expected, 16 * np.finfo(dtype).eps)


@pytest.mark.parametrize("name", UNARY)
def test_functions_agree_with_numpy(compute, dtype, name):
    z = np.concatenate([scattered(-8, 1.9), 1 + scattered(-6, -1), np.pi / 2 + scattered(-6, -1)])
    z = z.astype(dtype)
    expected = getattr(np, name)(z.astype(complex))
    assert_close(compute(f"C_{name}(a)", z), expected, 8 * np.finfo(dtype).eps)


@pytest.mark.parametrize("name", UNARY)
def test_zeros_infinities_and_extremes_are_as_in_numpy(compute, dtype, name):
    limits = np.finfo(dtype)
    sizes = [0.0, limits.tiny, 1.0, 2.5, 30.0, np.log(limits.max) + 0.25, limits.max, np.inf]
    z = grid([*sizes, *(-size for size in sizes), np.nan], dtype)
    with np.errstate(all="ignore"):
        expected = getattr(np, name)(z)
    actual, finite = compute(f"C_{name}(a)", z), np.isfinite(z)
    assert_parts_match(actual[finite], expected[finite])
    for part in (np.real, np.imag):
        np.testing.assert_array_equal(*(np.signbit(part(w[finite])) for w in (actual, expected)))
    # C leaves the sign of an infinity open beside a NaN.
    for w in (actual, expected):
        w.real[np.isnan(w.imag)] = abs(w.real[np.isnan(w.imag)])
        w.imag[np.isnan(w.real)] = abs(w.imag[np.isnan(w.real)])
    assert_parts_match(actual, expected)


def test_division_and_size_do_not_leave_the_range_needlessly(compute, dtype):
    limits = np.finfo(dtype)
    for unit in (2.0 ** (limits.maxexp - 3), float(limits.tiny)):
        quotient = compute("C_divide(a, b)", (7 + 6j) * unit, np.array([5 + 6j, 6 - 5j]) * unit)
        assert_parts_match(quotient, (7 + 6j) / np.array([5 + 6j, 6 - 5j]))
        assert_close(compute("C_fromreal(C_abs(a))", (3 + 4j) * unit), 5 * unit, limits.eps)


def test_division_by_zero_and_infinity_is_as_in_numpy(compute, dtype):
    a = grid([0.0, 1.0, -2.0, np.inf, np.nan], dtype)[:, None]
    b = grid([0.0, -0.0, 2.0, np.inf, -np.inf, np.nan], dtype)
    with np.errstate(all="ignore"):
        assert_parts_match(compute("C_divide(a, b)", a, b), a / b)


def test_whole_powers_and_powers_of_zero_are_exact(compute, dtype):
    bases, exponents = np.array([[1j], [-2], [1 + 1j]]), np.arange(-9, 10)
    np.testing.assert_array_equal(compute("C_pow(a, b)", bases, exponents), bases**exponents)
    of_zero = compute("C_pow(a, b)", 0, [0, 2, 0.5, 1 + 1j, -1, 1j])
    np.testing.assert_array_equal(of_zero, [1, 0, 0, 0, np.nan, np.nan])
    assert compute("C_powr(a, b.real)", np.finfo(dtype).max * (1 + 1j), -2) == 0


def test_numbers_pass_by_value_and_cast_and_lie_in_records_as_in_numpy(build, queue):
    source = """
    #include <pyopencl-complex.h>
    #define PYOPENCL_DEFINE_CDOUBLE
    #include <pyopencl-complex.h>
    #include <pyopencl-complex.h>

    typedef struct { float a; cfloat_t b; double c; cdouble_t d; } record;

    kernel void swap(global record *out, cfloat_t narrow, cdouble_t wide) {
        out->b = cfloat_cast(wide);
        out->d = cdouble_cast(narrow);
    }
    """
    record = np.dtype("f4, c8, f8, c16", align=True)
    out = buffer_of(queue.context, np.zeros(1, record), record)
    build(source, OPTIONS).swap(queue, (1,), None, out, np.complex64(1 + 2j), np.complex128(3 - 4j))
    assert read(queue, out, record) == [(0, 3 - 4j, 0, 1 + 2j)]


HEADERS = [str(path.relative_to(INCLUDE)) for path in INCLUDE.rglob("*.*")]


@pytest.mark.parametrize("header", sorted(each for each in HEADERS if each.startswith("pyopencl-")))
def test_a_header_stands_alone_and_may_be_included_twice(build, header):
    source = f"#include <{header}>\n" * 2 + "kernel void nothing(void) {}"
    assert build(source, OPTIONS).num_kernels == 1


# Both sides of each change of method, among others.
POSITIVE = np.concatenate([np.logspace(-5, 5, 500), np.linspace(1, 45, 353), [1e9, 1e14]])


def envelope(v, x):
    """The size of J, except that it does not dip at the zeros."""
    return np.where(x > abs(v), np.hypot(special.jv(v, x), special.yv(v, x)), abs(special.jv(v, x)))


@pytest.mark.parametrize("v", [0, 1, 2, 7, 29, -3, 0.25, 0.5, 1.5, 12.7, -0.3, -0.5, -6.2, -20.5])
def test_j_of_a_real_number_agrees_with_scipy(bessel, v):
    x = POSITIVE
    assert_close(bessel("jv", v, x)[0], special.jv(v, x), 2e-13, envelope(v, x))


@pytest.mark.parametrize("n", [0, 1, 2, 7, 29, -3, -4])
def test_y_agrees_with_scipy(bessel, n):
    x = POSITIVE
    assert_close(bessel("yn", n, x)[0], special.yv(n, x), 2e-13, abs(special.hankel1(n, x)))


def test_orders_0_and_1_have_their_own_names(bessel):
    x, orders = POSITIVE, np.array([[0], [1]])
    size = abs(special.hankel1(orders, x))
    assert_close(bessel("j01", 0, -x), special.jv(orders, -x), 1e-14, envelope(orders, x))
    assert_close(bessel("y01", 0, x), special.yv(orders, x), 1e-14, size)


def test_high_orders_neither_overflow_nor_underflow_on_the_way(bessel):
    v, x = np.array([150, 400.5, 1000, 1000, 1000]), np.array([2.5, 70, 500, 1000, 3000])
    assert_close(bessel("jv", v, x)[0], special.jv(v, x), 2e-12)
    v, z = np.array([150, 2000, 0]), np.array([2 + 2j, 10 + 1400j, 1 - 700j])
    assert_close(bessel("j_complex", v, z)[0], special.jv(v, z), 2e-12)


@pytest.mark.parametrize(
    ("case", "v", "x", "expected"),
    [
        ("jv", 0, 0, 1),
        ("jv", 2.5, 0, 0),
        ("jv", -0.5, 0, np.inf),
        ("jv", -1.5, 0, -np.inf),
        ("jv", -201.5, 0.1, -np.inf),
        ("jv", 0.5, -1, np.nan),
        ("jv", 3, np.inf, 0),
        ("jv", 3, np.nan, np.nan),
        ("jv", np.nan, 3, np.nan),
        ("jv", 1e300, 5, 0),
        ("jv", 1e12, 1e12, np.nan),
        ("yn", 0, 0, -np.inf),
        ("yn", -1, 0, np.inf),
        ("yn", 1, 1e-310, -np.inf),
        ("yn", 2**31 - 1, 1, -np.inf),
        ("yn", 2, -1, np.nan),
        ("yn", 2, np.inf, 0),
        ("j_complex", 0, 0, 1),
        ("j_complex", 2**31 - 1, 1j, 0),
        ("j_complex", -(2**31), 5j, 0),
        ("j_complex", 10**6, 1e10j, np.nan),
        ("j_complex", 1, np.nan, np.nan),
        ("hankel", 1, 0, complex(1, -np.inf)),
        ("hankel", 1, 1e300j, 0),
        ("hankel", 1, np.nan, np.nan),
    ],
)
def test_bessel_functions_at_the_edges(bessel, case, v, x, expected):
    np.testing.assert_array_equal(bessel(case, v, x)[0], expected)


@pytest.mark.parametrize("v", [0, 1, 5, 40, -1, -6])
def test_j_of_a_complex_number_agrees_with_scipy(bessel, v):
    z = np.concatenate([scattered(-5, 2.8), scattered(0, 2), [30j, -3j, -7, 1000 + 1j, -1e6 - 2j]])
    expected = special.jv([[v], [v + 1]], z)
    assert_close(bessel("j_complex", v, z), expected, 5e-13)


def test_j_is_real_on_the_real_axis(bessel):
    assert not bessel("j_complex", 3, np.linspace(-50, 50, 101)).imag.any()


@pytest.mark.parametrize(("ifexpon", "reference"), [(1, special.hankel1), (0, special.hankel1e)])
def test_hankel_functions_agree_with_scipy(bessel, ifexpon, reference):
    cut = [complex(-x, zero) for x in (1, 5, 50) for zero in (0.0, -0.0, 1e-9, -1e-9)]
    z = np.concatenate([scattered(-5, 2.8), scattered(0, 1.5), cut, [2j, -2j, 9j, -9j, 1e6]])
    assert_close(bessel("hankel", ifexpon, z), reference([[0], [1]], z), 2e-14)
