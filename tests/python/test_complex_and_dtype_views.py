import itertools

import numpy
import pytest

import frit
import frit.numpy as np
from frit import _core
from support import DTYPES, UFUNCS, agree, cases, check, counting, uniform


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_every_operation(dtype):
    _core.configure(fusion="never")
    parts = [-3.5, -1, -0.25, -0.0, 0.0, 1e-3, 0.5, 1, 2]
    values = numpy.array([complex(*pair) for pair in itertools.product(parts, parts)], dtype)
    operands = [values, numpy.roll(values, 7)]
    for name in UFUNCS:
        given = operands[: getattr(numpy, name).nin]
        try:
            with numpy.errstate(all="ignore"):
                expected = getattr(numpy, name)(*given)
        except TypeError:
            with pytest.raises(TypeError):
                getattr(np, name)(*map(np.array, given))
            continue
        got = numpy.array(getattr(np, name)(*map(np.array, given)))
        tolerance, finite = 32 * numpy.finfo(dtype).eps, numpy.isfinite(expected)
        assert not numpy.isfinite(got[~finite]).any(), name
        numpy.testing.assert_allclose(
            got[finite], expected[finite], tolerance, tolerance, err_msg=name, strict=True
        )


@pytest.mark.parametrize(
    "name", ["sqrt", "exp", "log", "sinh", "cosh", "tanh", "arcsinh", "arccos", "arctanh", "abs"]
)
def test_special_values(name):
    _core.configure(fusion="never")
    parts = [0, 1.5, -1.5, 1e300, numpy.inf, -numpy.inf, numpy.nan]
    values = numpy.array([complex(*pair) for pair in itertools.product(parts, parts)])
    values = values[(abs(values.imag) != 1e300) | (name[:3] not in "exp sin cos tan")]
    with numpy.errstate(all="ignore"):
        expected = getattr(numpy, name)(values)
    got = numpy.array(getattr(np, name)(np.array(values)))
    # Beside a NaN or an infinite angle, the sign of the other part is not specified.
    for part in (numpy.real, numpy.imag):
        numpy.testing.assert_allclose(abs(part(got)), abs(part(expected)), 1e-13, 1e-290)


def test_promotion():
    for dtype, other in itertools.product(DTYPES, [1j, numpy.complex64(1), numpy.ones(1, "D")]):
        assert (np.ones(1, dtype) * other).dtype == (numpy.ones(1, dtype) * other).dtype


def test_a_chain_is_one_kernel(kernel_style):
    host = (uniform(10_001) * 8).astype(int) + 1j * (uniform(10_001, seed=1) * 8).astype(int)

    def program(np, z):
        w = z[1:] * z[:-1].conj() + 2j
        return np.where(w.real > 9, w, w.imag)

    check(program, host)
    z = np.array(host)
    with counting() as used:
        frit.compute(program(np, z))
    assert used.kernels_launched == 1


@cases("""
    z.sum(), z.prod(0), z.mean(1), z.var(), z.std(0), z.max(), z.argmin(), z.cumprod(), z.any(),
        z**3, z**-2, z**0
    z.astype("complex64"), z.astype(float), z.astype(bool), k.astype(complex), np.full(2, 1 + 2j),
        np.arange(2, dtype="F")
    complex(z[0, 0]), z[0, 0].imag, abs(z), np.array([1, 2j]), f * 1j, np.linspace(0, 1j, 3),
        np.isclose(z, z.conj())
    z.real = 1; z.imag[0] *= 2; z[1] += z.real[0]; part = z.T.imag; z *= 2; part, v.imag, np.real(z)
    v.imag[0] = 1; 0
    v += 1j; 0
    v[0] = 1j; 0
    z // z
""")
def test_complex_arrays_are_numpys(source):
    agree(source, rtol=1e-6)


@cases("""
    v.view("int64"), k.view("uint8"), z.view(float), f.view("complex64"), m[1:, :2].view("f4"),
        v[0].view("u8")
    bits = f.view("uint32"); before = f * 1; bits &= 0x7FFFFFFF; f += 1; bits, before, bits + f
    w = k.view("int16"); w[1] = 1; k[3] = -1; w[[0, 2]] += 1; w, w.sum(), (k > 3).view("uint8")
    w = z.view(float); w[0, 1] = 5; w[:, ::3] += 1; w.ravel()[w.argmax()], z.real + w[:, 1::2]
    odd = np.arange(7, dtype="uint8"); odd[:4].view("uint32")[0] = 0; odd,
        np.zeros(4, "f4").view("i8")
    m.T.view("f4")
    k[:3].view("i8")
""")
def test_dtype_views_are_live(source):
    agree(source)
