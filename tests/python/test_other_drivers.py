"""Devices that the test machine does not have."""

import shutil
import subprocess
import sys

import pytest

import frit.cl as cl
import shim
import tour
from support import run_python

OLD = {"is_1_2": 1, "no_float64": 1, "argument_bytes": 256}


@pytest.mark.slow
@pytest.mark.parametrize(
    "traits",
    [OLD, {**OLD, "is_gpu": 1, "group_size": 32, "local_memory": 8192}],
    ids=["old CPU", "small GPU"],
)
def test_every_kind_of_kernel_runs(traits, shim_library):
    assert shim.run(shim_library, "import tour; tour.main()", traits)


@shim.on_shim(OLD)
def test_what_the_device_lacks_is_a_clear_error():
    context = cl.create_some_context(interactive=False)
    with pytest.raises(cl.LogicError, match=r"lacks this call of OpenCL 2\.0"):
        cl.SVMAllocation(context, 64, 0, cl.svm_mem_flags.READ_WRITE)
    with pytest.raises(cl.RuntimeError, match="this_device_has_no_float64"):
        cl.Program(context, "kernel void k(global double *x) {}").build()


@pytest.mark.slow
def test_no_kernel_makes_pocls_compiler_print():
    done = run_python(tour.__file__, FRIT_DEVICE="portable")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("oclgrind"), reason="needs Oclgrind")
@pytest.mark.parametrize("part", [part.__name__ for part in tour.PARTS])
def test_kernels_are_clean_under_oclgrind(part, monkeypatch):
    monkeypatch.setenv("FRIT_DEVICE", "oclgrind")
    command = ["oclgrind", "--data-races", "--check-api", sys.executable, tour.__file__, part]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stderr[:3000]) == (0, "")
    assert done.stdout.startswith("Oclgrind")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("oclgrind"), reason="needs Oclgrind")
def test_the_emulated_kernels_for_warps_are_clean_under_oclgrind(monkeypatch):
    program = """
import frit, frit.numpy as np
from frit import _core
from frit.nn import functional
_core.configure(style="warps", fusion="always")
x = np.ones((1, 1, 20, 16), "f2").requires_grad_()
functional.scaled_dot_product_attention(x, x, x, is_causal=True).sum().backward()
product = np.ones((20, 40), "f4") @ np.full((40, 20), np.inf, "f4")
text = frit.explain(x.grad, product)
print("tensor_attention" in text, "tensor_product" in text, x.grad.sum(), product.min())
"""
    monkeypatch.setenv("FRIT_DEVICE", "oclgrind")
    command = ["oclgrind", "--data-races", "--local-mem-size", "65536", sys.executable, "-c"]
    done = subprocess.run([*command, program], capture_output=True, text=True, timeout=600)
    assert (done.stdout, done.stderr[:3000]) == ("True True 320.0 inf\n", "")
