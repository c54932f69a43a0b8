"""The work that `frit tune` times for each setting, with NumPy's results for it."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy
from numpy.lib.stride_tricks import sliding_window_view

import frit
import frit.numpy
from frit._types import HostArray
from frit.nn import functional

LONG_ENOUGH = 0.015  # seconds, beside which a launch and a wait do not count
SHARE_OF_MEMORY = 32  # one part in this many, for an input
TOLERANCES = {"float32": 1e-4, "float64": 1e-12}

Shapes = list[tuple[int, ...]]


@dataclass(frozen=True)
class Kind:
    """`program` takes a module and arrays, and gives arrays. `shapes` has those of its inputs."""

    program: Callable[..., list[Any]]
    shapes: Callable[[int], Shapes]
    sizes: Iterable[int]
    dtype: str = "float32"

    @property
    def title(self) -> str:
        """What the work is called in reports, such as "float32 time steps"."""
        return self.dtype + self.program.__name__.replace("_", " ")


def _products(np: Any, a: Any, b: Any) -> list[Any]:
    return [a @ b]


def _convolutions(np: Any, images: Any, weights: Any) -> list[Any]:
    if np is not numpy:
        return [functional.conv2d(images, weights)]
    windows = sliding_window_view(images, weights.shape[2:], axis=(2, 3))
    return [np.stack([np.tensordot(weights, each, ((1, 2, 3), (0, 3, 4))) for each in windows])]


def _reductions(np: Any, rows: Any, columns: Any, whole: Any) -> list[Any]:
    return [(rows * rows).sum(axis=1), columns.max(axis=0), whole.sum(keepdims=True)]


def _time_steps(np: Any, start: Any) -> list[Any]:
    u = start.copy()
    for _ in range(8):
        u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
    return [u]


# No size is a multiple of a tile, so the checks cover the edges.
SIDES = (250, 500, 1000, 2000, 4000)
PRODUCT = Kind(_products, lambda n: [(n, n)] * 2, SIDES)
REDUCTIONS = Kind(_reductions, lambda n: [(n, 4000)] * 3, (*SIDES, 16000))
TIME_STEPS = Kind(_time_steps, lambda n: [(n, n)], (*SIDES, 8000))
KINDS = {
    "float32 tile": PRODUCT,
    "float64 tile": Kind(_products, PRODUCT.shapes, SIDES, "float64"),
    "convolution tile": Kind(
        _convolutions, lambda n: [(n, 128, 30, 30), (128, 128, 3, 3)], (1, 4, 16, 64)
    ),
    "work-group size": REDUCTIONS,
    "rows at a time": REDUCTIONS,
    "shares of a compute unit": REDUCTIONS,
    "stencil width": TIME_STEPS,
    "stencil tiles": TIME_STEPS,
}


class Workload:
    """A kind of work at the least size that takes long enough with the present settings."""

    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        generator = numpy.random.default_rng(0)
        device = frit.default_device()
        for size in kind.sizes:
            given = [generator.random(shape).astype(kind.dtype) for shape in kind.shapes(size)]
            self._inputs = [frit.numpy.array(each, device=device) for each in given]
            self.seconds()
            # The next size has four times the elements.
            if (
                self.seconds() >= LONG_ENOUGH
                or 4 * given[0].nbytes > device.memory / SHARE_OF_MEMORY
            ):
                break
        self._expected: list[HostArray] = kind.program(numpy, *given)

    def _run(self) -> list[Any]:
        results = self._kind.program(frit.numpy, *self._inputs)
        frit.compute(*results)
        frit.synchronize()
        return results

    def seconds(self) -> float:
        start = time.perf_counter()
        self._run()
        return time.perf_counter() - start

    def is_right(self) -> bool:
        return all(
            numpy.allclose(numpy.array(got), expected, TOLERANCES[self._kind.dtype], 0)
            for got, expected in zip(self._run(), self._expected, strict=True)
        )
