import gc
import os

import pytest

import frit.cl as cl
from frit import _core
from support import KERNEL_SHAPES

# A fallback must never pass for a feature, and no test may lean on the user's kernel cache.
os.environ["FRIT_FALLBACK"] = "error"
os.environ["FRIT_CACHE_DIR"] = os.devnull
for name in [name for name in os.environ if name.startswith("PYOPENCL_")]:
    del os.environ[name]


@pytest.fixture(autouse=True)
def fresh_engine():
    """Earlier tests leave no pending work, and no forced shape."""
    gc.collect()
    _core.configure()


@pytest.fixture(params=KERNEL_SHAPES)
def kernel_shape(request):
    """Runs the test on fused kernels of each shape."""
    _core.configure(shape=request.param, fusion="always")
    return request.param


@pytest.fixture(params=["always", "never"])
def fusion(request):
    """Runs the test on fused kernels, and on general ones."""
    _core.configure(fusion=request.param)
    return request.param


@pytest.fixture
def context():
    return cl.create_some_context(interactive=False)


@pytest.fixture
def queue(context):
    return cl.CommandQueue(context)


@pytest.fixture
def build(context, tmp_path_factory):
    """Builds a source. Tests share a cache, so some of them see a program that came from it."""
    folder = tmp_path_factory.getbasetemp() / "programs"
    return lambda source, options=None: cl.Program(context, source).build(options, cache_dir=folder)


@pytest.fixture
def shaped_queue(kernel_shape, context):
    """A queue whose arrays and snippets use kernels of each shape."""
    return cl.CommandQueue(context)
