"""PyOpenCL's arrays and algorithms, from Frit and from PyOpenCL if that is installed."""

import argparse
import importlib
import importlib.util
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import frit.cl as cl

ROUNDS = 21
ROUND_SECONDS = 0.03
SMALL = 1000


@dataclass(frozen=True)
class Case:
    call: Callable[[], Any]
    expected: Callable[[], Any]


def cases_of(package: str, context_handle: int, size: int) -> tuple[Any, dict[str, Case]]:
    api, arrays, algorithm, elementwise, reduction, scan, tools = (
        importlib.import_module(package + name)
        for name in ["", ".array", ".algorithm", ".elementwise", ".reduction", ".scan", ".tools"]
    )
    context = api.Context.from_int_ptr(context_handle)
    queue = api.CommandQueue(context)
    # A pool is PyOpenCL's best case for large arrays.
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))
    random = np.random.default_rng(0)
    floats = random.random(size, np.float32)
    digits = random.integers(0, 10, size, np.int32)
    keys = random.integers(0, 2**31, size // 4, np.int32)
    small = arrays.to_device(queue, floats[:SMALL])
    x, d, k = (arrays.to_device(queue, each, allocator=pool) for each in (floats, digits, keys))
    y, out = arrays.empty_like(x), arrays.empty_like(d)

    scale = elementwise.ElementwiseKernel(context, "float *y, float *x", "y[i] = 2 * x[i] + 1")
    norm = reduction.ReductionKernel(context, np.float32, "0", "a + b", "x[i] * x[i]", "float *x")
    running = scan.GenericScanKernel(
        context, np.int32, "int *d, int *out", "d[i]", "a + b", "0", "out[i] = item"
    )
    sort = algorithm.RadixSort(context, "int *k", "k[i]", ["k"])

    def chosen() -> Any:
        return algorithm.copy_if(d, "ary[i] < 5")[0][: size // 4]

    return queue, {
        f"x + x on {SMALL}": Case(lambda: small + small, lambda: 2 * floats[:SMALL]),
        "x + x": Case(lambda: x + x, lambda: 2 * floats),
        "ElementwiseKernel": Case(lambda: (scale(y, x), y)[1], lambda: 2 * floats + 1),
        "sum": Case(lambda: arrays.sum(x), lambda: floats.sum(dtype=float)),
        "max": Case(lambda: arrays.max(x), floats.max),
        "dot": Case(lambda: arrays.dot(x, x), lambda: (floats**2).sum(dtype=float)),
        "ReductionKernel": Case(lambda: norm(x), lambda: (floats**2).sum(dtype=float)),
        "cumsum": Case(lambda: arrays.cumsum(d), digits.cumsum),
        "GenericScanKernel": Case(lambda: (running(d, out), out)[1], digits.cumsum),
        "copy_if": Case(chosen, lambda: digits[digits < 5][: size // 4]),
        "RadixSort, a quarter as many": Case(lambda: sort(k)[0][0], lambda: np.sort(keys)),
    }


def seconds_per_call(queue: Any, case: Case, count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        case.call()
    queue.finish()
    return (time.perf_counter() - start) / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="*", default=[""], help="parts of their names")
    wanted = parser.parse_args().cases
    context = cl.create_some_context(interactive=False)
    device = context.devices[0]
    size = 2**26 if device.type & cl.device_type.GPU else 2**24
    print(f"{device.name}, {device.platform.version}; {size} elements", flush=True)
    packages = ["frit.cl", *(["pyopencl"] if importlib.util.find_spec("pyopencl") else [])]
    contenders = [cases_of(package, context.int_ptr, size) for package in packages]

    for name in contenders[0][1]:
        if not any(part in name for part in wanted):
            continue
        runs = []
        for queue, cases in contenders:
            case = cases[name]
            got = case.call().get()
            np.testing.assert_allclose(got, case.expected(), rtol=1e-3 if got.ndim == 0 else 0)
            seconds_per_call(queue, case, 2)
            runs.append((queue, case, 1 + int(ROUND_SECONDS / seconds_per_call(queue, case, 2))))
        rounds = [[seconds_per_call(*run) for run in runs] for _ in range(ROUNDS)]
        own, *peers = (statistics.median(times) * 1e6 for times in zip(*rounds, strict=True))
        beside = "".join(f", PyOpenCL {peer:10.1f} µs: {own / peer:.2f} of it" for peer in peers)
        print(f"{name:30} Frit {own:10.1f} µs{beside}", flush=True)


if __name__ == "__main__":
    main()
