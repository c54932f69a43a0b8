import contextlib
import gc
import os
import subprocess
from pathlib import Path

import numpy
import pytest

import frit.cl as cl
from frit import _core
from frit.numpy import _global_state, _matrices

# A fallback must never pass for a feature, and no test may lean on the user's kernel cache.
os.environ["FRIT_FALLBACK"] = "error"
os.environ["FRIT_PLACE"] = "device"  # or small cases would only test NumPy
os.environ["FRIT_CACHE_DIR"] = os.devnull
for name in [name for name in os.environ if name.startswith("PYOPENCL_")]:
    del os.environ[name]
# The tests' many processes would each compile the same kernels.
os.environ.setdefault("POCL_CACHE_DIR", str(Path(__file__).parents[2] / "build" / "pocl"))


def pytest_generate_tests(metafunc):
    from support import KERNEL_STYLES  # it starts the drivers, so it comes after the settings

    if "kernel_style" in metafunc.fixturenames:
        metafunc.parametrize("kernel_style", KERNEL_STYLES, indirect=True)


def pytest_collection_finish():
    gc.freeze()  # so that the collection before each test need not look at all that was imported


@pytest.fixture(autouse=True)
def fresh_engine():
    """Earlier tests leave no pending work, and no forced style."""
    gc.collect()
    _core.configure()


@pytest.fixture(params=["auto", "device"])
def place(request, monkeypatch):
    """Runs the test, and the processes that it starts, with each `FRIT_PLACE`."""
    yield from placed(request.param, monkeypatch)


@pytest.fixture
def by_size(monkeypatch):
    """The default placement."""
    yield from placed("auto", monkeypatch)


def placed(place, monkeypatch):
    # As in a new process, whatever an earlier test has seeded.
    numpy.random.set_bit_generator(numpy.random.MT19937())
    _global_state.unseen = numpy.random.get_bit_generator()
    monkeypatch.setenv("FRIT_PLACE", place)
    _core.set_place(place)
    yield place
    _core.set_place("device")


@pytest.fixture
def kernel_style(request):
    """Runs the test on fused kernels of each style."""
    _core.configure(style=request.param, fusion="always")
    return request.param


@pytest.fixture(params=["always", "never"])
def fusion(request):
    """Runs the test on fused kernels, and on general ones."""
    _core.configure(fusion=request.param)
    return request.param


@pytest.fixture
def no_lapack(monkeypatch):
    """LAPACK would hide a kernel that doubts every matrix."""
    monkeypatch.delattr(_matrices, "_settle")


@pytest.fixture
def context():
    return cl.create_some_context(interactive=False)


@pytest.fixture
def queue(context):
    made = cl.CommandQueue(context)
    yield made
    # Else what its commands hold is freed during a later test, which may be counting bytes.
    with contextlib.suppress(cl.Error):
        made.finish()


@pytest.fixture
def build(context, tmp_path_factory):
    """Builds a source. Tests share a cache, so some of them see a program that came from it."""
    folder = tmp_path_factory.getbasetemp() / "programs"
    return lambda source, options=None: cl.Program(context, source).build(options, cache_dir=folder)


@pytest.fixture
def styled_queue(kernel_style, queue):
    """A queue whose arrays and snippets use kernels of each style."""
    return queue


@pytest.fixture(scope="session")
def shim_library(tmp_path_factory):
    built = tmp_path_factory.mktemp("shim") / "shim.so"
    source = Path(__file__).parents[1] / "shim" / "shim.cpp"
    subprocess.run(["c++", "-std=c++20", "-shared", "-fPIC", source, "-o", built], check=True)
    return built
