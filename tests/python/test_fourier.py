import numpy
import pytest

import frit
import frit.numpy as np
import shim
from frit import _core
from support import agree, cases, counting, output_of

pytestmark = pytest.mark.skipif(not _core.has_fft, reason="this build has no VkFFT")


@cases("""
    F = np.fft; F.fft(m), F.ifft(m, norm="ortho"), F.fft(c, 4), F.ifft(m, 5, 0, "forward"),
        F.fft(e), F.fft(v, 1), F.fft(m, out=np.zeros((4, 5), complex))
    F = np.fft; F.rfft(m), F.rfft(m, axis=0), F.irfft(z), F.irfft(z, 5), F.irfft(m, 4, 0),
        F.irfft(z[:, :2], 5), F.irfft(z, 1), F.hfft(z), F.ihfft(m, norm="ortho")
    F = np.fft; F.fft2(m), F.ifftn(c), F.rfft2(c, axes=(2, 1)), F.irfftn(c, (4, 5), (0, 1)),
        F.irfft2(F.rfft2(m), m.shape), F.fftn(c, (-1, 4), (0, 2))
    F = np.fft; F.fft(f).dtype.itemsize, F.irfft(f, 6).dtype.itemsize
    F = np.fft; F.fftfreq(5, 0.1), F.fftfreq(6), F.rfftfreq(7, 2), F.fftshift(c), F.ifftshift(m, 1)
    F = np.fft; F.irfft(np.array([1 + 1e19j, 2, 3]), 5), F.irfft([1, 2, 3, complex(4, np.inf)])
    np.fft.fft(m, 0)
    np.fft.fft(m, axis=2)
    np.fft.fft(m, norm="none")
    np.fft.rfft(z)
""")
def test_numpys_names(source):
    agree(source, rtol=1e-12)


# Small radices, a prime, and lengths that take more than one pass.
@pytest.mark.parametrize(
    ("length", "dtype"),
    [(2, "c8"), (1001, "c8"), (1024, "c16"), (97, "c16"), (65536, "c8"), (5003, "c16")],
)
def test_lengths(length, dtype):
    host = numpy.random.default_rng(0).normal(size=(3, 2 * length)).view(complex).astype(dtype)
    expected = numpy.fft.fft(host.astype(complex))
    signal = np.array(host)
    for _ in range(2):
        error = numpy.linalg.norm(numpy.asarray(np.fft.fft(signal)) - expected)
        assert error < 10 * numpy.finfo(dtype).eps * numpy.linalg.norm(expected)
    numpy.testing.assert_array_equal(signal, host)


def test_a_repeat_compiles_nothing_and_keeps_no_memory():
    signal = np.array(numpy.ones((3, 65536), "complex64"))
    frit.compute(np.fft.fft(signal))
    with counting() as used:
        frit.compute(np.fft.fft(signal))
    assert (used.kernels_compiled, used.bytes_in_use) == (0, 0)


def test_a_build_without_vkfft_falls_back_visibly(monkeypatch):
    monkeypatch.setattr(_core, "has_fft", False)
    with pytest.raises(frit.FallbackWarning, match=r"fft\.rfft2: .* built without VkFFT"):
        np.fft.rfft2(np.ones((2, 2)))


def test_a_transform_leaves_the_locale_alone():
    source = """
        import locale, frit.numpy as np
        np.fft.fft(np.ones(16)).tolist()
        print(locale.getencoding())
    """
    assert output_of(source, LC_ALL="C.UTF-8") == "UTF-8"


def close_in_norm(got, expected, dtype):
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    error = numpy.linalg.norm(numpy.asarray(got) - expected)
    assert error < 10 * numpy.finfo(dtype).eps * numpy.linalg.norm(expected)


@pytest.mark.parametrize(
    ("shape", "axes", "dtype"),
    [
        ((40_000,), (0,), "f4"),
        ((3, 1 << 17), (1,), "f8"),
        ((20_000, 4), (1,), "f8"),
        ((50, 2, 84), (0, 2), "f4"),
        ((16_384, 3), (0,), "f8"),
        ((130, 262), (0, 1), "f4"),
        ((6, 194, 35), (0, 2, 1), "f8"),
    ],
)
def test_large_real_signals_on_any_axes(shape, axes, dtype):
    host = numpy.random.default_rng(0).normal(size=shape).astype(dtype)
    close_in_norm(np.fft.rfftn(np.array(host), axes=axes), numpy.fft.rfftn(host, axes=axes), dtype)
    # This is not the spectrum of a real signal, so some imaginary parts must be ignored.
    spectrum = host + 1j * host[::-1]
    got = np.fft.irfftn(np.array(spectrum), [shape[axis] for axis in axes], axes)
    close_in_norm(got, numpy.fft.irfftn(spectrum, [shape[axis] for axis in axes], axes), dtype)


def test_the_ends_of_a_real_signals_spectrum_are_real():
    spectrum = np.fft.rfft(np.array(numpy.random.default_rng(0).normal(size=(9, 4096))))
    assert not spectrum[:, [0, -1]].imag.any()


@pytest.mark.parametrize("order", "CF")
def test_several_axes_need_no_pass_between_them(order):
    signal = np.array(numpy.ones((8, 16, 32), complex), order=order)
    steps = [line.split()[1] for line in frit.explain(np.fft.fftn(signal)).splitlines()[1:]]
    assert sum(step.startswith("map") for step in steps) == 1


def test_a_real_transform_is_one_pass():
    signal = np.array(numpy.ones((64, 1024)))
    with counting() as used:
        frit.compute(np.fft.rfft(signal))
    assert used.kernels_launched == 1


def test_real_rows_do_not_affect_each_other():
    host = numpy.random.default_rng(0).normal(size=(4, 60))
    host[0] *= 1e100
    host[2, 7] = numpy.nan
    spectra = np.fft.rfft(np.array(host))
    close_in_norm(spectra[1::2], numpy.fft.rfft(host[1::2]), "f8")
    close_in_norm(np.fft.irfft(spectra)[1::2], host[1::2], "f8")
    close_in_norm(spectra[1::2], numpy.fft.rfft(host[1::2]), "f8")


@pytest.mark.slow
@pytest.mark.parametrize("limit", ["kernel_group_size", "group_size"])
def test_transforms_keep_within_small_work_groups(shim_library, limit):
    program = "import test_fourier; test_fourier.transform_many_shapes()"
    shim.run(shim_library, program, {"is_gpu": 1, "local_memory": 32768, limit: 64})


def transform_many_shapes():
    for shape in [(300, 16), (3, 1001), (2, 4096), (1, 65536), (2, 331), (256, 40)]:
        host = numpy.random.default_rng(0).normal(size=shape).astype("f4")
        close_in_norm(np.fft.rfft2(np.array(host)), numpy.fft.rfft2(host), "f4")
