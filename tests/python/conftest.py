import gc
import os

import pytest

from frit import _core

# A fallback must never pass for a feature, and no test may lean on the user's kernel cache.
os.environ["FRIT_FALLBACK"] = "error"
os.environ["FRIT_CACHE_DIR"] = os.devnull


@pytest.fixture(autouse=True)
def fresh_engine():
    """Earlier tests leave no pending work, and no forced shape."""
    gc.collect()
    _core.configure()


@pytest.fixture(params=["cpu", "gpu"])
def kernel_shape(request):
    """Runs the test on fused kernels of each shape."""
    _core.configure(shape=request.param, fusion="always")
    return request.param


@pytest.fixture(params=["always", "never"])
def fusion(request):
    """Runs the test on fused kernels, and on general ones."""
    _core.configure(fusion=request.param)
    return request.param
