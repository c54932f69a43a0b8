"""Runs PyTorch's own samples of an operator on the device and on the CPU.

By itself it takes dtypes and the names of operators, and prints counts. Without names it runs the
operators of `claimed.txt`, and with `all` every one that PyTorch has.
"""

import collections
import os
import random
import sys
import warnings
from pathlib import Path

import numpy
import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map

import frit
import frit.torch
from frit import _core

HALVES = (torch.float16, torch.bfloat16)
BY_NAME = {info.full_name: info for info in op_db}
CLAIMED = Path(__file__).with_name("claimed.txt").read_text().split()
# PyTorch's own tolerances for comparing a device with the CPU, and for halves its defaults.
TOLERANCES = {torch.float32: 1e-3, torch.complex64: 1e-3, torch.float64: 1e-7}
TOLERANCES |= {torch.complex128: 1e-7, torch.float16: 1e-2, torch.bfloat16: 5e-2}


def moved(value, device):
    if not isinstance(value, torch.Tensor):
        return device if isinstance(value, str | torch.device) and str(value) == "cpu" else value
    copy = torch.empty_like(value, device=device).copy_(value.detach())
    return copy.requires_grad_(value.requires_grad)


def widened(value):
    if getattr(value, "dtype", None) not in HALVES:
        return value
    return value.detach().float().requires_grad_(value.requires_grad)


def results_on(device, function, sample, with_gradients):
    given = tree_map(lambda each: moved(each, device), (sample.input, sample.args, sample.kwargs))
    results = function(given[0], *given[1], **given[2])
    if not with_gradients:
        return results, given[0]
    leaves = [x for x in tree_leaves(given) if isinstance(x, torch.Tensor) and x.requires_grad]
    ends = tree_leaves(sample.output_process_fn_grad(results))
    ends = [x for x in ends if isinstance(x, torch.Tensor) and x.requires_grad]
    generator = torch.Generator().manual_seed(0)
    weights = [
        torch.randn(x.shape, generator=generator).bfloat16().to(device, x.dtype) for x in ends
    ]
    return results, torch.autograd.grad(ends, leaves, weights, allow_unused=True) if ends else ()


def assert_agree(got, expected, dtype):
    for one, other in zip(tree_leaves(got), tree_leaves(expected), strict=True):
        if not isinstance(other, torch.Tensor):
            assert one == other or (one != one and other != other)
            continue
        tolerance = TOLERANCES.get(other.dtype, 0)
        tolerance = tolerance and max(tolerance, TOLERANCES.get(dtype, 0))
        torch.testing.assert_close(
            one.cpu(), other.cpu(), rtol=tolerance, atol=tolerance, equal_nan=True
        )


def outcome(function, sample, dtype, with_gradients):
    if sample.kwargs.get("dropout_p"):
        return "random"
    try:
        expected = results_on("cpu", function, sample, with_gradients)
    except (RuntimeError, NotImplementedError):
        return "refused by the CPU"
    frit.reset_stats()
    got = results_on("frit", function, sample, with_gradients)
    try:
        assert_agree(got, expected, dtype)
    except AssertionError:
        if dtype not in HALVES:
            raise
        # How often the CPU rounds a sum of halves depends on the processor.
        wide = sample.transform(widened)
        exact = tree_leaves(results_on("cpu", function, wide, with_gradients))
        pairs = zip(exact, tree_leaves(expected), strict=True)
        assert_agree(
            got, [x.to(like.dtype) if torch.is_tensor(x) else x for x, like in pairs], dtype
        )
    return "by fallback" if frit.stats()["host_fallbacks"] else "on the device"


def run(name, dtype):
    """Counts the outcomes, and raises at the first wrong result."""
    info, counts = BY_NAME[name], collections.Counter()
    if dtype not in info.supported_dtypes("cpu"):
        return counts
    with_gradients = info.supports_autograd and dtype in info.supported_backward_dtypes("cpu")
    for seed in (torch.manual_seed, random.seed, numpy.random.seed):
        seed(0)
    samples = info.sample_inputs("cpu", dtype, requires_grad=with_gradients, set_seed=False)
    for sample in samples:
        try:
            counts[outcome(info.op, sample, dtype, with_gradients)] += 1
            if info.inplace_variant and not sample.broadcasts_input:
                plain = sample.transform(lambda x: x.detach() if torch.is_tensor(x) else x)
                counts[outcome(info.inplace_variant, plain, dtype, False)] += 1
        except Exception as error:
            error.add_note(sample.summary())
            raise
    return counts


def main(dtypes, *names):
    os.environ["FRIT_FALLBACK"] = "allow"
    warnings.simplefilter("ignore")
    _core.configure(fusion="never")
    total = collections.Counter()
    for name in BY_NAME if names == ("all",) else names or CLAIMED:
        for dtype in dtypes.split(","):
            try:
                counts = run(name, getattr(torch, dtype))
            except Exception as error:
                counts = collections.Counter(["wrong"])
                print(
                    "WRONG", name, dtype, *str(error).split()[:60], *getattr(error, "__notes__", ())
                )
            total += counts
            print(name, dtype, dict(counts), flush=True)
    print(dict(total))


if __name__ == "__main__":
    main(*sys.argv[1:])
