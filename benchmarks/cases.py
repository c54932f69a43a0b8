"""What is measured: each workload with its inputs, sizes and tolerance."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy

import workloads


@dataclass(frozen=True)
class Case:
    name: str
    function: Callable[..., Any]
    input_count: int
    dtype: str
    shapes: dict[str, tuple[int, ...]]  # by the type of device
    tolerance: float  # on the largest error, relative to the largest result
    least: float = 0.0  # inputs are uniform in [least, least + 1)
    indexes: bool = False  # the last input holds places in the first
    is_primitive: bool = False  # one call, so the fusing compilers have nothing to do

    def inputs(self, shape: tuple[int, ...], seed: int) -> list[Any]:
        generator = numpy.random.default_rng(seed)
        arrays = [generator.random(shape, numpy.dtype(self.dtype)) for _ in range(self.input_count)]
        for array in arrays:
            array += self.least
        if self.indexes:
            arrays[-1] = generator.integers(0, shape[0], shape)
        return arrays

    def error(self, got: list[Any], expected: list[Any]) -> float:
        """NaN if there is one in the results."""
        errors = [abs(a - b).max() / abs(b).max() for a, b in zip(got, expected, strict=True)]
        return float(numpy.max(errors))


ROW_SUM_SHAPES: dict[str, tuple[int, ...]] = {"gpu": (20000, 20000), "cpu": (8000, 8000)}

VECTOR: dict[str, tuple[int, ...]] = {"gpu": (2**26,), "cpu": (2**24,)}
MATRIX: dict[str, tuple[int, ...]] = {"gpu": (8192, 8192), "cpu": (4096, 4096)}


def primitive(
    name: str, function: Callable[..., Any], shapes: Any, tolerance: float = 0.0, **more: Any
) -> Case:
    count = function.__code__.co_argcount - 1
    return Case(name, function, count, "float32", shapes, tolerance, is_primitive=True, **more)


PRIMITIVES = [
    primitive("sum", lambda np, x: x.sum(), VECTOR, 1e-5),
    primitive("sum-first-axis", lambda np, x: x.sum(0), MATRIX, 1e-5),
    primitive("sum-last-axis", lambda np, x: x.sum(1), MATRIX, 1e-5),
    primitive("argmax", lambda np, x: x.argmax(), VECTOR),
    # Around zero, since NumPy's running float32 sum of positive numbers stalls at 2**24.
    primitive("cumsum", lambda np, x: x.cumsum(), VECTOR, 1e-3, least=-0.5),
    primitive("sort", lambda np, x: np.sort(x), VECTOR),
    primitive("transposed-copy", lambda np, x: x.T.copy(), MATRIX),
    primitive("gather", lambda np, x, places: x[places], VECTOR, indexes=True),
    primitive("mask-selection", lambda np, x: x[x > 0.5], VECTOR),
]

CASES = [
    Case("row-sum", workloads.row_sum_expression, 1, "float64", ROW_SUM_SHAPES, 1e-12),
    Case(
        "row-sum-read-inside",
        functools.partial(workloads.row_sum_expression, read_inside=True),
        1,
        "float64",
        ROW_SUM_SHAPES,
        1e-12,
    ),
    Case(
        "stencil",
        workloads.stencil_sweeps,
        2,
        "float64",
        {"gpu": (8192, 8192), "cpu": (4096, 4096)},
        1e-14,
    ),
    Case(
        "softmax",
        workloads.softmax,
        1,
        "float32",
        {"gpu": (65536, 4096), "cpu": (8192, 4096)},
        1e-5,
    ),
    Case(
        "option-prices",
        workloads.option_prices,
        3,
        "float32",
        {"gpu": (2**26,), "cpu": (2**24,)},
        1e-5,
        least=0.5,
    ),
    Case(
        "pairwise",
        workloads.pairwise_potential,
        4,
        "float32",
        {"gpu": (32768,), "cpu": (8192,)},
        1e-5,
    ),
    *PRIMITIVES,
]
