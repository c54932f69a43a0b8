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

    def inputs(self, shape: tuple[int, ...], seed: int) -> list[Any]:
        generator = numpy.random.default_rng(seed)
        arrays = [generator.random(shape, numpy.dtype(self.dtype)) for _ in range(self.input_count)]
        for array in arrays:
            array += self.least
        return arrays

    def error(self, got: list[Any], expected: list[Any]) -> float:
        """NaN if there is one in the results."""
        errors = [abs(a - b).max() / abs(b).max() for a, b in zip(got, expected, strict=True)]
        return float(numpy.max(errors))


ROW_SUM_SHAPES: dict[str, tuple[int, ...]] = {"gpu": (20000, 20000), "cpu": (8000, 8000)}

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
]
