"""Times products and convolutions beside other libraries, and checks them against float64."""

import argparse
import math
import sys
from dataclasses import dataclass
from typing import Any

import numpy

import frit
from multipliers import Multiplier, installed_multipliers
from run import INPUT_SETS, median_seconds

TOLERANCES = {"float16": 1e-3, "float32": 2e-6, "float64": 1e-13}


@dataclass(frozen=True)
class Work:
    group: str
    name: str
    dtype: str
    method: str  # of a `Multiplier`
    shapes: tuple[tuple[int, ...], ...]
    operations: int

    def inputs(self, seed: int) -> list[Any]:
        generator = numpy.random.default_rng(seed)
        return [generator.random(shape).astype(self.dtype) for shape in self.shapes]


def matmul(group: str, dtype: str, rows: int, columns: int, depth: int) -> Work:
    shapes = ((rows, depth), (depth, columns))
    name = f"{rows} x {columns} x {depth}"
    return Work(group, name, dtype, "matmul", shapes, 2 * rows * columns * depth)


def matrix_vector(size: int) -> list[Work]:
    shapes = {
        "matrix @ vector": ((size, size), (size,)),
        "vector @ matrix": ((size,), (size, size)),
    }
    return [
        Work("vector", f"{name}, {size}", "float32", "matmul", each, 2 * size * size)
        for name, each in shapes.items()
    ]


def convolutions(batch: int, channels: int, side: int) -> list[Work]:
    image, weights = (batch, channels, side, side), (channels, channels, 3, 3)
    name = f"3 x 3 convolution of {batch} images, {channels} x {side} x {side}"
    operations = 2 * math.prod(image) * channels * 9
    return [
        Work("convolution", name, "float32", "convolve", (image, weights), operations),
        Work(
            "convolution",
            f"{name}, with both gradients",
            "float32",
            "convolve_with_gradients",
            (image, weights, image),
            3 * operations,
        ),
    ]


WORK = {
    "gpu": [
        *(matmul("square", "float32", n, n, n) for n in (1024, 4096, 8192)),
        *(matmul("square", dtype, 4096, 4096, 4096) for dtype in ("float64", "float16")),
        matmul("odd", "float32", 4097, 4099, 4095),
        matmul("odd", "float32", 100, 1000, 784),
        *matrix_vector(16384),
        *convolutions(64, 64, 56),
        *convolutions(64, 256, 14),
    ],
    "cpu": [
        *(matmul("square", dtype, 2048, 2048, 2048) for dtype in ("float32", "float64")),
        *(matmul("odd", dtype, 2047, 2049, 2051) for dtype in ("float32", "float64")),
        matmul("odd", "float32", 100, 1000, 784),
        *matrix_vector(8192),
        *convolutions(8, 64, 56),
        *convolutions(8, 256, 14),
    ],
}


def error_of(got: list[Any], exact: list[Any]) -> float:
    """The largest, relative to the largest result; NaN if there is one."""
    errors = [abs(a - b).max() / abs(b).max() for a, b in zip(got, exact, strict=True)]
    return float(numpy.max(errors))


def measure(work: Work, libraries: list[Multiplier]) -> bool:
    """Prints a line for each library, of which the first is Frit; returns whether Frit is right."""
    print(f"\n{work.name}, {work.dtype}", flush=True)
    host_sets = [work.inputs(seed) for seed in range(INPUT_SETS)]
    exact = getattr(Multiplier(), work.method)(*(x.astype("float64") for x in host_sets[0]))
    times, right = [], True
    for library in libraries:
        if not library.start(work.method, work.dtype, work.shapes):
            continue
        peer, run = library.peer, getattr(library, work.method)
        input_sets = [[peer.upload(array) for array in arrays] for arrays in host_sets]
        error = error_of([peer.download(result) for result in run(*input_sets[0])], exact)
        times.append(median_seconds(peer, run, input_sets))
        del input_sets
        peer.free_memory()
        wrong = library.name.startswith("Frit") and not error <= TOLERANCES[work.dtype]
        right = right and not wrong
        print(
            f"  {library.name:14} {times[-1] * 1e3:10.3f} ms"
            f" {work.operations / times[-1] / 1e9:10.1f} GFLOP/s"
            f"  Frit is {times[-1] / times[0]:6.2f}x  error {error:.1e}{'  WRONG' * wrong}",
            flush=True,
        )
    return right


def main() -> int:
    groups = list(dict.fromkeys(work.group for work in WORK["gpu"]))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", nargs="+", choices=groups, default=groups)
    parser.add_argument("--peers", nargs="*", choices=["torch", "clblast"])
    options = parser.parse_args()

    device = frit.default_device()
    kind = "gpu" if device.type == "gpu" else "cpu"
    print(f"device: {device.name} ({device.platform}); NumPy {numpy.__version__}")
    libraries = installed_multipliers(kind == "gpu", options.peers)
    right = [measure(work, libraries) for work in WORK[kind] if work.group in options.groups]
    return 0 if all(right) else 1


if __name__ == "__main__":
    sys.exit(main())
