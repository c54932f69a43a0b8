"""What a fresh installation must be able to do. It runs under `python -m frit`."""

import importlib.metadata
import sys
from pathlib import Path

import numpy as np

import frit
import frit.cl as cl
import frit.cupy as cp
from frit import nn, optim

package = Path(frit.__file__).parent
assert package.is_relative_to(sys.prefix)
assert {each.name for each in importlib.metadata.distributions()} == {"frit", "numpy"}
assert all((package / name).is_file() for name in ("py.typed", "_core.pyi", "cl/_cl.pyi"))

x = np.arange(6, dtype=np.float32).reshape(2, 3)
assert (x * x.sum(axis=1)[:, None]).sum() == 153
assert (x @ x.T).tolist() == [[5, 14], [14, 50]]
assert frit.stats()["kernels_launched"] > 0

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
source = """#include <pyopencl-complex.h>
kernel void modulus(global float *out) { *out = cfloat_abs(cfloat_new(3, 4)); }"""
out = np.zeros(1, np.float32)
cl.Program(queue.context, source).build().modulus(queue, (1,), None, out)
assert cp.asnumpy(out).tolist() == [5]

layer = nn.Linear(3, 1)
before = layer.bias.item()
layer(x).sum().backward()
optim.SGD(layer.parameters(), lr=0.5).step()
assert abs(layer.bias.item() - (before - 1)) < 1e-6


def refusal(call, *arguments):
    try:
        call(*arguments)
    except ImportError as error:
        return str(error)
    return ""


assert "frit[training]" in refusal(nn.save, layer, "weights")
assert "frit[mpi]" in refusal(nn.parallel.DistributedDataParallel, layer)
print(f"Frit {importlib.metadata.version('frit')} works in {sys.prefix}")
