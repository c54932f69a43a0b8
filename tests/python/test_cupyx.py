import importlib

import numpy
import pytest
import scipy.fft
import scipy.linalg
import scipy.ndimage
import scipy.special

import frit
import frit.cupy as cp
from frit import _core, cupyx
from frit.cupyx.scipy import ndimage, sparse, special
from scipy_support import compare, noise
from support import counting, output_of, run_python


@pytest.fixture
def allowed(monkeypatch):
    monkeypatch.setenv("FRIT_FALLBACK", "allow")


def test_as_cupy_replaces_cupyx(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import cupy, cupyx, cupyx.scipy.linalg, cupyx.scipy.sparse.linalg\n"
        "from cupyx.scipy.special import erfcinv\n"
        "from cupyx.scipy import sparse, stats\n"
        "print(cupyx.__name__, stats.__name__, sparse.eye(2) @ erfcinv(cupy.ones(2)))"
    )
    done = run_python("-m", "frit", "--as", "cupy", script)
    assert done.stdout.split() == ["frit.cupyx", "frit.cupyx.scipy.stats", "[0.", "0.]"], (
        done.stderr
    )


def test_the_devices_functions_need_no_scipy():
    printed = output_of("""
        import sys
        sys.modules["scipy"] = None
        import frit.cupy as cp
        from frit.cupyx.scipy import ndimage, sparse, special
        print(sparse.eye(2) @ ndimage.maximum_filter(special.expit(cp.zeros(2)), 2))
        try:
            special.zeta
        except ModuleNotFoundError as error:
            print(error)
    """)
    assert printed.startswith("[0.5 0.5]\ncupyx.scipy.special.zeta")
    assert "install SciPy" in printed


def test_scatters_take_every_value():
    index, values = cp.array([1, 1, 0]), cp.array([2.0, 5, -1])
    results = [cp.zeros(2) for _ in range(3)]
    for scatter, a in zip(
        [cupyx.scatter_add, cupyx.scatter_max, cupyx.scatter_min], results, strict=True
    ):
        scatter(a, index, values)
    assert [each.tolist() for each in results] == [[-1, 7], [0, 5], [-1, 0]]


def test_pinned_arrays_take_a_transfer():
    x = cp.arange(6.0).reshape(2, 3).T
    host = cupyx.empty_like_pinned(x)
    assert x.get(out=host) is host
    assert (host.tolist(), host.flags.f_contiguous) == (x.tolist(), True)


def test_a_benchmark_computes_what_the_function_returns():
    x = cp.asarray(noise(100))
    with counting() as used:
        times = cupyx.profiler.benchmark(lambda a: {"y": a * 2}, (x,), n_repeat=5, n_warmup=2)
    assert used.kernels_launched == 7
    assert (times.cpu_times.shape, times.gpu_times.shape) == ((5,), (1, 5))
    assert (times.gpu_times >= times.cpu_times).all()
    assert "GPU-0" in str(times)


@pytest.mark.parametrize(
    "call",
    [
        lambda: special.zeta(cp.ones(2) * 2),
        lambda: special.erf(cp.ones(2, complex)),
        lambda: cupyx.scipy.linalg.expm(cp.eye(2)),
        lambda: sparse.eye(2).max(),
        lambda: sparse.linalg.norm(sparse.eye(2)),
        lambda: ndimage.grey_erosion(cp.ones(4), structure=cp.ones(2)),
    ],
)
def test_the_rest_is_a_counted_fallback(call, monkeypatch):
    with pytest.raises(frit.FallbackWarning, match=r"cupyx\.scipy\."):
        call()
    monkeypatch.setenv("FRIT_FALLBACK", "allow")
    with counting() as used:
        call()
    assert used.host_fallbacks == 1


def test_a_fallback_takes_and_gives_the_devices_arrays(allowed):
    def program(s, a, b):
        return [s.qr(a, pivoting=True), s.solve_toeplitz((a[0], a[1]), b), s.norm(b)]

    compare(program, cupyx.scipy.linalg, scipy.linalg, noise((4, 4)), noise(4))


def test_a_fallback_writes_to_its_outputs(allowed):
    mask, distances, eroded = noise((6, 6)) < 1, cp.zeros((6, 6)), cp.zeros(6)
    ndimage.distance_transform_edt(cp.asarray(mask), distances=distances)
    numpy.testing.assert_array_equal(distances.get(), scipy.ndimage.distance_transform_edt(mask))
    assert ndimage.grey_erosion(cp.ones(6), structure=cp.ones(2) * 3, output=eroded) is eroded
    assert eroded.tolist() == [-2] * 6


def test_sparse_matrices_and_objects_cross_a_fallback(allowed):
    a, b = sparse.diags([1.0, 2.0, 4.0], format="csc"), cp.ones(3)
    a[0, 0] = 8
    assert sparse.linalg.spsolve(a, b).tolist() == [0.125, 0.5, 0.25]
    assert isinstance(sparse.linalg.inv(a), sparse.csc_matrix)
    assert sparse.linalg.splu(a).solve(b).get().tolist() == [0.125, 0.5, 0.25]
    a.setdiag(b)
    x, info = sparse.linalg.minres(sparse.linalg.aslinearoperator(a), b)
    assert (x.get(), info) == (pytest.approx([1, 1, 1]), 0)
    interpolate = importlib.import_module("frit.cupyx.scipy.interpolate")
    line = interpolate.CubicSpline(cp.arange(4), 2 * cp.arange(4))
    assert isinstance(line, interpolate.CubicSpline)
    assert line(cp.array([0.5])).get() == pytest.approx([1])


def test_a_write_to_the_copy_of_an_objects_array_raises(allowed):
    line = cupyx.scipy.interpolate.make_interp_spline(cp.arange(4.0), cp.arange(4.0))
    with pytest.raises(ValueError, match="read-only"):
        line.c[:] = 1
    line.c = cp.ones(4)
    assert line(cp.array([0.5])).get() == pytest.approx([1])


def test_scipy_calls_back_with_its_own_arrays(allowed):
    def program(nd, image):
        return nd.generic_gradient_magnitude(image, nd.sobel)

    compare(program, ndimage, scipy.ndimage, noise((5, 6)), tolerance=4)


def test_modules_below_those_of_the_device(allowed):
    windows = importlib.import_module("frit.cupyx.scipy.signal.windows")
    assert "hann" in windows.__all__
    assert windows.hann(3).get() == pytest.approx([0, 1, 0])


@pytest.mark.skipif(not _core.has_fft, reason="built without VkFFT")
def test_the_transforms_are_a_backend_for_scipy():
    with scipy.fft.set_backend(cupyx.scipy.fft), cupyx.profiler.time_range("transforms"):
        assert scipy.fft.fft(cp.ones(2)).get().tolist() == [2, 0]
        assert type(scipy.fft.fft(numpy.ones(2))) is numpy.ndarray


def test_a_name_that_scipy_lacks_is_missing():
    assert not hasattr(special, "nothing")
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("frit.cupyx.scipy.nothing")
