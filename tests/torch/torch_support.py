import contextlib
import copy
import subprocess
import sys
import textwrap
from types import SimpleNamespace

import torch
from torch.testing import assert_close
from torch.utils._pytree import tree_map_only

import frit
from frit import _core


def on(device, values):
    return tree_map_only(torch.Tensor, lambda x: x.detach().to(device, copy=True), values)


def agree(program, *inputs, **tolerances):
    """`program` gives the same on both devices, and leaves the same inputs."""
    own, theirs = on("frit", inputs), on("cpu", inputs)
    assert_close(on("cpu", (program(*own), own)), (program(*theirs), theirs), **tolerances)


def losses_of(model, device, loss_of, make_optimiser=torch.optim.AdamW, steps=3):
    """The losses of some steps on a copy of the model, and then that copy."""
    model = copy.deepcopy(model).to(device)
    optimiser, losses = make_optimiser(model.parameters()), []
    for _ in range(steps):
        optimiser.zero_grad()
        loss = loss_of(model, device)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses, model


@contextlib.contextmanager
def counting():
    used = SimpleNamespace()
    frit.reset_stats()
    before = frit.stats()["bytes_in_use"]
    yield used
    vars(used).update(_core.all_counters())
    used.peak_bytes -= before


def output_of(source, folder, *options):
    script = folder / "script.py"
    script.write_text(textwrap.dedent(source))
    done = subprocess.run(
        [sys.executable, *options, script], capture_output=True, text=True, timeout=600, cwd=folder
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
