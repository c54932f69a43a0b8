import numpy
import pytest
import scipy.fft
import scipy.signal

from frit import _core
from frit.cupyx.scipy import fft, signal
from scipy_support import compare, noise

needs_fft = pytest.mark.skipif(not _core.has_fft, reason="built without VkFFT")
MODES = ["full", "same", "valid"]


@needs_fft
@pytest.mark.parametrize("dtype", ["float32", "int32"])
def test_fourier_transforms(dtype):
    def program(f, x):
        return [
            f.fft(x, 8, 0, "ortho", True, 2),
            f.irfft(f.rfft(x)),
            f.ifft2(x, norm="forward"),
            f.rfftn(x, axes=0),
            f.hfft(x),
            f.fftn(x, numpy.array([4, 8])),
            f.fftshift(x),
        ]

    compare(program, fft, scipy.fft, noise((6, 8), dtype), tolerance=16)


@needs_fft
@pytest.mark.parametrize("name", ["dct", "idct", "dst", "idst"])
def test_cosine_and_sine_transforms(name):
    def program(f, x):
        one, many = getattr(f, name), getattr(f, f"{name}n")
        kinds = [(type, norm) for type in (2, 3) for norm in (None, "ortho", "forward")]
        return [
            *(one(x, type, norm=norm) for type, norm in kinds),
            one(x, orthogonalize=True),
            one(x + 2j * x[::-1], norm="ortho"),
            many(x, s=(7, 4)),
        ]

    compare(program, fft, scipy.fft, noise((4, 7)), tolerance=16)


def test_fast_lengths():
    for real in (False, True):
        for target in [*range(300), 10**6 + 1, 10**12 + 1]:
            assert fft.next_fast_len(target, real) == scipy.fft.next_fast_len(target, real)


@pytest.mark.parametrize("dtype", ["int16", "float32", "complex128"])
@pytest.mark.parametrize("mode", MODES)
def test_direct_convolutions(mode, dtype):
    def program(s, a, b):
        pairs = [(a, b), (b, a), (a[0], b[0]), (a, a[::-1])]
        return [f(*pair, mode, "direct") for f in (s.convolve, s.correlate) for pair in pairs]

    compare(
        program, signal, scipy.signal, noise((6, 9), dtype), noise((3, 4), dtype, 1), tolerance=8
    )


@needs_fft
@pytest.mark.parametrize("mode", MODES)
def test_convolutions_by_transforms(mode):
    def program(s, a, b, whole):
        return [
            s.fftconvolve(a, b, mode),
            s.fftconvolve(b, a, mode),
            s.fftconvolve(a[:1], b, mode, axes=1),
            s.oaconvolve(a, b[:1], mode),
            s.correlate(a[0] * 1j, b[0] + 1j, mode, "fft"),
            s.convolve(whole, whole[:4], mode, "fft"),
        ]

    compare(
        program, signal, scipy.signal, noise((6, 9)), noise((3, 4)), noise(9, "int64"), tolerance=16
    )


@pytest.mark.parametrize("boundary", ["fill", "wrap", "symm"])
def test_convolutions_of_planes(boundary):
    def program(s, a, b):
        return [f(a, b, mode, boundary, 2) for f in (s.convolve2d, s.correlate2d) for mode in MODES]

    compare(program, signal, scipy.signal, noise((6, 9)), noise((3, 4), seed=1), tolerance=8)


@pytest.mark.parametrize("taps", [3, 60])
def test_a_weight_that_is_nan_meets_no_padding(taps):
    weights = noise(taps)
    weights[1] = numpy.nan
    compare(lambda s, a, b: s.convolve(a, b), signal, scipy.signal, noise(70), weights, tolerance=8)
